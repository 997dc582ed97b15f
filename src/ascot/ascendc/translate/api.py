"""Calls of the kernel API. Parameters come from the Python signatures, and names from `names`."""

import inspect
import operator
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any

from ascot import asc
from ascot.ascendc.names import FUNCTIONS, METHODS
from ascot.ascendc.translate import values
from ascot.ascendc.translate.arguments import Arguments, bind
from ascot.ascendc.translate.constants import NONE, from_python, literal, member
from ascot.ascendc.translate.conversions import cast, convert, integer, require, truth
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.records import declarator, initializer, items_of, new_parameters
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.spelling import string_literal
from ascot.ascendc.translate.values import Binding, Effect, Type, Value, call

API_NAMES = {operator.attrgetter(name)(asc): name for name in FUNCTIONS}
PIPE = Type("resource", "AscendC::TPipe", cls=asc.TPipe)
RESOURCES = (asc.TPipe, asc.TQue, asc.TQueBind, asc.TBuf)

_CURRENT_PIPE = "*GetTPipePtr()"
_ENUMS = {
    "event": asc.HardEvent,
    "pipe": asc.PipeID,
    "round_mode": asc.RoundMode,
    "cmp_mode": asc.CMPMODE,
    "sel_mode": asc.SelMode,
    "order": asc.ReduceOrder,
    "entire_type": asc.CacheLine,
    "dcci_dst": asc.DcciDst,
} | dict.fromkeys(("pos", "src_user_pos", "dst_user_pos"), asc.TPosition)
# In Ascend C's order.
_TEMPLATE_PARAMETERS = (
    *("src_user_pos", "dst_user_pos", "dtype", "event", "pipe", "rounds"),
    *("entire_type", "dcci_dst"),
)
# These have the element type of the call's tensors.
_ELEMENTS = ("scalar", "src0", "src1", "src1_scalar", "first_value", "value")
_FLAGS = ("reduce_mode", "cal_index")
_WORD_LISTS = {"mask": ("uint64_t", 2), "key": ("uint32_t", 2), "counter": ("uint32_t", 4)}
_REPEAT_FORM_ONLY = ("dst_block_stride", "dst_repeat_stride", "dst_rep_stride")
# Options that the simulator knows only at their default, or that change nothing in it.
_DEFAULTS_ONLY = {"is_set_mask": True, "is_aiv_only": True, "is_reuse_source": False}

# Results that are not a tensor or a pointer, and what getting each does.
_RESULTS = {
    "get_block_idx": (values.NATURAL, Effect.NONE),
    "get_block_num": (values.NATURAL, Effect.NONE),
    "get_size": (values.scalar("uint64_t"), Effect.READS),
    "get_length": (values.scalar("uint32_t"), Effect.READS),
    "get_phy_addr": (values.scalar("uint64_t"), Effect.READS),
    "get_position": (values.scalar("int32_t"), Effect.READS),
    "get_tensor_count_in_que": (values.scalar("int32_t"), Effect.READS),
    "fetch_event_id": (values.scalar("int8_t"), Effect.READS),
    "alloc_event_id": (values.scalar("int8_t"), Effect.WRITES),
} | dict.fromkeys(
    ("has_tensor_in_que", "vacant_in_que", "has_idle_buffer"), (values.BOOL, Effect.READS)
)


def _lanes(  # what follows the tensors of a vector instruction
    count: Any = None,
    repeat_times: Any = None,
    repeat_params: Any = None,
    is_set_mask: Any = True,
    *,
    mask: Any = None,
) -> None: ...
def _reduction(
    count: Any = None,
    repeat_time: Any = None,
    src_rep_stride: Any = None,
    cal_index: Any = None,
    *,
    mask: Any = None,
) -> None: ...
def _cache(entire_type: Any, dcci_dst: Any = None, dst: Any = None) -> None: ...


def _bind(
    frame: Frame, name: str, function: Callable[..., Any], given: Arguments
) -> dict[str, Value]:
    """Return the arguments that Ascend C takes, by their Python names and in its order."""
    signature = inspect.signature(function)
    if name == "data_cache_clean_and_invalid":
        signature = inspect.signature(_cache)
    elif "kwargs" in signature.parameters:
        own = [p for p in signature.parameters.values() if p.name not in ("args", "kwargs")]
        if name not in ("data_copy", "transpose"):
            rest: Any = _reduction if name.startswith("reduce_") else _lanes
            own += inspect.signature(rest).parameters.values()
        signature = signature.replace(parameters=own)
    bound = bind(frame, name, signature, given)
    if "count" in bound and "mask" in bound:
        repeats = next(key for key in bound if key.startswith("repeat_time"))
        if bound[repeats].type.element == "bool":  # a count, then a flag
            bound["cal_index" if "cal_index" in bound else "is_set_mask"] = bound[repeats]
            bound[repeats] = NONE
        lanes = [each for each in (bound["count"], bound.pop("mask")) if each is not NONE]
        if len(lanes) != 1:
            raise Refusal(f"{name} needs a count, or a mask with repeats")
        form = "count" if bound[repeats] is NONE else "mask"
        bound = {
            form if k == "count" else k: lanes[0] if k == "count" else v for k, v in bound.items()
        }
        if form == "count":
            bound = {key: value for key, value in bound.items() if key not in _REPEAT_FORM_ONLY}
    for key, default in _DEFAULTS_ONLY.items():
        if key in bound and bound.pop(key).known != default:
            raise Refusal(f"{name} is exported only with {key}={default}")
    return {key: value for key, value in bound.items() if value is not NONE}


def _argument(frame: Frame, name: str, value: Value, element: str) -> Value:
    if name in _ENUMS:
        if type(value.known) is int and value.known in set(_ENUMS[name]):
            return member(_ENUMS[name](value.known))
        if value.type.cls is not _ENUMS[name]:
            raise Refusal(f"{name} must be a {_ENUMS[name].__name__}, got {value.type}")
        return value
    if is_dataclass(value.known) and getattr(asc, type(value.known).__name__, None):
        parts = {f.name: getattr(value.known, f.name) for f in fields(value.known)}
        given = {key: from_python(frame, part) for key, part in parts.items()}
        return new_parameters(frame, type(value.known), given)
    if name in _WORD_LISTS and (value.items is not None or value.type.kind == "array"):
        return _words(frame, name, value)
    if value.type.kind == "scalar" and name in _ELEMENTS:
        return convert(frame, value, element)
    if name in _FLAGS:
        return truth(frame, value)
    if name == "mask" and value.known == 0:  # which C++ could take for a null pointer
        return cast(value, values.INT)
    if value.type.kind in ("tensor", "pointer", "record", "resource", "dtype"):
        return value
    return integer(frame, value)


def _words(frame: Frame, name: str, value: Value) -> Value:
    kind = values.array(*_WORD_LISTS[name])
    if value.type == kind and value.root and name != "mask":  # a mask array is not const
        return value
    items = list(items_of(frame, value))
    items += [literal(0)] * (name == "mask" and len(items) == 1)
    words, variable = replace(value, items=tuple(items)), frame.new_name(name)
    frame.lines.append(f"{declarator(kind, variable)} = {initializer(frame, words, kind).text};")
    return Value(variable, kind)


def _constant(name: str, value: Value) -> str:
    if not value.constant:
        raise Refusal(f"Ascend C needs {name} at compile time; use a constant or a ConstExpr")
    return value.within(Binding.SUM)


def _spell(frame: Frame, name: str, c_name: str, bound: dict[str, Value], result: Type) -> Value:
    tensors = [value for value in bound.values() if value.type.kind == "tensor"]
    typed = [bound[key] for key in ("src", "src0") if key in bound and bound[key] in tensors]
    element = next((tensor.type.element for tensor in typed + tensors), "")
    bound = {key: _argument(frame, key, value, element) for key, value in bound.items()}
    bound.pop("self", None)
    fixed = [key for key in _TEMPLATE_PARAMETERS if key in bound and name != "fetch_event_id"]
    template = ", ".join(_constant(key, bound.pop(key)) for key in fixed)
    return call(f"{c_name}<{template}>" if template else c_name, result, *bound.values())


def call_function(frame: Frame, function: Callable[..., Any], given: Arguments) -> Value:
    name = API_NAMES[function]
    c_name = f"AscendC::{FUNCTIONS[name]}"
    if name == "printf":
        return _printf(frame, c_name, given)
    bound = _bind(frame, name, function, given)
    if name == "get_tpipe_ptr":
        return Value(_CURRENT_PIPE, PIPE, Binding.UNARY)
    if name == "adv.sign" and "count" in bound:
        bound["count"] = bound.pop("count")  # after the scratch
    elif name == "adv.select_with_bytes_mask":
        reuse = bound.pop("is_reuse_mask")
        if reuse.known is not True:
            elements = ", ".join(bound[key].type.element for key in ("dst", "mask"))
            c_name += f"<{elements}, {_constant('is_reuse_mask', truth(frame, reuse))}>"
    elif name == "sync_all":
        frame.program.synchronizes_cores = True
        bound = bound if "gm_workspace" in bound else {}
    elif name == "data_cache_clean_and_invalid":
        bound = _cache_arguments(bound)
    elif name == "gather_mask":
        bound["kept"] = Value(frame.new_name("kept_count"), values.scalar("uint64_t"))
        text = _spell(frame, name, c_name, bound, values.NOTHING).text
        frame.lines += [f"uint64_t {bound['kept'].text} = 0;", f"{text};"]
        frame.effect = Effect.WRITES
        return bound["kept"]
    kind, effect = _RESULTS.get(name, (values.NOTHING, Effect.WRITES))
    result = _spell(frame, name, c_name, bound, kind)
    return replace(result, effect=max(result.effect, effect), constant=False)


def _cache_arguments(bound: dict[str, Value]) -> dict[str, Value]:
    if "dcci_dst" in bound and bound["dcci_dst"].type.kind == "tensor":
        bound["dst"] = bound.pop("dcci_dst")
    bound.setdefault("dcci_dst", member(asc.DcciDst.CACHELINE_OUT))
    anywhere = values.GLOBAL_TENSOR.of("uint8_t")
    element = bound.setdefault("dst", Value(f"{anywhere.c}()", anywhere)).type.element
    return bound | {"dtype": Value(element, values.TYPE_NAME, constant=True)}


def _printf(frame: Frame, c_name: str, given: Arguments) -> Value:
    form, *printed = given.positional or [NONE]
    if given.named or not isinstance(form.known, str) or form.type != values.PYTHON_OBJECT:
        raise Refusal("printf takes a constant string, then numbers")
    arguments = [require(each, "scalar", "a number") for each in printed]
    text = Value(string_literal(form.known), values.PYTHON_OBJECT)
    return replace(call(c_name, values.NOTHING, text, *arguments), effect=Effect.WRITES)


def call_method(frame: Frame, target: Value, name: str, given: Arguments) -> Value:
    cls = target.type.cls
    if name not in METHODS or not hasattr(cls, name):
        raise Refusal(f"{cls.__name__}.{name} is not exported")
    given = Arguments([target, *given.positional], given.named)
    bound = _bind(frame, name, getattr(cls, name), given)
    if name == "set_global_buffer":
        point_at(frame, target, require(bound["buffer"], "pointer").type.element)
    elif target.type.kind == "tensor" and not target.type.element:
        raise Refusal("this GlobalTensor has no set_global_buffer before it")
    elif name == "set_size":
        frame.change(target)
    elif name == "init_buffer" and "buf" in bound:
        bound = {"que": bound.pop("buf")} | bound
    elif name == "free_tensor":
        tensor = bound["tensor"]
        bound["tensor"] = (
            _not_const(frame, tensor) if tensor.root else frame.spill(tensor, "tensor")
        )
    elif name == "set_value" and cls is asc.GlobalTensor and target.root:
        _not_const(frame, target)
    kind, effect = _result_of(target, name, bound)
    result = _spell(frame, name, _member(frame, target, name, bound), bound, kind)
    result = replace(result, effect=max(result.effect, target.effect, effect), constant=False)
    return cast(result, values.enumeration(asc.TPosition)) if name == "get_position" else result


def point_at(frame: Frame, tensor: Value, element: str) -> None:
    """Note a set_global_buffer, which is what gives a GlobalTensor its type."""
    frame.change(tensor)
    assert tensor.root
    if tensor.type.element and not frame.is_same(tensor.type.element, element):
        held, new = frame.describe(tensor.type), frame.describe(values.scalar(element))
        raise Refusal(f"this {held} cannot point to {new} too; use a second one")
    for variable in (tensor.root, frame.owner(tensor.root)):
        frame.facts.types[variable] = tensor.type.of(tensor.type.element or element)


def _not_const(frame: Frame, tensor: Value) -> Value:
    assert tensor.root
    frame.facts.not_const |= {frame.owner(tensor.root)}
    return tensor


def _result_of(target: Value, name: str, bound: dict[str, Value]) -> tuple[Type, Effect]:
    if "dtype" in bound:
        kind = values.LOCAL_TENSOR.of(require(bound["dtype"], "dtype").text)
        return kind, Effect.WRITES if name in ("alloc_tensor", "deque") else Effect.READS
    if name == "get_value":
        return values.scalar(target.type.element), Effect.READS
    if name == "get_phy_addr" and target.type.cls is asc.GlobalTensor:
        return values.POINTER.of(target.type.element), Effect.READS
    if name == "get_size" and target.type.cls is asc.LocalTensor:
        return _RESULTS["get_length"]
    return _RESULTS.get(name, (values.NOTHING, Effect.WRITES))


def _member(frame: Frame, target: Value, name: str, bound: dict[str, Value]) -> str:
    if target.text == _CURRENT_PIPE:
        return f"{_CURRENT_PIPE[1:]}->{METHODS[name]}"
    is_template = name != "fetch_event_id" and bool(bound.keys() & _TEMPLATE_PARAMETERS)
    is_dependent = (
        target.type.element in frame.options
        or target.type.flavor == "dependent"
        or not target.text.isidentifier()
    )
    keyword = "template " if is_template and is_dependent else ""
    return f"{target.within(Binding.ATOM)}.{keyword}{METHODS[name]}"


def new_object(frame: Frame, cls: type, given: Arguments) -> Value:
    """Build a tensor, a pipe, a queue or a TBuf. Empty text means default construction."""
    bound = bind(frame, cls.__name__, inspect.signature(cls), given)
    if cls is asc.GlobalTensor:
        return Value("", values.GLOBAL_TENSOR)
    if cls is asc.LocalTensor:
        kind = values.LOCAL_TENSOR.of(require(bound["dtype"], "dtype").text)
        return replace(_spell(frame, "", "AscendC::LocalTensor", bound, kind), constant=False)
    if cls is asc.TPipe:
        frame.start_pipe(frame.in_last_block)
        return Value("", PIPE, effect=Effect.WRITES)
    if "mask" in bound and bound["mask"].known == 0:
        del bound["mask"]
    template = [
        _constant(key, _argument(frame, "pos" if key in ("src", "dst") else key, value, ""))
        for key, value in bound.items()
    ]
    flavor = "dependent" if any(value.known is None for value in bound.values()) else ""
    pattern = f"AscendC::{cls.__name__}<{', '.join(template)}>"
    return Value("", Type("resource", pattern, flavor=flavor, cls=cls))

"""Calls of the kernel API whose C++ is written by hand: copies, queues, tensors and flags."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ascot import asc
from ascot.asc.declare import Instruction
from ascot.asc.registry import Handwritten
from ascot.ascendc.names import ENTRIES, METHODS
from ascot.ascendc.translate import values
from ascot.ascendc.translate.arguments import Arguments, bind
from ascot.ascendc.translate.constants import NONE, member
from ascot.ascendc.translate.conversions import cast, convert, integer, require
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.instructions import built, call_instruction, choice, constant, words
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.spelling import string_literal
from ascot.ascendc.translate.values import Binding, Effect, Type, Value, call

API_NAMES = {entry.function: entry for entry in ENTRIES.values()}
PIPE = Type("resource", "AscendC::TPipe", cls=asc.TPipe)
RESOURCES = (asc.TPipe, asc.TQue, asc.TQueBind, asc.TBuf)

_CURRENT_PIPE = "*GetTPipePtr()"
_ENUMS = {
    "event": asc.HardEvent,
    "pipe": asc.PipeID,
    "entire_type": asc.CacheLine,
    "dcci_dst": asc.DcciDst,
} | dict.fromkeys(("pos", "src_user_pos", "dst_user_pos"), asc.TPosition)
# In Ascend C's order.
_TEMPLATE_PARAMETERS = (
    *("src_user_pos", "dst_user_pos", "dtype", "event", "pipe", "rounds"),
    *("entire_type", "dcci_dst"),
)
# These have the element type of the call's tensors.
_ELEMENTS = ("src0", "src1", "value")
_WORD_LISTS = {"key": ("uint32_t", 2), "counter": ("uint32_t", 4)}
# Options that the simulator knows only at their default, or that change nothing in it.
_DEFAULTS_ONLY = {"is_aiv_only": True, "is_reuse_source": False}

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


def _cache(entire_type: Any, dcci_dst: Any = None, dst: Any = None) -> None: ...


def _bind(
    frame: Frame, name: str, function: Callable[..., Any], given: Arguments
) -> dict[str, Value]:
    """Return the arguments that Ascend C takes, by their Python names and in its order."""
    signature = inspect.signature(function)
    if name == "data_cache_clean_and_invalid":
        signature = inspect.signature(_cache)
    bound = bind(frame, name, signature, given)
    for key, default in _DEFAULTS_ONLY.items():
        if key in bound and bound.pop(key).known != default:
            raise Refusal(f"{name} is exported only with {key}={default}")
    return {key: value for key, value in bound.items() if value is not NONE}


def _argument(frame: Frame, name: str, value: Value, element: str) -> Value:
    if name in _ENUMS:
        return choice(name, _ENUMS[name], value)
    value = built(frame, value)
    if name in _WORD_LISTS:
        return words(frame, name, value, *_WORD_LISTS[name])
    if value.type.kind == "scalar" and name in _ELEMENTS:
        return convert(frame, value, element)
    if value.type.kind in ("tensor", "pointer", "record", "resource", "dtype", "enum"):
        return value
    return integer(frame, value)


def _spell(
    frame: Frame,
    name: str,
    c_name: str,
    bound: dict[str, Value],
    result: Type,
    in_template: Sequence[str] = _TEMPLATE_PARAMETERS,
) -> Value:
    tensors = [value for value in bound.values() if value.type.kind == "tensor"]
    typed = [bound[key] for key in ("src", "src0") if key in bound and bound[key] in tensors]
    element = next((tensor.type.element for tensor in typed + tensors), "")
    bound = {key: _argument(frame, key, value, element) for key, value in bound.items()}
    bound.pop("self", None)
    fixed = [key for key in in_template if key in bound and name != "fetch_event_id"]
    template = ", ".join(constant(key, bound.pop(key)) for key in fixed)
    return call(f"{c_name}<{template}>" if template else c_name, result, *bound.values())


def call_function(frame: Frame, function: Callable[..., Any], given: Arguments) -> Value:
    entry = API_NAMES[function]
    if isinstance(entry, Instruction):
        return call_instruction(frame, entry, given)
    assert isinstance(entry, Handwritten)
    name, c_name = entry.name, f"AscendC::{entry.c_name}"
    if name == "printf":
        return _printf(frame, c_name, given)
    bound = _bind(frame, name, function, given)
    if name == "get_tpipe_ptr":
        return Value(_CURRENT_PIPE, PIPE, Binding.UNARY)
    if name == "sync_all":
        frame.program.synchronizes_cores = True
        bound = bound if "gm_workspace" in bound else {}
    elif name == "data_cache_clean_and_invalid":
        bound = _cache_arguments(bound)
    kind, effect = _RESULTS.get(name, (values.NOTHING, Effect.WRITES))
    kind = values.scalar(entry.returns) if entry.returns else kind
    result = _spell(frame, name, c_name, bound, kind, entry.template or _TEMPLATE_PARAMETERS)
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
        constant(key, _argument(frame, "pos" if key in ("src", "dst") else key, value, ""))
        for key, value in bound.items()
    ]
    flavor = "dependent" if any(value.known is None for value in bound.values()) else ""
    pattern = f"AscendC::{cls.__name__}<{', '.join(template)}>"
    return Value("", Type("resource", pattern, flavor=flavor, cls=cls))

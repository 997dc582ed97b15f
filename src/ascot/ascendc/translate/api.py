"""Calls of the kernel API whose C++ is written by hand: copies, queues, tensors and flags."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ascot import asc
from ascot.asc.declare import Instruction
from ascot.asc.registry import Handwritten
from ascot.ascendc.names import ENTRIES, METHODS
from ascot.ascendc.translate import copies, values
from ascot.ascendc.translate.arguments import Arguments, bind
from ascot.ascendc.translate.constants import NONE, literal, member
from ascot.ascendc.translate.conversions import cast, convert, integer, is_integer, require
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.instructions import built, call_instruction, choice, constant
from ascot.ascendc.translate.shape_info import SHAPE_INFO
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.spelling import string_literal
from ascot.ascendc.translate.tensors import TAKE_REFERENCES, unused_ub, variable, view
from ascot.ascendc.translate.values import Binding, Effect, Type, Value, call

API_NAMES = {entry.function: entry for entry in ENTRIES.values()}
PIPE = Type("resource", "AscendC::TPipe", cls=asc.TPipe)
RESOURCES = (asc.TPipe, asc.TQue, asc.TQueBind, asc.TBuf, asc.TBufPool, asc.LocalMemAllocator)

_CURRENT_PIPE = "*GetTPipePtr()"
_ENUMS = {
    "event": asc.HardEvent,
    "pipe": asc.PipeID,
    "entire_type": asc.CacheLine,
    "dcci_dst": asc.DcciDst,
    "arg0": asc.MemDsbT,
    "type": asc.DataCopyMVType,
    "mode": asc.CacheMode,
    "rw_mode": asc.CacheRwMode,
} | dict.fromkeys(("pos", "src_user_pos", "dst_user_pos"), asc.TPosition)
# In Ascend C's order.
_TEMPLATE_PARAMETERS = ("src_user_pos", "dst_user_pos", "dtype", "event", "pipe", "rw_mode")
# These have the element type of the call's tensors.
_ELEMENTS = ("value", "value1", "value2")
# These change the tensor object, and not the memory that it views.
_CHANGE_THE_TENSOR = (
    *("set_size", "set_buffer_len", "set_addr_with_offset", "set_shape_info"),
    "set_l2_cache_hint",
)
_NOT_CONST_METHODS = (("set_value", asc.GlobalTensor), ("set_user_tag", asc.LocalTensor))
# Options that the simulator knows only at their default.
_DEFAULTS_ONLY = {"is_aiv_only": True}

# Results that are not a tensor or a pointer, and what getting each does.
_RESULTS = {
    "get_block_idx": (values.NATURAL, Effect.NONE),
    "get_block_num": (values.NATURAL, Effect.NONE),
    "get_size": (values.scalar("uint64_t"), Effect.READS),
    "get_length": (values.scalar("uint32_t"), Effect.READS),
    "get_phy_addr": (values.scalar("uint64_t"), Effect.READS),
    "get_position": (values.scalar("int32_t"), Effect.READS),
    "get_tensor_count_in_que": (values.scalar("int32_t"), Effect.READS),
    "get_user_tag": (values.scalar("int32_t"), Effect.READS),
    "get_shape_info": (SHAPE_INFO, Effect.READS),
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
    typed = (each.type for each in bound.values() if each.type.kind in ("tensor", "pointer"))
    element = next((kind.element for kind in typed), "")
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
    if name == "data_copy":
        return _statement(c_name, *copies.data_copy(frame, given))
    bound = _bind(frame, name, function, given)
    if name in _IRREGULAR:
        return _IRREGULAR[name](frame, bound)
    frame.program.synchronizes_cores |= entry.module == asc.sync_all.__module__
    if name == "sync_all" and "ub_workspace" not in bound:
        if bound.get("gm_workspace", literal(True)).known is not True:
            raise Refusal("sync_all is exported with both workspaces, or with neither")
        bound = {}
    for key in bound.keys() & {"gm_workspace", "ub_workspace"}:
        bound[key] = view(frame, require(bound[key], "tensor"), "int32_t")
    if name in TAKE_REFERENCES:
        bound = {k: variable(frame, v) if v.type.kind == "tensor" else v for k, v in bound.items()}
    kind, effect = _RESULTS.get(name, (values.NOTHING, Effect.WRITES))
    kind = values.scalar(entry.returns) if entry.returns else kind
    if "address" in bound and name != "write_gm_by_pass_dcache":
        kind = values.scalar(require(bound["address"], "pointer").type.element)
    result = _spell(frame, name, c_name, bound, kind, entry.template or _TEMPLATE_PARAMETERS)
    return replace(result, effect=max(result.effect, effect), constant=False)


def _statement(function: str, *arguments: Value) -> Value:
    result = call(function, values.NOTHING, *arguments)
    return replace(result, effect=Effect.WRITES, constant=False)


def _flush(frame: Frame, bound: dict[str, Value]) -> Value:
    if "dcci_dst" in bound and bound["dcci_dst"].type.kind == "tensor":
        bound["dst"] = bound.pop("dcci_dst")
    bound.setdefault("dcci_dst", member(asc.DcciDst.CACHELINE_OUT))
    keys = "entire_type", "dcci_dst"
    template = ", ".join(constant(key, choice(key, _ENUMS[key], bound[key])) for key in keys)
    anywhere = values.GLOBAL_TENSOR.of("uint8_t")
    tensor = require(bound.get("dst", Value(f"{anywhere.c}()", anywhere)), "tensor")
    return _statement(f"{frame.support('flush_cache')}<{template}>", tensor)


def _set_pad_value(frame: Frame, bound: dict[str, Value]) -> Value:
    """As in Python, an int counts as an int32, and any other number keeps its type."""
    value = bound["padding_value"]
    element = "int32_t" if is_integer(frame, value) else value.type.element
    template = [element]
    template += (
        [constant("pos", choice("pos", asc.TPosition, bound["pos"]))] if "pos" in bound else []
    )
    function = f"AscendC::SetPadValue<{', '.join(template)}>"
    return _statement(function, convert(frame, value, element))


def _pop_stack_buffer(frame: Frame, bound: dict[str, Value]) -> Value:
    position = constant("position", choice("position", asc.TPosition, bound["position"]))
    return unused_ub(frame, require(bound["dtype"], "dtype").text, position)


def _atomic_config(frame: Frame, bound: dict[str, Value]) -> Value:
    fields = tuple((name, name, values.scalar("uint16_t")) for name in ("type", "op"))
    pair = Type("tuple", frame.support("AtomicConfig"), fields=fields)
    return Value(f"{frame.support('atomic_config')}()", pair, effect=Effect.READS)


_IRREGULAR: dict[str, Callable[[Frame, dict[str, Value]], Value]] = {
    "get_tpipe_ptr": lambda frame, bound: Value(_CURRENT_PIPE, PIPE, Binding.UNARY),
    "data_copy_pad": lambda frame, bound: _statement(
        "AscendC::DataCopyPad", *copies.data_copy_pad(frame, bound)
    ),
    "data_cache_clean_and_invalid": _flush,
    "get_store_atomic_config": _atomic_config,
    "set_pad_value": _set_pad_value,
    "pop_stack_buffer": _pop_stack_buffer,
}


def _printf(frame: Frame, c_name: str, given: Arguments) -> Value:
    form, *printed = given.positional or [NONE]
    if given.named or not isinstance(form.known, str) or form.type != values.PYTHON_OBJECT:
        raise Refusal("printf takes a constant string, then numbers")
    arguments = [require(each, "scalar", "a number") for each in printed]
    text = Value(string_literal(form.known), values.PYTHON_OBJECT)
    return replace(call(c_name, values.NOTHING, text, *arguments), effect=Effect.WRITES)


def call_method(frame: Frame, target: Value, name: str, given: Arguments) -> Value:
    cls = target.type.cls
    if cls is asc.LocalMemAllocator and name in ("alloc", "get_cur_addr"):
        return _call_allocator(frame, target, name, given)
    if name not in METHODS or not hasattr(cls, name):
        raise Refusal(f"{cls.__name__}.{name} is not exported")
    given = Arguments([target, *given.positional], given.named)
    bound = _bind(frame, name, getattr(cls, name), given)
    if name == "set_global_buffer":
        point_at(frame, target, require(bound["buffer"], "pointer").type.element)
    elif target.type.kind == "tensor" and not target.type.element:
        raise Refusal("this GlobalTensor has no set_global_buffer before it")
    elif name == "reinterpret_cast" and cls is asc.GlobalTensor:
        return view(frame, target, require(bound["dtype"], "dtype").text)
    elif name in _CHANGE_THE_TENSOR:
        frame.change(target)
        bound |= {"src": variable(frame, bound["src"])} if "src" in bound else {}
    elif name in ("alloc_tensor", "deque") and bound["dtype"].type.kind == "tensor":
        # A queue of depth 0 fills in the caller's tensor.
        frame.change(tensor := bound["dtype"])
        return _statement(f"{_member(frame, target, name, bound)}<{tensor.type.element}>", tensor)
    elif name == "get":
        bound.pop("shape", None)
    elif name == "init_buffer" and "buf" in bound:
        bound = {"que": bound.pop("buf")} | bound
    elif name == "free_tensor":
        bound["tensor"] = variable(frame, bound["tensor"])
    elif target.root and (name, cls) in _NOT_CONST_METHODS:
        variable(frame, target)
    kind, effect = _result_of(target, name, bound)
    result = _spell(frame, name, _member(frame, target, name, bound), bound, kind)
    result = replace(result, effect=max(result.effect, target.effect, effect), constant=False)
    return cast(result, values.enumeration(asc.TPosition)) if name == "get_position" else result


def _call_allocator(frame: Frame, target: Value, name: str, given: Arguments) -> Value:
    given = Arguments([target, *given.positional], given.named)
    bound = _bind(frame, name, getattr(asc.LocalMemAllocator, name), given)
    if name == "get_cur_addr":
        return Value(f"{target.text}.GetCurAddr()", values.scalar("uint32_t"), effect=Effect.READS)
    position = constant("pos", choice("pos", asc.TPosition, bound["pos"]))
    element = require(bound["data_type"], "dtype").text
    function = f"{target.text}.template Alloc<{position}, {element}>"
    result = _statement(function, integer(frame, bound["tile_size"]))
    return replace(result, type=values.LOCAL_TENSOR.of(element))


def point_at(frame: Frame, tensor: Value, element: str) -> None:
    """Note a set_global_buffer, which is what gives a GlobalTensor its type."""
    frame.change(tensor)
    assert tensor.root
    if tensor.type.element and not frame.is_same(tensor.type.element, element):
        held, new = frame.describe(tensor.type), frame.describe(values.scalar(element))
        raise Refusal(f"this {held} cannot point to {new} too; use a second one")
    for each in (tensor.root, frame.owner(tensor.root)):
        frame.facts.types[each] = tensor.type.of(tensor.type.element or element)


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
        if bound["addr"].known == bound["tile_size"].known == 0:  # A queue will fill it in.
            return Value("", kind)
        return replace(_spell(frame, "", "AscendC::LocalTensor", bound, kind), constant=False)
    if cls is asc.TPipe:
        frame.start_pipe(frame.in_last_block)
        return Value("", PIPE, effect=Effect.WRITES)
    if cls is asc.LocalMemAllocator:
        if getattr(bound["hard"].known, "name", "") != "UB":
            raise Refusal("a LocalMemAllocator is exported only for UB")
        return Value("", Type("resource", "AscendC::LocalMemAllocator<>", cls=cls))
    if "mask" in bound and bound["mask"].known == 0:
        del bound["mask"]
    template = [
        constant(key, _argument(frame, "pos" if key in ("src", "dst") else key, value, ""))
        for key, value in bound.items()
    ]
    flavor = "dependent" if any(value.known is None for value in bound.values()) else ""
    pattern = f"AscendC::{cls.__name__}<{', '.join(template)}>"
    return Value("", Type("resource", pattern, flavor=flavor, cls=cls))

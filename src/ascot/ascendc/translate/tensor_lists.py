"""ListTensorDesc and TensorDesc, which read a list of tensors."""

import inspect
from collections.abc import Mapping
from dataclasses import replace

from ascot import asc
from ascot.ascendc.names import METHODS
from ascot.ascendc.translate import values
from ascot.ascendc.translate.arguments import Arguments, bind
from ascot.ascendc.translate.constants import NONE
from ascot.ascendc.translate.conversions import integer, require
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.tensors import variable
from ascot.ascendc.translate.values import Effect, Type, Value, call

CLASSES = asc.ListTensorDesc, asc.TensorDesc

_LIST = Type("record", "AscendC::ListTensorDesc", cls=asc.ListTensorDesc)
_NUMBERS = dict.fromkeys(("get_dim", "get_index", "get_shape"), "uint64_t") | {
    "get_size": "uint32_t"
}
_TYPED = {"get_data_ptr": values.POINTER, "get_data_obj": values.GLOBAL_TENSOR}


def _arguments(frame: Frame, bound: Mapping[str, Value]) -> list[Value]:
    arguments = []
    for name, value in bound.items():
        if name == "data":
            pointer = require(value, "pointer")
            arguments.append(call("reinterpret_cast<__gm__ void*>", pointer.type, pointer))
        elif name == "desc":
            if value.type.cls is not asc.TensorDesc or not value.text:
                raise Refusal("desc must be a variable that holds a TensorDesc")
            arguments.append(value)
        elif name not in ("self", "dtype"):
            arguments.append(integer(frame, value))
    return arguments


def new_description(frame: Frame, cls: type, given: Arguments) -> Value:
    bound = bind(frame, cls.__name__, inspect.signature(cls), given)
    if cls is asc.TensorDesc:
        element = require(bound["dtype"], "dtype").text
        return Value("", Type("resource", f"{frame.support('TensorDesc')}<$>", element, cls=cls))
    arguments = [] if bound["data"] is NONE else _arguments(frame, bound)
    return replace(call(_LIST.c, _LIST, *arguments), effect=Effect.READS, constant=False)


def call_method(frame: Frame, target: Value, name: str, given: Arguments) -> Value:
    cls = target.type.cls
    if name not in METHODS or not hasattr(cls, name):
        raise Refusal(f"{cls.__name__}.{name} is not exported")
    if not target.text:
        raise Refusal("assign this TensorDesc to a variable first")
    given = Arguments([target, *given.positional], given.named)
    bound = bind(frame, name, inspect.signature(getattr(cls, name)), given)
    if name == "set_shape_addr":
        return call("static_cast<void>", values.NOTHING, *_arguments(frame, bound))
    if name == "init":
        frame.change(target)
    elif cls is asc.ListTensorDesc:  # CANN declares none of its methods const.
        target = variable(frame, target)
    member, kind, effect = METHODS[name], values.NOTHING, Effect.WRITES
    if name in _NUMBERS:
        kind, effect = values.scalar(_NUMBERS[name]), Effect.READS
    elif "dtype" in bound:
        element = require(bound["dtype"], "dtype").text
        member, kind, effect = (
            f"template {member}<{element}>",
            _TYPED[name].of(element),
            Effect.READS,
        )
    elif name in _TYPED:
        if not target.type.pattern:
            raise Refusal(f"call {name} in the function that made this TensorDesc")
        kind, effect = _TYPED[name].of(target.type.element), Effect.READS
    result = call(f"{target.text}.{member}", kind, *_arguments(frame, bound))
    return replace(result, effect=max(result.effect, effect), constant=False)

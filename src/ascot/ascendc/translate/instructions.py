"""Calls of instructions that are declared by their forms."""

import re
from dataclasses import fields, is_dataclass, replace
from enum import IntEnum

from ascot import asc
from ascot.asc import declare
from ascot.asc.adv.parameters import Spare
from ascot.asc.declare import Form, Instruction
from ascot.asc.declare.parameters import Parameter
from ascot.asc.registry import DECLARED_TYPES
from ascot.ascendc.translate import values
from ascot.ascendc.translate.arguments import Arguments
from ascot.ascendc.translate.constants import NONE, from_python, literal, member
from ascot.ascendc.translate.conversions import cast, convert, integer, require, truth
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.program import OWN_NAME
from ascot.ascendc.translate.records import declared_array, items_of, new_parameters
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.tensors import TAKE_REFERENCES, unused_ub, variable, view
from ascot.ascendc.translate.values import Binding, Effect, Value, call


def choice(name: str, cls: type[IntEnum], value: Value) -> Value:
    """Return a member of `cls`, which a kernel may give by its number."""
    if type(value.known) is int and value.known in {each.value for each in cls}:
        return member(cls(value.known))
    if value.type.cls is not cls:
        raise Refusal(f"{name} must be a {cls.__name__}, got {value.type}")
    return value


def built(frame: Frame, value: Value) -> Value:
    """Return `value`, with a parameter record from outside the kernel built in place."""
    if not is_dataclass(value.known) or type(value.known) not in DECLARED_TYPES:
        return value
    given = {f.name: from_python(frame, getattr(value.known, f.name)) for f in fields(value.known)}
    return new_parameters(frame, type(value.known), given)


def constant(name: str, value: Value) -> str:
    """Return the text of a template argument."""
    if not value.constant:
        raise Refusal(f"Ascend C needs {name} at compile time; use a constant or a ConstExpr")
    return value.within(Binding.SUM)


def words(frame: Frame, name: str, value: Value, c_type: str, length: int) -> Value:
    """Return a C array that holds a list."""
    kind = values.array(c_type, length)
    if value.type == kind and value.root and name != "mask":  # a mask array is not const
        return value
    items = list(items_of(frame, value))
    items += [literal(0)] * (name == "mask" and len(items) == 1)
    return declared_array(frame, name, replace(value, items=tuple(items)), kind)


def _is_list(value: Value) -> bool:
    return value.items is not None or value.type.kind == "array"


def _class_of(value: Value) -> type:
    """Return the class that the value has when the kernel runs in Python."""
    if _is_list(value):
        return list
    if value.type.cls:
        return value.type.cls  # type: ignore[no-any-return]
    return {"scalar": int, "dtype": asc.DataType}.get(value.type.kind, type(value.known))


def _tensor(frame: Frame, parameter: declare.Local | Spare, value: Value) -> Value:
    if value.type.cls is not parameter.tensor:
        raise Refusal(f"{parameter.name} must be a {parameter.hint}, got {value.description}")
    element = parameter.c_type.partition("<")[2].partition(">")[0]
    must_view = isinstance(parameter, declare.Scratch) or element == "bool"
    return view(frame, value, element) if must_view else value


def _argument(frame: Frame, parameter: Parameter, value: Value, types: dict[str, str]) -> Value:
    name = parameter.name
    if isinstance(parameter, declare.Raw) and parameter.export:
        if value.known is None:
            raise Refusal(f"{name} must be a constant")
        return Value(parameter.export(value.known), values.PYTHON_OBJECT, constant=True)
    if isinstance(parameter, declare.Local | Spare):
        return _tensor(frame, parameter, value)
    if isinstance(parameter, declare.Scalar):
        return convert(frame, value, types.get(parameter.variable, parameter.c_element))
    if isinstance(parameter, declare.Choice):
        return choice(name, parameter.cls, value)
    if isinstance(parameter, declare.Flag):
        return truth(frame, value)
    if isinstance(parameter, declare.Words):
        return words(frame, name, value, parameter.word_type, len(items_of(frame, value)))
    if isinstance(parameter, declare.Tensors):
        tensors = [require(each, "tensor") for each in items_of(frame, value)]
        array, listed = frame.new_name(name), ", ".join(each.text for each in tensors)
        frame.lines.append(f"{tensors[0].type.c} {array}[] = {{{listed}}};")
        return Value(array, values.PYTHON_OBJECT)
    if isinstance(parameter, declare.Struct | declare.Raw):
        value = built(frame, value)
        if parameter.cls and value.type.cls is not parameter.cls:
            raise Refusal(f"{name} must be a {parameter.hint}, got {value.description}")
        return value
    if isinstance(parameter, declare.Mask):
        if _is_list(value):
            return words(frame, name, value, "uint64_t", 2)
        if value.known == 0:  # which C++ could take for a null pointer
            return cast(value, values.INT)
    return integer(frame, value)


def _type_variables(frame: Frame, form: Form, bound: dict[str, Value]) -> dict[str, str]:
    types: dict[str, str] = {}
    for name, value in bound.items():
        parameter = form.by_name[name]
        if isinstance(parameter, declare.Dtype):
            types[parameter.variable] = require(value, "dtype").text
        elif isinstance(parameter, declare.Local) and parameter.variable:
            types.setdefault(parameter.variable, value.type.element)
        elif isinstance(parameter, declare.Tensors):
            types.setdefault(parameter.variable, items_of(frame, value)[0].type.element)
        elif isinstance(parameter, Spare) and parameter.element == "U":
            types.setdefault("U", value.type.element)
    if any(isinstance(each, Spare) for each in form.parameters):
        types.setdefault("U", types["T"])  # for when every tensor of that type is left out
    return types


def _template_argument(frame: Frame, parameter: Parameter, value: Value) -> str:
    if not isinstance(parameter, declare.Struct):
        return constant(parameter.name, _argument(frame, parameter, value, {}))
    # The template takes a reference, and so the record needs a constant to live in.
    value = built(frame, value)
    if frame.names.isdisjoint(re.findall(r"\w+", value.text)):
        # g++ 12 crashes on a reference to a constant inside a function template.
        definition = f"constexpr {value.type.c} {OWN_NAME} = {value.text};"
        return frame.program.define(parameter.name.upper(), [definition], "constant")
    name = frame.new_name(parameter.name)
    frame.lines.append(f"static constexpr {value.type.c} {name} = {value.text};")
    return name


def _template(frame: Frame, form: Form, bound: dict[str, Value], types: dict[str, str]) -> str:
    """Return the template arguments, up to the last one that C++ cannot work out."""
    undeducible = {each.variable for each in form.parameters if isinstance(each, declare.Dtype)}

    def is_needed(item: str) -> bool:
        if item not in bound:
            return item in undeducible
        known, parameter = bound[item].known, form.by_name[item]
        return parameter.shown or known is None or known != parameter.default

    def text(item: str) -> str:
        if item in bound:
            return _template_argument(frame, form.by_name[item], bound[item])
        written = item.rpartition("= ")[2]  # a type variable, or the default of copied C++
        if item == "class E = void" and "sel_mask" in bound:  # CANN has the mask's type there.
            return bound["sel_mask"].type.element
        return types.get(written.removeprefix("class "), written)

    items = form.template_spellings[0]
    count = max((index + 1 for index, item in enumerate(items) if is_needed(item)), default=0)
    return f"<{', '.join(map(text, items[:count]))}>" if count else ""


def _bind(frame: Frame, declared: Instruction, given: Arguments) -> tuple[Form, dict[str, Value]]:
    positional = list(given.positional)
    while positional and positional[-1] is NONE:
        positional.pop()
    named = {key: value for key, value in given.named.items() if value is not NONE}
    form = declared.choose(
        [_class_of(value) for value in positional],
        {key: _class_of(value) for key, value in named.items()},
    )
    if form is None:
        forms = " or ".join(declared.python_forms())
        raise Refusal(f"no form of {declared.name} takes these arguments; use {forms}")
    bound = form.bind(positional, named) or {}
    filled = {
        each.name: bound[each.name] if each.name in bound else from_python(frame, each.default)
        for each in form.parameters
    }
    return form, {name: value for name, value in filled.items() if value is not NONE}


def _as_reference(frame: Frame, value: Value) -> Value:
    """A record is copied, since it is often a part of the tiling data, which is const."""
    if value.type.kind == "record":
        return frame.spill(value, "parameters")
    return variable(frame, value) if value.type.kind == "tensor" else value


def call_instruction(frame: Frame, declared: Instruction, given: Arguments) -> Value:
    """Write the Ascend C call of whichever form takes these arguments."""
    form, bound = _bind(frame, declared, given)
    if any(isinstance(each, declare.Words) and each.written for each in form.parameters):
        raise Refusal(f"the form of {declared.name} that fills in a list is not exported")
    needs_scratch = declared.function is asc.adv.log_softmax or (
        declared.function is asc.adv.anti_quant and "offset" not in bound
    )
    if needs_scratch and "temp_buffer" not in bound:
        bound["temp_buffer"] = unused_ub(frame, "uint8_t")  # CANN has these only with scratch.
    types = _type_variables(frame, form, bound)
    function = f"AscendC::{declared.c_name}{_template(frame, form, bound, types)}"
    arguments, outs = [], []
    for each in form.cpp_arguments:
        if isinstance(each, declare.Out):
            kind = values.scalar(types.get(each.result_type, each.result_type))
            outs.append(Value(frame.new_name(each.name), kind))
            arguments.append(outs[-1])
        elif each.name in bound:
            arguments.append(_argument(frame, each, bound[each.name], types))
        elif isinstance(each, Spare):
            empty = values.LOCAL_TENSOR.of(types.get(each.element, each.element))
            arguments.append(Value(f"{empty.c}()", empty))
    if declared.name in TAKE_REFERENCES:
        arguments = [_as_reference(frame, each) for each in arguments]
    if declared.function in (asc.shift_left, asc.shift_right) and "scalar" in bound:
        arguments[2] = convert(frame, arguments[2], types["T"])  # CANN deduces T from it too.
    if declared.function is asc.data_cache_preload:
        arguments[0] = view(frame, arguments[0], "uint64_t")
    if declared.function is asc.adv.trans_data:  # a helper makes CANN's Layouts from the shape
        function = function.replace("AscendC::TransData", frame.support("trans_data"))
        arguments.insert(0, arguments.pop())
    kind = values.scalar(types.get(form.returns, form.returns)) if form.returns else values.NOTHING
    result = replace(call(function, kind, *arguments), effect=Effect.WRITES, constant=False)
    if not outs:
        return result
    frame.lines += [*(f"{out.type.c} {out.text} = 0;" for out in outs), f"{result.text};"]
    frame.effect = Effect.WRITES
    return outs[0] if len(outs) == 1 else Value("", values.PYTHON_OBJECT, items=tuple(outs))

"""Calls of the user's own functions, each of which becomes one function template."""

import inspect
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from types import FunctionType

from ascot import asc
from ascot.ascendc.translate import values
from ascot.ascendc.translate.api import point_at
from ascot.ascendc.translate.conversions import stored_type
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.program import STATUS, Function, Signature
from ascot.ascendc.translate.records import array_of
from ascot.ascendc.translate.source import ExportError, MixedTypes, Refusal
from ascot.ascendc.translate.values import Binding, Effect, Type, Value, call


def is_constexpr(parameter: inspect.Parameter) -> bool:
    """Say whether the annotation, which may be a string, is or includes asc.ConstExpr."""
    return bool(re.search(r"\bConstExpr\b", str(parameter.annotation)))


def type_parameter(number: int) -> str:
    return "TUV"[number : number + 1] or f"T{number + 1}"


def _parameter_type(frame: Frame, name: str, value: Value) -> Type:
    kind = stored_type(frame, value)
    if kind.kind in ("None", "Python object") or not (value.text or kind.kind == "dtype"):
        what = "a new object; assign it to a variable first" if kind.is_mutable else f"a {kind}"
        raise Refusal(f"the argument {name} cannot be {what}")
    if kind.kind == "resource" and kind.cls is not asc.TPipe:
        return replace(kind, pattern="", element="", flavor="dependent")
    return values.INT if kind == values.NATURAL else kind


def _existing_template(
    frame: Frame, function: FunctionType, wanted: Signature, generic: Mapping[str, str]
) -> tuple[Function, dict[str, str]] | None:
    """Find that an f<T, U> which is there already serves a call where T is U, and with what."""
    for signature, earlier in frame.program.translations(function):
        if len(signature.options) <= len(wanted.options):
            continue
        own = {name: dict(signature.types)[name].element for name in generic}
        original = {own[name]: element for name, element in generic.items()}
        if list(original) != [name for name, _ in signature.options] or any(
            original[own[name]] != element for name, element in generic.items()
        ):
            continue
        types = tuple((name, kind.of(own.get(name, kind.element))) for name, kind in wanted.types)
        options = tuple((name, frame.choices(element)) for name, element in original.items())
        with suppress(ExportError, MixedTypes):
            helper = frame.program.function(function, wanted._replace(types=types, options=options))
            if helper.reference == earlier.reference:
                return helper, original
    return None


def call_helper(frame: Frame, function: FunctionType, bound: Mapping[str, Value]) -> Value:
    if function in frame.program.in_progress:
        raise Refusal(f"{function.__name__} is recursive, and a vector core has no call stack")
    bound = {k: v if v.items is None else array_of(frame, v) for k, v in bound.items()}
    bound = {name: value.optional or value for name, value in bound.items()}
    parameters = inspect.signature(function).parameters
    original: dict[str, str] = {}  # from the helper's element types to the caller's
    types, compile_time, generic = {}, [], {}
    for name, value in bound.items():
        kind = _parameter_type(frame, name, value)
        is_generic = kind.kind in ("tensor", "pointer", "dtype") or kind.element in frame.options
        if is_generic and kind.element:
            alike = (own for own, other in original.items() if frame.is_same(other, kind.element))
            own = next(alike, type_parameter(len(original)))
            generic[name] = original.setdefault(own, kind.element)
            kind = kind.of(own)
        types[name] = kind
        is_countable = kind.kind == "scalar" and kind.element in ("int64_t", "bool")
        wanted = kind.kind == "enum" or (is_countable and is_constexpr(parameters[name]))
        if wanted and value.constant and not frame.on_host:
            compile_time.append(name)
    options = tuple((own, frame.choices(element)) for own, element in original.items())
    signature = Signature(tuple(types.items()), tuple(compile_time), options, frame.on_host)
    existing = _existing_template(frame, function, signature, generic)
    helper, original = existing or (frame.program.function(function, signature), original)

    for name, kind in helper.changes.items():
        if kind.cls is asc.GlobalTensor:
            point_at(frame, bound[name], original.get(kind.element, kind.element))
        else:
            frame.change(bound[name])
    if helper.makes_a_pipe:
        frame.start_pipe(frame.in_last_statement)
    if helper.result.element not in original and helper.result.element.startswith("typename"):
        raise Refusal(f"{function.__name__} chooses its result's dtype; choose it in the caller")

    template = [bound[name].within(Binding.SUM) for name in compile_time]
    if any(kind.kind == "dtype" for kind in types.values()):
        template += original.values()  # which C++ cannot deduce
    passed = [v for k, v in bound.items() if k not in compile_time and v.type.kind != "dtype"]
    passed = [Value(STATUS, values.NOTHING)] * helper.takes_status + passed
    callee = helper.reference + (f"<{', '.join(template)}>" if template else "")
    kind = helper.result.of(original.get(helper.result.element, helper.result.element))
    result = call(callee, kind, *passed)
    reads = Effect.READS if any(value.type.is_mutable for value in passed) else Effect.NONE
    shared = [value.shared for value in passed if helper.may_return_an_argument]
    return replace(
        result,
        effect=max(result.effect, helper.effect, reads),
        constant=False,
        shared=frozenset().union(*shared),
    )

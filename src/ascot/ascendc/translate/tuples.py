"""Several numbers as one result, and taking a tuple or a shape apart."""

from collections.abc import Sequence
from dataclasses import replace

from ascot.ascendc.translate import records, values
from ascot.ascendc.translate.constants import literal
from ascot.ascendc.translate.conversions import coerce, join, require, stored_type
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.program import OWN_NAME
from ascot.ascendc.translate.source import MixedTypes, Refusal
from ascot.ascendc.translate.spelling import indented
from ascot.ascendc.translate.values import Type, Value, derived

_FIELD_NAMES = ("first", "second", "third", "fourth")


def _field_type(frame: Frame, item: Value) -> Type:
    kind = stored_type(frame, require(item, "scalar", "a tuple of numbers"))
    element, *others = frame.choices(kind.element)
    if others:
        raise MixedTypes
    return values.INT if kind == values.NATURAL else kind.of(element)


def result_of(frame: Frame, items: Sequence[Value]) -> Value:
    """Return `a, b` as a struct whose fields also suit the function's other returns."""
    kinds = [_field_type(frame, item) for item in items]
    if frame.facts.result != values.NOTHING:
        earlier = [kind for _, _, kind in frame.facts.result.fields]
        if frame.facts.result.kind != "tuple" or len(earlier) != len(kinds):
            raise Refusal(f"this returns {len(kinds)} values, and another path does not")
        kinds = [join(frame, a, b) for a, b in zip(earlier, kinds, strict=True)]
    names = [*_FIELD_NAMES, *(f"item{n}" for n in range(len(_FIELD_NAMES), len(kinds)))]
    fields = tuple((name, name, kind) for name, kind in zip(names, kinds, strict=False))
    members = indented(f"{kind.c} {name};" for _, name, kind in fields)
    lines = [f"struct {OWN_NAME} {{", *members, "};"]
    reference = frame.program.define("Pair" if len(kinds) == 2 else "Tuple", lines, "struct")
    frame.facts.result = result = Type("tuple", reference, fields=fields)
    texts = [
        records.initializer(frame, coerce(frame, item, kind), kind).text
        for item, kind in zip(items, kinds, strict=True)
    ]
    return replace(derived(f"{{{', '.join(texts)}}}", result, *items), constant=False)


def items_of(frame: Frame, whole: Value) -> tuple[Value, ...]:
    """Return the fields of a function's result."""
    return tuple(records.field_of(frame, whole, name) for name, _, _ in whole.type.fields)


def unpacked(frame: Frame, whole: Value, length: int) -> Sequence[Value]:
    """Return the `length` parts of a value, which stay right while they are assigned."""
    if whole.type.kind == "Shape":
        shape = frame.spill(frame.fallible("of_rank", whole.type, whole, literal(length)))
        frame.effect = values.Effect.WRITES  # it may fail
        return [Value(f"{shape.text}[{axis}]", values.INT) for axis in range(length)]
    if whole.type.kind == "tuple":
        items = items_of(frame, frame.spill(whole, "result"))
    elif whole.items is not None and (whole.known is not None or not whole.text):
        items = whole.items
    else:
        raise Refusal(f"unpacking is exported for a tuple or a shape, not for this {whole.type}")
    if len(items) != length:
        raise Refusal(f"this unpacks {len(items)} values into {length}")
    return items

"""Structs, the API's parameter records and the host's records, and the arrays inside them."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce

from ascot import asc
from ascot.asc.adv.tilings import LibraryTiling
from ascot.asc.registry import DECLARED_TYPES
from ascot.ascendc.names import C_TYPES
from ascot.ascendc.translate import values
from ascot.ascendc.translate.constants import NONE, from_python, literal
from ascot.ascendc.translate.conversions import (
    INTEGERS,
    cast,
    coerce,
    convert,
    integer,
    is_natural,
    join,
    require,
    stored_type,
    truth,
)
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.program import OWN_NAME, STATUS, Program
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.spelling import comment, identifier, indented
from ascot.ascendc.translate.values import Binding, Type, Value, call, derived

# In CANN these can be built only field by field, so a helper of the prelude does that.
_WITHOUT_CONSTRUCTOR = {
    asc.adv.SelectWithBytesMaskShapeInfo: "select_shape_info",
    asc.adv.DropOutShapeInfo: "drop_out_shape_info",
}


def declarator(kind: Type, name: str) -> str:
    return f"{kind.c} {name}" + (f"[{kind.length}]" if kind.kind == "array" else "")


def record_type(
    program: Program, cls: type, fields: Mapping[str, tuple[str, Type]], pack: int | None = None
) -> Type:
    """Define a C++ struct for `cls`, given each attribute's C name and type."""
    members: dict[str, tuple[str, str, Type]] = {}
    for attribute, (name, kind) in fields.items():
        name = identifier(name, members)
        members[name] = attribute, name, kind
    written = vars(cls).get("__doc__") or ""
    lines = [
        *comment(inspect.cleandoc(written)),
        f"struct {OWN_NAME} {{",
        *indented(f"{declarator(kind, name)};" for _, name, kind in members.values()),
        "};",
    ]
    if pack:
        lines = [f"#pragma pack(push, {pack})", *lines, "#pragma pack(pop)"]
    reference = program.define(cls.__name__, lines, "struct", members)
    return Type("record", reference, cls=cls, fields=tuple(members.values()))


def struct_type(program: Program, cls: type[asc.Struct]) -> Type:
    fields = {}
    for attribute, field in cls.struct_fields.items():
        if isinstance(field, asc.StructField):
            kind = struct_type(program, field.struct_cls)
        elif field.length is None:
            kind = values.scalar(C_TYPES[field.dtype])
        else:
            kind = values.array(C_TYPES[field.dtype], field.length)
        fields[attribute] = str(field.name), kind
    if issubclass(cls, LibraryTiling):  # CANN defines these
        members = tuple((attribute, *field) for attribute, field in fields.items())
        return Type("record", f"AscendC::tiling::{cls.c_name}", cls=cls, fields=members)
    packed = any(field.layout()[1] > cls.struct_alignment for field in cls.struct_fields.values())
    return record_type(program, cls, fields, cls.struct_alignment if packed else None)


def _parameters_type(cls: type, element: str) -> Type:
    """The real fields are unsigned and narrow, which is all that matters to arithmetic."""
    special = {"padding_value": values.scalar(element or "uint64_t")}
    declared, fields = DECLARED_TYPES[cls], []
    for each in declared.fields:
        is_enumeration = each.kind in DECLARED_TYPES and DECLARED_TYPES[each.kind].is_enumeration
        word, _, length = each.c_type.rstrip("]").partition("[")
        kind = values.array(word, int(length)) if length else values.scalar(word)
        if is_enumeration:
            kind = values.enumeration(each.kind)
        elif word == "LocalTensor":
            kind = values.LOCAL_TENSOR.of(element)
        if each.name != "dtype":
            fields.append((each.name, each.c_name, special.get(each.name, kind)))
    pattern = f"AscendC::{declared.c_name}" + ("<$>" if element else "")
    return Type("record", pattern, element, cls=cls, fields=tuple(fields))


def field_of(frame: Frame, record: Value, attribute: str) -> Value:
    for name, c_name, kind in record.type.fields:
        if name == attribute:
            if name == "padding_value" and record.type.element:
                kind = values.scalar(record.type.element)
            return _part(frame, record, f".{c_name}", kind)
    raise Refusal(f"{record.type} has no field {attribute}")


def _part(frame: Frame, whole: Value, suffix: str, kind: Type, *others: Value) -> Value:
    result = derived(whole.within(Binding.ATOM) + suffix, kind, whole, *others)
    effect = result.effect if kind.is_mutable else max(result.effect, frame.read_effect())
    shared = whole.shared if kind.is_mutable else frozenset()
    return replace(result, effect=effect, constant=False, root=whole.root, shared=shared)


def element_of(frame: Frame, array: Value, index: Value) -> Value:
    length = array.type.length if array.items is None else len(array.items)
    integer(frame, index)
    if index.known is not None and not -length <= index.known < length:
        raise Refusal(f"index {index.known} is outside a list of {length}")
    if array.items is not None:
        if index.known is None or array.effect:
            raise Refusal("assign this list to a variable before indexing it")
        chosen: Value = array.items[index.known]
        return chosen
    if index.known is not None and index.known < 0:
        index = literal(index.known + length)
    elif frame.on_host and index.known is None:
        index = frame.fallible("list_index", values.NATURAL, index, literal(length))
    elif not is_natural(index):
        index = call(frame.support("wrap_index"), values.NATURAL, index, literal(length))
    kind = values.scalar(array.type.element, array.type.flavor)
    return _part(frame, array, f"[{index.text}]", kind, index)


def items_of(frame: Frame, array: Value, length: int | None = None) -> Sequence[Value]:
    items = array.items
    if items is None:
        require(array, "array", "a list")
        if array.effect is values.Effect.WRITES:
            raise Refusal("assign this list's owner to a variable first")
        items = tuple(element_of(frame, array, literal(i)) for i in range(array.type.length))
    if length not in (None, len(items)):
        raise Refusal(f"this needs {length} values, got {len(items)}")
    return items


def _braces(items: Sequence[Value], kind: Type, prefix: str = "") -> Value:
    text = f"{prefix}{{{', '.join(item.text for item in items)}}}"
    return replace(derived(text, kind, *items), constant=False)


def array_of(frame: Frame, array: Value) -> Value:
    """Return a list as the initializer of a C array."""
    items = items_of(frame, array)
    if not items:
        raise Refusal("an empty list has no type")
    kinds = [stored_type(frame, require(item, "scalar", "a number")) for item in items]
    kind = values.WIDE_INT
    if kind not in kinds:
        kind = reduce(lambda a, b: join(frame, a, b), kinds)
        kind = values.INT if kind.element == "bool" else kind  # it may be given any int later
        items = [coerce(frame, item, kind) for item in items]
    flavor = "" if kind.flavor == "natural" else kind.flavor
    return initializer(
        frame, replace(array, items=tuple(items)), values.array(kind.element, len(items), flavor)
    )


def initializer(frame: Frame, value: Value, kind: Type) -> Value:
    """Return `value` for a field of type `kind`, with no narrowing for braces to reject."""
    if kind.kind == "array":
        element = values.scalar(kind.element)
        items = [initializer(frame, item, element) for item in items_of(frame, value, kind.length)]
        return _braces(items, kind)
    if kind.kind != "scalar":
        if value.type != kind:
            raise Refusal(f"this needs a {kind}, got {value.type}")
        return value
    if kind.element == "bool":
        return truth(frame, value)
    if kind.element in INTEGERS:
        integer(frame, value)
        if value.known is not None and 0 <= value.known < 2**7 and value.constant:
            return value
        may_not_fit = kind.element not in ("int64_t", value.type.element)
        if frame.on_host and may_not_fit and value.type != values.WIDE_INT:
            status = Value(STATUS, values.NOTHING)
            return call(f"{frame.support('checked')}<{kind.c}>", kind, status, value)
    return convert(frame, value, kind.element)


def shape_of(frame: Frame, items: Sequence[Value]) -> Value:
    kind = frame.host_type("Shape")
    return _braces([initializer(frame, item, values.INT) for item in items], kind, kind.c)


def shape_list(shapes: Sequence[Value]) -> Value:
    kind = Type("list of shapes", f"std::vector<{shapes[0].type.c}>", length=len(shapes))
    return _braces(shapes, kind, kind.c)


def _aggregate(frame: Frame, kind: Type, given: Mapping[str, Value]) -> Value:
    members = []
    for attribute, c_name, field in kind.fields:
        value = initializer(frame, given[attribute], field)
        members.append(replace(value, text=f"/*{c_name}=*/{value.text}"))
    return _braces(members, kind, kind.c)


def new_struct(frame: Frame, cls: type[asc.Struct], named: Mapping[str, Value]) -> Value:
    if cls.__init__ is not asc.Struct.__init__:
        raise Refusal(f"{cls.__name__} has an __init__ of its own, which is outside the subset")
    given = dict(named)
    for attribute in named.keys() - cls.struct_fields.keys():
        raise Refusal(f"{cls.__name__} has no field {attribute}")
    for attribute, field in cls.struct_fields.items():
        if attribute in given:
            continue
        if field.default is None:
            raise Refusal(f"{cls.__name__} needs a value for {attribute}")
        given[attribute] = _default(frame, field.default)
    return _aggregate(frame, struct_type(frame.program, cls), given)


def _default(frame: Frame, value: object) -> Value:
    if not isinstance(value, asc.Struct):
        return from_python(frame, value)
    fields = {name: _default(frame, getattr(value, name)) for name in value.struct_fields}
    return new_struct(frame, type(value), fields)


def new_host_record(frame: Frame, cls: type, given: Mapping[str, Value]) -> Value:
    """Build a frozen dataclass, whose fields have the types of these values."""
    fields = {}
    for name, value in given.items():
        kind = stored_type(frame, value)
        if kind.kind not in ("scalar", "record"):
            raise Refusal(f"{cls.__name__}'s {name} cannot be a {kind}")
        fields[name] = name, values.INT if kind.element in INTEGERS else kind
    result = _aggregate(frame, record_type(frame.program, cls, fields), given)
    return replace(result, shared=frozenset().union(*(value.shared for value in given.values())))


def declared_array(frame: Frame, name: str, value: Value, kind: Type) -> Value:
    """Declare a C array that holds a list, and return it."""
    variable = frame.new_name(name)
    frame.lines.append(f"{declarator(kind, variable)} = {initializer(frame, value, kind).text};")
    return Value(variable, kind)


def _parameter_field(frame: Frame, value: Value, kind: Type, is_element: bool) -> Value:
    if kind.kind in ("enum", "tensor"):
        return require(value, kind.kind, f"a {kind}")
    if kind.kind == "array":
        return declared_array(frame, "listed", value, kind)
    if is_element or kind.element == "float":
        return convert(frame, value, kind.element)
    return integer(frame, value)


def _new_padding(frame: Frame, given: Mapping[str, Value]) -> Value:
    """Ascend C's record holds an element's bits, so the number waits here until the copy."""
    value = require(given["padding_value"], "scalar", "a number")
    number = stored_type(frame, value).element
    kind = _parameters_type(asc.DataCopyPadParams, "int64_t" if number == "bool" else number)
    kind = replace(kind, pattern=f"{frame.support('Padding')}<$>")
    fields = [initializer(frame, given[name], field) for name, _, field in kind.fields]
    result = _braces(fields, kind, kind.c)
    return result if result.effect else replace(result, parts=given)


def new_parameters(frame: Frame, cls: type, given: Mapping[str, Value]) -> Value:
    """Build one of the API's parameter records."""
    if cls is asc.DataCopyPadParams:
        return _new_padding(frame, given)
    element = require(given["dtype"], "dtype").text if "dtype" in given else ""
    kind = _parameters_type(cls, element)
    if cls is asc.MrgSortSrcList:  # whose constructor needs all four lists
        given = {name: given["src1"] if each is NONE else each for name, each in given.items()}
    arguments = [
        _parameter_field(frame, given[name], field, bool(element) and name == "padding_value")
        for name, _, field in kind.fields
    ]
    if cls in _WITHOUT_CONSTRUCTOR:
        return replace(
            call(frame.support(_WITHOUT_CONSTRUCTOR[cls]), kind, *arguments), constant=False
        )
    if DECLARED_TYPES[cls].aggregate:  # whose braces allow no narrowing
        parts = [
            cast(each, field) for each, (*_, field) in zip(arguments, kind.fields, strict=True)
        ]
        # Some chips' records end earlier, and braces leave the rest zero anyway.
        while (
            len(parts) > 1
            and parts[-1].known == DECLARED_TYPES[cls].fields[len(parts) - 1].default == 0
        ):
            parts.pop()
        text = f"{kind.c}{{{', '.join(part.text for part in parts)}}}"
        return replace(derived(text, kind, *parts), constant=False)
    return replace(call(kind.c, kind, *arguments), constant=False)

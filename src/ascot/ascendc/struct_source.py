"""The C++ definition of a tiling `Struct`."""

from collections.abc import Container

from ascot.asc.adv.tilings import LibraryTiling
from ascot.asc.structs import Field, Struct, StructField
from ascot.ascendc.names import C_TYPES


def struct_definition(struct: type[Struct], but: Container[type[Struct]] = ()) -> str:
    """Define `struct` under its class name, after the structs inside it, with the same layout."""
    return "\n".join(_definition(each) for each in with_inner_structs(struct) if each not in but)


def with_inner_structs(struct: type[Struct]) -> list[type[Struct]]:
    """Return the structs inside `struct`, each once and innermost first, and then itself."""
    inner = [f.struct_cls for f in struct.struct_fields.values() if isinstance(f, StructField)]
    own = [] if issubclass(struct, LibraryTiling) else [struct]  # CANN defines the library's
    return [*dict.fromkeys(each for outer in inner for each in with_inner_structs(outer)), *own]


def _definition(struct: type[Struct]) -> str:
    if not struct.__name__.isidentifier():
        raise ValueError(f"the struct name {struct.__name__!r} is not a C identifier")
    fields = struct.struct_fields.values()
    members = "".join(f"    {_member(struct, field)};\n" for field in fields)
    text = f"struct {struct.__name__} {{\n{members}}};\n"
    if all(field.layout()[1] <= struct.struct_alignment for field in fields):
        return text
    return f'_Pragma("pack(push, {struct.struct_alignment})")\n{text}_Pragma("pack(pop)")\n'


def _member(struct: type[Struct], field: Field) -> str:
    if not str(field.name).isidentifier():
        raise ValueError(f"{struct.__name__}: the field name {field.name!r} is not a C identifier")
    if not isinstance(field, StructField):
        kind = C_TYPES[field.dtype]
    elif issubclass(field.struct_cls, LibraryTiling):
        kind = f"AscendC::tiling::{field.struct_cls.c_name}"
    else:
        kind = field.struct_cls.__name__
    return f"{kind} {field.name}" + ("" if field.length is None else f"[{field.length}]")

"""The C++ of declared instructions, records and enumerations."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ascot.asc.declare import Dtype, Form, Instruction, Struct
from ascot.asc.declare.parameters import REQUIRED, Parameter
from ascot.asc.registry import DECLARED_TYPES, DeclaredType
from ascot.ascendc.names import cpp_literal
from ascot.tools.generate.families import NOTICE, Family, by_package, stem_of

FOLDER = Path("src/ascot/ascendc/include/ascot/generated")
_START = f"// {NOTICE}", "// clang-format off", "#pragma once", ""


def _has_default(parameter: Parameter) -> bool:
    return parameter.default is not REQUIRED and parameter.default is not None


def _template_item(form: Form, item: str) -> str:
    if item in form.variables:
        return f"class {item}"
    if item not in form.by_name:
        return item
    parameter = form.by_name[item]
    if not _has_default(parameter):
        return parameter.declaration
    if isinstance(parameter, Struct):  # a reference, which needs an object to refer to
        return f"{parameter.declaration} = ascot::kDefault<{DECLARED_TYPES[parameter.cls].c_name}>"
    return f"{parameter.declaration} = {cpp_literal(parameter.default)}"


def _declarations(arguments: Sequence[Parameter]) -> list[str]:
    """Only the parameters after the last required one can show their defaults."""
    required = max((i + 1 for i, each in enumerate(arguments) if not _has_default(each)), default=0)
    return [
        each.declaration + (f" = {cpp_literal(each.default)}" if index >= required else "")
        for index, each in enumerate(arguments)
    ]


def _overloads(form: Form) -> Iterator[tuple[list[str], list[Parameter]]]:
    """Yield each overload's template items and function parameters."""
    optional = [each for each in form.cpp_arguments if each.default is None]
    for kept in itertools.product((False, True), repeat=len(optional)):
        absent = {each for each, is_kept in zip(optional, kept, strict=True) if not is_kept}
        for spelling in form.template_spellings:
            yield spelling, [each for each in form.cpp_arguments if each not in absent]


def _head(c_name: str, form: Form, spelling: list[str], parameters: list[str]) -> tuple[str, str]:
    items = ", ".join(_template_item(form, item) for item in spelling)
    template = f"template <{items}>" if items else ""
    return template, f"{form.returns or 'void'} {c_name}({', '.join(parameters)})"


def signatures(call: Instruction) -> list[str]:
    """Return the C++ overloads as the reference shows them."""
    return [
        " ".join(_head(call.c_name, form, spelling, _declarations(arguments))).strip()
        for form in call.forms
        if form.only != "python"
        for spelling, arguments in _overloads(form)
        if spelling == form.template_spellings[0]
    ]


def _definitions(call: Instruction, c_name: str, number: int) -> Iterator[str]:
    form, quoted = call.forms[number], f'"{call.name}/{number}"'
    for spelling, arguments in _overloads(form):
        sent = [
            each.sent
            if each in arguments
            or each.name in spelling
            or each.default is REQUIRED
            or isinstance(each, Dtype)
            else cpp_literal(each.default)
            for each in form.parameters
        ]
        template, head = _head(c_name, form, spelling, [*_declarations(arguments), "ASCOT_SITE"])
        sending = f"ascot::Call({', '.join(['site', quoted, *sent])})"
        yield f"{template}\n{head} {{" if template else f"inline {head} {{"
        if form.outs or form.returns:
            yield f"  const int64_t* results = {sending};"
        else:
            yield f"  {sending};"
        for index, out in enumerate(form.outs, bool(form.returns)):
            yield f"  {out.c_name} = ascot::Result<{out.result_type}>(results[{index}]);"
        if form.returns:
            yield f"  return ascot::Result<{form.returns}>(results[0]);"
        yield "}"


def _enumeration(declared: DeclaredType) -> Iterator[str]:
    members = declared.cls.__members__.items()
    kind = "enum class" if declared.scoped else "enum"
    listed = ", ".join(f"{name} = {member.value}" for name, member in members)
    yield f"{kind} {declared.c_name} : int32_t {{ {listed} }};"
    yield f"inline void Put(ascot::Writer& out, {declared.c_name} member) {{"
    yield "  out.Write('i', member);"
    yield "}"


def _initial(default: Any) -> str:
    return "{}" if default is dataclasses.MISSING else cpp_literal(default)


def _struct(declared: DeclaredType) -> Iterator[str]:
    name, fields = declared.c_name, declared.fields
    yield f"struct {name} {{"
    if not declared.aggregate:
        parameters = ", ".join(f"{each.c_type} {each.c_name}" for each in fields)
        yield f"  constexpr {name}() {{}}"
        yield f"  constexpr {name}({parameters})"
        yield f"      : {', '.join(f'{each.c_name}({each.c_name})' for each in fields)} {{}}"
    yield from (f"  {each.c_type} {each.c_name} = {_initial(each.default)};" for each in fields)
    yield f"  ASCOT_RECORD({', '.join([name, *(f'p.{each.c_name}' for each in fields)])})"
    yield "};"


def _includes(family: Family, types: Sequence[DeclaredType]) -> list[str]:
    calls = family.instructions
    used = [each.cls for call in calls for form in call.forms for each in form.parameters]
    used += [each.kind for kind in types if not kind.is_enumeration for each in kind.fields]
    modules = {
        cls.__module__
        for cls in used
        if cls in DECLARED_TYPES and not DECLARED_TYPES[cls].in_header
    }
    others = sorted(f"{stem_of(module)}.h" for module in modules - {family.module})
    base = ["../declared.h", *(["../params.h", "../tensors.h"] if calls else [])]
    return [f'#include "{name}"' for name in base + others]


def _header(family: Family) -> str | None:
    types = [each for each in family.types if not each.in_header]
    if not types and not family.instructions:
        return None
    parts = [_enumeration(each) if each.is_enumeration else _struct(each) for each in types]
    parts += [
        _definitions(call, c_name, number)
        for call in family.instructions
        for c_name in (call.c_name, *call.aliases)
        for number, form in enumerate(call.forms)
        if form.only != "python"
    ]
    body = "\n\n".join(map("\n".join, parts))
    lines = [*_START, *_includes(family, types), "", "namespace AscendC {", "", body, ""]
    return "\n".join([*lines, "}  // namespace AscendC", ""])


def files(families: Sequence[Family]) -> dict[Path, str]:
    """Return a header for each family, and for each package one that includes those."""
    found: dict[Path, str] = {}
    for package, members in by_package(families).items():
        texts = {f"{each.stem}.h": text for each in members if (text := _header(each))}
        if texts:
            includes = [f'#include "{name}"' for name in texts]
            texts[f"{package}.h"] = "\n".join([*_START, *includes, ""])
        found |= {FOLDER / name: text for name, text in texts.items()}
    return found

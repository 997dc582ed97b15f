"""The C++ and the reference page of the library's host functions and tiling structs."""

import dataclasses
import inspect
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import Any

from ascot.asc.adv.host.declaration import HOST_FUNCTIONS, Dims, Factors, HostFunction, Sizes
from ascot.asc.adv.tilings import TILINGS, LibraryTiling
from ascot.asc.dtypes import DataType
from ascot.asc.registry import DECLARED_TYPES, camel_case
from ascot.ascendc.names import C_TYPES, cpp_literal
from ascot.tools.generate.families import NOTICE

_STRUCTS = Path("src/ascot/ascendc/include/kernel_tiling/kernel_tiling.h")
_FUNCTIONS = Path("src/ascot/cann/include/tiling/library_functions.h")
_PAGE = Path("docs/reference/adv-host.md")
_START = f"// {NOTICE}", "// clang-format off", "#pragma once", ""

_PLAIN = {Dims: "const ge::Shape&", int: "uint32_t", bool: "bool", DataType: "ge::DataType"}
_RESULTS = {Sizes: ("maxValue", "minValue"), Factors: ("maxLiveNodeCount", "extraBuf")}
# A tiling is a class with accessors in the first namespace, and a plain struct in the second.
_TILING_NAMESPACES = "optiling", "tiling"


def _is_tiling(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, LibraryTiling)


def _structs() -> Iterator[str]:
    yield from (*_START, "#include <stdint.h>", "", "namespace AscendC::tiling {")
    for name, cls in TILINGS.items():
        fields = (f"{C_TYPES[each.dtype]} {each.name} = 0;" for each in cls.struct_fields.values())
        yield f"struct {name} {{ {' '.join(fields)} }};"
    yield from ("}  // namespace AscendC::tiling", "")
    yield from (f"using AscendC::tiling::{name};" for name in TILINGS)


def _parameter(each: inspect.Parameter, namespace: str) -> tuple[str, list[str]]:
    """Return a parameter's declaration, and the expressions that are sent for it."""
    kind, name = each.annotation, camel_case(each.name)
    if _is_tiling(kind):
        read = "get_{}()" if namespace == "optiling" else "{}"
        sent = [f"{name}.{read.format(field.name)}" for field in kind.struct_fields.values()]
        return f"const {namespace}::{kind.c_name}& {name}", sent
    if dataclasses.is_dataclass(kind):
        declared = DECLARED_TYPES[kind]  # type: ignore[index]
        return f"const {declared.c_name}& {name}", [f"{name}.{f.c_name}" for f in declared.fields]
    c_type = _PLAIN[kind] if kind in _PLAIN else DECLARED_TYPES[kind].c_name
    return f"{c_type} {name}", [name]


def _definition(declared: HostFunction, c_name: str, namespace: str, part: int | None) -> str:
    """`part` is the one of the two sizes that this spelling returns, if it returns only one."""
    signature = inspect.signature(declared.function)
    result, parameters = signature.return_annotation, dict(signature.parameters)
    parameters.pop("soc", None)
    outs, returns, finish = [], "bool" if declared.returns_success else "void", ""
    if part is not None or result in (int, bool):
        returns, finish = "bool" if result is bool else "uint32_t", f"[{part or 0}]"
    elif _is_tiling(result):
        outs = [f"{namespace}::{result.c_name}& result"]
        finish = ".Store(result)" if namespace == "optiling" else ".Store(&result, sizeof result)"
    else:
        outs = [f"uint32_t& {name}" for name in _RESULTS[result]]
        finish = f".Store({', '.join(_RESULTS[result])})"
    platform = "platform" if declared.takes_platform else "ascot::ThisPlatform()"
    listed = ["const platform_ascendc::PlatformAscendC& platform"] * declared.takes_platform
    sent = [f'"{declared.function.__name__}"', platform]
    for each in parameters.values():
        if each.name == declared.results_before:
            listed, outs = listed + outs, []
        declaration, expressions = _parameter(each, namespace)
        has_default = each.default is not each.empty and not outs
        listed.append(declaration + (f" = {cpp_literal(each.default)}" if has_default else ""))
        sent += expressions
    body = f"{'' if returns == 'void' else 'return '}ascot::Question({', '.join(sent)}){finish};"
    return f"inline {returns} {c_name}({', '.join(listed + outs)}) {{ {body} }}"


def _overloads(declared: HostFunction) -> Iterator[str]:
    signature = inspect.signature(declared.function)
    kinds = [signature.return_annotation, *(p.annotation for p in signature.parameters.values())]
    for namespace in _TILING_NAMESPACES[: 2 if any(map(_is_tiling, kinds)) else 1]:
        for c_name in declared.c_names:
            if "{}" in c_name:
                for part, word in enumerate(("Max", "Min")):
                    yield _definition(declared, c_name.format(word), namespace, part)
            else:
                yield _definition(declared, c_name, namespace, None)


def _functions() -> Iterator[str]:
    yield from (*_START, "namespace optiling {")
    for name, cls in TILINGS.items():
        fields = cls.struct_fields.values()
        members = (f"TILING_DATA_FIELD_DEF({C_TYPES[f.dtype]}, {f.name})" for f in fields)
        yield f"BEGIN_TILING_DATA_DEF({name}) {' '.join(members)} END_TILING_DATA_DEF"
    yield from ("}  // namespace optiling", "", "namespace AscendC {")
    yield from (text for declared in HOST_FUNCTIONS for text in _overloads(declared))
    yield "}  // namespace AscendC"


def _shown(parameter: inspect.Parameter) -> str:
    default = parameter.default
    if default is parameter.empty:
        return parameter.name
    return f"{parameter.name}={default.name if isinstance(default, IntEnum) else repr(default)}"


def _page() -> Iterator[str]:
    yield from (f"<!-- {NOTICE} -->", "# The library's host functions", "")
    yield "In Python each is in `asc.adv` and returns its results."
    yield "`Sizes` is `(greatest, least)`, in bytes."
    yield "`soc` names a chip. The default is the active device's, as it is in C++."
    yield "In C++ each is in `tiling/tiling_api.h`, and stores its results through references."
    yield from ("", "| Python | result | Ascend C | meaning |", "|---|---|---|---|")
    spellings: dict[Any, list[str]] = {}
    for declared in HOST_FUNCTIONS:
        names = [name.format(word) for name in declared.c_names for word in ("Max", "Min")]
        spellings.setdefault(declared.function, []).extend(dict.fromkeys(names))
    for function, names in sorted(spellings.items(), key=lambda item: item[0].__name__):
        signature = inspect.signature(function)
        call = f"{function.__name__}({', '.join(map(_shown, signature.parameters.values()))})"
        result, in_cpp = signature.return_annotation.__name__, ", ".join(f"`{n}`" for n in names)
        yield f"| `{call}` | {result} | {in_cpp} | {inspect.getdoc(function)} |"
    yield from ("", "## Tiling structs", "", "| Python | Ascend C | fields |", "|---|---|---|")
    for name, cls in TILINGS.items():
        yield f"| `{cls.__name__}` | `{name}` | {', '.join(cls.struct_fields)} |"


def files() -> dict[Path, str]:
    """Return the text of each file."""
    parts = {_STRUCTS: _structs(), _FUNCTIONS: _functions(), _PAGE: _page()}
    return {path: "\n".join([*lines, ""]) for path, lines in parts.items()}

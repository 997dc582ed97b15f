"""What the files of a record's Ascend C kernel say: its entry point, and structs of its own."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ascot import asc
from ascot.ascendc.loader.entries import parameter_names
from ascot.ascendc.names import C_TYPES
from ascot.ascendc.struct_source import struct_definition, with_inner_structs

_COMMENT = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])')|//[^\n]*|/\*.*?\*/""", re.DOTALL)
_LOCAL_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)
_ENTRY = re.compile(
    r"""(?P<head>(?:extern\s*"C"\s*)? (?:template\s*<(?P<template>[^;{}]*?)>\s*)?)
        (?:__aicore__\s+)? __global__ [\w\s]*? \b(?P<name>\w+) \s*\( [^;{}]* \)\s*\{""",
    re.VERBOSE,
)
_SCOPE = re.compile(r"(?:\bnamespace\s+([\w:]+)\s*)?\{|\}")
_TYPE_PARAMETER = re.compile(r"\s*(typename|class)\b")
_MISMATCH = "does not match the tiling data"
_NEED = re.compile(rf'{_MISMATCH}: ([^"]*)')
_FIRST_ERROR = re.compile(
    r"^(?P<file>.+?):(?P<line>\d+):(?:\d+:)? error: (?P<cause>.*)", re.MULTILINE
)


class TemplateParameter(NamedTuple):
    name: str
    text: str

    @property
    def is_type(self) -> bool:
        return bool(_TYPE_PARAMETER.match(self.text))


class EntryHead(NamedTuple):
    """An entry point's definition up to its brace. Places count the characters of `file`."""

    file: Path
    name: str
    template: list[TemplateParameter]
    # Where `extern "C"` and `template <...>` stand, or would.
    head: tuple[int, int]
    body: int


class OwnStruct(NamedTuple):
    """The kernel's own definition of a tiling struct."""

    cls: type[asc.Struct]
    qualified_name: str
    file: Path
    line: int

    def checks(self, as_if_there: bool = False) -> Iterator[str]:
        """Yield the C++ lines that compile only if it has the layout of the Python class."""
        name, layout = self.qualified_name, self.cls.struct_layout
        tests = [(f"sizeof({name}) == {layout.itemsize}", f"its size must be {layout.itemsize}")]
        for path, c_type, offset in _leaves(self.cls):
            member = f"static_cast<{name}*>(nullptr)->{path}"
            is_typed = f"AscendC::Std::is_same<decltype({member}), {c_type}>::value"
            test = f"{is_typed} && __builtin_offsetof({name}, {path}) == {offset}"
            tests.append((test, f"{path} must be {c_type} at byte {offset}"))
        for test, need in tests:
            if as_if_there:
                yield f"#line {self.line} {json.dumps(str(self.file), ensure_ascii=False)}"
            yield f'static_assert({test}, "{name} {_MISMATCH}: {need}");'

    def mismatch(self, diagnostics: str) -> str | None:
        """If the compiler's first error is on this struct, say so with the right struct."""
        first = _FIRST_ERROR.search(diagnostics)
        if not first or (first["file"], int(first["line"])) != (str(self.file), self.line):
            return None
        need = _NEED.search(first["cause"])
        wanted = struct_definition(self.cls, but=with_inner_structs(self.cls)[:-1])
        return (
            f"{self.file}:{self.line}: {self.qualified_name} {_MISMATCH}: "
            f"{need[1] if need else first['cause']}\n"
            f"Fix: delete the struct, since the kernel is given one, or write it so:\n{wanted}"
        ).rstrip()


def _leaves(struct: type[asc.Struct], start: int = 0) -> Iterator[tuple[str, str, int]]:
    """Yield the path, the C type and the offset of each field that is no struct."""
    for attribute, field in struct.struct_fields.items():
        offset = start + struct.struct_offsets[attribute]
        if isinstance(field, asc.StructField):
            for path, c_type, place in _leaves(field.struct_cls, offset):
                yield f"{field.name}.{path}", c_type, place
        else:
            length = "" if field.length is None else f"[{field.length}]"
            yield str(field.name), C_TYPES[field.dtype] + length, offset


def _without_comments(text: str) -> str:
    """Blank them out, so that every place and line stays where it is."""
    return _COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


class KernelText:
    """A file and the local headers that it includes, in any encoding.

    Bytes that are not UTF-8 are kept as surrogates, and so can be written back as they were.
    """

    def __init__(self, source: Path) -> None:
        self.texts: dict[Path, str] = {}
        self.code: dict[Path, str] = {}
        found = [source.resolve()]
        for path in found:
            self.texts[path] = path.read_bytes().decode("utf-8-sig", "surrogateescape")
            self.code[path] = _without_comments(self.texts[path])
            for name in _LOCAL_INCLUDE.findall(self.code[path]):
                header = (path.parent / name).resolve()
                if header.is_file() and header not in found:
                    found.append(header)
        self.source = found[0]

    def has(self, pattern: str) -> bool:
        return any(re.search(pattern, code) for code in self.code.values())

    @property
    def declares_keys(self) -> bool:
        """Whether it says, in CANN's way, how a tiling key holds the template's arguments."""
        return self.has(r"\bASCENDC_TPL_ARGS_DECL\b")

    def entry(self, operator: str) -> EntryHead | None:
        """Return the only entry point, or else the one with the operator's name."""
        found = [(file, each) for file, code in self.code.items() for each in _ENTRY.finditer(code)]
        found = found if len(found) == 1 else [f for f in found if f[1]["name"] == operator]
        if len(found) != 1:
            return None
        file, head = found[0]
        written = [each.strip() for each in (head["template"] or "").split(",") if each.strip()]
        # `typename T` reads like a parameter whose type is called "class".
        names = parameter_names(", ".join(_TYPE_PARAMETER.sub("class", each) for each in written))
        template = list(map(TemplateParameter, names, written))
        return EntryHead(file, head["name"], template, head.span("head"), head.end())

    def own_structs(self, struct: type[asc.Struct]) -> list[OwnStruct]:
        """Return its definitions that have the name of `struct`, or of a struct inside that."""
        return [
            OwnStruct(
                cls,
                _scope(code, found.start()) + cls.__name__,
                file,
                code.count("\n", 0, found.start()) + 1,
            )
            for cls in with_inner_structs(struct)
            for file, code in self.code.items()
            for found in re.finditer(rf"\b(struct|class)\s+{cls.__name__}\s*[{{:]", code)
        ]


def _scope(code: str, place: int) -> str:
    scopes: list[str] = []
    for token in _SCOPE.finditer(code, 0, place):
        if token[0] == "}":
            del scopes[-1:]
        else:
            scopes.append(f"{token[1]}::" if token[1] else "")
    return "".join(scopes)

"""Tiling data by field name."""

import ctypes
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ascot.ascendc.loader.cache import cached_text
from ascot.ascendc.loader.compiler import build_library, open_library
from ascot.ascendc.loader.marks import closing
from ascot.ascendc.loader.toolchain import CompileError
from ascot.cann.folder.calls import Plan
from ascot.cann.folder.discover import code_of, cpp_files
from ascot.cann.folder.host import HostCode
from ascot.cann.folder.kernel import KernelSource
from ascot.cann.folder.structs import layout_dtype

_PRINTER = Path(__file__).with_name("field_printer.h")
_KERNELS_STRUCT = re.compile(
    r"(?:REGISTER_TILING_DEFAULT|GET_TILING_DATA\w*_STRUCT)\s*\(\s*([\w:]+)"
)
_SCOPE = re.compile(
    r"\b(?:namespace\s+(?P<space>[\w:]+)|(?:struct|class)\s+(?:alignas\s*\(\w+\)\s*)?(?P<name>\w+)"
    r"(?:\s*:\s*(?:public\s+)?(?P<base>[\w:]+))?)\s*\{"
)
_NOT_A_FIELD = re.compile(r"\(|\b(static|using|typedef|friend|enum|struct|class|template)\b")


class _Struct(NamedTuple):
    name: str  # with its scopes
    file: Path
    base: str
    members: list[str]


def tiling_fields(folder: Path, host: HostCode, kernel: KernelSource, plan: Plan) -> dict[str, Any]:
    """If the struct cannot be found, the data is given as one field of 32-bit words."""
    if not plan.data:
        return {}
    layout = host.layout_for(plan.key)
    if layout and not plan.data_type:
        dtype = layout_dtype(layout)
        return dict(_plain(np.frombuffer(plan.data.ljust(dtype.itemsize, b"\0"), dtype, 1)[0]))
    files = dict.fromkeys(
        [*kernel.files, *cpp_files(folder / "op_kernel"), *cpp_files(folder / "op_host")]
    )
    structs = {s.name.rpartition(":")[2]: s for file in reversed(files) for s in _structs(file)}
    for name in (plan.data_type, *_KERNELS_STRUCT.findall(kernel.text)):
        if name.rpartition(":")[2] in structs:
            try:
                return dict(_printed(name.rpartition(":")[2], structs, host, plan.data))
            except CompileError:
                break
    return {"words": np.frombuffer(plan.data, np.uint32, len(plan.data) // 4).tolist()}


def _plain(value: Any) -> Any:
    if value.dtype.names:
        return {name: _plain(value[name]) for name in value.dtype.names}
    return value.tolist()


def _structs(file: Path) -> Iterator[_Struct]:
    text = re.sub(r"^\s*#(?:.*\\\n)*.*", "", code_of(file), flags=re.MULTILINE)
    scopes: list[tuple[str, int]] = []
    for found in _SCOPE.finditer(text):
        end = closing(text, found.end() - 1)
        scopes = [each for each in scopes if each[1] > found.start()]
        scopes.append((found["space"] or found["name"], end))
        if found["name"]:
            members = list(_members(text[found.end() : end]))
            yield _Struct("::".join(name for name, _ in scopes), file, found["base"] or "", members)


def _members(body: str) -> Iterator[str]:
    # The innermost brackets go first. A function's body ends its declaration as a semicolon does.
    brackets = r"(\)[\w\s]*)\{[^{}]*\}|\{[^{}]*\}|\[[^][]*\]|<[^<>;]*>|alignas\s*\(\w+\)"
    while (shorter := re.sub(brackets, lambda f: ");" if f[1] else " ", body)) != body:
        body = shorter
    for declaration in body.split(";"):
        if not _NOT_A_FIELD.search(declaration.partition("=")[0]):
            for declarator in declaration.split(","):
                yield from re.findall(r"(\w+)\s*$", declarator.partition("=")[0])


def _printed(name: str, structs: Mapping[str, _Struct], host: HostCode, data: bytes) -> Any:
    """Compile a function that prints the struct as JSON, so that C++ works out the layout."""
    top = structs[name]

    def members(struct: _Struct) -> list[str]:
        base = structs.get(struct.base.rpartition(":")[2])
        return (members(base) if base and base is not struct else []) + struct.members

    lines = [
        f"ASCOT_STRUCT({each.name}, {' '.join(f'ASCOT_FIELD({m})' for m in members(each))})"
        for each in structs.values()
        if each.file == top.file
    ]
    source = cached_text("fields.cc", "\n".join([*lines, f"ASCOT_PRINTER({top.name})", ""]))
    options = replace(
        host.options,
        includes=(top.file, _PRINTER),
        flags=(*host.options.flags, "-fno-access-control"),
    )
    printer = open_library(build_library([source], options)).ascot_print
    printer.restype = ctypes.c_char_p
    return json.loads(printer(data, ctypes.c_size_t(len(data))))

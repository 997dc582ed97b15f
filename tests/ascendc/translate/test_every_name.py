"""Every public name of `asc` exports to code that compiles, or is refused at its line.

The calls are made up from the declarations, so a new one is covered at once. The hand-written
calls and the methods run both ways in test_api.py, which checks that it misses none.
"""

import dataclasses
import enum
import inspect
import re
import subprocess

import numpy as np
import pytest
from helpers.both_ways import import_text

from ascot import asc, ascendc
from ascot.asc import declare
from ascot.asc.declare.parameters import REQUIRED
from ascot.asc.registry import C_TYPES, CLASSES, DECLARED_TYPES, ENTRIES, Handwritten
from ascot.ascendc.loader.compiler import INCLUDE_DIR

PUBLIC = {
    f"{prefix}.{name}": getattr(module, name)
    for prefix, module in (("asc", asc), ("asc.adv", asc.adv))
    for name in module.__all__
}
PATHS = {id(value): path for path, value in PUBLIC.items()}
# These have no place in a kernel. The library's host functions are refused there too.
REFUSED = {"asc.DataType", "asc.Field", "asc.StructField", "asc.jit", "asc.adv"}
# One of its forms fills in a Python list.
REFUSED.add("asc.mrg_sort")
# It leaves its buffer and its events to the simulator.
REFUSED.add("asc.LocalTensorAuto")
PRELUDE = """from ascot import asc

def gm(x, dtype):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(x.reinterpret_cast(dtype))
    return tensor
"""


def local(dtype):
    return f"ub.reinterpret_cast(asc.{dtype})"


def record(cls, dtype):
    given = {}
    for field in DECLARED_TYPES[cls].fields:
        if field.name == "dtype":
            given[field.name] = f"asc.{dtype}"
        elif field.c_type == "LocalTensor":
            given[field.name] = local(dtype)
        elif field.default is dataclasses.MISSING:
            length = field.c_type.rstrip("]").partition("[")[2]
            given[field.name] = f"[1] * {length}" if length else "1"
    return f"{PATHS[id(cls)]}({', '.join(f'{k}={v}' for k, v in given.items())})"


def argument(parameter, dtypes):
    # A parameter of the library's own kind names its element type only in C++.
    written = "".join(re.findall(r"Tensor<(\w+)>", parameter.c_type))
    named = {c_type: name for name, c_type in C_TYPES.items()} | dtypes
    dtype = named.get(parameter.variable or written, parameter.dtype or named.get("T", "float32"))
    match parameter:
        case declare.Global():
            return f"gm(x, asc.{dtype})"
        case declare.Local():
            return local(dtype)
        case declare.Tensors():
            return f"[{', '.join([local(dtype)] * parameter.length)}]"
        case declare.Dtype():
            return f"asc.{dtype}"
        case declare.Words():
            return str([1] * (parameter.length if isinstance(parameter.length, int) else 2))
        case declare.Choice():
            return f"{PATHS[id(parameter.cls)]}.{next(iter(parameter.cls)).name}"
        case declare.Flag():
            return "True"
    if parameter.cls in DECLARED_TYPES:
        return record(parameter.cls, dtype)
    if f"asc.adv.{parameter.hint}" in PUBLIC:
        return f"asc.adv.{parameter.hint}()"
    return {"LocalTensor": local(dtype), "Sequence[int]": "[1, 1, 1, 1, 1]"}.get(
        parameter.hint, "1"
    )


def calls(path, entry):
    rows = [row for rows in (entry.dtypes or {}).values() for row in rows] or ["float32"]
    for form in (each for each in entry.forms if each.only != "cpp"):
        names = rows[0].split("/")
        dtypes = dict(zip(form.variables, names + names[-1:] * 8, strict=False))
        required = [each for each in form.parameters if each.default is REQUIRED]
        with_tensors = [p for p in form.parameters if p in required or p.hint == "LocalTensor"]
        for given in dict.fromkeys(map(tuple, (required, with_tensors))):
            arguments = ", ".join(f"{each.name}={argument(each, dtypes)}" for each in given)
            yield f"{'v = ' * bool(form.outs)}{path}({arguments})"


def uses():
    """Yield each name with a statement that uses it."""
    entries = {id(entry.function): entry for entry in ENTRIES.values()}
    for path, value in PUBLIC.items():
        entry = entries.get(id(value))
        if isinstance(entry, Handwritten) or (inspect.isclass(value) and value in CLASSES):
            continue
        if entry:
            yield from ((path, call) for call in calls(path, entry))
        elif isinstance(value, asc.DataType):
            yield path, f"v = {local(value)}"
        elif isinstance(value, enum.EnumType):
            yield from ((path, f"v = {path}.{name}") for name in value.__members__)
        elif inspect.isclass(value) and value in DECLARED_TYPES:
            yield path, f"v = {record(value, 'float32')}"
        else:
            special = {
                "asc.ConstExpr": "v = asc.ConstExpr(1)",
                "asc.number": "v = asc.number(1, asc.half)",
                "asc.static_range": "for _ in asc.static_range(2): pass",
                "asc.GlobalAddress": "v = x + 1",
            }
            yield path, special.get(path, f"v = {path}()")


def export_all(folder):
    """Return the exports as one text, and the names that have a refused use."""
    statements, lines = list(uses()), PRELUDE.split("\n")
    places = []
    for number, (_, statement) in enumerate(statements):
        lines += [f"def use{number}(x):", "    ub = asc.LocalTensor(asc.uint8, tile_size=64)"]
        places.append(len(lines) + 1)
        lines += [f"    {statement}", ""]
    module = import_text(folder / "uses.py", "\n".join(lines))
    parts, refused = [], {}
    for number, (path, statement) in enumerate(statements):
        try:
            text = ascendc.export(getattr(module, f"use{number}"), np.zeros(1, np.uint8))
        except ascendc.ExportError as error:
            assert error.line == places[number], statement
            refused[path] = str(error)
        else:
            body = text.partition('"kernel_operator.h"')[2].replace('extern "C" ', "")
            parts.append(f"// {statement}\nnamespace n{number} {{{body}}}\n")
    return parts, refused


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    return export_all(tmp_path_factory.mktemp("names"))


def test_only_what_has_no_place_in_a_kernel_is_refused(exports):
    def is_for_the_host(path):
        return PUBLIC[path].__module__.startswith("ascot.asc.adv.host")

    unexpected = {path: why for path, why in exports[1].items() if path not in REFUSED}
    assert {path: why for path, why in unexpected.items() if not is_for_the_host(path)} == {}
    assert exports[1].keys() >= REFUSED


def test_the_rest_compiles(exports, tmp_path):
    path = tmp_path / "uses.cpp"
    path.write_text("".join(['#include "kernel_operator.h"\n', *exports[0]]))
    flags = ["-std=c++17", "-fsyntax-only", "-w", f"-I{INCLUDE_DIR}", "-D__NPU_ARCH__=3510"]
    done = subprocess.run(["c++", *flags, path], capture_output=True, text=True)
    assert [line for line in done.stderr.split("\n") if "error" in line] == []
    assert done.returncode == 0

"""A kernel as Ascend C: its function template, and the entry point that calls it."""

import inspect
from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import product
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from ascot import asc
from ascot.asc.kernels import Kernel
from ascot.ascendc.names import C_TYPES
from ascot.ascendc.translate import values
from ascot.ascendc.translate.constants import literal, member
from ascot.ascendc.translate.functions import is_one_of, translate
from ascot.ascendc.translate.helpers import is_constexpr, type_parameter
from ascot.ascendc.translate.program import Function, Linker, Program, Signature
from ascot.ascendc.translate.records import struct_type
from ascot.ascendc.translate.source import ExportError, MixedTypes, Refusal
from ascot.ascendc.translate.spelling import identifier, indented
from ascot.ascendc.translate.values import Value
from ascot.sim.memory import GlobalArray, is_array, is_array_list


def plain_function(kernel: object) -> FunctionType:
    function = kernel.fn if isinstance(kernel, Kernel) else kernel
    if isinstance(kernel, Kernel) and kernel.options.get("insert_sync"):
        code = function.__code__  # type: ignore[attr-defined]
        message = f"cannot export {code.co_name}: insert_sync=True; write the events, or use queues"
        raise ExportError(message, code.co_filename, code.co_firstlineno)
    if not isinstance(function, FunctionType):
        raise TypeError(f"export: needs a Python function or an @asc.jit kernel, got {kernel!r}")
    return function


def translate_root(program: Program, function: FunctionType, signature: Signature) -> Function:
    """Translate a function that no Python calls."""
    try:
        return program.function(function, signature)
    except Refusal as refusal:
        code = function.__code__
        message = f"cannot export {function.__name__}: {refusal}"
        raise ExportError(message, code.co_filename, code.co_firstlineno) from None


def pointer_argument(text: str, element: str) -> Value:
    """Return the kernel's argument for a GM_ADDR."""
    cast = text if element == "uint8_t" else f"reinterpret_cast<__gm__ {element}*>({text})"
    return Value(cast, values.POINTER.of(element))


def launch_lines(
    program: Program,
    function: FunctionType,
    arguments: Mapping[str, Value],
    choices: Mapping[str, frozenset[str]],
    namespace: str,
) -> list[str]:
    """Translate a kernel, and return the statements with which an entry point calls it.

    `choices` has the C types behind each element type that becomes a template parameter.
    """
    renamed = {element: type_parameter(position) for position, element in enumerate(choices)}
    parameters = inspect.signature(function).parameters
    compile_time = tuple(
        name
        for name, value in arguments.items()
        if value.constant and value.type.element in ("", "bool", "int64_t") and value.type.pattern
    )
    types = tuple(
        (name, v.type.of(renamed[v.type.element]) if _is_generic(v, renamed) else v.type)
        for name, v in arguments.items()
    )
    assert arguments.keys() <= parameters.keys()
    template = ", ".join([*(arguments[name].text for name in compile_time), *choices])
    passed = [v.text for k, v in arguments.items() if k not in compile_time and v.type.pattern]

    def launch(options: Sequence[frozenset[str]]) -> str:
        named = tuple(zip(renamed.values(), options, strict=True))
        signature = Signature(types, compile_time, named, is_kernel=True)
        callee = translate_root(program, function, signature).reference
        return f"{namespace}::{callee}{f'<{template}>' * bool(template)}({', '.join(passed)});"

    try:
        return [launch(list(choices.values()))]
    except MixedTypes:  # scalar code differs between the dtypes, so each gets its own
        lines = []
        for combination in product(*map(sorted, choices.values())):
            options = [frozenset([each]) for each in combination]
            test = " && ".join(map(is_one_of, choices, options))
            lines += [f"if constexpr ({test}) {{", *indented([launch(options)]), "}"]
        return lines


def _is_generic(value: Value, renamed: Mapping[str, str]) -> bool:
    return value.type.kind in ("pointer", "dtype") and value.type.element in renamed


def task_type(program: Program) -> str:
    """SyncAll hangs unless the kernel is declared as a mixed one with no cube cores."""
    kind = "MIX_AIV_1_0" if program.synchronizes_cores else "AIV_ONLY"
    return f"KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{kind});"


class _EntryArgument(NamedTuple):
    value: Value
    # Empty if the export fixes the value.
    parameter: str = ""


def _entry_argument(
    program: Program, where: str, name: str, given: Any, parameter: inspect.Parameter
) -> _EntryArgument:
    if isinstance(given, np.generic) and given.dtype.kind in "biu":
        given = given.item()
    if type(given) is int and parameter.annotation in (float, "float"):
        given = float(given)
    if isinstance(given, asc.DataType):
        return _EntryArgument(Value(C_TYPES[given], values.TYPE_NAME.of(C_TYPES[given])))
    if type(given).__module__ == asc.HardEvent.__module__:
        return _EntryArgument(member(given))
    if isinstance(given, asc.Struct):
        kind = struct_type(program, type(given))
    elif isinstance(given, int | float | np.float32):
        if isinstance(given, int) and not -(2**63) <= given < 2**63:
            raise ValueError(f"{where} is {given}, but integers are int64")
        # A NumPy float, unlike Python's, does not take on a float16's type.
        value = literal(int(given) if isinstance(given, IntEnum) else given)
        kind = values.INT if value.type == values.SMALL_INT else value.type
        if is_constexpr(parameter):
            return _EntryArgument(Value(value.text, kind, constant=True))
    elif isinstance(given, np.generic):
        kind = values.scalar(C_TYPES[asc.DataType(given.dtype)])
    elif is_array_list(given):
        return _EntryArgument(pointer_argument(name, "uint8_t"), f"GM_ADDR {name}")
    elif is_array(given):
        element = C_TYPES[asc.DataType(GlobalArray(given, "export", name).dtype)]
        return _EntryArgument(pointer_argument(name, element), f"GM_ADDR {name}")
    else:
        raise TypeError(f"{where} must be an array, a number, a dtype or a Struct, got {given!r}")
    return _EntryArgument(Value(name, kind), f"{kind.c} {name}")


def export(kernel: object, /, *args: Any, **kwargs: Any) -> str:
    """Return Ascend C source for a Python kernel, given arguments like those of a launch.

    The entry point has the kernel's name and parameters, less each `ConstExpr` number, dtype or
    enumeration: their values are compiled in. Of the other arguments only the types matter.
    Python outside the exported subset raises `ExportError` with its line.
    """
    function = plain_function(kernel)
    signature, entry = inspect.signature(function), identifier(function.__name__)
    try:
        bound = signature.bind(*args, **kwargs)
    except TypeError as error:
        raise TypeError(f"export: {function.__name__}: {error}") from None
    bound.apply_defaults()
    program, namespace = Program(translate), identifier(f"{function.__name__}_kernel")
    names = {entry, namespace}
    found = {}
    for name, given in bound.arguments.items():
        parameter, where = signature.parameters[name], f"export: {function.__name__}: {name}"
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise TypeError(f"{where} takes any number of arguments, which C++ cannot")
        names.add(c_name := identifier(name, names))
        found[name] = _entry_argument(program, where, c_name, given, parameter)
    arguments = {name: each.value for name, each in found.items()}
    generic = [v.type.element for v in arguments.values() if v.type.kind in ("pointer", "dtype")]
    choices = {element: frozenset([element]) for element in generic}
    launch = launch_lines(program, function, arguments, choices, namespace)

    parameters = ", ".join(each.parameter for each in found.values() if each.parameter)
    body = "\n".join(indented([task_type(program), *launch]))
    entry_point = f'extern "C" __global__ __aicore__ void {entry}({parameters})\n{{\n{body}\n}}'
    linker = Linker(program, [namespace])
    parts = [
        '// Exported from Python by ascot.\n#include "kernel_operator.h"',
        linker.define(parameters),
        f"namespace {namespace} {{",
        linker.define(body),
        f"}}  // namespace {namespace}",
        linker.resolve(entry_point),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"

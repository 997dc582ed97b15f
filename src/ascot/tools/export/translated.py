"""A kernel in Python, as the files of op_kernel/."""

import inspect

from ascot.ascendc.names import C_TYPES
from ascot.ascendc.translate.kernels import (
    launch_lines,
    plain_function,
    pointer_argument,
    task_type,
)
from ascot.ascendc.translate.program import Linker, Program
from ascot.ascendc.translate.spelling import identifier
from ascot.ascendc.translate.values import Type, Value
from ascot.base.dtypes import BOOL
from ascot.runtime.operator import Operator
from ascot.tools.export.entry import Entry
from ascot.tools.export.prototype import Prototype, kernel_dtype
from ascot.tools.export.rendering import render


def translate_kernel(
    operator: Operator, prototype: Prototype, program: Program, linker: Linker, data: Type
) -> tuple[Entry, dict[str, str]]:
    """`linker` has written the tiling struct, whose type is `data`."""
    function, name = plain_function(operator.kernel), prototype.name
    # CANN compiles the entry point once for each combination, with DTYPE_<tensor> defined.
    elements, choices, aliases = {}, {}, []
    for tensor in (each for each in prototype.tensors if each.typed_by == each.name):
        c_types = frozenset(C_TYPES[kernel_dtype(dtype)] for dtype in tensor.dtypes)
        elements[tensor.name] = element = tensor.macro
        if len(c_types) == 1:
            (elements[tensor.name],) = c_types
            continue
        if BOOL in tensor.dtypes:
            elements[tensor.name] = element = identifier(f"{tensor.name.title()}Element")
            aliases.append((element, tensor.macro))
        choices[element] = c_types
    given = [pointer_argument(each.variable, elements[each.typed_by]) for each in prototype.tensors]
    given += [pointer_argument("AscendC::GetUserWorkspace(workspace)", "uint8_t")]
    given += [Value("tilingData", data)]
    parameters = list(inspect.signature(function).parameters)
    if len(parameters) != len(given):
        names = ", ".join(operator.tensors)
        raise TypeError(f"{operator.name}: the kernel must take {names}, workspace, tiling")
    arguments = dict(zip(parameters, given, strict=True))
    launch = launch_lines(program, function, arguments, choices, f"Ns{prototype.op_type}")
    code = linker.define(*launch)
    context = {"launch": launch, "aliases": aliases, "task_type": task_type(program)}
    entry = Entry(
        name, key_header=f"{name}_tiling_key.h", synchronizes_cores=program.synchronizes_cores
    )
    return entry, {
        f"{name}.h": render("kernel.h", op=prototype, code=code),
        f"{name}.cpp": linker.resolve(render("entry.cpp", op=prototype, Data=data.c, **context)),
    }

from typing import Any

from ascot.ops.inputs import accepting, read, require_dtype
from ascot.ops.launch import launch
from ascot.ops.outputs import output_for
from ascot.ops.sign import cpu
from ascot.ops.sign.definition import CPU_DTYPES, NAME

_DTYPES = accepting(CPU_DTYPES)


def sign(x: Any, *, out: Any = None, backend: str | None = None) -> Any:
    """1 where x > 0, -1 where x < 0, else +0, in x's dtype. So NaN and -0.0 give +0.

    `out` is filled and returned; `out=x` works in place.
    """
    values = read(x, NAME, "x")
    dtype = require_dtype(values.dtype, _DTYPES, NAME, "x")
    result, target = output_for(out, x, values, dtype, NAME)
    launch(NAME, cpu.sign, backend, (values,), target, out)
    return result

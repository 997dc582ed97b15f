from typing import Any

from numpy import ndarray

from ascot import _native
from ascot.ops.sign import cpu
from ascot.ops.sign.definition import CPU_DTYPES, NAME
from ascot.runtime.cuda.devices import find_device
from ascot.runtime.dispatch import launch, launch_on_device
from ascot.runtime.inputs import accepting, eager_torch, read, require_dtype
from ascot.runtime.outputs import output_for

_DTYPES = accepting(CPU_DTYPES)


def sign(x: Any, *, out: Any = None, backend: str | None = None) -> Any:
    """1 where x > 0, -1 where x < 0, else +0, in x's dtype. So NaN and -0.0 give +0.

    `out` is filled and returned; `out=x` works in place.
    """
    if backend is None and (result := _native.plain_sign(x, out, eager_torch)) is not None:
        return result
    if type(x) is ndarray:
        device, values = None, x
    else:
        device = find_device(x, backend)
        values = read(x, NAME, "x", device)
    dtype = require_dtype(values.dtype, _DTYPES, NAME, "x")
    result, target = output_for(out, x, values, dtype, NAME, device)
    if device is None:
        launch(NAME, cpu.sign, backend, (values,), target, out)
    else:
        launch_on_device(NAME, backend, (values,), target, out)
    return result

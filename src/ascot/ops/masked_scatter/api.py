from typing import Any, Literal

from numpy import ndarray

from ascot import _native
from ascot.base.dtypes import native
from ascot.base.scalars import from_numbers
from ascot.ops.masked_scatter import cpu
from ascot.ops.masked_scatter.definition import CHECKS, CPU_DTYPES, NAME
from ascot.record.shapes import broadcasts_to
from ascot.runtime.cuda.devices import find_device
from ascot.runtime.dispatch import launch, launch_on_device
from ascot.runtime.inputs import accepting, eager_torch, read, read_mask, require_dtype
from ascot.runtime.outputs import output_for

_DTYPES = accepting(CPU_DTYPES)
_UNTYPED = (list, tuple, range, int, float, bool, complex)


def masked_scatter(
    x: Any,
    mask: Any,
    updates: Any,
    *,
    check: Literal["enough", "exact", "none"] = "enough",
    out: Any = None,
    backend: str | None = None,
) -> Any:
    """x, with the elements where `mask` is not zero replaced by `updates`, in row-major order.

    The mask broadcasts to x. `updates` has x's dtype and any shape. `check="enough"` raises if the
    mask selects more elements than `updates` holds, `"exact"` also if fewer, and `"none"` keeps x
    where they run out. `out` is filled and returned; `out=x` works in place.
    """
    if backend is None and type(check) is str and check == "enough":
        result = _native.plain_scatter(x, mask, updates, out, eager_torch)
        if result is not None:
            return result
    if type(x) is ndarray:
        device, values = None, x
    else:
        device = find_device(x, backend)
        values = read(x, NAME, "x", device)
    dtype = require_dtype(values.dtype, _DTYPES, NAME, "x")
    mask = read_mask(mask, NAME, device)
    if mask.shape != values.shape and not broadcasts_to(mask.shape, values.shape):
        raise ValueError(
            f"{NAME}: a mask of shape {mask.shape} does not broadcast to x's shape {values.shape}"
        )
    source = read(updates, NAME, "updates", device)
    if source.dtype is not dtype and native(source.dtype) != dtype:
        if type(updates) not in _UNTYPED:
            raise TypeError(
                f"{NAME}: x is {dtype} but updates is {source.dtype}; cast updates to {dtype}"
            )
        source = from_numbers(updates, dtype, NAME, "an update")
    mode = check if type(check) is str and check in CHECKS else _spelled_check(check)
    result, target = output_for(out, x, values, dtype, NAME, device, False)
    if device is None:
        launch(NAME, cpu.masked_scatter, backend, (values, mask, source), target, out, check=mode)
    else:
        launch_on_device(NAME, backend, (values, mask, source), target, out, check=mode)
    return result


def _spelled_check(check: object) -> str:
    if isinstance(check, str) and check.strip().lower() in CHECKS:
        return check.strip().lower()
    error = ValueError if isinstance(check, str) else TypeError
    raise error(f'{NAME}: check must be "enough", "exact" or "none", got {check!r}')

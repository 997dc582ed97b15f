import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ascot import _native
from ascot.base.arrays import Shape, is_tensor
from ascot.base.dtypes import FLOAT32, DType, parse_dtype
from ascot.base.scalars import as_integer, as_unsigned
from ascot.ops.stateless_random_uniform import cpu
from ascot.ops.stateless_random_uniform.definition import CPU_DTYPES, NAME, Region
from ascot.runtime.cuda.devices import find_device
from ascot.runtime.cuda.tensors import DeviceArray
from ascot.runtime.dispatch import launch, launch_on_device
from ascot.runtime.inputs import accepting, require_dtype
from ascot.runtime.outputs import adopt, check_output, read_output, refuse_tracing

_DTYPES = accepting(CPU_DTYPES)
_MAX_RANK = 64
_MAX_SIZE = 2**63 - 1
_MAX_RESULT = 2**60


def stateless_random_uniform(
    shape: int | Sequence[int],
    seed: int,
    offset: int = 0,
    *,
    region: slice | tuple[slice, ...] | None = None,
    dtype: Any = None,
    device: Any = None,
    out: Any = None,
    backend: str | None = None,
) -> Any:
    """Values in [0, 1) that depend only on the 64-bit `seed`, the 128-bit `offset` and their place.

    The bits are those of TensorFlow's StatelessRandomUniformV2 (Philox4x32-10); `offset + 1` is the
    same stream, four values on. With `region`, the result is `full[region]`, at the cost of the
    region alone. The dtype is float32, float16 or bfloat16: by default that of `out`, else float32.
    With `device` or a torch dtype, the result is a torch tensor.
    """
    if region is dtype is device is out is backend is None:
        result = _native.plain_uniform(shape, seed, offset)
        if result is not None:
            return result
    whole = _read_shape(shape)
    if type(seed) is not int or seed >> 64:
        seed = as_unsigned(seed, 64, NAME, "seed")
    if type(offset) is not int or offset >> 128:
        offset = as_unsigned(offset, 128, NAME, "offset")
    ranges = None if region is None else _read_region(region, whole)
    part = whole if ranges is None else tuple(map(len, ranges))

    target: Any
    if out is not None:
        result, target = out, read_output(out, NAME, find_device(out, backend))
        kind = _read_dtype(target.dtype if dtype is None else dtype)
        check_output(target, part, kind, NAME)
        if device is not None:
            _require_on_device(out, device)
    else:
        kind = FLOAT32 if dtype is None else _read_dtype(dtype)
        if math.prod(filter(None, part)) > _MAX_RESULT:
            raise ValueError(f"{NAME}: a result of shape {part} is past the limit of 2^60 elements")
        if device is None and (dtype is None or type(dtype).__module__ != "torch"):
            result = target = np.empty(part, kind)
        else:
            result, target = _allocate_tensor(part, kind, device, backend)
    arguments = (whole, seed, offset, kind)
    if isinstance(target, np.ndarray):
        launch(NAME, cpu.stateless_random_uniform, backend, arguments, target, out, region=ranges)
    else:
        launch_on_device(NAME, backend, arguments, target, out, region=ranges)
    return result


def _read_shape(shape: Any) -> Shape:
    if type(shape) is int and 0 <= shape <= _MAX_SIZE:
        return (shape,)
    if not isinstance(shape, tuple | list):
        is_sequence = isinstance(shape, range) or getattr(shape, "ndim", 0) == 1
        shape = shape if is_sequence else (shape,)
    sizes = tuple([as_integer(size, NAME, "each size in shape") for size in shape])
    if sizes and min(sizes) < 0:
        raise ValueError(f"{NAME}: shape {sizes} has a negative size")
    if len(sizes) > _MAX_RANK or math.prod(filter(None, sizes)) > _MAX_SIZE:
        raise ValueError(
            f"{NAME}: shape {sizes} is past the limit of {_MAX_RANK} axes and 2^63 - 1 elements"
        )
    return sizes


def _read_region(region: Any, shape: Shape) -> Region:
    slices = region if isinstance(region, tuple) else (region,)
    if not all(isinstance(item, slice) for item in slices):
        raise TypeError(f"{NAME}: region must be a slice or a tuple of slices, got {region!r}")
    if len(slices) > len(shape):
        raise ValueError(f"{NAME}: region has {len(slices)} slices, but the shape is {shape}")
    ranges = [range(size) for size in shape]
    for axis, item in enumerate(slices):
        start, stop, step = (
            None if bound is None else as_integer(bound, NAME, "each bound in region")
            for bound in (item.start, item.stop, item.step)
        )
        if step not in (None, 1):
            raise ValueError(f"{NAME}: region's slices must have step 1, got {item}")
        ranges[axis] = ranges[axis][start:stop] or range(0)
    return tuple(ranges)


def _read_dtype(dtype: Any) -> DType:
    try:
        parsed = parse_dtype(dtype)
    except TypeError:
        raise TypeError(
            f"{NAME}: dtype must be float32, float16 or bfloat16, got {dtype!r}"
        ) from None
    return require_dtype(parsed, _DTYPES, NAME, "dtype")


def _read_device(device: Any) -> Any:
    import torch

    try:
        return torch.device(device.strip().lower() if isinstance(device, str) else device)
    except (RuntimeError, TypeError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{NAME}: {device!r} is not a usable device: {error}") from None


def _require_on_device(out: Any, device: Any) -> None:
    wanted, found = _read_device(device), _read_device(out.device if is_tensor(out) else "cpu")
    if wanted.type != found.type or wanted.index not in (None, found.index or 0):
        raise ValueError(f"{NAME}: device is '{wanted}', but out is on '{found}'")


def _allocate_tensor(shape: Shape, dtype: DType, device: Any, backend: object) -> tuple[Any, Any]:
    import torch

    from ascot.base.torch_dtypes import TO_TORCH

    place = _read_device("cpu" if device is None else device)
    if place.type not in ("cpu", "cuda"):
        raise ValueError(f"{NAME}: device '{place}' is not supported; use 'cpu' or 'cuda'")
    if place.type == "cuda" and (place.index or 0) >= (found := torch.cuda.device_count()):
        raise ValueError(f"{NAME}: device '{place}' is not here: torch finds {found} CUDA devices")
    refuse_tracing(NAME)
    fresh = torch.empty(shape, dtype=TO_TORCH[dtype], device=place)
    return (fresh, DeviceArray(fresh)) if find_device(fresh, backend) else adopt(fresh, NAME)

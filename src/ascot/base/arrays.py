"""No-copy NumPy views of whatever users pass in."""

import sys
from functools import cache
from importlib import import_module
from operator import mul
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

from ascot import _native
from ascot.base.dtypes import BFLOAT16

if TYPE_CHECKING:
    import torch

Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]

# DLPack's device codes.
_HOST_DEVICES = (1, 3)
_DEVICE_NAMES = {
    2: "CUDA",
    4: "OpenCL",
    7: "Vulkan",
    8: "Metal",
    10: "ROCm",
    13: "CUDA managed",
    14: "oneAPI",
    15: "WebGPU",
}


def is_tensor(value: object) -> TypeGuard["torch.Tensor"]:
    """Whether it is a torch tensor. Never imports torch."""
    torch = sys.modules.get("torch")
    return torch is not None and (type(value) is torch.Tensor or isinstance(value, torch.Tensor))


@cache
def torch_private() -> ModuleType:
    """`ascot.base.torch_private`, for callers that must not import torch before they meet it."""
    return import_module("ascot.base.torch_private")


def as_array(value: Any, operator: str, argument: str) -> Array:
    """A view of an array, CPU tensor or DLPack producer; a new array for lists and numbers.

    `operator` and `argument` name the value in errors.
    """
    if type(value) is ndarray:
        return value
    if is_tensor(value):
        return view_tensor(value, operator, argument)
    if isinstance(value, ndarray):
        if isinstance(value, np.ma.MaskedArray):
            raise TypeError(
                f"{operator}: {argument} is a numpy.ma array, whose own mask would be lost; "
                "pass .filled(value) or .data"
            )
    elif hasattr(value, "__dlpack__"):
        return _view_dlpack(value, operator, argument)
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{operator}: {argument} is not a rectangular array: {error}") from None
    except (TypeError, RuntimeError) as error:
        raise TypeError(f"{operator}: cannot read {argument} as an array: {error}") from None


def view_tensor(tensor: "torch.Tensor", operator: str, argument: str) -> Array:
    refuse_freed(tensor, operator, argument)
    # Not tensor.numpy(): that lacks bfloat16, and makes the tensor's storage unresizable for good.
    try:
        array = _native.from_dlpack(sys.modules["torch"].to_dlpack(tensor), True)
    except (RuntimeError, BufferError, TypeError, ValueError) as error:
        if not tensor.is_cpu:
            raise TypeError(
                f"{operator}: {argument} is on device '{tensor.device}'; move it with .cpu()"
            ) from None
        raise TypeError(
            f"{operator}: {argument} must be a plain dense tensor, got a {type(tensor).__name__} "
            f"of {tensor.dtype} with layout {tensor.layout}: {str(error).splitlines()[0]}"
        ) from None
    if tensor.is_neg() or (array.dtype.kind == "c" and tensor.is_conj()):
        # Its memory does not hold its values, so writing to this copy would be lost.
        array = view_tensor(tensor.resolve_neg().resolve_conj(), operator, argument)
        array.flags.writeable = False
    return array


def _view_dlpack(producer: Any, operator: str, argument: str) -> Array:
    try:
        device = int(producer.__dlpack_device__()[0])
        if device in _HOST_DEVICES:
            return _native.from_dlpack(_export(producer), False)
    except (TypeError, BufferError, AttributeError, RuntimeError) as error:
        raise TypeError(
            f"{operator}: cannot read {argument}, a {type(producer).__name__}, through DLPack: "
            f"{error}"
        ) from None
    raise TypeError(
        f"{operator}: {argument} is in {_DEVICE_NAMES.get(device, f'DLPack device {device}')} "
        "memory; it needs CPU memory, or to be a torch CUDA tensor"
    )


def _export(producer: Any) -> object:
    try:
        return producer.__dlpack__(max_version=(1, 0))
    except TypeError:
        # The protocol's way to meet a producer from before DLPack 1.0.
        return producer.__dlpack__()


def as_tensor(array: Array) -> "torch.Tensor":
    """A CPU tensor on the array's memory."""
    import torch

    if array.dtype == BFLOAT16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def fits_storage(tensor: "torch.Tensor") -> bool:
    """FSDP and offloading free or shrink a tensor's storage, and leave its shape."""
    return _native.fits_storage(tensor, tensor_span(tensor), tensor.itemsize)


def refuse_freed(tensor: "torch.Tensor", operator: str, argument: str) -> None:
    try:
        fits = fits_storage(tensor)
    except RuntimeError:
        return  # One with no strides or no storage at all is refused when it is viewed.
    if not fits:
        raise ValueError(f"{operator}: {argument} is a view of storage that was freed or shrunk")


def tensor_span(tensor: "torch.Tensor") -> int:
    """How many elements of storage lie from its first to its last."""
    if tensor.is_contiguous():
        return tensor.numel()
    strides = tensor.stride()
    return int(1 + sum(map(mul, strides, tensor.shape)) - sum(strides))

"""Reads and checks the public functions' inputs."""

import sys
from collections.abc import Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any

from numpy import ndarray

from ascot.base.arrays import Array, as_array, is_tensor, refuse_freed, torch_private, view_tensor
from ascot.base.dtypes import BOOL, MASK_DTYPES, DType, names
from ascot.runtime.cuda.tensors import read_on_device

if TYPE_CHECKING:
    import torch


def accepting(dtypes: tuple[DType, ...]) -> dict[DType, DType]:
    """Maps these dtypes, in either byte order, to the native one."""
    return {dtype.newbyteorder(order): dtype for dtype in dtypes for order in ("S", "=")}


_MASKS = accepting(MASK_DTYPES)


def eager_torch() -> ModuleType | None:
    """PyTorch, if it is loaded and neither traces nor carries tangents.

    The compiled path for plain calls asks this before it reads a tensor.
    """
    torch = sys.modules.get("torch")
    if torch is None:
        return None
    private = torch_private()
    return None if private.in_forward_ad() or private.is_tracing() else torch


def read(value: Any, operator: str, argument: str, device: "torch.device | None" = None) -> Array:
    """For a call on a `device`, a DeviceArray stands in for the array."""
    if type(value) is ndarray and device is None:
        return value
    if is_tensor(value):
        if value.requires_grad or torch_private().in_forward_ad():
            _refuse_gradient(value, operator, argument)
        if device is None:
            return view_tensor(value, operator, argument)
        refuse_freed(value, operator, argument)
    elif device is None:
        return as_array(value, operator, argument)
    stand_in: Array = read_on_device(value, device, operator, argument)
    return stand_in


def read_mask(mask: Any, operator: str, device: "torch.device | None" = None) -> Array:
    array = mask if type(mask) is ndarray and not device else read(mask, operator, "mask", device)
    if array.dtype in _MASKS:
        return array
    if isinstance(mask, list | tuple) and array.size == 0:
        return array.astype(BOOL)
    raise TypeError(
        f"{operator}: mask must be bool or an integer type, got {array.dtype}; "
        "convert it with `mask != 0`"
    )


def require_dtype(
    dtype: DType, accepted: Mapping[DType, DType], operator: str, argument: str
) -> DType:
    """The dtype in this machine's byte order."""
    found = accepted.get(dtype)
    if found is None:
        choices = names(dict.fromkeys(accepted.values()))
        raise TypeError(f"{operator}: {argument} is {dtype}; it must be one of {choices}")
    return found


def _refuse_gradient(tensor: "torch.Tensor", operator: str, argument: str) -> None:
    torch = sys.modules["torch"]
    tangent = torch.autograd.forward_ad.unpack_dual(tensor).tangent
    if tangent is not None or (tensor.requires_grad and torch.is_grad_enabled()):
        raise ValueError(
            f"{operator}: {argument} needs a gradient, which this function does not compute; "
            "use the functions in ascot.torch, or detach it"
        )

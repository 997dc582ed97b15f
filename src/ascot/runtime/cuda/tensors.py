"""Lets the public functions check tensors on a device as they check arrays."""

from functools import cache
from typing import TYPE_CHECKING, Any

from ascot.base.arrays import as_array, is_tensor, tensor_span
from ascot.base.dtypes import VALUE_DTYPES, names

if TYPE_CHECKING:
    import torch


class DeviceArray:
    """A tensor with those attributes of a NumPy array that the checks read."""

    __slots__ = ("dtype", "ndim", "shape", "tensor", "writeable")

    def __init__(self, tensor: "torch.Tensor", writeable: bool = True) -> None:
        self.tensor, self.writeable = tensor, writeable
        self.dtype = _numpy_dtype(tensor.dtype)
        self.shape = tuple(tensor.shape)
        self.ndim = len(self.shape)

    @property
    def strides(self) -> tuple[int, ...]:
        return tuple(stride * self.tensor.itemsize for stride in self.tensor.stride())

    def item(self) -> Any:
        return self.tensor.item()


@cache
def _numpy_dtype(dtype: "torch.dtype") -> Any:
    from ascot.base.torch_dtypes import FROM_TORCH

    return FROM_TORCH.get(dtype)


def read_on_device(value: Any, device: "torch.device", operator: str, argument: str) -> Any:
    """A DeviceArray. Lists and scalars, which may come from anywhere, give a NumPy array."""
    if not is_tensor(value) or value.device != device:
        if hasattr(value, "__dlpack__") and (value.ndim or not getattr(value, "is_cpu", True)):
            raise refuse_elsewhere(value, device, operator, argument)
        return as_array(value, operator, argument)
    try:
        plain = not value.is_nested and (value.data_ptr() or not value.numel())
    except RuntimeError:
        plain = False
    if not plain:
        raise TypeError(
            f"{operator}: {argument} must be a plain dense tensor, got a {type(value).__name__} "
            f"of {value.dtype} with layout {value.layout}"
        )
    if value.is_neg() or value.is_conj():
        # Its memory does not hold its values, so writing to this copy would be lost.
        array = DeviceArray(value.resolve_neg().resolve_conj(), writeable=False)
    else:
        array = DeviceArray(value)
    if array.dtype is None:
        raise TypeError(
            f"{operator}: {argument} is {value.dtype}, which is none of {names(VALUE_DTYPES)}"
        )
    return array


def refuse_elsewhere(value: Any, device: "torch.device", operator: str, argument: str) -> TypeError:
    if is_tensor(value):
        found, remedy = f"on device '{value.device}'", f"{argument}.to('{device}')"
    else:
        found = f"a {type(value).__module__}.{type(value).__name__}"
        remedy = f"torch.as_tensor({argument}, device='{device}')"
    return TypeError(
        f"{operator}: {argument} is {found}, but the call runs on '{device}'; use {remedy}"
    )


def clobbers(out: "torch.Tensor", tensor: "torch.Tensor", in_place: bool) -> bool:
    """Whether writing `out` may change `tensor` before it is read."""
    begin, other = out.data_ptr(), tensor.data_ptr()
    if in_place and begin == other and out.stride() == tensor.stride():
        return False
    lower = out if begin <= other else tensor
    return abs(other - begin) < tensor_span(lower) * lower.itemsize


def copy_unexpanded(tensor: "torch.Tensor") -> "torch.Tensor":
    """A copy in which broadcast axes stay broadcast."""
    distinct = tuple(slice(None if stride else 1) for stride in tensor.stride())
    return tensor[distinct].clone().expand(tensor.shape)

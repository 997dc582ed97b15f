"""What a tensor's strides allow, and the strides that PyTorch gives to results."""

from typing import cast

import torch
from torch import Tensor

from ascot.base.arrays import tensor_span
from ascot.record.shapes import broadcasts_to

# The CPU kernels walk nothing shorter.
_SHORTEST_ROW = 16


def has_rows(x: Tensor) -> bool:
    """Whether the CPU kernels can walk it in row-major order where it lies."""
    return x.is_contiguous() or (x.stride(-1) == 1 and x.shape[-1] >= _SHORTEST_ROW)


def may_overlap_itself(x: Tensor) -> bool:
    if x.is_contiguous():
        return False
    reach = 0
    for stride, size in sorted(zip(x.stride(), x.shape, strict=True)):
        if size > 1 and stride <= reach:
            return True
        reach += stride * (size - 1)
    return False


def is_dense(x: Tensor) -> bool:
    """Whether it is contiguous in some order of its axes."""
    return x.is_contiguous() or (tensor_span(x) == x.numel() and not may_overlap_itself(x))


def share_storage(x: Tensor, other: Tensor) -> bool:
    """By address, since two tensors from one NumPy array have a storage each."""
    a, b = x.untyped_storage(), other.untyped_storage()
    return -b.nbytes() < b.data_ptr() - a.data_ptr() < a.nbytes()


def broadcast(x: Tensor, mask: Tensor) -> Tensor:
    """Out of place, PyTorch also broadcasts x to the mask."""
    if broadcasts_to(mask.shape, x.shape):
        return x
    return cast(Tensor, torch.ops.aten.broadcast_tensors([x, mask])[0])


def empty_contiguous(x: Tensor) -> Tensor:
    return torch.empty_like(x, memory_format=torch.contiguous_format)


def empty_elementwise(x: Tensor) -> Tensor:
    """`empty_like`, but with the strides of `torch.sign` on axes of size 1 too."""
    if x.is_contiguous():
        return empty_contiguous(x)
    if x.is_contiguous(memory_format=torch.channels_last):
        return torch.empty_like(x, memory_format=torch.channels_last)
    return torch.empty_like(x)

"""Which calls the kernels can serve. PyTorch gets the rest, wrong calls included."""

from typing import Any

import torch
from torch import Tensor

from ascot.base import torch_private
from ascot.base.arrays import fits_storage
from ascot.record.shapes import broadcasts_to
from ascot.torch import kernels
from ascot.torch.layouts import may_overlap_itself, share_storage

PLAIN_TYPES = (Tensor, torch.nn.Parameter)

# Those that both sides have. PyTorch lacks these operators for the wider unsigned types.
SIGN_DTYPES = frozenset(
    {torch.float16, torch.bfloat16, torch.float32, torch.float64}
    | {torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64}
)
MASKED_DTYPES = SIGN_DTYPES | {torch.complex64}
_MAX_RANK = 64


def are_plain(*tensors: Any) -> bool:
    """Whether these are ordinary dense tensors, and nothing is tracing or transforming them."""
    for tensor in tensors:
        if type(tensor) not in PLAIN_TYPES:
            return False
    if torch_private.MISSING or torch_private.has_special_keys(tensors):
        return False
    return not torch_private.in_forward_ad() and all(map(fits_storage, tensors))


def are_plain_in_graph(*tensors: Any) -> bool:
    """What `are_plain` asks, in terms that torch.compile can trace."""
    return (
        not torch_private.MISSING
        and all(type(t) in PLAIN_TYPES and t.layout == torch.strided for t in tensors)
        and not any(t.is_nested for t in tensors)
        and not torch_private.in_function_transform()
        and not torch_private.in_forward_ad()
        # An exported program should run where ascot is not installed.
        and not torch.compiler.is_exporting()
    )


def _has_kernel(x: Tensor, dtypes: frozenset[torch.dtype]) -> bool:
    return x.dtype in dtypes and (x.is_cpu or (x.is_cuda and kernels.SERVES_CUDA))


def can_sign(x: Tensor) -> bool:
    return _has_kernel(x, SIGN_DTYPES) and x.ndim <= _MAX_RANK


def can_mask(x: Tensor, mask: Tensor, in_place: bool = False) -> bool:
    if not _has_kernel(x, MASKED_DTYPES) or mask.dtype != torch.bool or mask.device != x.device:
        return False
    shape, mask_shape = x.shape, mask.shape
    if len(shape) > _MAX_RANK or len(mask_shape) > _MAX_RANK:
        return False
    if broadcasts_to(mask_shape, shape):
        return True
    pairs = zip(shape[::-1], mask_shape[::-1], strict=False)
    return not in_place and all(a == b or a == 1 or b == 1 for a, b in pairs)


def can_scatter(x: Tensor, mask: Tensor, source: Tensor, in_place: bool = False) -> bool:
    return (
        source.dtype == x.dtype
        and source.device == x.device
        and source.ndim <= _MAX_RANK
        and can_mask(x, mask, in_place)
    )


def can_write(x: Tensor, *others: Tensor) -> bool:
    """Whether x may be written while the others are read."""
    if may_overlap_itself(x) or (x.is_inference() and not torch.is_inference_mode_enabled()):
        return False
    if torch_private.skips_version_counting():
        return False
    return not any(share_storage(x, other) for other in others)


def can_record_write(x: Tensor) -> bool:
    """Whether autograd allows it. A custom Function would be refused only after it had written."""
    base = torch_private.base_of(x)
    if base is None:
        return not (x.requires_grad and x.is_leaf)
    views_a_leaf = x.requires_grad and (base.is_leaf or x.is_leaf)
    return torch_private.is_ordinary_view(x) and not views_a_leaf

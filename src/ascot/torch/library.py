"""The operators as `torch.ops.ascot.*`, which is how compiled graphs call them."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.library import custom_op

from ascot.torch import kernels, servable
from ascot.torch.blocks import count_served
from ascot.torch.gradients import Formulas, save_mask, save_nothing
from ascot.torch.layouts import broadcast, empty_contiguous, empty_elementwise, is_dense


@custom_op("ascot::masked_scatter", mutates_args=())
def masked_scatter(x: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    if not servable.can_scatter(x, mask, source):
        return torch.masked_scatter(x, mask, source)
    result = kernels.masked_scatter(x, mask, source)
    count_served()
    return result


@custom_op("ascot::masked_compact", mutates_args=())
def masked_compact(x: Tensor, mask: Tensor, shape: Sequence[int]) -> Tensor:
    if servable.can_mask(x, mask, in_place=True):
        return kernels.masked_compact(x, mask, list(shape))
    result: Tensor = torch.ops.aten.masked_scatter_backward(x, mask, shape)
    return result


@custom_op(
    "ascot::masked_fill", mutates_args=(), schema="(Tensor x, Tensor mask, Scalar value) -> Tensor"
)
def masked_fill(x: Tensor, mask: Tensor, value: float) -> Tensor:
    if servable.can_mask(x, mask) and not isinstance(value, complex):
        return kernels.masked_fill(x, mask, value)
    return torch.masked_fill(x, mask, value)


@custom_op("ascot::sign", mutates_args=())
def sign(x: Tensor) -> Tensor:
    if servable.can_sign(x) and is_dense(x) and not kernels.flushes_subnormals():
        return kernels.sign(x)
    return torch.sign(x, out=empty_elementwise(x))


def _empty_masked(x: Tensor, mask: Tensor, _: object) -> Tensor:
    return empty_contiguous(broadcast(x, mask))


masked_scatter.register_fake(_empty_masked)
masked_compact.register_fake(lambda x, mask, shape: x.new_empty(shape))
masked_fill.register_fake(_empty_masked)
sign.register_fake(empty_elementwise)

_FORMULAS = Formulas(masked_scatter, masked_compact, masked_fill)
masked_scatter.register_autograd(_FORMULAS.of_scatter, setup_context=save_mask)
masked_compact.register_autograd(_FORMULAS.of_compact, setup_context=save_mask)
masked_fill.register_autograd(_FORMULAS.of_fill, setup_context=save_mask)
sign.register_autograd(_FORMULAS.of_sign, setup_context=save_nothing)

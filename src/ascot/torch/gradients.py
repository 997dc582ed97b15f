"""The backward formulas, which eager calls and the registered operators share.

They save what PyTorch's own save: the mask as it was given. So a broadcast mask stays unexpanded,
and activation checkpointing may recompute with either implementation.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

Gradients = tuple[Tensor | None, ...]


def save_mask(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.set_materialize_grads(False)
    ctx.save_for_backward(inputs[1])
    ctx.shapes = [getattr(value, "shape", None) for value in inputs]


def save_nothing(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.set_materialize_grads(False)


@dataclass(frozen=True)
class Formulas:
    """Written with differentiable operators, which gives the higher derivatives."""

    scatter: Callable[..., Tensor]
    compact: Callable[..., Tensor]
    fill: Callable[..., Tensor]

    def of_scatter(self, ctx: Any, grad: Tensor | None) -> Gradients:
        if grad is None:
            return None, None, None
        (mask,) = ctx.saved_tensors
        needs_x, _, needs_source = ctx.needs_input_grad[:3]
        return (
            self.fill(grad, mask, 0) if needs_x else None,
            None,
            self.compact(grad, mask, ctx.shapes[2]) if needs_source else None,
        )

    def of_compact(self, ctx: Any, grad: Tensor | None) -> Gradients:
        if grad is None:
            return None, None, None
        zeros = grad.new_zeros(()).expand(ctx.shapes[0])
        return self.scatter(zeros, *ctx.saved_tensors, grad), None, None

    def of_fill(self, ctx: Any, grad: Tensor | None) -> Gradients:
        return None if grad is None else self.fill(grad, *ctx.saved_tensors, 0), None, None

    def of_sign(self, ctx: Any, grad: Tensor | None) -> Gradients:
        return (None if grad is None else torch.zeros_like(grad),)

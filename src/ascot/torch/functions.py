"""Drop-in replacements for three PyTorch functions."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import torch
from torch import Tensor
from torch.compiler import is_compiling

from ascot.torch import compiled, eager
from ascot.torch.blocks import this_thread
from ascot.torch.routing import Server, serve_eagerly

_P = ParamSpec("_P")


def _taking_x(function: Callable[_P, Tensor]) -> Callable[_P, Tensor]:
    """Like PyTorch's functions, these take `x=` for `input=`."""

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Tensor:
        if "x" in kwargs and "input" not in kwargs:
            kwargs["input"] = kwargs.pop("x")
        return function(*args, **kwargs)

    return call


def _serve(server: Server, *arguments: Any) -> Tensor | None:
    # In a block, PyTorch's own function comes back here, and the call is counted once.
    return None if this_thread.entered else serve_eagerly(server, *arguments)


@_taking_x
def masked_scatter(input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """`torch.masked_scatter`: `input`, with elements of `source` in turn where `mask` is true."""
    if is_compiling():
        result = compiled.masked_scatter(input, mask, source)
    else:
        result = _serve(eager.masked_scatter, input, mask, source)
    return torch.masked_scatter(input, mask, source) if result is None else result


@_taking_x
def masked_fill(input: Tensor, mask: Tensor, value: Tensor | complex) -> Tensor:
    """`torch.masked_fill`: `input`, with `value` where `mask` is true."""
    if is_compiling():
        result = compiled.masked_fill(input, mask, value)
    else:
        result = _serve(eager.masked_fill, input, mask, value)
    return torch.masked_fill(input, mask, value) if result is None else result


@_taking_x
def sign(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`torch.sign`: 1 where `input` is positive, -1 where it is negative, else 0."""
    if out is not None:
        return torch.sign(input, out=out)
    result = compiled.sign(input) if is_compiling() else _serve(eager.sign, input)
    return torch.sign(input) if result is None else result

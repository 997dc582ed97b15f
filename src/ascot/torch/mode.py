"""Finds a model's own calls of the three operators."""

import sys
from collections.abc import Callable
from contextlib import ContextDecorator
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.compiler import is_compiling
from torch.overrides import TorchFunctionMode
from torch.utils._device import DeviceContext

from ascot.torch import compiled, crossover, eager
from ascot.torch.servable import PLAIN_TYPES

Server = Callable[..., Tensor | None]


class _Route(NamedTuple):
    parameters: tuple[str, ...]
    eager: Server
    compiled: Server | None
    in_place: bool


# The compiler fuses masked_fill and sign into their neighbours, which no separate kernel can beat.
_OPERATORS: dict[str, tuple[tuple[str, ...], Server, Server | None]] = {
    "masked_scatter": (("input", "mask", "source"), eager.masked_scatter, compiled.masked_scatter),
    "masked_fill": (("input", "mask", "value"), eager.masked_fill, None),
    "sign": (("input",), eager.sign, None),
}
_ROUTES = {
    getattr(owner, name + suffix): _Route(*servers, in_place=bool(suffix))
    for name, servers in _OPERATORS.items()
    for owner, suffix in ((torch, ""), (Tensor, ""), (Tensor, "_"))
}

# PyTorch's Python wrappers leave these arguments out when they hand a call to a mode.
_DROPPED_ARGUMENTS: dict[Any, str] = {
    torch.nn.functional.l1_loss: "weight",
    torch.chain_matmul: "out",
    Tensor.dim_order: "ambiguity_check",
}
_WATCHED = {*_ROUTES, *_DROPPED_ARGUMENTS}


def _with_dropped_argument(func: Any, kwargs: dict[str, Any] | None) -> dict[str, Any] | None:
    # Above this frame: the hook, handle_torch_function, and the wrapper.
    wrapper, name = sys._getframe(3), _DROPPED_ARGUMENTS[func]
    if wrapper.f_code is not func.__code__ or name not in wrapper.f_locals:
        return kwargs
    return {**(kwargs or {}), name: wrapper.f_locals[name]}


def serve_eagerly(server: Server, x: Any, *others: Any) -> Tensor | None:
    if type(x) not in PLAIN_TYPES:
        return None
    if not torch._C._is_torch_function_mode_enabled():
        is_small = x.numel() < crossover.SMALLEST_ON_CPU and x.is_cpu
        return None if is_small else server(x, *others)
    # Somebody else's mode must see the call that was made. A default device does not care.
    modes = map(torch._C._get_function_stack_at, range(torch._C._len_torch_function_stack()))
    if any(type(mode) not in (_Accelerate, DeviceContext) for mode in modes):
        return None
    with torch._C.DisableTorchFunction():
        return serve_eagerly(server, x, *others)


def _serve(route: _Route, args: tuple[Any, ...], kwargs: dict[str, Any] | None) -> Tensor | None:
    if kwargs:
        names = route.parameters[len(args) :]
        if set(kwargs) != set(names):
            return None
        args = (*args, *[kwargs[name] for name in names])
    if not is_compiling():
        return serve_eagerly(route.eager, *args, route.in_place)
    return None if route.compiled is None else route.compiled(*args, route.in_place)


class _Accelerate(TorchFunctionMode, ContextDecorator):
    def __torch_function__(
        self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: Any = None
    ) -> Any:
        # Every call and tensor attribute in the block pays for these lines.
        if func in _WATCHED:
            if func in _ROUTES:
                result = _serve(_ROUTES[func], args, kwargs)
                if result is not None:
                    return result
            elif not is_compiling():
                kwargs = _with_dropped_argument(func, kwargs)
        return func(*args, **kwargs) if kwargs else func(*args)


def accelerate() -> _Accelerate:
    """A context manager, or decorator, that sends PyTorch's calls of three operators to ascot.

    It covers `masked_scatter`, `masked_fill` and `sign`, as functions, methods and in-place
    methods, on this thread. Results are PyTorch's, bit for bit. A call that ascot cannot serve,
    or would serve slower, goes to PyTorch.
    """
    return _Accelerate()


def _never_compile_alone(function: Callable[..., Any], with_callees: bool) -> None:
    """The compiler still inlines it, which `torch.compiler.disable` would forbid."""
    frames: Any = torch._C._dynamo.eval_frame
    callees = frames._FrameAction.SKIP if with_callees else frames._FrameAction.DEFAULT
    strategy = frames._FrameExecStrategy(frames._FrameAction.SKIP, callees)
    frames.set_code_exec_strategy(function.__code__, strategy)


# Where torch.compile gives up on a frame, it would compile these as frames of their own, and
# reuse one call's graph for a different `func`, with wrong results.
_never_compile_alone(_Accelerate.__torch_function__, with_callees=False)
_never_compile_alone(_serve, with_callees=True)
_never_compile_alone(_with_dropped_argument, with_callees=True)

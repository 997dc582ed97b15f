"""Brings a model's own calls of the three operators here, while a block is open.

Eager calls are intercepted inside PyTorch's own function objects (native/intercept.h), and the
compiler is told of `masked_scatter`. A function mode would be simpler, but it slows every other
call and turns off fused attention.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_compiling, is_exporting

from ascot import _native
from ascot.base import torch_private
from ascot.base.torch_private import has_function_mode
from ascot.torch import compiled, crossover, eager
from ascot.torch.blocks import count_passed_on, count_served, this_thread
from ascot.torch.servable import PLAIN_TYPES

Server = Callable[..., Tensor | None]

_SCATTER_PARAMETERS = ("input", "mask", "source")
_OPERATORS: dict[str, tuple[tuple[str, ...], Server]] = {
    "masked_scatter": (_SCATTER_PARAMETERS, eager.masked_scatter),
    "masked_fill": (("input", "mask", "value"), eager.masked_fill),
    "sign": (("input",), eager.sign),
}


def serve_eagerly(server: Server, x: Any, *others: Any) -> Tensor | None:
    if type(x) not in PLAIN_TYPES or torch_private.MISSING:
        return None
    if not has_function_mode():
        is_small = x.numel() < crossover.SMALLEST_ON_CPU and x.is_cpu
        return None if is_small else server(x, *others)
    # Somebody else's mode must see the call that was made. A default device does not care.
    if not torch_private.modes_only_set_a_device():
        return None
    with torch_private.without_function_modes():
        return serve_eagerly(server, x, *others)


def _in_order(
    parameters: tuple[str, ...], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, ...] | None:
    """One argument for each parameter, or None if the call has others."""
    if not kwargs:
        return args if len(args) == len(parameters) else None
    names = parameters[len(args) :]
    if len(args) > len(parameters) or set(kwargs) != set(names):
        return None
    return (*args, *[kwargs[name] for name in names])


def _handler(parameters: tuple[str, ...], server: Server, in_place: bool) -> Server:
    def handle(*args: Any, **kwargs: Any) -> Tensor | None:
        if is_compiling() and args and type(args[0]) not in PLAIN_TYPES:
            return None  # The compiler's own rehearsal of a call is not counted.
        ordered = _in_order(parameters, args, kwargs)
        result = None if ordered is None else serve_eagerly(server, *ordered, in_place)
        if result is None:
            count_passed_on(1)
        else:
            count_served()
        return result

    # Where torch.compile gives up on a frame, it would compile the handler as a frame of its own.
    torch_private.never_compile_alone(handle)
    return handle


def _scatter_in_graph(in_place: bool, /, *args: Any, **kwargs: Any) -> Tensor | None:
    # A mode sees the call first. If it makes the call in turn, that one comes here.
    if is_exporting() or not this_thread.depth or has_function_mode():
        return None
    ordered = _in_order(_SCATTER_PARAMETERS, args, kwargs)
    if ordered is None:
        return None
    x, mask, source = ordered
    return compiled.masked_scatter(x, mask, source, in_place)


def install() -> None:
    """Until a block is open, what this sets up passes every call on."""
    if torch_private.MISSING:
        torch_private.warn_of_missing(torch_private.MISSING, "all calls")
        return
    unreachable = []
    for name, (parameters, server) in _OPERATORS.items():
        for owner, suffix in ((torch, ""), (Tensor, ""), (Tensor, "_")):
            # Another library may have wrapped the attribute. Its wrapper calls the original.
            function = torch_private.built_in(name + suffix, is_method=owner is Tensor)
            if not _native.intercept(function, _handler(parameters, server, bool(suffix))):
                unreachable.append(f"a built-in {owner.__name__}.{name}{suffix}")
    if unreachable:
        torch_private.warn_of_missing(unreachable, "those calls")
    # The compiler fuses masked_fill and sign into their neighbours, which no kernel can beat.
    torch_private.offer_to_compiler("masked_scatter", _scatter_in_graph)

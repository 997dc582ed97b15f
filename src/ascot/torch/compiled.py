"""Puts the registered operators into a torch.compile graph, or returns None to leave it a call.

All of this is traced, and none of it runs with the graph.
"""

from typing import Any

from torch import Tensor

from ascot.torch import crossover, library, servable


def _is_small(x: Tensor, sizes: crossover.Crossover) -> bool:
    # Imports SymPy, which the compiler has loaded by now.
    from torch.fx.experimental.symbolic_shapes import statically_known_true

    # Asking a dynamic size would add a guard, and so a recompile.
    return statically_known_true(x.numel() < sizes.elements(x, recorded=True))


def masked_scatter(x: Any, mask: Any, source: Any, in_place: bool = False) -> Tensor | None:
    if (
        not servable.are_plain_in_graph(x, mask, source)
        or _is_small(x, crossover.SCATTER)
        or not servable.can_scatter(x, mask, source, in_place)
    ):
        return None
    result: Tensor = library.masked_scatter(x, mask, source)
    return Tensor.copy_(x, result) if in_place else result


def masked_fill(x: Any, mask: Any, value: Any) -> Tensor | None:
    if (
        not (servable.are_plain_in_graph(x, mask) and isinstance(value, (float, int)))
        or _is_small(x, crossover.FILL)
        or not servable.can_mask(x, mask)
    ):
        return None
    result: Tensor = library.masked_fill(x, mask, value)
    return result


def sign(x: Any) -> Tensor | None:
    if (
        not servable.are_plain_in_graph(x)
        or _is_small(x, crossover.of_sign(x.dtype, in_place=False))
        or not servable.can_sign(x)
    ):
        return None
    result: Tensor = library.sign(x)
    return result

"""Runs a call whose arguments have been checked."""

import sys
from collections.abc import Callable
from typing import Any

from ascot import _native
from ascot.core.arrays import Array, is_tensor
from ascot.ops.backends import find_backend


def launch(
    operator: str,
    cpu: Callable[..., None],
    backend: str | None,
    arguments: tuple[Any, ...],
    target: Array,
    out: Any,
    in_place: int = 0,
    **options: Any,
) -> None:
    """Fills `target`, which views `out` if the caller gave one.

    The argument at index `in_place` may be the target itself; other overlaps are copied away.
    """
    run = cpu if backend is None else find_backend(operator, backend)
    if out is None:
        run(*arguments, target, **options)
        return
    if clobbered := _native.find_clobbered(target, arguments, in_place):
        arguments = tuple(x.copy() if clobbered >> i & 1 else x for i, x in enumerate(arguments))
    run(*arguments, target, **options)
    if out is not target and is_tensor(out):
        # Autograd must learn of the write, in case it saved the old values.
        sys.modules["torch"].autograd.graph.increment_version(out)

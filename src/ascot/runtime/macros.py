"""Macros that a command adds to a record's Ascend C kernel, as a compiler's -D does."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

added_macros: ContextVar[tuple[tuple[str, str], ...]] = ContextVar("added_macros", default=())


@contextmanager
def with_macros(macros: Mapping[str, str]) -> Iterator[None]:
    token = added_macros.set(tuple(macros.items()))
    try:
        yield
    finally:
        added_macros.reset(token)

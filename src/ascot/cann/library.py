"""Answers C++ host code's calls of the library's size and tiling functions."""

import ctypes
import dataclasses
import functools
import inspect
import itertools
import sys
from collections.abc import Iterator
from typing import Any

from ascot import asc
from ascot.asc.adv.host.declaration import Dims
from ascot.asc.adv.tilings import LibraryTiling
from ascot.ascendc.loader.ge import DTYPES
from ascot.ascendc.loader.host import caller, host_function
from ascot.sim.findings import brief
from ascot.sim.soc import SOCS

_FAMILIES = {soc.architecture.number: soc.family for soc in reversed(SOCS)}


def _read(kind: Any, words: Iterator[int]) -> Any:
    if kind is Dims:
        return list(itertools.islice(words, next(words)))
    if kind is asc.DataType:  # a type that arrays cannot have is narrow, and is sized as a byte
        dtype = DTYPES.get(next(words))
        return dtype if dtype is not None and dtype.kind not in "bc" else asc.uint8
    if dataclasses.is_dataclass(kind):
        return kind(*(next(words) for _ in dataclasses.fields(kind)))  # type: ignore[operator]
    if issubclass(kind, LibraryTiling):
        return kind(**{name: next(words) for name in kind.struct_fields})
    return kind(next(words))


@functools.cache
def _kinds(name: str) -> dict[str, Any]:
    parameters = inspect.signature(getattr(asc.adv, name)).parameters
    return {key: each.annotation for key, each in parameters.items()}


@host_function
def LibraryQuestion(name: str, architecture: int, arguments: int, answer: int) -> bool:
    """Call a function of `asc.adv`. As in CANN, one that refuses only says so and returns."""
    array = ctypes.cast(arguments, ctypes.POINTER(ctypes.c_int64))
    words = (array[index] for index in itertools.count())
    try:
        given = {
            key: _FAMILIES[architecture] if key == "soc" else _read(kind, words)
            for key, kind in _kinds(name).items()
        }
        result = getattr(asc.adv, name)(**given)
    except ValueError as problem:
        reason = str(problem).removeprefix(f"{name}: ")
        print(f"{brief(caller().site)}: the library refuses this call: {reason}", file=sys.stderr)
        return False
    if isinstance(result, LibraryTiling):
        data = bytes(result)
    else:
        values = result if isinstance(result, tuple) else (result,)
        data = bytes((ctypes.c_uint32 * len(values))(*values))
    ctypes.memmove(answer, data, len(data))
    return True

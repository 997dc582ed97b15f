"""How a host function is declared. Its C++ counterpart is generated, and calls it."""

import functools
import inspect
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar, cast

from ascot.asc.dtypes import DataType
from ascot.base.scalars import as_integer
from ascot.sim.device import active_device, default_device
from ascot.sim.soc import ARCH_310P, ARCH_950, Architecture, find_soc

Dims = Sequence[int]
F = TypeVar("F", bound=Callable[..., Any])

SOC = ""  # stands for the chip of the active device
HALF_BYTES, FLOAT_BYTES = 2, 4
_TYPE_SIZES = (1, 2, 4, 8)


class Sizes(NamedTuple):
    """Scratch in bytes. A call needs `least`, and is no faster with more than `greatest`."""

    greatest: int
    least: int


class Factors(NamedTuple):
    """The scratch is as large as `live_nodes` copies of the data, and `extra_bytes` more."""

    live_nodes: int
    extra_bytes: int = 0


NO_SCRATCH = Sizes(0, 0)


def exactly(size: int) -> Sizes:
    """The sizes of a call that can use neither more nor less than `size` bytes."""
    return Sizes(size, size)


@dataclass(frozen=True)
class HostFunction:
    """A Python function, and how Ascend C spells it.

    C++ stores the result through references. These come before the parameter `results_before`, or
    last. A C name with "{}" in it stands for two functions, which return the Max and the Min size.
    """

    function: Callable[..., Any]
    c_names: Sequence[str]
    results_before: str = ""
    takes_platform: bool = False
    returns_success: bool = False


HOST_FUNCTIONS: list[HostFunction] = []


def spell(function: Callable[..., Any], *c_names: str, **options: Any) -> None:
    """Give a host function another set of C++ overloads."""
    HOST_FUNCTIONS.append(HostFunction(function, c_names, **options))


def host(*c_names: str, name: str = "", doc: str = "", **options: Any) -> Callable[[F], F]:
    """Declare a host function. Its arguments are checked by their annotations."""

    def declare(function: F) -> F:
        function.__name__ = function.__qualname__ = name or function.__name__
        function.__doc__ = doc or function.__doc__
        signature = inspect.signature(function)
        kinds = {key: each.annotation for key, each in signature.parameters.items()}

        @functools.wraps(function)
        def checked(*args: Any, **kwargs: Any) -> Any:
            given = signature.bind(*args, **kwargs).arguments
            who = function.__name__
            try:
                return function(**{k: _checked(who, k, kinds[k], v) for k, v in given.items()})
            except ZeroDivisionError:
                shown = ", ".join(f"{key}={value}" for key, value in given.items())
                raise ValueError(f"{who}: no tiling fits {shown}") from None
            except Unfit as problem:
                raise ValueError(f"{who}: {problem}") from None

        setattr(sys.modules[function.__module__], function.__name__, checked)  # if in a table
        spell(checked, *c_names, **options)
        return cast(F, checked)

    return declare


class Unfit(ValueError):
    """The arguments break a rule of the call that they describe."""


def require(holds: object, rule: str) -> None:
    """Refuse arguments that break `rule`."""
    if not holds:
        raise Unfit(rule)


def _checked(who: str, name: str, kind: Any, value: Any) -> Any:
    if kind is Dims:
        sizes = [value] if hasattr(value, "__index__") else value
        value = tuple(as_integer(size, who, "each size in a shape") for size in sizes)
        require(min(value, default=0) >= 0, f"{name} has a negative size: {value}")
    elif kind is int:
        value = as_integer(value, who, name)
        require(value >= 0, f"{name} is negative: {value}")
        if "type_size" in name:
            require(value in _TYPE_SIZES, f"{name} must be 1, 2, 4 or 8 bytes, got {value}")
    elif kind is DataType:
        value = DataType(value)
    elif name == "soc":
        _architecture(value)  # which refuses an unknown name
    return value


def axes(shape: Dims, names: str) -> Dims:
    """Return the leading sizes of a shape that must have the axes in `names`, such as "B S H"."""
    wanted = names.split()
    require(len(shape) >= len(wanted), f"the shape must be ({', '.join(wanted)}), got {shape}")
    return shape[: len(wanted)]


def as_rows(shape: Dims) -> tuple[int, int]:
    """Return the number of rows along the last axis, and their length."""
    require(shape, "the shape needs at least one axis")
    return math.prod(shape[:-1]), shape[-1]


def _architecture(soc: str) -> Architecture:
    return _named(soc) if soc else (active_device() or default_device()).soc.architecture


@functools.cache
def _named(soc: str) -> Architecture:
    return find_soc(soc).architecture


def is_950(soc: str) -> bool:
    """Whether the chip is of the generation whose library works in registers."""
    return _architecture(soc) is ARCH_950


def is_310p(soc: str) -> bool:
    """Whether the chip is a 310P."""
    return _architecture(soc) is ARCH_310P

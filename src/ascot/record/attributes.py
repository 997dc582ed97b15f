"""Attributes: their types, their defaults, and reading a caller's values."""

import numbers
from collections.abc import Callable, Mapping
from types import GenericAlias
from typing import Any

import numpy as np

from ascot.base.scalars import as_integer

_INT64 = np.iinfo(np.int64)


def _read_int(value: Any, operator: str, name: str) -> int:
    number = as_integer(value, operator, name)
    if not _INT64.min <= number <= _INT64.max:
        raise ValueError(f"{operator}: {name} is {number}, which int64 cannot hold")
    return number


def _read_ints(value: Any, operator: str, name: str) -> tuple[int, ...]:
    if not isinstance(value, list | tuple):
        raise TypeError(f"{operator}: {name} must be a list of integers, got {value!r}")
    return tuple(_read_int(item, operator, f"an item of {name}") for item in value)


def _reader(kind: type, accepted: Any, described: str) -> Callable[[Any, str, str], Any]:
    def read(value: Any, operator: str, name: str) -> Any:
        if not isinstance(value, accepted):
            raise TypeError(f"{operator}: {name} must be {described}, got {value!r}")
        return kind(value)

    return read


READERS: dict[Any, Callable[[Any, str, str], Any]] = {
    int: _read_int,
    float: _reader(float, numbers.Real, "a number"),
    bool: _reader(bool, bool | np.bool_, "True or False"),
    str: _reader(str, str, "a string"),
    list[int]: _read_ints,
    object: lambda value, operator, name: value,
}


def is_required(declared: Any) -> bool:
    return isinstance(declared, type | GenericAlias)


def type_of(declared: Any) -> Any:
    if is_required(declared):
        return declared
    return list[int] if isinstance(declared, list | tuple) else type(declared)


def defaults(attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if not is_required(value)}


def read_attributes(
    operator: str, attributes: Mapping[str, Any], given: Mapping[str, Any]
) -> dict[str, Any]:
    """Every attribute's value, in its own type."""
    values = {**defaults(attributes), **given}
    if missing := [name for name in attributes if name not in values]:
        raise TypeError(f"{operator}: no value for {', '.join(missing)}, which has no default")
    return {
        name: READERS[type_of(declared)](values[name], operator, name)
        for name, declared in attributes.items()
    }

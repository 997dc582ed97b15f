"""Arrays that remember which of their elements came from bytes that were never written."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ascot.base.arrays import Array


class Traced(NDArrayOperatorsMixin):
    """Values, and a bool for each that is true if it is `unknown`.

    A result of NumPy's operators and ufuncs is unknown wherever one of its inputs is, so a library
    call's meaning can be written as a plain formula.
    """

    def __init__(self, values: Array, unknown: Array) -> None:
        self.values, self.unknown = values, unknown

    @classmethod
    def of(cls, value: Any) -> Traced:
        """Return `value`, whose elements are all known unless it is traced already."""
        if isinstance(value, Traced):
            return value
        return cls(np.asarray(value), np.zeros(np.shape(value), bool))

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "__call__":
            return lanewise(ufunc, *inputs)
        follow = getattr(np.logical_or, method)
        return Traced(
            getattr(ufunc, method)(self.values, **options), follow(self.unknown, **options)
        )

    def move(self, rearrange: Callable[[Array], Array]) -> Traced:
        """Apply a function that only copies elements, or pads with zeros."""
        return Traced(rearrange(self.values), rearrange(self.unknown))

    def __getitem__(self, key: Any) -> Traced:
        return Traced(self.values[key], self.unknown[key])

    def reshape(self, *shape: int) -> Traced:
        return Traced(self.values.reshape(shape), self.unknown.reshape(shape))

    def transpose(self, *axes: int) -> Traced:
        return Traced(self.values.transpose(axes), self.unknown.transpose(axes))

    def spread(self, *shape: int) -> Traced:
        """Broadcast to `shape`."""
        return self.move(lambda array: np.broadcast_to(array, shape))

    def astype(self, dtype: Any) -> Traced:
        return Traced(self.values.astype(dtype), self.unknown)

    def padded(self, *shape: int, value: Any = None) -> Traced:
        """Grow each axis at its end, with `value` or else with unknown elements."""
        if shape == self.values.shape:
            return self
        grown = Traced(np.full(shape, value or 0, self.values.dtype), np.full(shape, value is None))
        inside = tuple(map(slice, self.values.shape))
        grown.values[inside], grown.unknown[inside] = self.values, self.unknown
        return grown

    def reduce(self, ufunc: np.ufunc, axis: int = -1) -> Traced:
        """Reduce an axis to a length of 1."""
        reduced: Traced = ufunc.reduce(self, axis=axis, keepdims=True)  # type: ignore[arg-type]
        return reduced

    def sum(self, axis: int = -1) -> Traced:
        return self.reduce(np.add, axis)

    def mean(self, axis: int = -1) -> Traced:
        return lanewise(np.divide, self.sum(axis), self.values.shape[axis])


def lanewise(function: Callable[..., Any], *inputs: Any) -> Traced:
    """Apply an elementwise function to traced arrays and plain numbers."""
    values = function(*(each.values if isinstance(each, Traced) else each for each in inputs))
    unknown = np.zeros(np.shape(values), bool)
    for each in inputs:
        if isinstance(each, Traced):
            unknown |= each.unknown
    return Traced(values, unknown)


def choose(condition: Any, chosen: Any, other: Any) -> Traced:
    """Like np.where. An element that is not chosen may be unknown."""
    condition, chosen, other = Traced.of(condition), Traced.of(chosen), Traced.of(other)
    return Traced(
        np.where(condition.values, chosen.values, other.values),
        np.where(condition.values, chosen.unknown, other.unknown) | condition.unknown,
    )

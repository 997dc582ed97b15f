"""One generated test case, from which an operator draws its arguments."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import ml_dtypes
import numpy as np

from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import BOOL, FLOATS, INTEGERS, MASK_DTYPES, DType, parse_dtype
from ascot.record.given import Given

T = TypeVar("T")

_DENSITIES = {"random": 0.5, "sparse": 0.02, "dense": 0.98, "empty": 0.0, "full": 1.0}
MASK_PATTERNS = (*_DENSITIES, "alternating")


@dataclass(frozen=True)
class Case:
    """A shape, a dtype and a seeded source of awkward data.

    Seed 0 is the plain case: contiguous arrays, a bool mask, and the first of every choice.
    """

    shape: Shape
    dtype: DType
    pattern: str = "random"
    seed: int = 0
    # On a simulated SoC. None is all of them.
    cores: int | None = None
    # Each tensor's, by name. `dtype` is the first one's.
    dtypes: Mapping[str, DType] = field(default_factory=dict, compare=False, kw_only=True)
    # What the user asks for. It replaces what the operator draws.
    given: Given = field(default_factory=Given, compare=False, kw_only=True)

    @cached_property
    def rng(self) -> "np.random.Generator":
        return np.random.default_rng(self.seed)

    def choose(self, options: Sequence[T]) -> T:
        """One of the options."""
        return options[int(self.rng.integers(len(options))) if self.seed else 0]

    def values(self, shape: Shape | None = None, dtype: Any = None) -> Array:
        """Any bit patterns of the dtype, a quarter of them its edge values."""
        shape = self.shape if shape is None else shape
        dtype = self.dtype if dtype is None else parse_dtype(dtype)
        size = math.prod(shape)
        if dtype == BOOL:
            return self.rng.integers(0, 2, shape, dtype=bool)
        flat = self.rng.integers(0, 256, size * dtype.itemsize, np.uint8).view(dtype)
        return self._sprinkle(flat, _edge_values(dtype), 4).reshape(shape)

    def numbers(
        self,
        shape: Shape | None = None,
        dtype: Any = None,
        *,
        low: float = -5,
        high: float = 5,
        special: bool = False,
    ) -> Array:
        """For arithmetic: uniform in a range. `special` adds zeros, inf and NaN to floats."""
        shape = self.shape if shape is None else shape
        dtype = self.dtype if dtype is None else parse_dtype(dtype)
        if dtype == BOOL:
            return self.values(shape, dtype)
        if dtype in INTEGERS:
            limits = np.iinfo(dtype)
            low, high = max(math.ceil(low), limits.min), min(math.floor(high), limits.max)
            return np.asarray(self.rng.integers(low, high, shape, dtype, endpoint=True))
        flat = self.rng.uniform(low, high, math.prod(shape)).astype(dtype)
        if special:
            self._sprinkle(flat, np.array([0, -0.0, np.inf, -np.inf, np.nan], dtype), 16)
        return flat.reshape(shape)

    def _resize(self, array: Array, shape: Shape) -> Array:
        """Repeat or cut values that were drawn, to fill another shape."""
        return np.resize(array, shape)

    def _sprinkle(self, flat: Array, choices: Array, one_in: int) -> Array:
        places = self.rng.integers(0, max(flat.size, 1), -(-flat.size // one_in))
        flat[places] = choices[self.rng.integers(len(choices), size=len(places))]
        return flat

    def mask(self, shape: Shape | None = None, dtypes: Sequence[DType] = MASK_DTYPES) -> Array:
        """A mask in the case's pattern. In an integer mask, true is any one bit."""
        shape = self.shape if shape is None else shape
        size = math.prod(shape)
        truth: Array
        if self.pattern == "alternating":
            truth = np.arange(size) % 2 == 0
        else:
            truth = self.rng.random(size, np.float32) < _DENSITIES[self.pattern]
        dtype = self.choose([dtypes[0], self.choose(dtypes)])
        if dtype != BOOL:
            bit = self.rng.integers(0, 8 * dtype.itemsize, size, np.uint8)
            truth = truth.astype(dtype) << bit.astype(dtype)
        return truth.reshape(shape)

    def broadcast_shape(self) -> Shape:
        """A shape that broadcasts to the case's: often itself, or one value a row."""
        shape = self.shape
        some_axes = tuple(self.choose([size, 1]) for size in shape)
        rows = (*shape[:-1], 1)[: len(shape)]
        return self.choose([shape, shape, rows, some_axes, some_axes[1:]])

    def restride(self, array: Array) -> Array:
        """The same values, often laid out otherwise in memory."""
        if array.ndim == 0:
            return array
        *leading, last = array.shape
        layouts: list[Callable[[], Array]] = [
            lambda: array,
            lambda: array,
            lambda: np.empty(array.shape, array.dtype, order="F"),
            lambda: np.empty((*leading, last + 3), array.dtype)[..., 3:],
            lambda: np.empty((*leading, 2 * last), array.dtype)[..., ::2],
            lambda: np.empty(array.shape, array.dtype)[::-1],
        ]
        view = self.choose(layouts)()
        view[...] = array
        return view


def _edge_values(dtype: DType) -> Array:
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        return np.array([0, 1, max(-1, limits.min), limits.min, limits.max], dtype)
    info = ml_dtypes.finfo(dtype if dtype in FLOATS else np.float32)
    edges: list[Any] = [
        0,
        1,
        np.inf,
        np.nan,
        info.max,
        info.smallest_normal,
        info.smallest_subnormal,
    ]
    return np.array([sign * float(edge) for edge in edges for sign in (1, -1)], dtype)

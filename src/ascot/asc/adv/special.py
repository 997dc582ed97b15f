"""The special functions that NumPy lacks, in float64."""

import math
from collections.abc import Callable

import numpy as np

from ascot.base.arrays import Array

# The asymptotic series of digamma in powers of 1 / x**2, highest first. It is exact from 10 on.
_DIGAMMA_SERIES = (691 / 32760, -1 / 132, 1 / 240, -1 / 252, 1 / 120, -1 / 12, 0)
_DIGAMMA_SHIFT = 10


def _each(function: Callable[[float], float], x: Array) -> Array:
    return np.fromiter(map(function, x.ravel().tolist()), np.float64, x.size).reshape(x.shape)


def erf(x: Array) -> Array:
    return _each(math.erf, x)


def erfc(x: Array) -> Array:
    return _each(math.erfc, x)


def _is_pole(x: Array) -> Array:
    is_pole: Array = (x <= 0) & (x == np.floor(x))
    return is_pole


def lgamma(x: Array) -> Array:
    is_pole = _is_pole(x)
    return np.where(is_pole, np.inf, _each(math.lgamma, np.where(is_pole, 1, x)))


def digamma(x: Array) -> Array:
    positive = np.where(x < 0, 1 - x, x)
    far = positive + _DIGAMMA_SHIFT
    result = np.log(far) - 0.5 / far + np.polyval(_DIGAMMA_SERIES, far**-2)
    result -= sum(1 / (positive + step) for step in range(_DIGAMMA_SHIFT))
    reflected = result - np.pi / np.tan(np.pi * (x - np.floor(x)))
    return np.where(x < 0, np.where(_is_pole(x), np.nan, reflected), result)

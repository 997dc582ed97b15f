"""Converts numbers to a dtype, refusing those that it cannot hold."""

import math
import operator
from typing import Any

import ml_dtypes
import numpy as np

from ascot.base.arrays import Array
from ascot.base.dtypes import BOOL, COMPLEX64, FLOATS, INTEGERS, DType

_INTEGER_RANGES = {BOOL: (0, 1)} | {
    dtype: (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)) for dtype in INTEGERS
}
_LARGEST = {dtype: float(ml_dtypes.finfo(dtype).max.real) for dtype in (*FLOATS, COMPLEX64)}


def as_integer(value: Any, operator_name: str, argument: str) -> int:
    if type(value) is int:
        return value
    try:
        if not isinstance(value, bool | np.bool_):
            return operator.index(value)
    except TypeError:
        pass
    raise TypeError(f"{operator_name}: {argument} must be an integer, got {value!r}")


def as_unsigned(value: Any, bits: int, operator_name: str, argument: str) -> int:
    number = as_integer(value, operator_name, argument)
    if number >> bits:
        limit = f"from 0 to 2^{bits} - 1"
        raise ValueError(f"{operator_name}: {argument} must be {limit}, got {number}")
    return number


def as_scalar(number: Any, dtype: DType, operator_name: str, argument: str) -> Array:
    """A Python number as a 0-d array. Floats are rounded, but never to infinity."""
    if type(number) not in (float, int):
        if not isinstance(number, int | float | complex | np.longdouble):
            raise TypeError(f"{operator_name}: {argument} must be a number, got {number!r}")
        if isinstance(number, complex) and dtype != COMPLEX64:
            if number.imag:
                raise ValueError(f"{operator_name}: {argument} is {number}, but {dtype} is real")
            number = number.real

    largest = _LARGEST.get(dtype)
    if largest is None:
        low, high = _INTEGER_RANGES[dtype]
        if low <= number <= high and number == int(number):
            return np.array(int(number), dtype)
        limit = f"whole numbers from {low} to {high}"
    else:
        if abs(number) <= largest or not any(
            _rounds_to_infinity(part, dtype) for part in (number.real, number.imag)
        ):
            return np.array(float(number) if isinstance(number, int) else number, dtype)
        limit = f"magnitudes up to {largest:.8g}, and inf"
    raise ValueError(f"{operator_name}: {argument} is {number}, but {dtype} holds only {limit}")


def _rounds_to_infinity(number: float, dtype: DType) -> bool:
    try:
        with np.errstate(over="ignore"):
            return math.isfinite(number) and bool(np.isinf(np.array(float(number), dtype)))
    except OverflowError:
        return True


def from_numbers(numbers: Any, dtype: DType, operator_name: str, argument: str) -> Array:
    """Nested lists as an array of `dtype`, since they have no dtype of their own."""
    items = np.array(numbers, dtype=object)
    converted = [
        as_scalar(item.item() if hasattr(item, "item") else item, dtype, operator_name, argument)
        for item in items.flat
    ]
    return np.array(converted, dtype).reshape(items.shape)

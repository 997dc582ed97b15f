"""How a result differs from the reference's: bit for bit, or by CANN's precision standard."""

from typing import NamedTuple

import ml_dtypes
import numpy as np

from ascot.base.arrays import Array
from ascot.base.dtypes import BFLOAT16, FLOAT16, FLOAT32, FLOAT64, DType, bits_dtype

SHOWN_DIFFERENCES = 5

# CANN's mixed tolerance: |error| <= tolerance * (1 + |expected|) for all but 1% of the elements,
# and for none an error past both the cap and 32 units in the last place. It has no row for
# float64, which gets float32's.
_TOLERANCE_AND_CAP = {
    FLOAT16: (2**-10, 0.1),
    BFLOAT16: (2**-7, 0.1),
    FLOAT32: (2**-13, 0.01),
    FLOAT64: (2**-13, 0.01),
}
_SHARE_OUTSIDE = 0.01
_CAP_ULPS = 32
# Two orders of summing may differ by this many times the tolerance.
_REORDERING = 8


class MaxError(NamedTuple):
    absolute: float = 0.0
    relative: float = 0.0
    # In units of the expected value's last place, which is 1 for an integer.
    ulp: float = 0.0

    def or_worse(self, other: "MaxError") -> "MaxError":
        return MaxError(*map(max, self, other))


def describe_rule(dtype: DType, tolerance: float | None) -> str:
    if tolerance == 0 or dtype not in _TOLERANCE_AND_CAP:
        return "bit for bit"
    if tolerance is not None:
        return f"atol = rtol = {tolerance:g} for every element"
    standard, cap = _TOLERANCE_AND_CAP[dtype]
    return (
        f"atol = rtol = 2^{np.log2(standard):.0f} for {1 - _SHARE_OUTSIDE:.0%} of the elements, "
        f"and at most {cap} or {_CAP_ULPS} ULP for each"
    )


def limits(dtype: DType, tolerance: float | None) -> tuple[float, float, float, float]:
    """Return the rule as numbers: the tolerance, and the share of elements that may be outside it.

    The last two cap the error of those, absolutely and relative to the expected value.
    """
    if tolerance is not None or dtype not in _TOLERANCE_AND_CAP:
        return (tolerance or 0) if dtype in _TOLERANCE_AND_CAP else 0, 0, 0, 0
    standard, cap = _TOLERANCE_AND_CAP[dtype]
    return standard, _SHARE_OUTSIDE, cap, _CAP_ULPS * float(ml_dtypes.finfo(dtype).eps)


def poisoned(expected: Array) -> Array:
    """An output in which every bit is wrong, so that a byte left unwritten shows."""
    return np.array(~bits(expected), order="C").view(expected.dtype)


def _last_place(size: Array, dtype: DType) -> Array:
    """The distance from a number of this size to the next one."""
    info = ml_dtypes.finfo(dtype)
    exponent = np.frexp(np.maximum(size, float(info.smallest_normal)))[1]
    distance: Array = np.ldexp(1.0, exponent - 1 - info.nmant)
    return distance


def max_error(expected: Array, actual: Array) -> MaxError:
    """The worst errors where the expected value is finite. NaN or infinity is infinitely wrong."""
    unequal = bits(expected) != bits(actual)
    if not unequal.any():
        return MaxError()
    with np.errstate(all="ignore"):
        wide = np.complex128 if expected.dtype.kind == "c" else np.float64
        golden, found = expected[unequal].astype(wide), actual[unequal].astype(wide)
        if (np.isfinite(golden) & ~np.isfinite(found)).any():
            return MaxError(np.inf, np.inf, np.inf)
        error, size = np.abs(found - golden), np.abs(golden)
        is_whole = expected.dtype.kind in "biu"
        ulps = error if is_whole else error / _last_place(size, expected.dtype)
        measures = (error, error / size, ulps)
        return MaxError(*(float(each[np.isfinite(each)].max(initial=0)) for each in measures))


def _too_far(expected: Array, actual: Array, tolerance: float | None) -> Array:
    standard, cap = _TOLERANCE_AND_CAP[expected.dtype]
    golden, found = expected.astype(np.float64), actual.astype(np.float64)
    finite = np.isfinite(golden) & np.isfinite(found)
    unlike = ~finite & (golden != found) & ~(np.isnan(golden) & np.isnan(found))
    size, error = np.abs(golden), np.where(finite, np.abs(found - golden), 0)
    outside: Array = unlike | (error > (tolerance or standard) * (1 + size))
    if tolerance is not None or np.count_nonzero(outside) > _SHARE_OUTSIDE * expected.size:
        return outside
    ulp = _last_place(size, expected.dtype)
    past_cap: Array = unlike | (outside & (error > np.maximum(cap, _CAP_ULPS * ulp)))
    return past_cap


def differences(
    name: str, expected: Array, actual: Array, tolerance: float | None = 0
) -> list[str]:
    """Nothing, if they agree. `tolerance` is the record's."""
    wrong, rule = bits(expected) != bits(actual), ""
    if tolerance != 0 and expected.dtype in _TOLERANCE_AND_CAP and wrong.any():
        with np.errstate(all="ignore"):
            wrong = _too_far(expected, actual, tolerance)
        rule = f" too much ({describe_rule(expected.dtype, tolerance)})"
    return listing(name, wrong, f"differ{rule}", expected, actual)


def unlike_on_other_cores(first: Array, second: Array) -> Array:
    """Where two results differ by more than another order of summing can explain."""
    unlike = np.array(bits(first) != bits(second))
    if first.dtype not in _TOLERANCE_AND_CAP:
        return unlike
    with np.errstate(all="ignore"):
        a, b = first.astype(np.float64), second.astype(np.float64)
        # A sum that is near 0 has the rounding errors of its large terms.
        scale = 1 + np.abs(a[np.isfinite(a)]).max(initial=0)
        is_near = np.abs(a - b) <= _REORDERING * _TOLERANCE_AND_CAP[first.dtype][0] * scale
    unlike &= ~is_near & ~(np.isnan(a) & np.isnan(b))
    return unlike


def listing(
    name: str,
    wrong: Array,
    verb: str,
    expected: Array,
    actual: Array,
    labels: tuple[str, str] = ("expected", "got"),
) -> list[str]:
    """How many elements are `wrong`, and the first few of them."""
    if not wrong.any():
        return []
    lines = [f"{name}: {np.count_nonzero(wrong)} of {expected.size} elements {verb}"]
    for place in np.flatnonzero(wrong)[:SHOWN_DIFFERENCES]:
        index = tuple(int(i) for i in np.unravel_index(place, expected.shape))
        first, second = _show(expected, index), _show(actual, index)
        lines.append(f"  at {list(index)}: {labels[0]} {first}, {labels[1]} {second}")
    return lines


def bits(array: Array) -> Array:
    return array.view(bits_dtype(array.dtype))


def _show(array: Array, index: tuple[int, ...]) -> str:
    return f"{array[index]} (0x{int(bits(array)[index]):0{2 * array.itemsize}x})"

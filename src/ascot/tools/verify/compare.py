"""How a result differs from the reference's: bit for bit, or by CANN's precision standard."""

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


def poisoned(expected: Array) -> Array:
    """An output in which every bit is wrong, so that a byte left unwritten shows."""
    return np.array(~_bits(expected), order="C").view(expected.dtype)


def _too_far(expected: Array, actual: Array, tolerance: float | None) -> Array:
    standard, cap = _TOLERANCE_AND_CAP[expected.dtype]
    golden, found = expected.astype(np.float64), actual.astype(np.float64)
    finite = np.isfinite(golden) & np.isfinite(found)
    unlike = ~finite & (golden != found) & ~(np.isnan(golden) & np.isnan(found))
    size, error = np.abs(golden), np.where(finite, np.abs(found - golden), 0)
    outside: Array = unlike | (error > (tolerance or standard) * (1 + size))
    if tolerance is not None or np.count_nonzero(outside) > _SHARE_OUTSIDE * expected.size:
        return outside
    ulp = np.ldexp(1.0, np.frexp(size)[1] - 1 - ml_dtypes.finfo(expected.dtype).nmant)
    past_cap: Array = unlike | (outside & (error > np.maximum(cap, _CAP_ULPS * ulp)))
    return past_cap


def differences(
    name: str, expected: Array, actual: Array, tolerance: float | None = 0
) -> list[str]:
    """Nothing, if they agree. `tolerance` is the record's."""
    wrong, rule = _bits(expected) != _bits(actual), ""
    if tolerance != 0 and expected.dtype in _TOLERANCE_AND_CAP and wrong.any():
        with np.errstate(all="ignore"):
            wrong = _too_far(expected, actual, tolerance)
        rule = f" too much ({describe_rule(expected.dtype, tolerance)})"
    if not wrong.any():
        return []
    lines = [f"{name}: {np.count_nonzero(wrong)} of {expected.size} elements differ{rule}"]
    for place in np.flatnonzero(wrong)[:SHOWN_DIFFERENCES]:
        index = tuple(int(i) for i in np.unravel_index(place, expected.shape))
        lines.append(
            f"  at {list(index)}: expected {_show(expected, index)}, got {_show(actual, index)}"
        )
    return lines


def _bits(array: Array) -> Array:
    return array.view(bits_dtype(array.dtype))


def _show(array: Array, index: tuple[int, ...]) -> str:
    return f"{array[index]} (0x{int(_bits(array)[index]):0{2 * array.itemsize}x})"

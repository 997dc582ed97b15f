"""Every cast and rounding mode against exact rational arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pytest
from helpers.documented import CASTS, UNLISTED_NONE_ON_A_950
from helpers.kernels import assert_same, findings, in_ub, ub

from ascot import asc
from ascot.sim.soc import ARCH_950

# significant bits, least normal exponent, greatest exponent
FORMATS = {"float16": (11, -14, 15), "bfloat16": (8, -126, 127), "float32": (24, -126, 127)}
FORMATS["float64"] = 53, -1022, 1023
ROUNDINGS = {
    "CAST_NONE": round,
    "CAST_RINT": round,
    "CAST_FLOOR": math.floor,
    "CAST_CEIL": math.ceil,
    "CAST_ROUND": lambda q: math.trunc(q + Fraction(1 if q > 0 else -1, 2)),
    "CAST_TRUNC": math.trunc,
    "CAST_ODD": lambda q: q if q.denominator == 1 else math.floor(q) | 1,
}
FLOATS = [0.0, 0.5, 1.5, 2.5, 0.49999997, 127.5, 255.5, 2049, 2051, 32767.5, 65504, 65520, 1e5]
FLOATS += [2**31, 2**63, 3.4e38, 1 + 2**-8, 2**-25, 3 * 2**-25, 1e-40, math.inf, math.nan]
INTEGERS = [0, 1, 127, 128, 255, 256, 2049, 2051, 32768, 65536, 2**24 + 1, 2**24 + 3, 2**31]
INTEGERS += [2**60 + 1, 2**60 + 2**36, 2**60 + 2**36 + 1, 2**60 + 2**36 - 1, 2**63 - 1, 2**63]


def model(x, source, target, rounding):
    if target.integral:
        limits = np.iinfo(target.numpy)
        whole = 0 if x != x else x if math.isinf(x) else rounding(Fraction(x))
        return min(max(whole, limits.min), limits.max)
    if not math.isfinite(x) or x == 0:
        return x
    digits, least, greatest = FORMATS[target.name]
    exact = Fraction(x)
    exponent = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
    step = 1 if source is target else Fraction(2) ** (max(exponent, least) - digits + 1)
    rounded = abs(rounding(exact / step) * step)
    return math.copysign(math.inf if rounded >= 2 ** (greatest + 1) else rounded, x)


def values(dtype):
    array = np.random.default_rng(0).integers(0, 256, 128 * dtype.size, np.uint8).view(dtype.numpy)
    if dtype.integral:
        limits = np.iinfo(dtype.numpy)
        edges = [v for x in INTEGERS for v in (x, -x) if limits.min <= v <= limits.max]
    else:
        edges = [v for x in FLOATS for v in (float(x), -float(x))]
    with np.errstate(over="ignore"):
        array[: len(edges)] = edges
    return array


@pytest.mark.parametrize(
    ("source", "target"), [pair for pair in CASTS[ARCH_950] if "int4" not in pair]
)
def test_cast(source, target):
    modes = CASTS[ARCH_950][source, target]
    if (source, target) == ("int32", "float16"):
        modes = ("CAST_NONE",)
    if (source, target) in UNLISTED_NONE_ON_A_950:
        modes += ("CAST_NONE",)
    source, target = asc.DataType(source), asc.DataType(target)
    src = values(source)

    def compute(source_tensor, *results):
        for mode, dst in zip(modes, results, strict=True):
            asc.cast(dst, source_tensor, asc.RoundMode[mode], 128)

    results = in_ub(compute, src, *np.zeros((len(modes), 128), target.numpy), soc="ascend950")[1:]
    numbers = [int(x) if source.integral else float(x) for x in src]
    for mode, result in zip(modes, results, strict=True):
        assert_same(result, [model(x, source, target, ROUNDINGS[mode]) for x in numbers])


@pytest.mark.parametrize(
    ("source", "target", "text"),
    [
        ("uint8", "float32", "cast to float16 first"),
        ("int16", "int32", "no cast from int16 to int32"),
        ("float32", "bfloat16", "only with CAST_RINT"),
    ],
)
def test_casts_that_a_910b_lacks(source, target, text):
    def kernel():
        asc.cast(ub(64, 0, target), ub(64, 256, source), asc.RoundMode.CAST_NONE, 64)

    (finding,) = findings(kernel)
    assert finding.kind == "unsupported"
    assert text in str(finding)

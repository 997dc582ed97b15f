"""Reg::Cast against exact arithmetic and ml_dtypes."""

import bisect
import itertools
import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from helpers.register_cases import BYTES, DTYPES, Case, Given, Program, assert_starts_with

HALF = Fraction(1, 2)
TO_INTEGER = {
    "RINT": round,
    "FLOOR": math.floor,
    "CEIL": math.ceil,
    "TRUNC": math.trunc,
    "ROUND": lambda x: math.floor(abs(x) + HALF) * (-1 if x < 0 else 1),
    "ODD": lambda x: x if x == int(x) else math.floor(x) | 1,
}


def cast(source, target, rounding="RINT", saturation="NO_SAT", layout="ZERO", mask="everything"):
    return Case(
        "uint8_t",
        f"static constexpr CastTrait trait{{RegLayout::{layout}, SatMode::{saturation}, "
        f"MaskMergeMode::ZEROING, RoundMode::CAST_{rounding}}}; "
        "MaskReg everything = all; SetCtrlSpr<60, 60>(0); for (int i = 0; i < 2048; i += 256) {"
        f"LoadAlign(a, x + i); Cast<{target}, {source}, trait>(As<{target}>(r), As<{source}>(a), "
        f"{mask}); StoreAlign(z + i, r, all); }}",
    )


def exact(value, target, rounding, saturates):
    """Convert one number by Huawei's description, in rational arithmetic."""
    if target.kind in "iu":
        low, high = np.iinfo(target).min, np.iinfo(target).max
        if not math.isfinite(value):
            return 0 if math.isnan(value) else low if value < 0 else high
        whole = TO_INTEGER[rounding](Fraction(value))
        return min(max(whole, low), high) if saturates else (whole - low) % (high - low + 1) + low
    info = ml_dtypes.finfo(target)
    largest = math.copysign(float(info.max), value)
    if not math.isfinite(value):
        return value if not saturates else 0 if math.isnan(value) else largest
    exponent = abs(value).bit_length() if isinstance(value, int) else math.frexp(value)[1]
    unit = Fraction(2) ** (max(exponent - 1, info.minexp) - info.nmant)
    rounded = TO_INTEGER[rounding](Fraction(value) / unit) * unit
    if abs(rounded) <= abs(largest):
        return math.copysign(rounded, value)
    outward = rounding in ("RINT", "ROUND", "FLOOR" if value < 0 else "CEIL")
    return largest * math.inf if outward and not saturates else largest


def interesting(dtype):
    """Values of every size, with many ties, and the special ones."""
    random = np.random.default_rng(dtype.num)
    count = BYTES // dtype.itemsize
    if dtype.kind in "iu":
        bits = random.integers(256, size=BYTES, dtype=np.uint8).view(dtype)
        return bits >> random.integers(8 * dtype.itemsize, size=count).astype(dtype)
    significands = random.integers(-(2**24), 2**24, count) >> random.integers(24, size=count)
    values = np.ldexp(significands, random.integers(-30, 8, count))
    values[:32] = np.repeat([np.nan, np.inf, -np.inf, -0.0, 65520, 464, 3.4e38, -2.5], 4)
    with np.errstate(over="ignore"):
        return values.astype(dtype)


PAIRS = [
    *(("float", "half", mode, "NO_SAT") for mode in TO_INTEGER),
    *(("float", "int32_t", mode, "SAT") for mode in TO_INTEGER if mode != "ODD"),
    ("float", "half", "RINT", "SAT"),
    ("float", "bfloat16_t", "RINT", "NO_SAT"),
    ("float", "bfloat16_t", "CEIL", "SAT"),
    ("float", "int16_t", "TRUNC", "NO_SAT"),
    ("float", "int64_t", "FLOOR", "SAT"),
    ("float", "fp8_e4m3fn_t", "RINT", "NO_SAT"),
    ("float", "fp8_e4m3fn_t", "RINT", "SAT"),
    ("float", "fp8_e5m2_t", "RINT", "NO_SAT"),
    ("half", "float", "NONE", "UNKNOWN"),
    ("half", "uint8_t", "ROUND", "NO_SAT"),
    ("half", "bfloat16_t", "TRUNC", "UNKNOWN"),
    ("bfloat16_t", "float", "NONE", "UNKNOWN"),
    ("bfloat16_t", "half", "RINT", "SAT"),
    ("fp8_e4m3fn_t", "float", "NONE", "UNKNOWN"),
    ("fp8_e5m2_t", "float", "NONE", "UNKNOWN"),
    ("int8_t", "int32_t", "NONE", "UNKNOWN"),
    ("uint8_t", "half", "NONE", "UNKNOWN"),
    ("int16_t", "half", "ROUND", "UNKNOWN"),
    ("int32_t", "float", "CEIL", "UNKNOWN"),
    ("int32_t", "int16_t", "NONE", "NO_SAT"),
    ("int32_t", "uint8_t", "NONE", "SAT"),
    ("int64_t", "float", "RINT", "UNKNOWN"),
    ("int64_t", "int32_t", "NONE", "SAT"),
]
WIDEN_MASKED = cast("half", "float", layout="ONE", mask="some")
NARROW_MASKED = cast("float", "half", layout="ONE", mask="some")
FOURTH_BYTE = cast("int32_t", "uint8_t", layout="THREE", mask="some")
FROM_INT4, TO_INT4 = (
    cast("int4x2_t", "int16_t", layout="TWO"),
    cast("int16_t", "int4x2_t", "NONE", "SAT"),
)
TO_FP4 = cast("bfloat16_t", "fp4x2_e2m1_t")
FROM_HIF8, TO_HIF8 = cast("hifloat8_t", "float"), cast("float", "hifloat8_t", "ROUND")
TWO_REGISTERS = Case(
    "int64_t*2", "Cast(As<float>(r), a, all); StoreAlign((float*)z, As<float>(r), all)"
)
GLOBAL_MODE = Case(
    "int32_t", "Cast(As<int16_t>(r), a, all); StoreAlign<T, StoreDist::DIST_PACK_B32>(z, r, all)"
)
OTHERS = (WIDEN_MASKED, NARROW_MASKED, FOURTH_BYTE, FROM_INT4, TO_INT4, TO_FP4, FROM_HIF8, TO_HIF8)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    cases = [*(cast(*pair) for pair in PAIRS), *OTHERS, TWO_REGISTERS, GLOBAL_MODE]
    return Program(tmp_path_factory.mktemp("casts"), cases)


def convert(program, case, values):
    given = Given(case)
    given.x = values
    return program.run(case, given), np.tile(given.bits, BYTES // 256)


def placed(values, ratio, place=0):
    spread = np.zeros(len(values) * ratio, values.dtype)
    spread[place::ratio] = values
    return spread


@pytest.mark.parametrize(("source", "target", "rounding", "saturation"), PAIRS)
def test_a_cast_rounds_and_saturates_exactly(program, source, target, rounding, saturation):
    case = cast(source, target, rounding, saturation)
    source, target = DTYPES[source], DTYPES[target]
    values = interesting(source)
    taken = values[:: max(1, target.itemsize // source.itemsize)].tolist()
    mode = rounding.replace("NONE", "RINT")
    expected = np.array(
        [exact(value, target, mode, saturation == "SAT") for value in taken], target
    )
    z, _ = convert(program, case, values)
    assert_starts_with(z, placed(expected, max(1, source.itemsize // target.itemsize)))


def test_the_mask_follows_the_source_element_that_the_layout_picks(program):
    halves, floats, integers = (interesting(np.dtype(name)) for name in ("f2", "f4", "i4"))
    z, bits = convert(program, WIDEN_MASKED, halves)
    assert_starts_with(z, np.where(bits[2::4], halves[1::2], 0).astype(np.float32))
    z, bits = convert(program, NARROW_MASKED, floats)
    with np.errstate(over="ignore"):
        assert_starts_with(z, placed(np.where(bits[::4], floats, 0).astype(np.float16), 2, 1))
    z, bits = convert(program, FOURTH_BYTE, integers)
    assert_starts_with(z, placed(np.where(bits[::4], integers, 0).astype(np.uint8), 4, 3))


def test_four_bit_types_convert_in_pairs(program):
    packed = interesting(np.dtype(np.int8))
    z, _ = convert(program, FROM_INT4, packed)
    assert_starts_with(z, np.stack([packed[2::4] << 4 >> 4, packed[2::4] >> 4], 1).astype(np.int16))

    integers = interesting(np.dtype(np.int16))
    codes = np.clip(integers, -8, 7).astype(np.uint8) & 15
    assert_starts_with(
        convert(program, TO_INT4, integers)[0], placed(codes[::2] | codes[1::2] << 4, 4)
    )

    floats = (np.arange(-512, 512) / 64).astype(ml_dtypes.bfloat16)
    codes = floats.astype(ml_dtypes.float4_e2m1fn).view(np.uint8)
    assert_starts_with(
        convert(program, TO_FP4, floats)[0], placed(codes[::2] | codes[1::2] << 4, 4)
    )


def test_hifloat8_has_its_published_values_and_rounds_half_away(program):
    # Three bits of fraction for exponents up to 3, two up to 7, one up to 15, and none below.
    fraction_bits = {e: 3 if abs(e) < 4 else 2 if abs(e) < 8 else e > -16 for e in range(-22, 16)}
    values = [2.0**e * (1 + m / 2**n) for e, n in fraction_bits.items() for m in range(2**n)]
    codes = np.arange(512, dtype=np.uint32) % 256
    decoded = convert(program, FROM_HIF8, codes)[0].view(np.float32)
    assert sorted(decoded[:128]) == [0, *values[:-1], np.inf]
    assert (decoded[0x01], decoded[0x08], decoded[0x6F]) == (2.0**-22, 1, np.inf)
    assert np.isnan(decoded[0x80])
    assert np.array_equal(decoded[0x81:0x100], -decoded[1:0x80])

    ties = [(a + b) / 2 for a, b in itertools.pairwise(values[:-1])]
    floats = np.resize(np.float32([*values[:-1], *ties]), 512)
    encoded = convert(program, TO_HIF8, floats)[0].view(np.uint32)
    assert decoded[encoded].tolist() == [values[bisect.bisect_left(values, x)] for x in floats]


def test_a_pair_of_registers_converts_lane_for_lane(program):
    given = Given(TWO_REGISTERS)
    assert_starts_with(program.run(TWO_REGISTERS, given), given.a.astype(np.float32))


def test_a_kernel_starts_with_casts_to_integers_saturating(program):
    given = Given(GLOBAL_MODE)
    expected = np.clip(given.a, -32768, 32767).astype(np.int16)
    assert_starts_with(program.run(GLOBAL_MODE, given), expected)

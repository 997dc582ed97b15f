"""Kernels and host code as people write them."""

import enum
import math
import re
import subprocess

import numpy as np
import pytest
from helpers.both_ways import Kernels, check_with_clang

import ascot
from ascot import asc, ascendc
from ascot.ascendc.loader.compiler import INCLUDE_DIR
from ascot.ascendc.translate.spelling import identifier
from ascot.tools.export.sources import export_sources


class Settings(asc.Struct):
    tile = asc.Field(asc.int32, default=9)


class Mode(enum.IntEnum):
    FAST = 2


KERNELS = Kernels()
EXPECTED = {}
PAD = 0
CORNER = (4, 6)
SETTINGS = Settings()
ONE_BLOCK = asc.DataCopyParams(block_count=1, block_len=1)
HALVES = np.array([0.3, -2.7], np.float16)


def gives(expected, *arguments):
    def decorate(function):
        EXPECTED[len(KERNELS.calls)] = np.array(expected, type(expected[0]))
        out = np.zeros(len(expected), np.float32 if type(expected[0]) is float else np.int64)
        return KERNELS.called_with(out, *arguments)(function)

    return decorate


def tensor(pointer):
    gm = asc.GlobalTensor()
    gm.set_global_buffer(pointer)
    return gm


def store(out, numbers):
    for i in range(len(numbers)):
        tensor(out).set_value(i, numbers[i])


@asc.jit
def share(total: int, cores: int, core: int):
    each, extra = total // cores, total % cores
    if core < extra:
        return core * (each + 1), each + 1
    return core * each + extra, each


def first_share(total):
    return share(total, 3, 0)


@gives([8, 3, 4, 0, 4, 6], 11)
def tuple_results(out, n):
    n, count = share(n, 3, 2)
    both = first_share(11)
    low, high = CORNER
    store(out, [n, count, both[-1], first_share(n)[0], low, high])


def extremes(gm, n):
    if n == 0:
        return 0, False
    return min(gm.get_value(0), gm.get_value(1)), True


@gives([-2.69921875, 0.0], HALVES, 2)
def tuple_of_mixed_types(out, x, n):
    least, found = extremes(tensor(x), n)
    store(out, [least if found else 0.5, extremes(tensor(x), 0)[0]])


@gives([2**24 + 1, -3, -4, 4, -3, 2, 1], 2**25 + 2, 7, 3.5)
def rounded_quotients_are_exact(out, big, n, x):
    down, up, negative_up = math.floor(-n / 2), math.ceil(n / 2), math.ceil(n / -2)
    store(out, [int(big / 2), int(-n / 2), down, up, negative_up, math.ceil(14 / n), int(x / 2)])


@gives([2.5], 5)
def division_makes_a_float(out, n):
    total = 0
    for i in range(n):
        total += i
    total /= n - 1
    store(out, [total])


def pads(n):
    if PAD:
        n += 64 // PAD
    return n + (64 % PAD if PAD else 1)


@gives([0, 6, 9, 2], 5, Mode.FAST)
def constants_of_a_module(out, n, mode):
    counts = [0] * 4
    counts[1], counts[2], counts[3] = pads(n), SETTINGS.tile, mode
    store(out, counts)


@gives([0, 7, 8], 2)
def pointer_arithmetic(out, n):
    store(out + n - 1, [7])
    store(n + out, [8])


@gives([1, 2, 3, 4], np.arange(1, 9))
def parameter_record_of_a_module(out, x):
    local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, 8)
    asc.data_copy(local, tensor(x), ONE_BLOCK)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(tensor(out), local, ONE_BLOCK)


@gives([1229 / 4096 * 3], HALVES, np.float64(3))
@gives([1229 / 4096 * 3], HALVES, np.float32(3))
def numpy_floats_do_not_become_float16(out, x, scale):
    store(out, [tensor(x).get_value(0) * scale])


@gives([1.5], np.float32(3))
def numpy_float_as_constexpr(out, scale: asc.ConstExpr[float]):
    store(out, [scale / 2])


def widths(a, b, dtype):
    return a.dtype.sizeof() * 100 + b.dtype.sizeof() * 10 + dtype.sizeof()


@gives([822, 888], HALVES)
def one_template_for_equal_and_unequal_dtypes(out, x):
    store(out, [widths(out, x, x.dtype), widths(out, out, out.dtype)])


@gives([3, 1, 2, 81, 4, 6, 4], np.float32([2.25]), 12)
def roots_and_powers(out, x, n):
    gm = asc.GlobalTensor()
    gm.set_global_buffer(x)
    v = gm.get_value(0)
    roots = [2 * math.sqrt(v), 2 / math.sqrt(n - 8), 3 * float(v) ** -0.5, 16 * float(v) ** 2]
    whole = [int(roots[0]), int(roots[1]), int(roots[2]), int(roots[3])]
    store(out, [whole[0], whole[1], whole[2], whole[3], (n - 10) ** 2, math.gcd(n, -18), 2**2])


@gives([-3, -2, -2, -2, 4, 0, 2, 0, 1, 0], -2.5, math.inf)
def rounding_and_classes(out, v, w):
    store(
        out,
        [
            math.floor(v),
            math.ceil(v),
            math.trunc(v),
            round(v),
            round(1 - v),
            round(v + 2),
            int(math.fabs(v)),
            int(math.isnan(w)),
            int(math.isinf(-w)),
            int(math.isfinite(w - w)),
        ],
    )


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return KERNELS.compile(tmp_path_factory.mktemp("idioms") / "idioms.cpp")


@pytest.mark.parametrize("number", range(len(KERNELS.calls)), ids=KERNELS.ids)
def test_both_ways_agree(kernels, number):
    np.testing.assert_array_equal(kernels.run(number)[0], EXPECTED[number])


def test_clang_accepts_them(kernels):
    check_with_clang(kernels.path)


def test_a_helper_is_written_once():
    text = ascendc.export(one_template_for_equal_and_unequal_dtypes, np.zeros(2, "f4"), HALVES)
    assert text.count("int64_t widths") == 1


def test_an_int_for_a_float_parameter():
    def scaled(out, scale: float):
        store(out, [scale])

    assert "void scaled(GM_ADDR out, float scale)" in ascendc.export(scaled, HALVES, 2)


def test_no_macro_of_the_header_is_left_as_a_name():
    command = ["c++", "-std=c++17", "-dM", "-E", "-xc++", INCLUDE_DIR / "kernel_operator.h"]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    own = "".join(path.read_text() for path in INCLUDE_DIR.rglob("*.h"))
    macros = [name for name in re.findall(r"#define (\w+)", listing) if f"#define {name}" in own]
    assert "GM_ADDR" in macros
    assert [name for name in macros if identifier(name) == name] == []


def test_built_in_operators_repeat_no_helper():
    text = export_sources(ascot.get_operator("sign")).files["op_kernel/sign.h"]
    assert re.findall(r"inline \w+ (\w+_2)\(", text) == []

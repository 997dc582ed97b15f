"""Python whose obvious C++ translation means something else."""

import math

import ml_dtypes
import numpy as np
import pytest
from helpers.both_ways import Kernels, check_with_clang

from ascot import asc, ascendc

KERNELS = Kernels()
EXPECTED = {}
T = 3
EOF = -1
BIG = 1 << 40
SCALE = 0.1
TABLE = (5, 7, 11)


def gives(expected, *arguments):
    """The kernel stores these, in an array of int64 or of float32."""

    def decorate(function):
        dtype = np.float32 if isinstance(expected[0], float) else np.int64
        EXPECTED[len(KERNELS.calls)] = np.array(expected, dtype)
        return KERNELS.called_with(np.zeros(len(expected), dtype), *arguments)(function)

    return decorate


def tensor(pointer):
    gm = asc.GlobalTensor()
    gm.set_global_buffer(pointer)
    return gm


def put(pointer, *, at, value):
    tensor(pointer).set_value(at, value)


def put3(out, a, b, c):
    put(out, at=0, value=a)
    put(out, value=b, at=1)
    put(out, at=2, value=c)


def times(x, factor: asc.ConstExpr[int]):
    return x * factor


def twice(x):
    return x + x


class Inner(asc.Struct):
    default = asc.Field(asc.int32, default=4)


class State(asc.Struct, pack=2):
    small = asc.Field(asc.uint8, default=0)
    n = asc.Field(asc.uint32, name="class")
    words = asc.Field(asc.uint64, length=3, default=[1, 2, 3])
    inner = asc.StructField(Inner)


def bump(state):
    state.n += 1
    return state.n


def digits(a, b, c):
    return 100 * a + 10 * b + c


@gives([111, 1, 4], 27)
def while_condition_changes(out, n):
    steps, state = 0, State(n=0)
    while n != 1:
        n = 3 * n + 1 if n % 2 else n // 2
        steps += 1
    while digits(0, bump(state), bump(state)) < 30:
        continue
    put3(out, steps, n, state.n)


@gives([14.0, 21.0, 17.0], 7, 1.5)
def helper_with_other_constants_and_types(out, n, x):
    put3(out, times(n, 2), times(n, 3), twice(n) + twice(x))


@gives([25, 5, 55], 5)
def copy_then_accumulate_and_swap(out, n):
    c = n
    for _ in range(4):
        c = c + n
    a, b = 0, 1
    for _ in range(10):
        a, b = b, a + b
    put3(out, c, n, a)


@gives([2**31 * 3 - 3, (2**31 - 1) ** 2, 2**42], np.array([2**31 - 1], np.int32), 3)
def int32_times_int64(out, x, n):
    value = tensor(x).get_value(0)
    put3(out, value * n, tensor(x).get_value(0) * tensor(x).get_value(0), (1 << 41) + 2 * BIG)


@gives([-4, 1, -2], State(n=1, small=1))
def unsigned_fields_are_plain_ints(out, s):
    put3(out, (s.n - 8) // s.words[1], s.n > -s.small, ~s.small if s.words[-1] > -1 else s.n)


@gives([-4, 1, -1], -7, 2)
def floor_division(out, a, b):
    put3(out, a // b, a % b, -a % -b)


@gives([-1, -28, 2**35], -7, 70)
def shifts(out, a, b):
    put3(out, a >> b, a << 2, 1 << b // 2)


@gives([3.5, -1.0, 0.25], 7)
def true_division(out, n):
    put3(out, n / 2, int(-n / 4), 1 / 4)


@gives([0, 1, 7], 3, 0)
def chains_and_boolean_values(out, a, zero):
    put3(out, 5 > a > 4, -1 < zero == 0 < a, (zero or a) + (a and 4) + (zero and 1 // zero))


@gives([1, 2, 1], 6)
def precedence(out, a):
    put3(out, a & 3 == 2, a - (a - 2), (not a == 5) * -(-1))  # noqa: SIM201, B002


@gives([6, 3, 30], 3)
def range_is_evaluated_once(out, n):
    stop, turns, total = n, 0, 0
    for _ in range(stop):
        stop += 1
    for i in range(n):
        i += 9
        turns += 1
        total += i
    put3(out, stop, turns, total)


@gives([2, 99, 22], 3, -3)
def loop_variables_outlive_loops(out, n, step):
    j, total = 99, 0
    for n in range(n):  # noqa: B020, B007
        pass
    for j in range(n, n):  # noqa: B007
        pass
    for k in range(10, 0, step):
        total += k
    put3(out, n, j, total)


@gives([10, 3, 8], 4)
def variables_outlive_blocks(out, n):
    if n > 2:  # noqa: SIM108
        chosen = 10
    else:
        chosen = 20
    total, previous = 0, 0
    for i in range(n):
        if i > 0:
            total += previous
        previous = i
        last = 2 * i + 2
    put3(out, chosen, total, last)


@gives([123, 654, 15])
def evaluation_order(out):
    s = State(n=0)
    first = digits(bump(s), bump(s), bump(s))
    second = digits(c=bump(s), b=bump(s), a=bump(s))
    s.n += bump(s)
    if 0 < bump(s) < 100:
        s.n += 1
    put3(out, first, second, s.n)


@gives([2, 9, 4], State(n=0))
def struct_aliases(out, s):
    same, inner = s, s.inner
    bump(same)
    bump(s)
    copied = State(n=0, inner=inner)
    inner.default = 9
    put3(out, same.n, s.inner.default, copied.inner.default)


@gives([6, 2, 18], 1, 2)
def new(out, int, half):
    """A docstring with */ in it, and a backslash at the end \\"""
    floor_div = int + half  # and a comment that ends in one \
    _Reserved, größe, a__b = floor_div // 3, T, EOF
    put3(out, floor_div + größe, _Reserved - a__b, TABLE[1] + TABLE[-1])


@gives([1.5, 16777216.0, -2.0], 2**24 + 1)
def one_name_with_two_types(out, n):
    v = n
    rest = v - 2**24
    v = 0.5
    total = 0
    for _ in range(2):
        total += v - 1.5
    put3(out, v + rest, float(n), total)


@gives([-1.0, math.inf, 2.0], -1.0)
def float_extremes(out, x):
    put3(out, min(x, float("nan"), 3), max(x, math.inf), abs(x * 2))


@gives([-56, 4294967295, -2], 200)
def numbers_wrap(out, n):
    put3(out, asc.number(n, asc.int8), asc.number(-1, asc.uint32), asc.number(-2.7, asc.int16))


def running_statistics(x, out):
    source, top, total = tensor(x), -math.inf, 0.0
    for i in range(3):
        top = max(top, source.get_value(i))
        total += source.get_value(i) * SCALE
    put3(out, -top, total, 1 / total if top > 0.3 else 0)


for dtype in (np.float16, np.float32):
    KERNELS.add(running_statistics, np.array([0.3, 1.7, -900.1], dtype), np.zeros(3, dtype))


@KERNELS.called_with(np.array([1.7], ml_dtypes.bfloat16), np.zeros(3, ml_dtypes.bfloat16))
def bfloat16_goes_through_float32(x, out):
    value = tensor(x).get_value(0)
    put3(out, value, -value, asc.number(value, asc.float32) * 3 if value > 0 else 0)


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return KERNELS.compile(tmp_path_factory.mktemp("traps") / "traps.cpp")


@pytest.mark.parametrize("number", range(len(KERNELS.calls)), ids=KERNELS.ids)
def test_both_ways_agree(kernels, number):
    arrays = kernels.run(number)
    if number in EXPECTED:
        np.testing.assert_array_equal(arrays[0], EXPECTED[number])


def test_clang_accepts_them(kernels):
    check_with_clang(kernels.path)


def test_names_docstrings_and_comments_are_kept():
    text = ascendc.export(new, np.zeros(3, np.int64), 1, 2)
    assert 'extern "C" __global__ __aicore__ void new_(GM_ADDR out, int64_t int_,' in text
    assert "// A docstring with */ in it" in text
    assert "// and a comment that ends in one" in text
    assert "template <typename T>\n__aicore__ inline void put3(" in text
    assert "ascot::" not in text


def test_export_loads_as_it_is(tmp_path):
    out = np.zeros(3, np.int64)
    (tmp_path / "k.cpp").write_text(ascendc.export(asc.jit(floor_division), out, 0, b=1))
    ascendc.load(tmp_path / "k.cpp").floor_division[1](out, 9, -4)
    assert out.tolist() == [-3, -3, 3]

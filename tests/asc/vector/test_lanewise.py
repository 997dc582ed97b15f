"""Lane-by-lane instructions against a loop over single elements, in both forms."""

import itertools
import math
import operator
from collections import namedtuple
from fractions import Fraction

import numpy as np
import pytest
from helpers.documented import DTYPES
from helpers.kernels import assert_same, in_ub
from hypothesis import given, settings
from hypothesis import strategies as st

from ascot import asc
from ascot.sim.soc import find_soc

BLOCKS = 96
SPECIAL = [0.0, -0.0, math.inf, -math.inf, math.nan, 1.0, -1.0, 6e-8]
Layout = namedtuple("Layout", "mask repeats block_strides repeat_strides")
MASKS = st.integers(0, 140) | st.lists(st.integers(0, 2**64 - 1), min_size=2, max_size=2)
LAYOUTS = st.builds(
    Layout,
    MASKS,
    st.integers(0, 3),
    st.tuples(st.integers(1, 3), st.integers(0, 3), st.integers(0, 3)),
    st.tuples(*[st.integers(0, 24)] * 3),
)
EXTENTS = st.integers(0, 300) | LAYOUTS
SEEDS = st.integers(0, 2**16)


def sample(dtype, seed):
    rng, size = np.random.default_rng(seed), BLOCKS * 32 // dtype.size
    if dtype.integral:
        return rng.integers(0, 256, BLOCKS * 32, np.uint8).view(dtype.numpy)
    values = np.where(rng.random(size) < 0.3, rng.choice(SPECIAL, size), rng.normal(0, 5, size))
    return values.astype(dtype.numpy)


def walk(extent, *sizes):
    """Yield each active lane's number, then its element in each operand."""
    width = 256 // max(sizes)
    if isinstance(extent, int):
        yield from ((i,) * (1 + len(sizes)) for i in range(extent))
        return
    for repeat, lane in itertools.product(range(extent.repeats), range(width)):
        mask = extent.mask
        if lane < mask if isinstance(mask, int) else mask[lane // 64] >> lane % 64 & 1:
            elements = [
                (32 * (repeat * rep + lane * size // 32 * blk) + lane * size % 32) // size
                for size, blk, rep in zip(sizes, *extent[2:], strict=False)
            ]
            yield repeat * width + lane, *elements


def arguments(extent, operands):
    if isinstance(extent, int):
        return (extent,)
    record = asc.BinaryRepeatParams if operands == 3 else asc.UnaryRepeatParams
    strides = extent.block_strides[:operands] + extent.repeat_strides[:operands]
    return extent.mask, extent.repeats, record(*strides)


def stored(value, dtype):
    """An exact Python result as an element: rounded once, or wrapped."""
    if dtype.integral:
        return np.array(value % 2 ** (8 * dtype.size), f"u{dtype.size}").view(dtype.numpy)
    with np.errstate(over="ignore"):
        return np.float64(value).astype(dtype.numpy)


def number(element):
    return int(element) if element.dtype.kind in "iu" else float(element)


def extreme(choose):
    def model(a, b):
        return (
            math.nan if a != a or b != b else choose(a, b, key=lambda x: (x, math.copysign(1, x)))
        )

    return model


def divide(a, b):
    if isinstance(b, int):
        return math.trunc(Fraction(a, b)) if b else -1
    return a / b if b else a * math.copysign(math.inf, b)


def root(x):
    return math.sqrt(x) if x >= 0 else math.nan


BINARY = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": divide,
    "max": extreme(max),
    "min": extreme(min),
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
}
WITH_SCALAR = {
    "adds": operator.add,
    "muls": operator.mul,
    "maxs": extreme(max),
    "mins": extreme(min),
    "leaky_relu": lambda x, slope: x * slope if math.copysign(1, x) < 0 else x,
}
UNARY = {
    "abs": abs,
    "exp": math.exp,
    "ln": lambda x: math.log(x) if x > 0 else -math.inf if x == 0 else math.nan,
    "sqrt": root,
    "rsqrt": lambda x: divide(1, root(x)),
    "reciprocal": lambda x: divide(1, x),
    "relu": lambda x: extreme(max)(x, 0),
    "bitwise_not": operator.invert,
}


FLUSHED_ON_A_950 = "div", "exp", "ln", "sqrt", "rsqrt", "reciprocal"


def flushing(model, dtype):
    def flush(x):
        x = float(stored(x, dtype))
        return math.copysign(0, x) if abs(x) < float(np.finfo(dtype.numpy).tiny) else x

    return lambda *values: flush(model(*map(flush, values)))


def draw_dtype(data, name, extent):
    """The 950 has the most dtypes. Only the count form takes the 8- and 64-bit ones."""
    dtypes = map(asc.DataType, DTYPES[find_soc("ascend950").architecture][name])
    dtypes = [d for d in dtypes if d.integral or name != "bitwise_not"]
    return data.draw(
        st.sampled_from([d for d in dtypes if isinstance(extent, int) or d.size in (2, 4)])
    )


@pytest.mark.parametrize("name", [*BINARY, *WITH_SCALAR, *UNARY])
@settings(max_examples=20)
@given(st.data(), EXTENTS, SEEDS)
def test_arithmetic(name, data, extent, seed):
    dtype = draw_dtype(data, name, extent)
    dst, *sources = (sample(dtype, seed + i) for i in range(3 if name in BINARY else 2))
    scalars = [number(dst[0])] if name in WITH_SCALAR else []
    expected, model = dst.copy(), (BINARY | WITH_SCALAR | UNARY)[name]
    if name in FLUSHED_ON_A_950 and not dtype.integral:
        model = flushing(model, dtype)
    for _, to, *places in walk(extent, *[dtype.size] * (1 + len(sources))):
        values = [number(source[at]) for source, at in zip(sources, places, strict=True)]
        expected[to] = stored(model(*values, *scalars), dtype)
    rest = arguments(extent, 1 + len(sources))
    call = getattr(asc, name)
    result = in_ub(lambda *t: call(*t, *scalars, *rest), dst, *sources, soc="ascend950")
    assert_same(result[0], expected)


@settings(max_examples=40)
@given(st.data(), EXTENTS, SEEDS, st.booleans())
def test_shifts(data, extent, seed, left):
    dtype = draw_dtype(data, "shift_left", extent)
    amount, _top = data.draw(st.integers(0, 8 * dtype.size)), 2 ** (8 * dtype.size - 1)
    dst, src = sample(dtype, seed), sample(dtype, seed + 1)
    expected = dst.copy()
    for _, to, at in walk(extent, dtype.size, dtype.size):
        x = int(src[at])
        shifted = x << amount if left else x >> amount
        expected[to] = stored(shifted, dtype)
    call = asc.shift_left if left else asc.shift_right
    rest = arguments(extent, 2)
    result = in_ub(lambda d, s: call(d, s, amount, *rest), dst, src, soc="ascend950")
    assert_same(result[0], expected)


def test_shifting_left_and_back_extends_the_sign():
    def compute(t):
        asc.shift_left(t, t, 8, 16)
        asc.pipe_barrier(asc.PipeID.PIPE_V)
        asc.shift_right(t, t, 8, 16)

    x = np.resize(np.array([128, 200, -200], np.int16), 16)
    assert in_ub(compute, x)[0][:3].tolist() == [-128, -56, 56]


@settings(max_examples=30)
@given(EXTENTS, SEEDS, st.sampled_from([asc.float16, asc.float32]))
def test_axpy_accumulates_repeat_after_repeat(extent, seed, dtype):
    dst, src = sample(dtype, seed), sample(asc.float16, seed + 1)
    expected = dst.copy()
    for _, to, at in walk(extent, dtype.size, 2):
        expected[to] = stored(float(expected[to]) + 2 * float(src[at]), dtype)
    assert_same(in_ub(lambda d, s: asc.axpy(d, s, 2, *arguments(extent, 2)), dst, src)[0], expected)


@settings(max_examples=30)
@given(EXTENTS, SEEDS, st.booleans())
def test_cast_lanes_follow_the_wider_type(extent, seed, widen):
    target, source = (asc.float32, asc.float16) if widen else (asc.float16, asc.float32)
    dst, src = sample(target, seed), sample(source, seed + 1)
    expected = dst.copy()
    for _, to, at in walk(extent, target.size, source.size):
        expected[to] = src[at]
    rest = asc.RoundMode.CAST_NONE, *arguments(extent, 2)
    assert_same(in_ub(lambda d, s: asc.cast(d, s, *rest), dst, src)[0], expected)


@settings(max_examples=30)
@given(LAYOUTS, SEEDS, st.sampled_from([asc.bfloat16, asc.uint32]))
def test_duplicate_and_copy(layout, seed, dtype):
    old, src = sample(dtype, seed), sample(dtype, seed + 1)
    sevens, copied = old.copy(), old.copy()
    for _, to, at in walk(layout, dtype.size, dtype.size):
        sevens[to], copied[to] = 7, src[at]
    mask, repeats, blk, rep = layout

    def compute(a, b, source):
        asc.duplicate(a, 7, mask, repeats, blk[0], rep[0])
        asc.copy(b, source, mask, repeats, asc.CopyRepeatParams(*blk[:2], *rep[:2]))

    result = in_ub(compute, old, old, src)
    assert_same(result[0], sevens)
    assert_same(result[1], copied)


@settings(max_examples=60)
@given(st.data(), st.sampled_from([128, 256]) | LAYOUTS, SEEDS, st.sampled_from(asc.CMPMODE))
def test_compare(data, extent, seed, mode):
    dtype, with_scalar = (
        data.draw(st.sampled_from([asc.half, asc.float32])),
        data.draw(st.booleans()),
    )
    a, b, expected = sample(dtype, seed), sample(dtype, seed + 1), [1] * 512
    unmasked = extent if isinstance(extent, int) else extent._replace(mask=128)
    for lane, _, i, j in walk(unmasked, *[dtype.size] * 3):
        x, y = float(a[i]), 0.0 if with_scalar else float(b[j])
        expected[lane] = x == x and y == y and getattr(operator, mode.name.lower())(x, y)

    def compute(bits, src0, src1):
        if with_scalar:
            asc.compare_scalar(bits, src0, 0, mode, *arguments(extent, 2))
        else:
            asc.compare(bits, src0, src1, mode, *arguments(extent, 3))

    bits = in_ub(compute, np.full(64, 255, np.uint8), a, b)[0].tolist()
    assert [bits[i // 8] >> i % 8 & 1 for i in range(512)] == expected


@settings(max_examples=60)
@given(EXTENTS, SEEDS, st.sampled_from(asc.SelMode), st.sampled_from([asc.half, asc.float32]))
def test_select(extent, seed, mode, dtype):
    dst, a, b = (sample(dtype, seed + i) for i in range(3))
    bits, expected = sample(asc.uint8, seed), dst.copy()
    with_scalar = mode is asc.SelMode.VSEL_TENSOR_SCALAR_MODE
    for lane, to, i, j in walk(extent, *[dtype.size] * 3):
        bit = lane % (256 // dtype.size) if mode is asc.SelMode.VSEL_CMPMASK_SPR else lane
        expected[to] = a[i] if int(bits[bit // 8]) >> bit % 8 & 1 else 9 if with_scalar else b[j]

    def compute(d, mask, src0, src1):
        asc.select(d, mask, src0, 9 if with_scalar else src1, mode, *arguments(extent, 3))

    assert_same(in_ub(compute, dst, bits, a, b)[0], expected)


def tree(values):
    half = len(values) // 2
    return tree(values[:half]) + tree(values[half:]) if half else values[0]


def rows_of(layout, src):
    """For each repeat, its active lanes' values by lane number."""
    width, rows = 256 // src.itemsize, {}
    for lane, _, at in walk(layout, src.itemsize, src.itemsize):
        rows.setdefault(lane // width, {})[lane % width] = src[at]
    return rows


@settings(max_examples=40)
@given(LAYOUTS, SEEDS, st.sampled_from([np.float16, np.float32]), st.integers(1, 3))
def test_reductions_of_each_repeat_and_block(layout, seed, dtype, stride):
    src = np.random.default_rng(seed).normal(size=2048).astype(dtype)
    width, zero = 256 // src.itemsize, dtype(0)
    sums, blocks, highest, lowest = np.full((4, 80), 5, dtype)
    for repeat, row in rows_of(layout, src).items():
        sums[repeat * stride] = tree([row.get(lane, zero) for lane in range(width)])
        for block in {lane * 8 // width for lane in row}:
            lanes = range(block * width // 8, (block + 1) * width // 8)
            blocks[repeat * stride * 8 + block] = tree([row.get(lane, zero) for lane in lanes])
        highest[2 * repeat * stride] = max(row.values())
        highest.view(f"u{src.itemsize}")[2 * repeat * stride + 1] = max(row, key=row.get)
        lowest[repeat * stride] = min(row.values())
    mask, repeats, strides = (
        *layout[:2],
        (stride, layout.block_strides[1], layout.repeat_strides[1]),
    )

    def compute(a, b, c, d, source):
        asc.whole_reduce_sum(a, source, mask, repeats, *strides)
        asc.block_reduce_sum(b, source, repeats, mask, *strides)
        asc.whole_reduce_max(c, source, mask, repeats, *strides)
        asc.whole_reduce_min(d, source, mask, repeats, *strides, asc.ReduceOrder.ORDER_ONLY_VALUE)

    result = in_ub(compute, *np.full((4, 80), 5, dtype), src)
    assert_same(np.array(result[:4]), [sums, blocks, highest, lowest])


@settings(max_examples=30)
@given(st.integers(1, 700) | LAYOUTS, SEEDS, st.sampled_from(["ascend910b", "ascend310p"]))
def test_reductions_of_a_whole_tensor(extent, seed, soc):
    src, rest = np.random.default_rng(seed).integers(-99, 99, 1024).astype(np.float32), (extent,)
    if isinstance(extent, Layout):
        extent = extent._replace(block_strides=(1,), repeat_strides=(8,))
        rest = extent.mask, extent.repeats, 8
    values = {lane: src[at] for lane, at in walk(extent, 4)}
    expected = np.full(8, 0.5, np.float32)
    if values:
        expected[[0, 1, 2]] = sum(values.values()), min(values.values()), max(values.values())
        expected.view(np.uint32)[3] = max(values, key=values.get)

    def compute(dst, source):
        scratch = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 8192, 96)
        asc.reduce_sum(dst, source, scratch, *rest)
        asc.reduce_min(dst[1:], source, scratch[16:], *rest)
        asc.reduce_max(dst[2:], source, scratch[48:], *rest, True)

    assert_same(in_ub(compute, np.full(8, 0.5, np.float32), src, soc=soc)[0], expected)


@settings(max_examples=30)
@given(EXTENTS, SEEDS, st.sampled_from([asc.bfloat16, asc.int32]))
def test_gather(extent, seed, dtype):
    dst, src = sample(dtype, seed), sample(dtype, seed + 1)
    indices, expected, rest = (
        np.random.default_rng(seed).integers(0, 700, 384),
        dst.copy(),
        (extent,),
    )
    if isinstance(extent, Layout):
        extent = extent._replace(block_strides=(1,))
        rest = extent.mask, extent.repeats, extent.repeat_strides[0]
    for lane, to in walk(extent, dtype.size):
        expected[to] = src[indices[lane] + 64 // dtype.size]
    offsets = (indices * dtype.size).astype(np.uint32)
    assert_same(in_ub(lambda *t: asc.gather(*t, 64, *rest), dst, src, offsets)[0], expected)


@settings(max_examples=60)
@given(LAYOUTS, SEEDS, st.integers(0, 7), st.integers(0, 150), st.sampled_from([2, 4]))
def test_gather_mask(layout, seed, pattern, counted, size):
    dtype = asc.DataType(f"uint{8 * size}")
    dst, src, words = (sample(dtype, seed + i) for i in range(3))
    block_stride, repeat_stride = layout.block_strides[1], layout.repeat_strides[1] % 12
    pattern_stride, kept = layout.repeat_strides[2], []
    for repeat, lane in itertools.product(range(layout.repeats), range(counted or 256 // size)):
        word = int(words[repeat * pattern_stride * 32 // size + lane // (8 * size)])
        fixed = [lane % 2 == 0, lane % 2 == 1, *(lane % 4 == k for k in range(4)), True]
        if fixed[pattern - 1] if pattern else word >> lane % (8 * size) & 1:
            block = repeat * repeat_stride + lane * size // 32 * block_stride
            kept.append(src[(block * 32 + lane * size % 32) // size])
    params = asc.GatherMaskParams(block_stride, layout.repeats, repeat_stride, pattern_stride)

    def compute(d, s, bits):
        assert asc.gather_mask(d, s, pattern or bits, counted > 0, counted, params) == len(kept)

    assert_same(in_ub(compute, dst, src, words)[0], [*kept, *dst[len(kept) :]])


def test_brcb_transpose_and_index():
    def compute(spread, square, ramp):
        asc.brcb(spread, square, 2, asc.BrcbRepeatParams(2, 1))
        asc.pipe_barrier(asc.PipeID.PIPE_V)
        asc.transpose(square, square)
        asc.create_vec_index(ramp, -3, 15)

    zeros = np.zeros(256, np.int16)
    spread, square, ramp = in_ub(compute, zeros, np.arange(256, dtype=np.int16), zeros[:16])
    assert spread.tolist() == [b // 2 + b % 2 * 8 for b in range(16) for _ in range(16)]
    assert square.tolist() == [16 * row + column for column in range(16) for row in range(16)]
    assert ramp.tolist() == [*range(-3, 12), 0]

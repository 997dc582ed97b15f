"""A worked example of each vector call, run as Python and as its export to C++.

The tensors are called a, b, c and so on. The expected values are those of `a`, and come from
Huawei's pages or from a plain formula.
"""

import functools
import textwrap
from typing import NamedTuple

import numpy as np
import pytest
from helpers.both_ways import Kernels, check_with_clang, import_text
from helpers.kernels import assert_same
from numpy import float16, float32, int8, int16, int32, int64, uint8, uint16, uint32, uint64

N = 256
RANDOM = np.random.default_rng(0)
X, Y, Z = RANDOM.integers(-20, 20, (3, N))
ORDER = RANDOM.permutation(N)
RAMP = np.arange(N)
BITS = RANDOM.integers(0, 256, 32).astype(uint8)
CHOSEN = np.unpackbits(BITS, bitorder="little").astype(bool)
INF, NAN = np.inf, np.nan


class Example(NamedTuple):
    soc: str
    body: str
    expected: np.ndarray
    arrays: tuple


EXAMPLES = []


def example(soc, body, expected, *sources, a=None):
    """Without `a`, the result starts as zeros."""
    first = np.zeros(max(expected.size, N), expected.dtype) if a is None else a
    EXAMPLES.append(Example(soc, textwrap.dedent(body).strip(), expected, (first, *sources)))


on_910b, on_310p, on_950 = (functools.partial(example, soc) for soc in ("910b", "310p", "950"))


def tiled(dtype, *values):
    return np.resize(np.array(values, dtype), N)


def packed(bits):
    return np.packbits(bits, bitorder="little")


def relu(x):
    return np.maximum(x, 0)


def pairs(scores, indices):
    """Sorted items of float32 scores, as a 910B stores them."""
    order = sorted(range(len(scores)), key=lambda i: -scores[i])
    return np.stack([float32(scores)[order], uint32(indices)[order].view(float32)], 1).ravel()


x16, y16, z16 = float16([X, Y, Z])
x32, y32, z32 = float32([X, Y, Z])

# Fused arithmetic.
on_910b("mul_add_dst(a, b, c, N)", float32(X * Y + Z), x16, y16, a=z32)
on_910b("fused_mul_add(a, b, c, 64, 4, BINARY())", float32(X * Z + Y), x32, y32, a=z32)
on_910b("fused_mul_add_relu(a, b, c, N)", float16(relu(X * Z + Y)), x16, y16, a=z16)
on_910b("add_relu(a, b, c, N)", int16(relu(X + Y)), int16(X), int16(Y))
on_910b("sub_relu(a, b, c, N)", float32(relu(X - Y)), x32, y32)
on_910b("sub_relu_cast(a, b, c, N)", float16(relu(X - Y)), x32, y32)
on_910b("add_relu_cast(a, b, b, N)", int8([127, 0, 6]), tiled(int16, 32767, -32768, 3))
on_910b("mul_cast(a, b, c, N)", uint8((X * Y).clip(0, 255)), x16, y16)
on_910b("axpy(a, b, 65504, N)", float16([NAN]), tiled(float16, 65504), a=tiled(float16, -INF))
on_950("axpy(a, b, 65504, N)", float16([-INF]), tiled(float16, 65504), a=tiled(float16, -INF))
on_950("abs_sub(a, b, c, N)", float32(abs(X - Y)), x32, y32)
on_950("exp_sub(a, b, c, N)", float32(np.exp(X - Y)), x16, y16)
on_950("muls_cast(a, b, 1.0, N)", float16([2050, -2050]), tiled(float32, 2049, -2049))
on_950("prelu(a, b, c, N)", np.where(X < 0, x32 * y32, x32), x32, y32)
on_950("neg(a, b, N)", int8(-X), int8(X))
on_950("mull(d, a, b, c, N)", int32([-2]), tiled(int32, 2**30), tiled(int32, -8), int32(X))
on_950("truncate(a, b, N, RoundMode.CAST_CEIL)", float32([2, -1]), tiled(float32, 1.25, -1.75))

# A 950's scalar may be on the left, or be a tensor's first element.
on_950("subs(a, 3, b, N)", int32(3 - X), int32(X))
on_950("divs(a, b, 4, N)", x32 / 4, x32)
on_950("muls(a, b, c[3:], N)", int16(X * Y[3]), int16(X), int16(Y))
on_950("subs(a, b[1:], c, N, config=BinaryConfig(0))", int32(X[1] - Y), int32(X), int32(Y))
on_950("ands(a, b, 6, N)\nors(a, a, 8, N)", int16(X & 6 | 8), int16(X))
on_950("compare_scalar(a, 2.0, b, CMPMODE.LT, N)", packed(X > 2), x32)
on_950("compare_scalar(a, b, c[5:], CMPMODE.GE, N)", packed(Y[5] <= X), x32, y32)
on_950("select(a, b, 7.0, c, SCALAR_MODE, N)", np.where(CHOSEN, 7, x32), BITS, x32)
on_950(
    "select(a, b, c, d[2:], SCALAR_MODE, BinaryConfig(1), N)",
    np.where(CHOSEN, x32, y32[2]),
    *(BITS, x32, y32),
)
on_950("duplicate(a, b[7:], N)", tiled(int64, X[7]), int64(X))
on_950("shift_left(a, b, c, N)", int32(X << RAMP % 9), int32(X), int32(RAMP % 9))
on_950("shift_right(a, b, 70, N)", int16([0, -1]), tiled(int16, 5, -5))
on_910b("shift_right(a, b, 5, 128, 1, UNARY(), round_en=True)", int16([1, 0]), tiled(int16, 17, 15))
on_910b("bitwise_and(a, b, c, N)", int32([*(X & Y)[:128], 0]), int32(X), int32(Y))

# Edge values.
on_910b("compare(a, b, b, CMPMODE.NE, N)", uint8([0]), tiled(float32, NAN), a=BITS)
on_950("compare(a, b, b, CMPMODE.NE, N)", uint8([255]), tiled(float32, NAN))
on_950("compare(a, b, b, CMPMODE.EQ, 70)", packed(RAMP[:128] < 70), x32, a=BITS)
on_910b("exp(a, b, N)", float32([np.exp(-100)]), tiled(float32, -100))
on_950("exp(a, b, N)", float32([0]), tiled(float32, -100), a=x32)
on_950(
    "exp(a, b, N, config=ExpConfig(ExpAlgo.PRECISION_1ULP_FTZ_FALSE))",
    float32([np.exp(-100)]),
    tiled(float32, -100),
)
on_910b(
    "muls(a.reinterpret_cast(half), b.reinterpret_cast(half), 1, N)",
    uint16([0x7FFF]),
    tiled(uint16, 0x7F80),
)
on_910b("cast(a, b, RoundMode.CAST_RINT, N)", float32([0, 2]), tiled(float32, -0.0, 2.5))
on_910b("leaky_relu(a, b, -2, N)", float32([0, 2, 1]), tiled(float32, -0.0, -1, 1))
SATURATED = """
set_saturation_flag(SaturationMode.FLOAT, True)
{}
set_saturation_flag(SaturationMode.FLOAT, get_saturation_flag(SaturationMode.CAST) == 0)
"""
on_910b(
    SATURATED.format("add(a, b, b, N)"),
    float16([65504, 0, -65504]),
    tiled(float16, 65504, NAN, -INF),
)
on_910b(
    SATURATED.format("block_reduce_sum(a, b, 1, 4, 1, 1, 8)"),
    float16([65504]) + float16(-29900),
    tiled(float16, 60000, 60000, -30000, 100),
)
on_910b(SATURATED.format("reduce_max(a, b, c, N)"), float16([1]), float16([NAN] + [1] * 255), x16)
on_910b(
    """
    set_saturation_flag(SaturationMode.CAST, False)
    cast(a, b, RoundMode.CAST_NONE, N)
    set_saturation_flag(SaturationMode.CAST, True)
    """,
    int16([1]),
    tiled(int32, 65537),
)

# The mask register and the compare register.
COUNTED = "set_mask_count()\nset_vector_mask({}, asc.float32, MaskMode.COUNTER)\n{}\n"
COUNTED += "set_mask_norm()\nreset_mask()"
on_910b(
    COUNTED.format(130, "adds(a, b, 1, 0, 1, UNARY(), is_set_mask=False)"),
    float32(np.where(RAMP < 130, X + 1, 0)),
    x32,
)
on_910b(
    COUNTED.format(72, "copy(a, b, 0, 2, CopyRepeatParams(1, 1, 9, 16), is_set_mask=False)"),
    float32([*X[:72], *X[128:200], 0]),
    x32,
)
on_910b(
    """
    set_vector_mask(0, 5, asc.float32)
    abs(a, b, 0, 4, UNARY(), is_set_mask=False)
    reset_mask()
    """,
    float32(np.where(np.isin(RAMP % 64, [0, 2]), abs(X), 0)),
    x32,
)
on_910b("compare(b, c, CMPMODE.LT, 128, BINARY())\nget_cmp_mask(a)", packed(X < Y)[:16], x16, y16)
on_910b(
    "set_cmp_mask(b)\nselect(a, c, d, 2, BINARY(), SelMode.VSEL_CMPMASK_SPR)",
    np.where(np.tile(CHOSEN[:128], 2), x16, y16),
    *(BITS, x16, y16),
)
on_910b(
    "set_cmp_mask(d)\nselect(a, b, c, 2, BINARY())",
    np.where(CHOSEN, x16, y16[0]),
    *(BITS, x16, y16),
)

# Scales, and int4.
on_910b("set_deq_scale(0.5)\ncast(a, b, RoundMode.CAST_NONE, N)", x16 / 2, int32(X))
on_910b("set_deq_scale(0.5)\nadd_deq_relu(a, b, c, N)", float16(relu(X + Y) / 2), *int32([X, Y]))
on_910b(
    "set_deq_scale(8.0, -3, True)\ncast_deq(a, b, 128, is_vec_deq=False)",
    int8(np.pad((8 * X[:128] - 3).clip(-128, 127).reshape(8, 16), [(0, 0), (16, 0)])).ravel(),
    int16(X),
)
on_910b(
    f"""
    set_deq_scale(c, VdeqInfo({[2.0] * 16}, {list(range(50, 66))}, {[False] * 16}))
    cast_deq(a, b, 16, half_block=False)
    """,
    uint8(2 * X[:16] + RAMP[50:66]),
    *(int16(X), uint64(RAMP)),
)
on_910b(
    "cast(a.reinterpret_cast(asc.int4), b, RoundMode.CAST_RINT, N)",
    uint8([0xF2, 0x87]),
    tiled(float16, 1.5, -1, 9, -INF),
)
on_910b(
    "cast(a, b.reinterpret_cast(asc.int4), RoundMode.CAST_NONE, N)",
    float16([2, -1, 7, -8]),
    tiled(uint8, 0xF2, 0x87),
)

on_910b(
    "cast(a, a.reinterpret_cast(half)[N:], RoundMode.CAST_NONE, N)",
    x32,
    a=np.concatenate([y16, x16]).view(float32),
)

# Reductions.
on_910b("block_reduce_max(a, b, 4, 64, 1, 1, 8)", x32.reshape(-1, 8).max(1), x32)
on_910b("block_reduce_min(a, b, 2, 128, 1, 1, 8)", x16.reshape(-1, 16).min(1), x16)
on_910b("pair_reduce_sum(a, b, 4, 64, 1, 1, 8)", x32[::2] + x32[1::2], x32)
on_910b("reduce_pair_elem(ReduceType.SUM, a, b, 64, 4, 1, 1, 8)", x32[::2] + x32[1::2], x32)
on_910b("repeat_reduce_sum(a, b, 4, 64, 0, 1, 1, 8)", x32.reshape(4, -1).sum(1), x32)
on_950("reduce_data_block(ReduceType.MIN, a, b, 8, 1, 1, 1, 8)", float32([min(X[:8]), INF]), x32)
on_910b(
    """
    first = a.reinterpret_cast(asc.float32)
    reduce_repeat(ReduceType.MAX, first, b, 64, 4, 1, 1, 8, ReduceOrder.ORDER_ONLY_INDEX)
    """,
    uint32(X.reshape(4, -1).argmax(1)),
    x32,
)
on_910b(
    "reduce_sum(c, b, c, N)\nduplicate(a, get_acc_val(asc.float32), 8)",
    float32([X.sum()]),
    *(x32, y32),
)
on_910b(
    """
    whole_reduce_min(c, b, 64, 4, 1, 1, 8)
    value, index = get_reduce_max_min_count(asc.float32)
    a.set_value(0, value)
    a.set_value(1, index)
    """,
    float32([X.min(), uint32(X.argmin()).view(float32)]),
    *(x32, y32),
)

# Gathers, scatters and layouts.
on_950("scatter(a, b, c, 0, N)", x32[ORDER.argsort()], x32, uint32(4 * ORDER))
on_910b(
    "gatherb(a, b, c, 2, GatherRepeatParams())",
    uint16(RAMP).reshape(16, 16)[::-1].ravel(),
    *(uint16(RAMP), uint32(32 * RAMP[15::-1])),
)
on_910b(
    "bilinear_interpolation(a, b, c, d, 128, 2, False, 1, 128, 2, e)",
    float16([*(2 * (RAMP[:128] + 1) + 3 * (RAMP[:128] + 129)), 4 * 257 + 5 * 385]),
    *(float16(np.arange(1, 513)), uint32(32 * RAMP[:32]), float16(RAMP[2:34])),
    np.zeros(2048, uint8),
)
on_910b(
    "transpose(a, b, c, TransposeParamsExt(2, 4, 4, 8, TransposeType.TRANSPOSE_NCHW2NHWC))",
    x32.reshape(2, 4, 4, 8).transpose(0, 2, 3, 1).ravel(),
    *(x32, np.zeros(6 * 512, uint8)),
)
on_310p(
    "transpose(a, b, c, TransposeParamsExt(1, 8, 4, 8, TransposeType.TRANSPOSE_NHWC2NCHW))",
    x16.reshape(1, 4, 8, 8).transpose(0, 3, 1, 2).ravel(),
    *(x16, BITS),
)


def rows(tensor, step):
    return f"[{', '.join(f'{tensor}[{step * row}:]' for row in range(16))}]"


on_910b(
    f"trans_data_to_5hd({rows('a', 16)}, {rows('b', 32)}, TransDataTo5HDParams(0, 0, 2, 16, 1))",
    int16(np.arange(512)).reshape(16, 32).T.ravel(),
    int16(np.arange(512)),
)
on_910b(
    f"trans_data_to_5hd({rows('a', 8)}, {rows('b', 8)}, TransDataTo5HDParams())",
    x32[:128].reshape(16, 8).T.ravel(),
    x32,
)
on_910b(
    f"trans_data_to_5hd({rows('a', 32)}, {rows('b', 32)}, TransDataTo5HDParams(False, True))",
    np.pad(uint8(np.arange(512) % 251).reshape(16, 32)[:, 16:].T, [(0, 0), (0, 16)]).ravel(),
    uint8(np.arange(512) % 251),
)
on_950("interleave(d, a, b, c, N)", np.stack([x16, y16], 1).ravel()[N:], x16, y16, z16)
on_950("de_interleave(d, a, b, c, N)", np.concatenate([x16, y16])[1::2], x16, y16, z16)
on_950("de_interleave(a, c, b, N)", x16[::2], x16, y16)

# Sorting. Equal scores keep their order.
SORTED = [pairs(X[i : i + 32], RAMP[i : i + 32]) for i in range(0, N, 32)]
LISTS = "MrgSortSrcList(asc.float32, b, b[64:], b[128:], b[192:])"
on_910b("sort32(a, b, c, 8)", np.concatenate(SORTED), x32, uint32(RAMP))
on_910b(
    "concat(b, b, d, 8)\nsort(a, b, c, d, 8, True)",
    pairs(X, RAMP),
    *(x32, uint32(RAMP), np.zeros(2 * N, float32)),
)
on_910b("extract(c, a, b, 8)", uint32(np.argsort(-X, kind="stable")), pairs(X, RAMP), y32)
on_910b(
    f"mrg_sort(a, {LISTS}, MrgSort4Info([32, 32, 32, 32], False, 7, 1))",
    pairs(X[:96], RAMP[:96]),
    np.concatenate(SORTED),
)
on_910b(
    f"""
    mrg_sort(c, {LISTS}, MrgSort4Info([2, 4, 0, 0], True, 3, 1))
    first, second, third, fourth = get_mrg_sort_result()
    a.set_value(0, 100 * first + 10 * second + third + fourth)
    a.set_value(1, get_sort_len(5, half) + get_sort_offset(100, asc.float32))
    """,
    int32([210, 220]),
    np.concatenate([pairs([9, 7, *[0] * 30], RAMP), pairs([8, 6, 5, 4, *[0] * 92], RAMP)]),
    y32,
)
on_310p(
    """
    proposal_concat(c, b, 2, 4)
    rp_sort16(d, c, 2)
    mrg_sort4(c, MrgSortSrcList(half, d, d[128:]), MrgSort4Info([16, 16, 0, 0], False, 3, 1))
    proposal_extract(a, c, 2, 4)
    """,
    -np.sort(-x16[:32]),
    *(x16, y16, z16),
)

# The scalar unit, with the examples of its pages.
SCALARS = {
    "scalar_get_count_of_value(0xFFFF, 1)": 16,
    "scalar_get_count_of_value(0xFFFF, 0)": 48,
    "scalar_get_sff_value(28, 1)": 2,
    "scalar_get_sff_value(0, 1)": -1,
    "scalar_count_leading_zero(0x0FFFFFFFFFFFFFFF)": 4,
    "count_bits_cnt_same_as_sign_bit(0x0F00000000000000)": 3,
    "count_bits_cnt_same_as_sign_bit(-1)": -1,
    "scalar_cast(2.5, asc.int32, RoundMode.CAST_ROUND)": 3,
    "scalar_cast(2.5, asc.int32, RoundMode.CAST_RINT)": 2,
    "get_system_cycle() < get_system_cycle()": 1,
    "get_program_counter() > get_icache_preload_status()": 1,
}
on_910b(
    "init_soc_state()\nicache_preload(2)\nmetrics_prof_start()\nprint_time_stamp(70000)\n"
    + "".join(f"a.set_value({i}, {text})\n" for i, text in enumerate(SCALARS))
    + "data_cache_preload(gm_a, 0)\nmetrics_prof_stop()",
    int32([*SCALARS.values()]),
)

on_910b("a.set_value(0, get_arch_version())", int32([0x220]))
on_910b(
    """
    check_local_memory_ia(CheckLocalMemoryIAParam(1, 200, 300, is_vector_read=True, is_enable=True))
    gather_mask(a, b, 3, False, 0, GatherMaskParams(1, 2, 8, 0))
    check_local_memory_ia(CheckLocalMemoryIAParam(1))
    pipe_barrier(PipeID.PIPE_ALL)
    a.set_value(0, get_gather_mask_remain_count())
    """,
    int32([32, 4, 8]),
    RAMP.astype(int32),
)

PRELUDE = """
from ascot import asc
from ascot.asc import *

N, VECCALC = 256, TPosition.VECCALC
BINARY, UNARY = BinaryRepeatParams, UnaryRepeatParams
SCALAR_MODE = SelMode.VSEL_TENSOR_SCALAR_MODE
"""


def kernel_text(number, each):
    names = "abcde"[: len(each.arrays)]
    lines = []
    for slot, (name, array) in enumerate(zip(names, each.arrays, strict=True)):
        lines += [
            f"gm_{name} = GlobalTensor()",
            f"gm_{name}.set_global_buffer(to_{name})",
            f"{name} = LocalTensor(to_{name}.dtype, VECCALC, {4096 * slot}, {array.size})",
            f"data_copy({name}, gm_{name}, {array.size})",
        ]
    fence = "pipe_barrier(PipeID.PIPE_ALL)"
    lines += [fence, *each.body.splitlines(), fence, "data_copy(gm_a, a, a.get_size())"]
    head = f"def example{number}({', '.join(f'to_{name}' for name in names)}):"
    return "\n    ".join([head, *lines])


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """One file for each chip."""

    @functools.cache
    def compile_for(soc):
        folder, kernels = tmp_path_factory.mktemp(soc), Kernels()
        own = {number: each for number, each in enumerate(EXAMPLES) if each.soc == soc}
        texts = [kernel_text(number, each) for number, each in own.items()]
        module = import_text(folder / "examples.py", "\n\n".join([PRELUDE, *texts]))
        for number, each in own.items():
            kernels.add(getattr(module, f"example{number}"), *each.arrays, soc=soc)
        return kernels.compile(folder / "examples.cpp"), list(own)

    return compile_for


@pytest.mark.parametrize(
    "number", range(len(EXAMPLES)), ids=[f"{e.soc}-{e.body.split('(')[0]}" for e in EXAMPLES]
)
def test_example(compiled, number):
    each = EXAMPLES[number]
    kernels, numbers = compiled(each.soc)
    result = kernels.run(numbers.index(number))[0]
    assert_same(result[: each.expected.size], each.expected)


@pytest.mark.slow
@pytest.mark.parametrize("soc", ["910b", "310p", "950"])
def test_clang_accepts_them(compiled, soc):
    check_with_clang(compiled(soc)[0].path)

"""The library's reductions, layouts, sorts, filters and quantisation, against plain loops."""

import itertools
import math

import numpy as np
from helpers.library import Cases, Gives

from ascot import asc
from ascot.asc import adv

CASES = Cases()
A950 = "ascend950"
f16, f32, u8 = np.float16, np.float32, np.uint8
TMP = np.zeros(4096, u8)
RNG = np.random.default_rng(0)

# Three rows of five. The rest of each row's block must not count.
ROWS = [[1, -2, 3, 0.5, 2], [4, 1, -1, 2, 8], [-3, 2, 2, 6, 0.25]]
PADDED = f32([[*row, 99, -99, math.nan] for row in ROWS])
for kind, formula in {
    "sum": sum,
    "mean": lambda line: sum(line) / len(line),
    "prod": math.prod,
    "max": max,
    "min": min,
}.items():
    for pattern, lines in (("AR", ROWS), ("RA", zip(*ROWS, strict=True))):
        call = f"reduce_{kind}(y, x, [3, 5], adv.ReducePattern.{pattern}, True, tmp)"
        CASES.add(call, y=Gives([*map(formula, lines)]), x=PADDED, tmp=TMP)
FLAGS = f32([[0] * 8, [0, 1] * 4, [1] * 8])
CASES.add("reduce_any(y, x, [3, 8], adv.ReducePattern.AR)", y=Gives([0, 1, 1]), x=FLAGS)
CASES.add("reduce_all(y, x, [3, 8], adv.ReducePattern.AR)", y=Gives([0, 0, 1]), x=FLAGS)
call = "reduce_max(y, x, [3, 5], adv.ReducePattern.AR, False, is_reuse_source=True)"
CASES.add(call, A950, y=Gives([3, 8, 6]), x=f32(ROWS))

# These four are from the calls' pages.
TWO_ROWS = f16([[1, 2, 3] + [0] * 13, [4, 5, 6] + [0] * 13])
CASES.add("sum(y, x, adv.SumParams(2, 16, 3))", y=Gives([6, 15], f16), x=TWO_ROWS)
CASES.add("mean(y, x, adv.MeanParams(2, 16, 3))", y=Gives([2, 5], f16), x=TWO_ROWS)
bits = {"p": np.zeros(32, np.int16), "q": np.ones(32, np.int16)}
CASES.add("reduce_xor_sum(y, p, q, 32)", y=Gives([32], np.int16), **bits)
counted = [*range(1, 9)]
ones = np.ones(32, f32)
CASES.add("cum_sum(y, r, x, adv.CumSumInfo(4, 8))", y=Gives(counted * 4), r=Gives(counted), x=ones)

call = "cum_sum(y, y, x, adv.CumSumInfo(4, 8), config=adv.CumSumConfig(False))"
CASES.add(call, y=Gives(np.repeat([1, 2, 3, 4], 8)), x=ones)
# In float16 the sum of these would be infinite.
call = "mean(y, x, adv.MeanParams(1, 16, 16), acc_dtype=asc.float32)"
CASES.add(call, y=Gives([60000], f16), x=np.full(16, 60000, f16))
CASES.add("arange(y, 5, -3, 200)", y=Gives(range(5, -595, -3), np.int32))
CASES.add("arange(y, 0.5, 0.25, 5)", y=Gives([0.5, 0.75, 1, 1.25, 1.5, 7]))

eight = np.arange(8, dtype=f32)
CASES.add("broadcast(y, x, [3, 8], [1, 8], 2, 0)", y=Gives([*range(8)] * 3), x=eight)
stretched = [value for value in range(8) for _ in range(5)]
CASES.add("broadcast(y, x, [8, 5], [8, 1], 2, 1, tmp)", y=Gives(stretched), x=eight, tmp=TMP)
CASES.add("broadcast(y, x, [40], [1], 1, 0)", y=Gives([3] * 40, u8), x=u8([3]))

narrow = np.arange(16 * 15, dtype=f16).reshape(16, 15)
CASES.add(
    "pad(y, x, adv.PadParams(0, 1, 321), t, tmp)",
    y=Gives([[*row, 321] for row in narrow], f16),
    x=narrow,
    t=adv.pad_tiling_func((16, 15), (16, 15), TMP.size, 2),
    tmp=TMP,
)
CASES.add(
    "unpad(y, x, adv.UnPadParams(0, 3), t)",
    y=Gives(ROWS),
    x=PADDED,
    t=adv.unpad_tiling_func((3, 8), 0, 4),
)


def placed(size, place, *lengths):
    """Number the elements of an array in order, and put each where `place` says."""
    result = np.zeros(size, f16)
    for number, index in enumerate(itertools.product(*map(range, lengths))):
        result[place(*index)] = number
    return result


def transposed(kind, shape, expected, x):
    tiling = adv.get_transpose_tiling_info(shape, TMP.size, 2, asc.TransposeType[kind])
    call = f"transpose(y, x, asc.TransposeType.{kind}, t)"
    CASES.add(call, y=Gives(expected, f16), x=x, t=tiling)


turned = placed(512, lambda row, column: column * 16 + row, 16, 32)
transposed("TRANSPOSE_ND2ND_ONLY", (16, 32), turned, np.arange(512, dtype=f16))
# Two heads, each of 16 rows by 32 columns. In NZ, a matrix is strips of 16 columns.
HEADS = 2, 16, 32
by_head = placed(1024, lambda n, s, d: n * 512 + d // 16 * 256 + s * 16 + d % 16, *HEADS)
by_row = placed(1024, lambda n, s, d: s * 64 + n * 32 + d, *HEADS)
transposed("TRANSPOSE_NZ2ND_0213", (1, *HEADS), by_row, by_head)
transposed("TRANSPOSE_NZ2ND_012_WITHOUT_N", (1, *HEADS), by_row, by_head)
transposed("TRANSPOSE_NZ2ND_012_WITH_N", (1, *HEADS), range(1024), by_head)

# N is 2, C is 3, D is 2, and H * W is 16.
IMAGES = 2, 3, 2, 16
plain = np.arange(math.prod(IMAGES), dtype=f16)
for layout, packed in {
    "NDC1HWC0": placed(1024, lambda n, c, d, p: ((n * 2 + d) * 16 + p) * 16 + c, *IMAGES),
    "FRACTAL_Z_3D": placed(8192, lambda n, c, d, p: ((d * 16 + p) * 16 + n) * 16 + c, *IMAGES),
}.items():
    ends = "asc.DataFormat.NCDHW", f"asc.DataFormat.{layout}"
    call = "trans_data(y, x, [2, 3, 2, 4, 4], adv.TransDataConfig({}, {}))"
    CASES.add(call.format(*ends), x=plain, y=Gives(packed, f16))
    CASES.add(call.format(*ends[::-1]), y=Gives(plain, f16), x=packed)

scores = RNG.integers(0, 20, (2, 32)).astype(f32)
for is_largest in (True, False):
    order = [sorted(range(30), key=row.__getitem__, reverse=is_largest)[:8] for row in scores]
    CASES.add(
        f"top_k(v, i, x, None, done, 8, t, adv.TopKInfo(2, 32, 30), {is_largest})",
        v=Gives([row[chosen] for row, chosen in zip(scores, order, strict=True)]),
        i=Gives(order, np.int32),
        x=scores,
        done=u8([0, 0]),
        t=adv.top_k_tiling_func(32, 2, 8, 4, False, adv.TopKMode.TOPK_NORMAL, is_largest),
    )
keys = np.int32([5, -1, 5, 9, -(2**31)])
sort = {"y": Gives([9, 5, 5, -1, -(2**31)], np.int32), "i": Gives([3, 0, 2, 1, 4], np.uint32)}
CASES.add("sort(y, i, x, 5, config=adv.SortConfig(is_descend=True))", A950, x=keys, **sort)
CASES.add(
    "sort(y, x, 4)", A950, y=Gives([-1, 2, math.inf, math.nan]), x=f32([math.nan, 2, math.inf, -1])
)

x, kept = np.arange(64, dtype=f32), RNG.integers(0, 2, 64).astype(u8)
dropped = Gives([2 * value if keep else 0 for value, keep in zip(x, kept, strict=True)])
CASES.add("drop_out(y, x, m, 0.5, adv.DropOutShapeInfo(2, 32, 32))", y=dropped, x=x, m=kept)
as_bits = np.packbits(kept, bitorder="little")
CASES.add("drop_out(y, x, m, 0.5, adv.DropOutShapeInfo(2, 32, 4))", y=dropped, x=x, m=as_bits)

# Before the 950 a 4-byte mask is read as float32, in which -1 is a NaN and -2**31 is -0.
select = "select_with_bytes_mask(y, {}, m, tmp, adv.SelectWithBytesMaskShapeInfo(1, 16, 16))"
masked = {"x": np.ones(16, f32), "m": np.int32([0, 1, -1, -(2**31)] * 4), "tmp": TMP}
CASES.add(select.format("5, x"), y=Gives([5, 1, 5, 5] * 4), **masked)
CASES.add(select.format("x, 5"), y=Gives([1, 5, 5, 1] * 4), **masked)
CASES.add(select.format("5, x"), A950, y=Gives([5, 1, 1, 1] * 4), **masked)

# Random123 publishes the first run, for a key and a counter of 0.
call = "philox_random(y, [0, 0], [0, 0, 0, 0], adv.PhiloxRandomParams(8, 2, 4), 10)"
CASES.add(call, A950, y=Gives([0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8], np.uint32))


def saturated(value):
    return max(-128, min(127, round(value)))


x, scales = np.arange(-96, 96, 3, dtype=f16), np.arange(32, dtype=f16) / 8
CASES.add(
    "quant(y, x, 1.5, 1)", y=Gives([saturated(1.5 * v + 1) for v in x.tolist()], np.int8), x=x
)
by_channel = [saturated(v * (i % 32) / 8 - 2) for i, v in enumerate(x.tolist())]
CASES.add("quant(y, x, s, -2, 32, 64)", y=Gives(by_channel, np.int8), x=x, s=scales)
by_token = [saturated(v * (0.5, 2)[i // 32] + 1) for i, v in enumerate(x.tolist())]
policy = "adv.{0}Params(2, 32), adv.{0}Config(adv.{0}Policy.PER_TOKEN{1})"
call = f"quantize(y, x, s, 1, {policy.format('Quantize', ', True')})"
CASES.add(call, A950, y=Gives(by_token, np.int8), x=x, s=f16([0.5, 2]))

whole = np.arange(-32, 32)
by_column = Gives([v * (i % 32) / 8 for i, v in enumerate(whole)])
call = "dequant(y, x, s, adv.DequantParams(2, 32, 32))"
CASES.add(call, y=by_column, x=np.int32(whole), s=f32(scales))
CASES.add(
    call, y=by_column._replace(dtype=f16), x=np.int32(whole), s=f32(scales).view("u4").astype("u8")
)
by_row = [v * (0.5, 2)[i // 32] for i, v in enumerate(whole)]
call = f"dequantize(y, x, s, 0, {policy.format('Dequantize', '')})"
CASES.add(call, A950, y=Gives(by_row), x=np.int32(whole), s=f32([0.5, 2]))
call = f"anti_quantize(y, x, s, 0, {policy.format('AntiQuantize', '')})"
CASES.add(call, A950, y=Gives(by_row), x=np.int8(whole), s=f32([0.5, 2]))
shifted = Gives([(v + 1) * (i % 32) / 8 for i, v in enumerate(whole)], f16)
CASES.add("anti_quant(y, x, o, s, 2)", y=shifted, x=np.int8(whole), o=np.ones(32, f16), s=scales)
# 0x8F holds -1 in its low half and -8 in its high half.
nibbles = Gives([0, -14, 16, 4] * 16, f16)
call = "anti_quant(y, x.reinterpret_cast(asc.int4), 1, 2, 1)"
CASES.add(call, y=nibbles, x=u8([0x8F, 0x17] * 16))


def test_values(kernels, number):
    CASES.check(kernels, number)


def test_the_export_gives_the_same_bits(exported, number):
    exported.run(number)

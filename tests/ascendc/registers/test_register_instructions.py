"""Each register instruction against NumPy."""

import numpy as np
import pytest
from helpers.register_cases import Case, Given, Program, assert_starts_with

F, H, BF = "float", "half", "bfloat16_t"
I8, U8, I16, U16, I32, U32, I64, U64 = (f"{u}int{n}_t" for n in (8, 16, 32, 64) for u in ("", "u"))
TABLE = {}


def stores(types, code, expected):
    """`expected` gives the start of z."""
    TABLE.update({Case(name, code): expected for name in types})


def gives(types, code, expected):
    """`expected` gives the register r."""
    stores(types, f"{code}; StoreAlign(z, r, all)", lambda g: np.asarray(expected(g), g.dtype))


def lanewise(types, call, formula):
    gives(types, f"{call}, some)", lambda g: np.where(g.some, formula(g), g.dtype.type(0)))


def mask(types, code, expected):
    """`expected` gives the mask m, as a flag for each lane or each bit."""

    def bits(g):
        flags = np.asarray(expected(g))
        spread = np.zeros(256, bool)
        spread[:: 256 // flags.size] = flags
        return np.packbits(spread, bitorder="little")

    stores(types, f"{code}; StoreAlign(zs, m)", bits)


def wide(values):
    return values.astype(np.float64)


def weave(a, b):
    return np.stack([a, b], axis=1).ravel()


def tree_sum(values):
    while values.shape[-1] > 1:
        values = values[..., ::2] + values[..., 1::2]
    return values.ravel()


def padded(g, values):
    return np.concatenate([values, np.zeros(g.count - len(values), values.dtype)])


def toward_zero(a, b):
    return [abs(p) // abs(q) * (-1) ** ((p < 0) != (q < 0)) for p, q in zip(a, b, strict=True)]


def written(g, places, values):
    z = g.z.copy().view(values.dtype)
    z[places] = values
    return z


REALS = (I8, U8, I16, U16, I32, U32, I64, U64, f"{I64}*2", H, BF, F)
lanewise((*REALS, "complex64", "complex64*2"), "Add(r, a, b", lambda g: g.a + g.b)
lanewise((U8, I32, f"{U64}*2", BF, F), "Sub(r, a, b", lambda g: g.a - g.b)
lanewise((U16, I32, I64, H, BF, F), "Mul(r, a, b", lambda g: g.a * g.b)
lanewise(("complex64",), "Mul(r, a, b", lambda g: g.a.astype(complex) * g.b)
lanewise(("complex64*2",), "Div(r, a, b", lambda g: g.a.astype(complex) / g.b)
lanewise((H, F), "Div(r, a, b", lambda g: g.a / g.b)
lanewise((I16, I64), "Div(r, a, b", lambda g: toward_zero(g.a.tolist(), g.b.tolist()))
lanewise((I8, U32, U64, BF, F), "Max(r, a, b", lambda g: np.maximum(g.a, g.b))
lanewise((U8, I16, H), "Min(r, a, b", lambda g: np.minimum(g.a, g.b))
lanewise((H, F), "FusedAbsSub(r, a, b", lambda g: abs(g.a - g.b))
lanewise((H, F), "Prelu(r, a, b", lambda g: np.where(g.a > 0, g.a, g.a * g.b))
lanewise((H, F), "MulAddDst(r, a, b", lambda g: wide(g.a) * wide(g.b) + wide(g.old))
lanewise((I32,), "MulAddDst(r, a, b", lambda g: g.a * g.b + g.old)
lanewise((H, F), "MulDstAdd(r, a, b", lambda g: wide(g.old) * wide(g.a) + wide(g.b))
lanewise((F,), "Axpy(r, a, 3.0f", lambda g: wide(g.a) * 3 + g.old)
lanewise((I8, H, f"{I64}*2"), "Adds(r, a, -7", lambda g: g.a - 7)
lanewise((U32, F), "Muls(r, a, 3", lambda g: g.a * 3)
lanewise((I16, F), "Maxs(r, a, 2", lambda g: np.maximum(g.a, 2))
lanewise((I32,), "Mins(r, a, 2", lambda g: np.minimum(g.a, 2))
lanewise((F,), "LeakyRelu(r, a, 0.25f", lambda g: np.where(g.a > 0, g.a, g.a / 4))
lanewise((I8, I64, H), "Abs(r, a", lambda g: abs(g.a))
lanewise((I32, F), "Neg(r, a", lambda g: -g.a)
lanewise((I32, H), "Relu(r, a", lambda g: np.maximum(g.a, 0))
lanewise((H, F), "Sqrt(r, a", lambda g: np.sqrt(g.a))
lanewise((F,), "Exp(r, a", lambda g: np.exp(wide(g.a)))
lanewise((F,), "ExpSub(r, a, b", lambda g: np.exp(wide(g.a - g.b)))
lanewise((H,), "Ln(r, a", lambda g: np.log(wide(g.a)))
lanewise((H,), "Log2(r, a", lambda g: np.log2(wide(g.a)))
lanewise((F,), "Log10(r, a", lambda g: np.log10(wide(g.a)))
lanewise((U8, f"{U64}*2"), "And(r, a, b", lambda g: g.a & g.b)
lanewise((I16,), "Or(r, a, b", lambda g: g.a | g.b)
lanewise((U32,), "Xor(r, a, b", lambda g: g.a ^ g.b)
lanewise((I32,), "Not(r, a", lambda g: ~g.a)
lanewise((U8, U32, f"{U64}*2"), "ShiftLefts(r, a, int16_t(5)", lambda g: g.a << 5)
lanewise((I16,), "ShiftLefts(r, a, int16_t(3)", lambda g: g.a << 3 & 0x7FFF | g.a & -0x8000)
lanewise((I8, U16, I64), "ShiftRights(r, a, int16_t(3)", lambda g: g.a >> 3)
lanewise((I32, U32), "ShiftRights(r, a, int16_t(40)", lambda g: g.a >> 31 >> 1)
lanewise(
    (I32,), "Duplicate(s, 31); And(b, b, s, all); ShiftRight(r, a, b", lambda g: g.a >> (g.b & 31)
)
lanewise((F,), "Truncate<T, RoundMode::CAST_FLOOR>(r, a", lambda g: np.floor(g.a))
lanewise((BF,), "Truncate<T, RoundMode::CAST_RINT>(r, a", lambda g: np.rint(g.a))
lanewise((U8, H, f"{I64}*2"), "Duplicate(r, 9", lambda g: 9)
lanewise((F, f"{I64}*2"), "Duplicate(r, a", lambda g: g.a[0])
lanewise((I16,), "Duplicate<T, HIGHEST>(r, a", lambda g: g.a[-1])
gives((F, I64), "Add<T, MERGING>(r, a, b, some)", lambda g: np.where(g.some, g.a + g.b, g.old))
gives((H, f"{U64}*2"), "Move(r, a, some)", lambda g: np.where(g.some, g.a, g.old))
gives((I8, F, I64, f"{I64}*2"), "Select(r, a, b, some)", lambda g: np.where(g.some, g.a, g.b))
gives((U32,), "Mull(s, r, a, b, all)", lambda g: g.a.astype(np.uint64) * g.b >> 32)
gives((I32,), "Mull(s, r, a, b, all)", lambda g: g.a.astype(np.int64) * g.b >> 32)
gives((I32,), "Mull(r, s, a, b, all)", lambda g: g.a * g.b)
gives((U32,), "AddC(m, r, a, b, some, all)", lambda g: g.a + g.b + g.some)
gives((U32,), "SubC(m, r, a, b, some, all)", lambda g: g.a - g.b - ~g.some)
mask((U32,), "Add(m, r, a, b, some)", lambda g: g.some & (g.a + g.b < g.a))
mask((U32,), "Sub(m, r, a, b, all)", lambda g: g.a >= g.b)
stores(
    ("complex64*2",),
    "RegTensor<float> f; Abs(f, a, all); StoreAlign((float*)z, f, all)",
    lambda g: abs(g.a.astype(complex)).astype(np.float32),
)
stores(
    (H,),
    "RegTensor<float> f; ExpSub<float, T, RegLayout::ONE>(f, a, b, all); "
    "StoreAlign((float*)z, f, all)",
    lambda g: np.exp(wide((g.a.astype(np.float32) - g.b)[1::2])).astype(np.float32),
)

# The modes of the control register, and subnormals.
gives(
    (I16,),
    "SetCtrlSpr<53, 53>(1); Add(r, a, b, all)",
    lambda g: np.clip(g.a.astype(int) + g.b, -32768, 32767),
)
gives((H,), "Muls(r, a, 30000, all)", lambda g: g.a * np.float16(30000))
gives(
    (H,),
    "SetCtrlSpr<48, 48>(0); Muls(r, a, 30000, all); SetCtrlSpr<48, 48>(1)",
    lambda g: np.clip(g.a * np.float16(30000), -65504, 65504),
)
gives((F,), "Duplicate(a, -100); Exp(r, a, all)", lambda g: np.zeros(64))
gives(
    (F,),
    "static constexpr ExpSpecificMode mode{MaskMergeMode::ZEROING, "
    "ExpAlgo::PRECISION_1ULP_FTZ_FALSE}; Duplicate(a, -100); Exp<T, &mode>(r, a, all)",
    lambda g: np.full(64, np.exp(-100)),
)
gives((F,), "Duplicate(a, 1); Duplicate(b, -5e-39f); Div(r, a, b, all)", lambda g: [-np.inf] * 64)
gives((F,), "Duplicate(a, -0.0f); Duplicate(b, 0); Max(r, a, b, all)", lambda g: [0.0] * 64)
gives((F,), "Duplicate(a, -0.0f); Duplicate(b, 0); Min(r, b, a, all)", lambda g: [-0.0] * 64)
gives((F,), 'Maxs(r, a, __builtin_nanf(""), all)', lambda g: [np.nan] * 64)

# Reductions.
gives((H, F), "Reduce(r, a, some)", lambda g: padded(g, tree_sum(np.where(g.some, g.a, 0))))
gives((I32, f"{I64}*2"), "ReduceSum(r, a, all)", lambda g: padded(g, g.a.sum(dtype=g.dtype)[None]))
gives(
    (I16,),
    "ReduceSum(As<int32_t>(r), a, all)",
    lambda g: padded(g, g.a.sum(dtype="i4")[None].view("i2")),
)
gives((U16,), "ReduceMin(r, a, all)", lambda g: padded(g, np.array([g.a.min(), g.a.argmin()])))
gives((I64, U64), "ReduceMax(r, a, some)", lambda g: padded(g, g.a[g.some].max()[None]))
gives(
    (F,),
    "Reduce<ReduceType::MAX>(r, a, some)",
    lambda g: padded(
        g, np.float32([g.a[g.some].max(), np.where(g.some, g.a, -99).argmax() * 2.0**-149])
    ),
)
gives((H, F), "ReduceDataBlock(r, a, all)", lambda g: padded(g, tree_sum(g.a.reshape(8, -1))))
gives((I32,), "ReduceMinWithDataBlock(r, a, all)", lambda g: padded(g, g.a.reshape(8, 8).min(1)))
gives((F,), "PairReduceElem(r, a, all)", lambda g: padded(g, g.a[::2] + g.a[1::2]))
for kind, total in (("FREQUENCY", np.asarray), ("ACCUMULATE", np.cumsum)):
    stores(
        (U8,),
        f"Histograms<T, uint16_t, HistogramsBinType::BIN1, HistogramsType::{kind}>"
        "(As<uint16_t>(r), a, some); StoreAlign(z, r, all)",
        lambda g, total=total: (
            g.old.view("u2") + total(np.bincount(g.a[g.some], minlength=256))[128:]
        ).astype("u2"),
    )

# Moving elements between lanes.
gives((I16, F, f"{I64}*2"), "Arange(r, -3)", lambda g: np.arange(g.count) - 3)
gives((I32,), "Arange<T, IndexOrder::DECREASE_ORDER>(r, 5)", lambda g: np.arange(68, 4, -1))
gives((U8, F, f"{I64}*2"), "Interleave(s, r, a, b)", lambda g: weave(g.a, g.b)[g.count :])
gives((H,), "DeInterleave(a, b, a, b); r = b", lambda g: np.concatenate([g.a, g.b])[1::2])
gives(
    (U32,),
    "Pack<uint16_t, T, HIGHEST>(As<uint16_t>(r), a)",
    lambda g: np.r_[[0] * 64, g.a].astype("u2").view("u4"),
)
gives((I32,), "UnPack<T, int16_t, HIGHEST>(r, As<int16_t>(a))", lambda g: g.a.view("i2")[64:])
gives((f"{U64}*2",), "UnPack(r, As<uint32_t>(a.reg[1]))", lambda g: g.a >> 32)
gives((U8, U32), "Gather(r, a, b)", lambda g: g.a[g.b.astype(int) % g.count])
gives((I8, F), "Squeeze(r, a, some)", lambda g: padded(g, g.a[g.some]))
gives((I16,), "Unsqueeze(r, some)", lambda g: np.cumsum(g.some) - g.some)

# Masks.
for name, compare in {"LT": np.less, "GE": np.greater_equal, "GT": np.greater}.items():
    types = (I8, U32, f"{I64}*2", BF) if name == "LT" else (F,)
    mask(
        types,
        f"Compare<T, CMPMODE::{name}>(m, a, b, some)",
        lambda g, f=compare: f(g.a, g.b) & g.some,
    )
mask(
    (I64, U64),
    "Adds(b, a, 1, all); Compare<T, CMPMODE::LE>(m, b, a, all)",
    lambda g: g.a + 1 <= g.a,
)
mask((F,), "Sqrt(a, a, all); Compare<T, CMPMODE::NE>(m, a, a, all)", lambda g: g.a < 0)
mask((U8,), "ShiftRights(a, a, 6, all); CompareScalar(m, a, 2, all)", lambda g: g.a >> 6 == 2)
mask((U8, F, I64), "uint32_t left = 19; m = UpdateMask<T>(left)", lambda g: np.arange(g.count) < 19)
mask(
    (H,),
    "uint32_t left = 200; UpdateMask<T>(left); m = UpdateMask<T>(left)",
    lambda g: np.arange(128) < 72,
)
mask((H,), "m = CreateMask<T, MaskPattern::M3>()", lambda g: np.arange(128) % 3 == 0)
mask((I64,), "m = CreateMask<T, MaskPattern::Q>()", lambda g: np.arange(32) < 8)
mask((F,), "m = CreateMask<T, MaskPattern::VL16>()", lambda g: np.arange(64) < 16)
mask((U8,), "And(m, some, others, all)", lambda g: g.bits & g.other_bits)
mask((U8,), "MaskOr(m, some, others, all)", lambda g: g.bits | g.other_bits)
mask((F,), "Xor(m, some, others, all)", lambda g: (g.bits ^ g.other_bits)[::4])
mask((U8,), "Not(m, some, others)", lambda g: ~g.bits & g.other_bits)
mask((U8,), "Select(m, some, all, others)", lambda g: g.bits | ~g.other_bits)
mask((U8,), "Pack<HIGHEST>(m, some)", lambda g: np.r_[[False] * 128, g.bits[::2]])
mask((U8,), "MaskUnPack<HIGHEST>(m, some)", lambda g: g.bits[128:])
mask(
    (H,),
    "Interleave<T>(n, m, some, others)",
    lambda g: weave(g.bits.reshape(-1, 2), g.other_bits.reshape(-1, 2))[256:],
)
mask((U8,), "DeInterleave<T>(m, n, some, others)", lambda g: np.r_[g.bits, g.other_bits][::2])
mask(
    (U32,),
    "MaskGenWithRegTensor<T, 3>(m, a)",
    lambda g: np.unpackbits(g.a[6:8].view("u1"), bitorder="little").repeat(4),
)
mask(
    (F,),
    "SetVectorMask<T>(0, 0x11); m = MoveMask<T>(); ResetMask()",
    lambda g: np.isin(np.arange(256) // 4, [0, 4]),
)
mask((U8,), "LoadAlign<T, MaskDist::DIST_US>(m, y + 1040)", lambda g: g.bits[128:].repeat(2))
mask(
    (U8,),
    "LoadAlign<T, MaskDist::DIST_DS>(m, y + 1024)",
    lambda g: np.r_[g.bits, g.other_bits][::2],
)

# Loads.
for kind, dist, offset, expected in (
    (U8, "BRC_B8", 3, lambda x: x[:1].repeat(256)),
    (F, "BRC_B32", 5, lambda x: x[:1].repeat(64)),
    (H, "US_B16", 16, lambda x: x[:64].repeat(2)),
    (U8, "DS_B8", 32, lambda x: x[:512:2]),
    (U16, "UNPACK_B16", 16, lambda x: x[:64].astype("u4").view("u2")),
    (U32, "UNPACK_B32", 8, lambda x: x[:32].astype("u8").view("u4")),
    (U8, "UNPACK4_B8", 32, lambda x: x[:64].astype("u4").view("u1")),
    (F, "BLK", 8, lambda x: np.tile(x[:8], 8)),
    (H, "E2B_B16", 8, lambda x: x[:8].repeat(16)),
):
    code = f"LoadAlign<T, LoadDist::DIST_{dist}>(r, x + {offset})"
    gives((kind,), code, lambda g, f=expected, at=offset: f(g.x[at:]))
gives((F,), "DataCopy<T, LoadDist::DIST_DINTLV_B32>(s, r, x)", lambda g: g.x[1:128:2])
gives((I64,), "LoadAlign<T, UPDATE>(r, x, 8); LoadAlign<T, UPDATE>(r, x, 8)", lambda g: g.x[8:40])
gives((H,), "LoadAlign(r, x, CreateAddrReg<T>(2, 64, 3, 16))", lambda g: g.x[176:304])
gives((F, U8), "Load(r, x + 3)", lambda g: g.x[3:][: g.count])
gives(
    (F, f"{I64}*2"),
    "LoadUnAlignPre(u, ++x); LoadUnAlign(r, u, x, 50); DataCopyUnAlign(r, u, x, 50)",
    lambda g: g.x[51:115],
)
gives(
    (F,),
    "uint32_t left = 17; LoadAlign<T, BLOCKS>(r, x, 3, UpdateMask<T>(left))",
    lambda g: padded(g, g.x.reshape(-1, 8)[:9:3].ravel()),
)
INDICES = (
    "RegTensor<uint{0}_t> i; Arange(As<int{0}_t>(i), 1); Muls(i, i, {1}, CreateMask<uint8_t>())"
)
lanewise(
    (F, I64, f"{U64}*2"), f"{INDICES.format(32, 3)}; Gather(r, x, i", lambda g: g.x[3::3][: g.count]
)
lanewise(
    (U16,),
    f"{INDICES.format(16, 3)}; DataCopyGather(r, xs, i",
    lambda g: g.x.view("u1")[3::3][:128],
)
gives(
    (F,),
    f"{INDICES.format(32, 96)}; GatherB(r, x, i, all)",
    lambda g: g.x.reshape(-1, 8)[3:25:3].ravel(),
)

# Stores.
stores(
    (U8, F, I64, f"{I64}*2"),
    "StoreAlign(z, a, some)",
    lambda g: written(g, np.flatnonzero(g.some), g.a[g.some]),
)
stores(
    (U32,),
    "StoreAlign<T, StoreDist::DIST_PACK_B32>(z, a, some)",
    lambda g: written(g, np.flatnonzero(g.some), g.a[g.some].astype("u2")),
)
stores((U32,), "StoreAlign<T, StoreDist::DIST_PACK4_B32>(z, a, all)", lambda g: g.a.astype("u1"))
stores((U64,), "StoreAlign<T, StoreDist::DIST_PACK_B64>(z, a, all)", lambda g: g.a.astype("u4"))
stores(
    (H,),
    "StoreAlign<T, StoreDist::DIST_FIRST_ELEMENT_B16>(z + 5, a, some)",
    lambda g: written(g, 5, g.a[0]),
)
stores((H,), "DataCopy<T, StoreDist::DIST_INTLV_B16>(z, a, b, some)", lambda g: weave(g.a, g.b))
stores(
    (F,), "StoreAlign<T, UPDATE>(z, a, 64, all); StoreAlign(z, b, all)", lambda g: np.r_[g.a, g.b]
)
stores(
    (F,),
    "StoreAlign<T, BLOCKS>(z, a, 2, some)",
    lambda g: written(g, (i := np.flatnonzero(g.some)) + i // 8 * 8, g.a[i]),
)
stores((H,), "Store(z + 1, a, 7)", lambda g: written(g, slice(1, 8), g.a[:7]))
stores(
    (U8, f"{I64}*2"),
    "StoreUnAlign(z, a, u, 5); StoreUnAlign(z, b, u, 41); StoreUnAlignPost(z, u, 0)",
    lambda g: np.r_[g.a[:5], g.b[:41]],
)
stores(
    (U32,),
    "ClearSpr<SpecialPurposeReg::AR>(); for (auto* each : {&a, &b}) {"
    "Squeeze<T, Reg::GatherMaskMode::STORE_REG>(r, *each, some); StoreUnAlign(z, r, u); }"
    "StoreUnAlignPost(z, u); Duplicate(r, GetSpr<SpecialPurposeReg::AR>()); Store(z + 511, r, 1)",
    lambda g: written(
        g, np.r_[: 2 * g.some.sum(), 511], np.uint32([*g.a[g.some], *g.b[g.some], 8 * g.some.sum()])
    ),
)
stores(
    (U8,),
    "StoreAlign<T, MaskDist::DIST_PACK>(z, some)",
    lambda g: np.packbits(g.bits[::2], bitorder="little"),
)
stores(
    (U32,),
    "StoreUnAlign(z, some, u); StoreUnAlign(z, others, u); StoreUnAlignPost(z, u, 0)",
    lambda g: np.packbits(np.r_[g.bits, g.other_bits][::4], bitorder="little"),
)
stores(
    (F, I64),
    f"{INDICES.format(32, 3)}; Scatter(z, a, i, some)",
    lambda g: written(g, 3 * np.flatnonzero(g.some) + 3, g.a[g.some]),
)
stores(
    (U8,),
    f"{INDICES.format(16, 3)}; Scatter(z, a, i, all)",
    lambda g: written(g, slice(3, 387, 3), g.a[::2]),
)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Program(tmp_path_factory.mktemp("instructions"), TABLE)


@pytest.mark.parametrize("case", TABLE, ids=lambda case: f"{case.type} {case.code[:60]}")
def test_an_instruction_gives_numpys_bits(program, case):
    given = Given(case)
    with np.errstate(all="ignore"):
        expected = TABLE[case](given)
    assert_starts_with(program.run(case, given), expected)
    assert program.launch.warnings == []

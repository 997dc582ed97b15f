"""What the vector calls report, each beside a correct twin where one is near."""

import numpy as np
import pytest
from helpers.kernels import fence, filled, findings, in_ub, kinds, marked_line, ub

from ascot import asc

UNARY, BINARY = asc.UnaryRepeatParams(), asc.BinaryRepeatParams()
NONE = asc.RoundMode.CAST_NONE


def test_a_mask_that_is_left_set_leaks():
    def kernel():
        asc.set_vector_mask(5, asc.float32)  # here

    (finding,) = findings(kernel)
    assert (finding.kind, finding.line) == ("leak", marked_line(kernel))
    assert "reset_mask" in finding.fix
    assert kinds(lambda: (kernel(), asc.reset_mask())) == []


def test_the_counter_mode_leaks_unless_it_is_undone():
    assert kinds(lambda: asc.set_mask_count()) == ["leak"]
    assert kinds(lambda: (asc.set_mask_count(), asc.set_mask_norm())) == []


@pytest.mark.parametrize(
    ("between", "filled_lanes"),
    [
        (lambda a: None, 64),
        (lambda a: asc.set_mask_norm(), 256),
        (lambda a: asc.gather_mask(a, a, 1, False, 0, asc.GatherMaskParams(1, 1, 8, 0)), 256),
    ],
)
def test_a_forgotten_counter_mode_turns_a_later_mask_into_a_count(between, filled_lanes):
    def compute(a):
        asc.set_mask_count()
        between(a)
        fence()
        asc.duplicate(a, 1, 64, 4)
        asc.set_mask_norm()

    assert in_ub(compute, np.zeros(256, np.float32))[0].sum() == filled_lanes


@pytest.mark.parametrize(
    ("dtype", "other", "expected"),
    [(asc.int32, 0, []), (asc.int32, 8, ["uninitialized"]), (asc.float32, 0, ["uninitialized"])],
)
def test_only_an_integer_less_itself_is_known_without_being_written(dtype, other, expected):
    def kernel():
        fresh = ub(16, 0, dtype)
        asc.sub(fresh, fresh, fresh[other:], 8)
        fresh.get_value(0)

    assert kinds(kernel) == expected


def as_(dtype, tensor):
    return tensor.reinterpret_cast(dtype)


def lists(b):
    return asc.MrgSortSrcList(asc.float32, b, b[64:], b[128:], b[192:])


def with_scale(*setting):
    def call(a, b):
        asc.set_deq_scale(*setting)
        asc.cast_deq(as_(asc.int8, a), as_(asc.int16, b), 16, is_vec_deq=False)

    return call


def planes(channels, scratch):
    params = asc.TransposeParamsExt(1, channels, 2, 4, asc.TransposeType.TRANSPOSE_NCHW2NHWC)
    return lambda a, b: asc.transpose(a, b, ub(scratch, 8192, asc.uint8), params)


MISTAKES = [
    ("910b", "", with_scale(1.0, 0, True)),
    ("910b", "invalid-argument", with_scale(1.0, 0, False)),
    ("910b", "invalid-argument", with_scale(1.0)),
    ("910b", "uninitialized", lambda a, b: asc.cast(as_(asc.half, a), as_(asc.int32, b), NONE, 8)),
    ("950", "", lambda a, b: asc.cast(as_(asc.half, a), as_(asc.int32, b), NONE, 8)),
    (
        "910b",
        "invalid-argument",
        lambda a, b: asc.cast(as_(asc.int4, a), as_(asc.half, b), NONE, 7),
    ),
    ("910b", "uninitialized", lambda a, b: asc.get_cmp_mask(a)),
    ("910b", "uninitialized", lambda a, b: asc.get_acc_val(asc.float32)),
    ("910b", "truncated", lambda a, b: asc.compare(as_(asc.uint8, a), b, b, asc.CMPMODE.EQ, 70)),
    ("950", "unsupported", lambda a, b: asc.compare(*[as_(asc.int32, b)] * 2, 2, 64, BINARY)),
    ("910b", "invalid-argument", lambda a, b: asc.shift_left(*[as_(asc.int16, a)] * 2, 17, 8)),
    (
        "950",
        "unsupported",
        lambda a, b: asc.shift_right(*[as_(asc.int16, a)] * 2, 1, 8, 1, UNARY, round_en=True),
    ),
    ("910b", "unsupported", lambda a, b: asc.adds(a, 1.0, b, 8)),
    ("950", "invalid-argument", lambda a, b: asc.adds(a, b, a[3:], 8)),
    ("910b", "", planes(2, 2048)),
    ("910b", "out-of-bounds", planes(3, 2048)),
    ("910b", "", lambda a, b: asc.mrg_sort(a, lists(b), asc.MrgSort4Info([8] * 4, False, 3))),
    (
        "910b",
        "invalid-argument",
        lambda a, b: asc.mrg_sort(a, lists(b), asc.MrgSort4Info([8] * 4, False, 5)),
    ),
    ("910b", "invalid-argument", lambda a, b: asc.mrg_sort(b, lists(b), asc.MrgSort4Info([8] * 4))),
    ("910b", "out-of-bounds", lambda a, b: asc.sort32(a, b, as_(asc.uint32, b), 5)),
    ("910b", "unsupported", lambda a, b: asc.scatter(a, b, as_(asc.uint32, b), 0, 8)),
    ("950", "uninitialized", lambda a, b: asc.scatter(a, b, ub(8, 8192, asc.uint32), 0, 8)),
    ("950", "invalid-argument", lambda a, b: asc.interleave(a, a[128:], b, b, 7)),
    ("910b", "unsupported", lambda a, b: asc.scalar_cast(1.5, asc.half, asc.RoundMode.CAST_RINT)),
    ("910b", "invalid-argument", lambda a, b: asc.trap()),
]


@pytest.mark.parametrize(("soc", "kind", "call"), MISTAKES)
def test_mistake(soc, kind, call):
    assert kinds(lambda: call(filled(256), filled(256, 1024)), soc=soc) == [kind] * bool(kind)

"""What a library call checks, what it spoils, and what it costs."""

import numpy as np
import pytest
from helpers.kernels import fence, filled, findings, gm, kinds, ub

from ascot import asc, sim
from ascot.asc import adv
from ascot.asc.registry import ENTRIES

KIB = 1024


def y(size=64, dtype=asc.float32):
    return ub(size, 8 * KIB, dtype)


def x(size=64, dtype=asc.float32):
    return filled(size, 0, dtype)


def scratch(size):
    return ub(size, 16 * KIB, asc.uint8)


def shape(*sizes):
    return adv.SoftMaxShapeInfo(*sizes, *sizes)


def top_k(k, *info):
    unused = ub(8, 20 * KIB, asc.int32), ub(32, 21 * KIB, asc.uint8)
    indices = ub(64, 12 * KIB, asc.int32)
    adv.top_k(y(), indices, x(), *unused, k, adv.TopkTiling(), adv.TopKInfo(*info))


NO_TILING, AR = adv.SoftmaxTiling(), adv.ReducePattern.AR
ERRORS = {
    "the scratch needs 768 bytes here, got 352": lambda: adv.sin(y(), x(), 64, scratch(352)),
    "its scratch must not overlap src": lambda: adv.tanh(y(), x(), 64, ub(256)),
    "dst must not overlap src": lambda: adv.tanh(ub(64, 32), x(), 64),
    "overwrites the input before it has read it": lambda: adv.sign(ub(64), x()),
    "unless the two coincide": lambda: adv.gelu(ub(64, 32), x(), 64),
    "the shape is missing": lambda: adv.softmax(y(), x(), NO_TILING),
    "a row must be a multiple of 32 bytes, got 4 float32": lambda: adv.softmax(
        y(), x(), NO_TILING, shape_info=shape(2, 4)
    ),
    "the tiling has no shape": lambda: adv.rmsnorm(y(), x(), ub(8, 512), 1, adv.RmsNormTiling()),
    "n must be 1 to inner": lambda: adv.sum(y(), x(), adv.SumParams(2, 8, 9)),
    "the shape must have no 0": lambda: adv.reduce_sum(y(), x(), [0, 8], AR),
    "must be AR or RA": lambda: adv.reduce_sum(y(), x(), [8, 8], adv.ReducePattern.R),
    "only sizes of 1 grow": lambda: adv.broadcast(y(), x(), [4, 8], [2, 8], 2, 0),
    "axis is 1, but": lambda: adv.broadcast(y(), x(), [4, 8], [1, 8], 2, 1),
    "the source must be a multiple of 32 bytes": lambda: adv.broadcast(
        y(), x(), [4, 5], [1, 5], 2, 0
    ),
    "inner must be a multiple of 32, got 48": lambda: top_k(4, 1, 48, 48),
    "k <= n <= inner": lambda: top_k(9, 1, 32, 8),
    "keep_prob must be in (0, 1]": lambda: adv.drop_out(
        y(), x(), ub(64, 512, asc.uint8), 0, adv.DropOutShapeInfo(1, 64, 64)
    ),
    "scales must be a multiple of 32": lambda: adv.quant(
        y(64, asc.int8), x(), ub(16, 512), 0, 16, 64
    ),
}


@pytest.mark.parametrize("text", ERRORS)
def test_a_broken_rule_stops_the_launch(text):
    with pytest.raises(sim.KernelError) as error:
        asc.jit(ERRORS[text])[1]()
    assert (error.value.kind, text in error.value.finding.message) == ("invalid-argument", True)


def large_angle():
    angles = ub(64)
    asc.duplicate(angles, 1e5, 64)
    adv.sin(y(), angles)


@pytest.mark.parametrize(
    ("kernel", "text"),
    [
        (lambda: adv.tanh(ub(64), x()), "its page forbids it, but working operators do it"),
        (lambda: adv.sin(y(8), x(8), 8, scratch(96)), "the scratch needs 768 bytes here, got 96"),
        (lambda: adv.sin(y(), x(), 64, scratch(384)), "the scratch needs 768 bytes here, got 384"),
        (large_angle, "valid only from -65504 to 65504, but the source holds 100000"),
    ],
)
def test_what_may_work_on_a_chip_is_a_warning(kernel, text):
    (warning,) = asc.jit(kernel)[1]().warnings
    assert text in warning.message
    (allowed,) = findings(kernel, allow=[warning.kind])
    assert (warning.allowed, allowed.allowed) == (False, True)


def test_allowing_those_warnings_lets_no_error_through():
    with pytest.raises(sim.KernelError), sim.Device(allow=["invalid-argument"]):
        asc.jit(lambda: adv.erf(y(), x(), 64, scratch(32)))[1]()


def test_advice_names_the_function_that_gives_the_size():
    (found,) = findings(lambda: adv.erf(y(), x(), 64, scratch(32)))
    assert found.fix == "size it with get_erf_max_min_tmp_size."


@pytest.mark.parametrize(
    "kernel",
    [
        lambda: adv.fma(y(), x(), x(), x(), 64),
        lambda: adv.sin(y(64, asc.int32), x(64, asc.int32)),
        lambda: adv.reduce_sum(y(64, asc.float16), x(64, asc.float16), [4, 16], AR),
    ],
)
def test_what_the_chip_lacks_is_unsupported(kernel):
    assert kinds(kernel) == ["unsupported"]


def store(out, tensor):
    fence()
    asc.data_copy(gm(out), tensor, 8)


@pytest.mark.parametrize("is_spoilt", [False, True])
@pytest.mark.parametrize("place", ["scratch", "stack", "source"])
def test_data_does_not_survive_where_a_call_works(place, is_spoilt):
    def kernel(out):
        source, target, given = x(), y(), filled(KIB, 16 * KIB)
        kept = {"scratch": given, "source": source}.get(place) or asc.pop_stack_buffer(asc.float32)
        asc.duplicate(kept, 1, 8)
        fence()
        uses_given = is_spoilt == (place == "scratch")
        reuses = is_spoilt and place == "source"
        adv.sin(target, source, 64, given if uses_given else None, reuses)
        store(out, kept)

    assert kinds(kernel, np.zeros(8, np.float32)) == ["uninitialized"] * is_spoilt


@pytest.mark.parametrize(("row", "expected"), [(0, []), (1, ["uninitialized"])])
def test_one_unwritten_element_spoils_its_own_row_only(row, expected):
    def kernel(out):
        filled(15)
        adv.softmax(y(), ub(16), NO_TILING, shape_info=shape(2, 8))
        store(out, y()[8 * row :])

    assert kinds(kernel, np.zeros(8, np.float32)) == expected


@pytest.mark.parametrize(
    ("used", "expected"), [(192 * KIB - 384, []), (192 * KIB - 352, ["ub-overflow"])]
)
def test_a_call_with_no_scratch_needs_room_for_32_elements(used, expected):
    def kernel():
        pipe, buffer = asc.TPipe(), asc.TBuf()
        pipe.init_buffer(buffer, used)
        whole = buffer.get(asc.float32)
        asc.duplicate(whole, 1, 64)
        adv.sign(whole[64:], whole, 64)

    assert kinds(kernel) == expected


def test_each_call_has_a_cost():
    calls = [entry for name, entry in ENTRIES.items() if name.startswith("adv.")]
    assert len(calls) > 100
    assert [call.name for call in calls if not call.cost.each_repeat] == []


def test_less_scratch_takes_more_modelled_cycles():
    def cycles(size):
        return asc.jit(lambda: adv.sin(y(2 * KIB), x(2 * KIB), None, scratch(size)))[1]().cycles

    greatest, least = adv.get_sin_max_min_tmp_size((2 * KIB,), 4)
    assert cycles(least) > 2 * cycles(greatest)
    assert cycles(greatest) == cycles(2 * greatest)

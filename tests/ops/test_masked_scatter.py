import numpy as np
import pytest
from helpers.bits import assert_same_bits, small_thresholds

import ascot
from ascot.base.cpu import INSTRUCTION_SETS, instruction_set
from ascot.ops.masked_scatter.cpu import masked_compact

backends = pytest.mark.parametrize("backend", [None, "reference"])


@backends
def test_updates_go_in_logical_order_not_memory_order(backend):
    x = np.zeros((3, 2)).T
    ascot.masked_scatter(x, [[1, 1, 0], [0, 1, 1]], np.arange(1.0, 5), out=x, backend=backend)
    assert x.tolist() == [[1, 2, 0], [0, 3, 4]]


@backends
@pytest.mark.parametrize("expanded", [False, True])
def test_a_row_mask_takes_whole_rows(expanded, backend):
    mask = np.array([1, 0, 1], bool).reshape(1, 3, 1)
    mask = np.broadcast_to(mask, (1, 3, 2)) if expanded else mask
    result = ascot.masked_scatter(np.zeros((1, 3, 2)), mask, [[1, 2], [3, 4]], backend=backend)
    assert result.tolist() == [[[1, 2], [0, 0], [3, 4]]]


@backends
@pytest.mark.parametrize("order", "CF")
def test_too_few_updates_give_both_counts_and_write_nothing(order, backend):
    x = np.zeros((800, 512), np.float32, order=order)
    mask = np.arange(800)[:, None] < 703
    with pytest.raises(ValueError, match=f"^masked_scatter: .*{703 * 512}.*{702 * 512}"):
        ascot.masked_scatter(x, mask, np.ones((702, 512), np.float32), out=x, backend=backend)
    assert not x.any()


@backends
def test_a_refused_call_leaves_a_separate_out_alone(backend):
    x, out = np.ones((4, 6)).T, np.zeros((6, 4))
    with pytest.raises(ValueError, match="24 elements"):
        ascot.masked_scatter(x, True, np.ones(3), out=out, backend=backend)
    assert not out.any()


@backends
def test_empty_updates(backend):
    x, none = np.arange(3.0), np.zeros(0)
    assert ascot.masked_scatter(x, [0, 0, 0], none, backend=backend).tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="selects 1 elements, but updates holds only 0"):
        ascot.masked_scatter(x, [0, 1, 0], none, backend=backend)


@backends
def test_the_three_checks(backend):
    def scatter(updates, check):
        return ascot.masked_scatter([1, 2, 3], [1, 0, 1], updates, check=check, backend=backend)

    assert scatter([7], "none").tolist() == [7, 2, 3]
    assert scatter([7, 8, 9], "enough").tolist() == [7, 2, 8]
    assert scatter([7, 8], " Exact").tolist() == [7, 2, 8]
    with pytest.raises(ValueError, match="selects 2 elements, but updates holds 3"):
        scatter([7, 8, 9], "exact")
    with pytest.raises(ValueError, match="selects 0 elements, but updates holds 1"):
        ascot.masked_scatter([], [], [1.0], check="exact", backend=backend)
    with pytest.raises(ValueError, match="check must be"):
        scatter([7, 8], "all")
    with pytest.raises(TypeError, match="check must be"):
        scatter([7, 8], None)


def test_updates_of_another_dtype_are_refused_with_the_fix():
    with pytest.raises(TypeError, match="float32 but updates is bfloat16; cast updates"):
        ascot.masked_scatter(np.zeros(2, "f4"), [1, 1], np.zeros(2, "bfloat16"))


def test_listed_updates_take_the_dtype_of_x_if_they_fit():
    x = np.zeros(2, np.int8)
    assert_same_bits(ascot.masked_scatter(x, [1, 1], [3, -4.0]), np.int8([3, -4]))
    with pytest.raises(ValueError, match="-128 to 127"):
        ascot.masked_scatter(x, [1, 1], [3, 300])


@pytest.mark.parametrize("shape", [(3,), (2, 4, 1), (1, 2, 4), (2, 8)])
def test_a_mask_never_enlarges_x(shape):
    with pytest.raises(ValueError, match=r"does not broadcast to x's shape \(2, 4\)"):
        ascot.masked_scatter(np.zeros((2, 4)), np.ones(shape, bool), np.zeros(99))


@pytest.mark.parametrize("isa", INSTRUCTION_SETS)
@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", "u8"])
@pytest.mark.parametrize("mask_shape", [(70, 101), (70, 1), (101,)])
@pytest.mark.parametrize("threads", [1, 3])
def test_compaction_packs_the_selected_elements_then_zeros(isa, dtype, mask_shape, threads):
    rng = np.random.default_rng(0)
    mask = rng.random(mask_shape) < 0.5
    for x in (rng.integers(1, 255, (70, 101), dtype), rng.integers(1, 255, (101, 70), dtype).T):
        selected = x[np.broadcast_to(mask, x.shape)]
        for size in (0, len(selected) - 1, len(selected), len(selected) + 200):
            out = np.full(size, 255, dtype)
            with instruction_set(isa), small_thresholds(threads):
                masked_compact(x, mask, out)
            assert_same_bits(out, np.pad(selected, (0, 200))[:size])

"""The mistakes that kernel authors report: each kernel is faulty, or its own corrected twin."""

import numpy as np
import pytest
from helpers.kernels import (
    VECIN,
    VECOUT,
    Event,
    fence,
    filled,
    findings,
    gm,
    marked_line,
    order,
    queue,
    ub,
)

from ascot import asc, sim

TWINS = []


def twin(kind, size=1024, dtype=np.float32, **options):
    def register(kernel):
        TWINS.append(pytest.param(kernel, kind, size, dtype, options, id=kernel.__name__))
        return kernel

    return register


@twin("truncated")
def copy_of_half_a_block(x, faulty):
    asc.data_copy(ub(8), gm(x), 4 if faulty else 8)  # here


@twin("truncated")
def compare_of_half_a_repeat(x, faulty):
    a, bits = filled(64), ub(32, 256, asc.uint8)
    asc.compare(bits, a, a, asc.CMPMODE.EQ, 32 if faulty else 64)  # here


@twin("misaligned")
def operand_off_a_block(x, faulty):
    asc.duplicate(ub(64)[1 if faulty else 8 :], 0, 8)  # here


@twin("padded-access", size=20)
def read_into_the_padding(x, faulty):
    asc.data_copy(ub(32), gm(x), 24 if faulty else 16)  # here


@twin("out-of-bounds", size=20)
def read_past_the_padding(x, faulty):
    asc.data_copy(ub(32), gm(x), 32 if faulty else 16)  # here


@twin("out-of-bounds", size=20)
def read_before_the_start(x, faulty):
    asc.data_copy(ub(32), gm(x + (-8 if faulty else 0)), 16)  # here


@twin("uninitialized")
def cast_of_half_the_values(x, faulty):
    halves, floats = filled(128, 0, asc.float16), ub(128, 256)
    asc.cast(floats, halves, asc.RoundMode.CAST_NONE, 64 if faulty else 128)
    order(Event.V_MTE3)
    asc.data_copy(gm(x), floats, 128)  # here


@twin("uninitialized")
def sum_with_stale_padding(x, faulty):
    row, total = ub(520), ub(8, 4096)
    padding = asc.DataCopyPadParams(False, 0, 7)
    asc.data_copy_pad(row, gm(x), asc.DataCopyExtParams(1, 513 * 4), padding)
    order(Event.MTE2_V)
    asc.reduce_sum(total, row, ub(16, 8192), 520 if faulty else 513)
    assert total.get_value(0) == 513  # here


@twin("out-of-bounds")
def scratch_sized_in_elements(x, faulty):
    pipe, scratch = asc.TPipe(), asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(scratch, 256 if faulty else 256 * 4)
    asc.duplicate(scratch.get(asc.float32), 0, 256)  # here


@twin("ub-overflow")
def double_buffering_a_large_tile(x, faulty):
    asc.TPipe().init_buffer(asc.TQue(VECIN, 1), 2 if faulty else 1, 48_000 * 4)  # here


@twin("ub-overflow")
def select_with_its_scratch_taken(x, faulty):
    a, bits = filled(64), filled(16, 188_416 if faulty else 188_384, asc.uint16)
    asc.select(a, bits, a, 0, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, 64)  # here


@twin("unsupported")
def int32_greater_than(x, faulty):
    a, bits = filled(64, 0, asc.int32), ub(32, 256, asc.uint8)
    asc.compare(bits, a, a, asc.CMPMODE.GT if faulty else asc.CMPMODE.EQ, 64)  # here


@twin("invalid-argument")
def too_many_repeats(x, faulty):
    a = filled(256 * 64)
    asc.abs(a, a, 64, 256 if faulty else 255, asc.UnaryRepeatParams())  # here


@twin("race")
def compute_straight_after_a_copy(x, faulty):
    inputs = queue(asc.TPipe(), VECIN, 1, 256)
    a = inputs.alloc_tensor(asc.float32)
    asc.data_copy(a, gm(x), 64)
    if not faulty:
        inputs.enque(a)
        a = inputs.deque(asc.float32)
    asc.abs(a, a, 64)  # here
    inputs.free_tensor(a)


@twin("race")
def copy_out_of_an_input_queue(x, faulty):
    pipe = asc.TPipe()
    inputs, outputs = queue(pipe, VECIN, 1, 256), queue(pipe, VECOUT, 1, 256)
    a, b = inputs.alloc_tensor(asc.float32), outputs.alloc_tensor(asc.float32)
    asc.data_copy(a, gm(x), 64)
    inputs.enque(a)
    a = inputs.deque(asc.float32)
    asc.abs(a if faulty else b, a, 64)
    if not faulty:
        outputs.enque(b)
        b = outputs.deque(asc.float32)
    asc.data_copy(gm(x)[64:], a if faulty else b, 64)  # here
    outputs.free_tensor(b)  # at once, while the copy runs: the next alloc_tensor waits for it
    inputs.free_tensor(a)


@twin("race")
def three_tiles_through_two_buffers(x, faulty):
    buffers, results = ub(128), ub(192, 512)
    for tile in range(3):
        if tile == 2 and not faulty:
            order(Event.V_MTE2)
        asc.data_copy(buffers[tile % 2 * 64 :], gm(x)[tile * 64 :], 64)  # here
        order(Event.MTE2_V)
        asc.abs(results[tile * 64 :], buffers[tile % 2 * 64 :], 64)
        assert tile < 2 or not faulty


@twin("race", auto_sync=False)
def scalar_read_after_a_vector_barrier(x, faulty):
    a, total = filled(64), ub(8, 256)
    asc.whole_reduce_sum(total, a, 64, 1, 1, 1, 8)
    asc.pipe_barrier(asc.PipeID.PIPE_V)
    if not faulty:
        order(Event.V_S)
    assert total.get_value(0) == 64  # here


@twin("race")
def two_copies_to_one_place(x, faulty):
    a = ub(64)
    asc.data_copy(a, gm(x), 64)
    if not faulty:
        asc.pipe_barrier(asc.PipeID.PIPE_MTE2)
    asc.data_copy(a[56:], gm(x), 8)  # here


@twin("race")
def reading_back_from_gm(x, faulty):
    a, b = filled(8), ub(8, 32)
    asc.data_copy(gm(x), a, 8)
    if not faulty:
        order(Event.MTE3_MTE2)
    asc.data_copy(b, gm(x)[7:], 8)  # here


@twin("race")
def auto_sync_waits_only_for_the_copy_that_is_read(x, faulty):
    a = ub(16)
    asc.data_copy(a, gm(x), 8)
    asc.data_copy(a[8:], gm(x), 8)
    a.get_value(0 if faulty else 8)
    asc.data_copy(gm(x)[8:], a, 16)  # here


@twin("deadlock")
def three_allocations_of_two_buffers(x, faulty):
    inputs = queue(asc.TPipe(), VECIN, 2, 256)
    for _ in range(3):
        a = inputs.alloc_tensor(asc.float32)  # here
        if not faulty:
            inputs.free_tensor(a)


@twin("deadlock")
def wait_before_its_set(x, faulty):
    if not faulty:
        asc.set_flag(Event.V_MTE2, 1)
    asc.wait_flag(Event.V_MTE2, 1)  # here


@twin("deadlock", blocks=3)
def idle_core_skips_the_barrier(x, faulty):
    if asc.get_block_idx() != 2 or not faulty:
        asc.sync_all()  # here


@twin("deadlock", blocks=3)
def one_core_has_an_extra_barrier(x, faulty):
    for _ in range(1 + (faulty and asc.get_block_idx() == 1)):
        asc.sync_all()  # here


@twin("gm-race", dtype=np.int32, blocks=16)
def scalars_4_bytes_apart(x, faulty):
    gm(x).set_value(asc.get_block_idx() * (1 if faulty else 16), 7)  # here


@twin("gm-race", dtype=np.int32, blocks=16)
def scalars_32_bytes_apart(x, faulty):
    gm(x).set_value(asc.get_block_idx() * (8 if faulty else 16), 7)  # here


@twin("gm-race", blocks=2)
def tiles_that_share_one_element(x, faulty):
    asc.data_copy(gm(x)[asc.get_block_idx() * (7 if faulty else 9) :], filled(8), 8)  # here


@twin("gm-race", blocks=4)
def reading_a_neighbour_with_no_barrier(x, faulty):
    a, index = filled(8), asc.get_block_idx()
    asc.data_copy(gm(x)[index * 8 :], a, 8)
    fence() if faulty else asc.sync_all()
    asc.data_copy(a, gm(x)[(index - 1) % 3 * 8 * bool(index) :], 8)  # here


@twin("gm-race", blocks=2)
def barrier_leaves_a_line_in_the_cache(x, faulty):
    if asc.get_block_idx() == 0:
        gm(x).set_value(0, 2)
        if not faulty:
            asc.data_cache_clean_and_invalid(asc.CacheLine.SINGLE_CACHE_LINE, gm(x))
    asc.sync_all()
    if asc.get_block_idx() == 1:
        gm(x).set_value(1, 3)  # here


@twin("stale-cache", blocks=2)
def reading_another_cores_cached_store(x, faulty):
    index = asc.get_block_idx()
    gm(x).set_value(16 * index, index)
    if not faulty:
        asc.data_cache_clean_and_invalid(
            asc.CacheLine.ENTIRE_DATA_CACHE, asc.DcciDst.CACHELINE_OUT, gm(x)
        )
    asc.sync_all()
    assert gm(x).get_value(16 * (1 - index)) == 1 - index  # here


@twin("queue")
def use_after_free(x, faulty):
    outputs = queue(asc.TPipe(), VECOUT, 1, 256)
    old = outputs.alloc_tensor(asc.float32)
    outputs.free_tensor(old)
    new = outputs.alloc_tensor(asc.float32)
    asc.duplicate((old if faulty else new)[8:], 0, 8)  # here
    outputs.free_tensor(new)


@twin("queue")
def enqueue_when_full(x, faulty):
    inputs = queue(asc.TPipe(), VECIN, 2, 256, depth=1 if faulty else 2)
    for _ in range(2):
        inputs.enque(inputs.alloc_tensor(asc.float32))  # here
    for _ in range(2):
        inputs.free_tensor(inputs.deque(asc.float32))


@twin("uninitialized")
def allocation_forgets_the_old_contents(x, faulty):
    outputs = queue(asc.TPipe(), VECOUT, 1, 32)
    for tile in range(2):
        a = outputs.alloc_tensor(asc.float32)
        if tile == 0 or not faulty:
            asc.duplicate(a, 1, 8)
        a.get_value(0)  # here
        outputs.free_tensor(a)


@twin("leak")
def tensor_never_freed(x, faulty):
    inputs = queue(asc.TPipe(), VECIN, 1, 32)
    a = inputs.alloc_tensor(asc.float32)  # here
    if not faulty:
        inputs.free_tensor(a)


@twin("leak")
def flag_never_awaited(x, faulty):
    asc.set_flag(Event.MTE3_V, 0)  # here
    if not faulty:
        asc.wait_flag(Event.MTE3_V, 0)


@pytest.mark.parametrize(("kernel", "kind", "size", "dtype", "options"), TWINS)
def test_fault_is_found_at_its_line_and_the_twin_is_clean(kernel, kind, size, dtype, options):
    (finding,) = findings(kernel, np.ones(size, dtype), True, **options)
    assert (finding.kind, finding.file, finding.line) == (kind, __file__, marked_line(kernel))
    assert findings(kernel, np.ones(size, dtype), False, **options) == []


def bfloat16_add(x):
    a = filled(16, 0, asc.bfloat16)
    asc.add(a, a, a, 16)  # here


def philox(x):
    asc.adv.philox_random(ub(8), [0, 0], [0, 0, 0, 0], 8)  # here


def padded_copy(x):
    asc.data_copy_pad(ub(8), gm(x), asc.DataCopyExtParams(1, 4), asc.DataCopyPadParams())  # here


def buffers_of_200_kib(x):
    asc.TPipe().init_buffer(asc.TQue(VECIN, 1), 2, 100 * 1024)  # here


@pytest.mark.parametrize(
    ("kernel", "kind", "lacking", "having"),
    [
        (bfloat16_add, "unsupported", "ascend910b", "ascend950"),
        (philox, "unsupported", "ascend910b", "ascend950"),
        (padded_copy, "unsupported", "ascend310p", "ascend910b"),
        (buffers_of_200_kib, "ub-overflow", "ascend910b", "ascend950"),
    ],
)
def test_fault_depends_on_the_soc(kernel, kind, lacking, having):
    (finding,) = findings(kernel, np.ones(8, np.float32), soc=lacking)
    assert (finding.kind, finding.line) == (kind, marked_line(kernel))
    assert findings(kernel, np.ones(8, np.float32), soc=having) == []


def test_too_many_blocks():
    with pytest.raises(sim.KernelError) as caught:
        asc.jit(lambda: None)[65_536]()  # here
    assert (caught.value.kind, caught.value.line) == (
        "invalid-argument",
        marked_line(test_too_many_blocks),
    )


def test_overflow_tabulates_the_buffers_and_gives_the_limit():
    text = str(*findings(double_buffering_a_large_tile, None, True))
    assert "384000 bytes, but UB has 196608" in text
    assert "VECIN queue" in text
    assert "must fit in 196608 bytes" in text


def test_race_gives_both_accesses_the_bytes_and_the_event():
    text = str(*findings(compute_straight_after_a_copy, np.ones(64, np.float32), True))
    copy_line = marked_line(compute_straight_after_a_copy) - 4
    assert "asc.abs(a, a, 64)" in text
    assert "abs on V reads bytes [0, 256) of buffer 0 of the VECIN queue" in text
    assert f"data_copy on MTE2 writes them at test_pitfalls.py:{copy_line}" in text
    assert "HardEvent.MTE2_V" in text


def test_padding_is_neither_written_nor_readable():
    def round_trip(x, y):
        a = ub(24)
        asc.data_copy(a, gm(x), 24)
        order(Event.MTE2_MTE3)
        asc.data_copy(gm(y), a, 24)

    x, backing = np.arange(20, dtype=np.float32), np.full(24, -1, np.float32)
    assert [f.kind for f in findings(round_trip, x, backing[:20])] == ["padded-access"] * 2
    assert backing.tolist() == [*range(20), -1, -1, -1, -1]
    assert [f.kind for f in findings(round_trip, x, backing)] == ["uninitialized"]

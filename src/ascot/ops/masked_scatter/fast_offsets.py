"""From a tile of the mask to Gather's offsets, with vector instructions alone.

Gather reads from a tile of x with a tile of updates behind it. A true lane takes the update that
its prefix sum names, and any other its own x. So values are only ever moved, never computed on.
"""

from ascot import asc
from ascot.kit.moves import vector_barrier
from ascot.ops.masked_scatter.fast_tiling import (
    FLAGS_AT,
    INT16_PER_BLOCK,
    INT16_PER_REPEAT,
    SHORT_SHIFTS,
    pattern_words,
)

ALL_BITS = 0xFFFF
# From here on, adding each window of sums to the next is quicker than shifting the whole tile.
WIDEST_WINDOW = 1024
ONE_IN_EACH_HALF = 0x10001


def sums_at(step: int, lanes: int) -> int:
    """Where a step of the scan leaves its sums. Steps alternate between two places.

    The second is an odd number of repeats from the first, from the flags and from the lane numbers.
    """
    return FLAGS_AT + (1 + step % 2) * (lanes + lanes // 2) + step % 2 * INT16_PER_REPEAT


def prepare_scan(scan: asc.LocalTensor, patterns: asc.LocalTensor, own: asc.LocalTensor) -> None:
    """Fills in what every tile shares: the zeros, each short shift's pattern, and lane numbers."""
    asc.duplicate(scan, 0, scan.get_size())
    asc.duplicate(patterns, ALL_BITS, patterns.get_size())
    asc.create_vec_index(own, 0, own.get_size())
    vector_barrier()
    for step in range(SHORT_SHIFTS):
        # Of the block of zeros before the data, keep as many as the shift.
        kept = ALL_BITS - (ALL_BITS >> (1 << step))
        asc.duplicate(patterns[step * pattern_words(own.get_size()) :], kept, 1)


def make_flags(
    flags: asc.LocalTensor, halves: asc.LocalTensor, count: int, lanes_per_element: int
) -> None:
    """1 for each lane of a true element, else 0. As an integer, a positive float is at least 1."""
    if lanes_per_element == 1:
        asc.mins(flags, halves.reinterpret_cast(asc.int16), 1, count)
        return
    pairs = flags.reinterpret_cast(asc.int32)
    asc.cast(flags.reinterpret_cast(asc.float32), halves, asc.RoundMode.CAST_NONE, count)
    vector_barrier()
    asc.mins(pairs, pairs, 1, count)
    vector_barrier()
    asc.muls(pairs, pairs, ONE_IN_EACH_HALF, count)


def sum_flags(scan: asc.LocalTensor, patterns: asc.LocalTensor, count: int, lanes: int) -> int:
    """Prefix sums, by adding the data to itself shifted by 1, 2, 4... Returns the last step."""
    source = FLAGS_AT
    step = 0
    while (1 << step) < min(count, WIDEST_WINDOW):
        shift = 1 << step
        sums = scan[sums_at(step, lanes) :]
        vector_barrier()
        if step < SHORT_SHIFTS:  # an operand starts on a block, so drop lanes from before the data
            shifted = scan[sums_at(max(step, 1), lanes) :]
            asc.gather_mask(
                shifted,
                scan[source - INT16_PER_BLOCK :],
                patterns[step * pattern_words(lanes) :],
                True,
                count + INT16_PER_BLOCK - shift,
                asc.GatherMaskParams(1, 1, 8, 8),
            )
            vector_barrier()
            asc.add(sums, shifted, scan[source:], count)
        else:
            asc.add(sums, scan[source - shift :], scan[source:], count)
        source = sums_at(step, lanes)
        step += 1
    for start in range(WIDEST_WINDOW, count, WIDEST_WINDOW):
        window = scan[source + start :]
        vector_barrier()
        before = scan[source + start - WIDEST_WINDOW :]
        asc.add(window, window, before, min(WIDEST_WINDOW, count - start))
    vector_barrier()
    return step - 1


def drop_flags(
    flags: asc.LocalTensor, sums: asc.LocalTensor, spare: asc.LocalTensor, kept: int, count: int
) -> None:
    """Clears all but the first `kept` true flags, for when the updates run out."""
    asc.muls(spare, sums, -1, count)
    vector_barrier()
    asc.adds(spare, spare, kept + 1, count)
    vector_barrier()
    asc.maxs(spare, spare, 0, count)
    vector_barrier()
    asc.min(flags, flags, spare, count)
    vector_barrier()


def make_offsets(
    offsets: asc.LocalTensor,
    flags: asc.LocalTensor,
    sums: asc.LocalTensor,
    own: asc.LocalTensor,
    lane_size: int,
    count: int,
) -> None:
    """Uses up `sums`. Updates lie behind x, so the greater number is the right one."""
    asc.adds(sums, sums, own.get_size() - 1, count)
    vector_barrier()
    asc.mul(sums, sums, flags, count)
    vector_barrier()
    asc.max(sums, sums, own, count)
    vector_barrier()
    asc.muls(sums, sums, lane_size, count)
    vector_barrier()
    # There is no cast from int16 straight to int32.
    floats = offsets.reinterpret_cast(asc.float32)
    asc.cast(floats, sums, asc.RoundMode.CAST_NONE, count)
    vector_barrier()
    asc.cast(offsets.reinterpret_cast(asc.int32), floats, asc.RoundMode.CAST_RINT, count)

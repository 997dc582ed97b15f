"""SelectWithBytesMask on Ascend: tiles of any tensor, padded in UB for the library call."""

from ascot import asc
from ascot.base.integers import ceil_div, round_up
from ascot.ops.select_with_bytes_mask.tiling import ROW_MULTIPLE, SelectWithBytesMaskTilingData
from ascot.sim.soc import BLOCK_BYTES


def ub_gap_blocks(columns: int, element_bytes: int) -> int:
    """The blocks between one row's last and the next row's first, in UB."""
    pitch = round_up(columns, ROW_MULTIPLE) * element_bytes // BLOCK_BYTES
    return pitch - ceil_div(columns * element_bytes, BLOCK_BYTES)


def load_rows(
    dst: asc.LocalTensor, src: asc.GlobalTensor, rows: int, columns: int, excess: int
) -> None:
    """Loads rows, skipping `excess` elements after each. Whole blocks need no DataCopyPad."""
    size = columns * dst.dtype.sizeof()
    gm_gap = excess * dst.dtype.sizeof()
    ub_gap = ub_gap_blocks(columns, dst.dtype.sizeof())
    if size % BLOCK_BYTES == 0 and gm_gap % BLOCK_BYTES == 0:
        blocks = asc.DataCopyParams(rows, size // BLOCK_BYTES, gm_gap // BLOCK_BYTES, ub_gap)
        asc.data_copy(dst, src, blocks)
    else:
        no_padding = asc.DataCopyPadExtParams(dst.dtype, False, 0, 0, 0)
        bursts = asc.DataCopyExtParams(rows, size, gm_gap, ub_gap, 0)
        asc.data_copy_pad(dst, src, bursts, no_padding)


def store_rows(dst: asc.GlobalTensor, src: asc.LocalTensor, rows: int, columns: int) -> None:
    """Stores rows without their padding."""
    size = columns * src.dtype.sizeof()
    ub_gap = ub_gap_blocks(columns, src.dtype.sizeof())
    if size % BLOCK_BYTES == 0:
        asc.data_copy(dst, src, asc.DataCopyParams(rows, size // BLOCK_BYTES, ub_gap, 0))
    else:
        asc.data_copy_pad(dst, src, asc.DataCopyExtParams(rows, size, ub_gap, 0, 0))


@asc.jit
def select_with_bytes_mask(
    src0: asc.GlobalAddress,
    src1: asc.GlobalAddress,
    mask: asc.GlobalAddress,
    out: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    tiling: SelectWithBytesMaskTilingData,
) -> None:
    """out = src0 where the mask is zero, else src1. One of the two holds a single element."""
    total = tiling.rows * tiling.src_row
    src_gm = asc.GlobalTensor()
    scalar_gm = asc.GlobalTensor()
    mask_gm = asc.GlobalTensor()
    out_gm = asc.GlobalTensor()
    if tiling.scalar_first != 0:
        scalar_gm.set_global_buffer(src0, 1)
        src_gm.set_global_buffer(src1, total)
    else:
        src_gm.set_global_buffer(src0, total)
        scalar_gm.set_global_buffer(src1, 1)
    mask_gm.set_global_buffer(mask, tiling.rows * tiling.mask_row)
    out_gm.set_global_buffer(out, total)
    scalar = scalar_gm.get_value(0)

    pipe = asc.TPipe()
    src_queue = asc.TQue(asc.TPosition.VECIN, 1)
    mask_queue = asc.TQue(asc.TPosition.VECIN, 1)
    out_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    tmp_buffer = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(src_queue, 2, tiling.tile * out.dtype.sizeof())
    pipe.init_buffer(mask_queue, 2, tiling.tile * mask.dtype.sizeof())
    pipe.init_buffer(out_queue, 2, tiling.tile * out.dtype.sizeof())
    pipe.init_buffer(tmp_buffer, tiling.tmp_bytes)
    tmp = tmp_buffer.get(asc.uint8)

    start = asc.get_block_idx() * tiling.per_core
    end = min(start + tiling.per_core, total)
    while start < end:
        # A tile is several whole rows, or else a part of one.
        column = start % tiling.src_row
        columns = min(tiling.src_row - column, end - start, tiling.tile)
        rows = 1
        excess = 0
        if columns == tiling.src_row:
            rows = min((end - start) // columns, tiling.tile_rows)
        if rows > 1:
            excess = tiling.mask_row - columns
        mask_start = start // tiling.src_row * tiling.mask_row + column

        src_tile = src_queue.alloc_tensor(out.dtype)
        mask_tile = mask_queue.alloc_tensor(mask.dtype)
        load_rows(src_tile, src_gm[start:], rows, columns, 0)
        load_rows(mask_tile, mask_gm[mask_start:], rows, columns, excess)
        src_queue.enque(src_tile)
        mask_queue.enque(mask_tile)

        src_tile = src_queue.deque(out.dtype)
        mask_tile = mask_queue.deque(mask.dtype)
        out_tile = out_queue.alloc_tensor(out.dtype)
        padded = round_up(columns, ROW_MULTIPLE)
        if mask.dtype.sizeof() == 4:
            # The library reads such a mask as float32, where -1 is a NaN and -2**31 is zero.
            words = mask_tile.reinterpret_cast(asc.int32)
            floats = mask_tile.reinterpret_cast(asc.float32)
            asc.cast(floats, words, asc.RoundMode.CAST_NONE, rows * padded)
            asc.pipe_barrier(asc.PipeID.PIPE_V)
        src_tile.set_size(rows * padded)
        mask_tile.set_size(rows * padded)
        out_tile.set_size(rows * padded)
        info = asc.adv.SelectWithBytesMaskShapeInfo(rows, padded, padded)
        if tiling.scalar_first != 0:
            asc.adv.select_with_bytes_mask(out_tile, scalar, src_tile, mask_tile, tmp, info)
        else:
            asc.adv.select_with_bytes_mask(out_tile, src_tile, scalar, mask_tile, tmp, info)
        out_queue.enque(out_tile)
        src_queue.free_tensor(src_tile)
        mask_queue.free_tensor(mask_tile)

        out_tile = out_queue.deque(out.dtype)
        store_rows(out_gm[start:], out_tile, rows, columns)
        out_queue.free_tensor(out_tile)
        start += rows * columns

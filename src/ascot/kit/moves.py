"""Steps that kernels share: copies of any length, and events."""

from typing import Annotated

from ascot import asc
from ascot.sim.soc import BLOCK_BYTES

# Findings and profiles name the kernel's line that calls one of these, not a line here.
_BLAMES_CALLER = True


def copy_in(dst: asc.LocalTensor, src: asc.GlobalTensor, count: int) -> None:
    """Loads `count` elements and reads nothing past them."""
    size = count * dst.dtype.sizeof()
    if size % BLOCK_BYTES == 0:
        asc.data_copy(dst, src, count)
    else:
        no_padding = asc.DataCopyPadExtParams(dst.dtype, False, 0, 0, 0)
        asc.data_copy_pad(dst, src, asc.DataCopyExtParams(1, size, 0, 0, 0), no_padding)


def copy_out(dst: asc.GlobalTensor, src: asc.LocalTensor, count: int) -> None:
    """Stores `count` elements and writes nothing past them."""
    size = count * src.dtype.sizeof()
    if size % BLOCK_BYTES == 0:
        asc.data_copy(dst, src, count)
    else:
        asc.data_copy_pad(dst, src, asc.DataCopyExtParams(1, size, 0, 0, 0))


def order(event: Annotated[asc.HardEvent, asc.ConstExpr]) -> None:
    """Makes the event's second pipe wait for all that its first has been given."""
    event_id = asc.get_tpipe_ptr().fetch_event_id(event)
    asc.set_flag(event, event_id)
    asc.wait_flag(event, event_id)


def vector_barrier() -> None:
    """Goes between dependent vector instructions, for builds without auto-sync."""
    asc.pipe_barrier(asc.PipeID.PIPE_V)

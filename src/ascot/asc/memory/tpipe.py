"""Laying buffers out in UB: TPipe, which also hands out event IDs, pools, and plain buffers."""

import math
import weakref
from typing import NoReturn

from ascot.asc.context import current, instance, integer, member
from ascot.asc.dtypes import DataType, uint8
from ascot.asc.enums import HardEvent, TPosition
from ascot.asc.memory.copies import data_copy
from ascot.asc.memory.queues import TQueBind
from ascot.asc.memory.sync import event_of, order_pipes
from ascot.asc.memory.tensors import GlobalTensor, LocalTensor, local_position, tensor_over
from ascot.asc.params import DataCopyParams
from ascot.asc.registry import handwritten, methods
from ascot.base.integers import round_up
from ascot.sim.core import Core
from ascot.sim.findings import api, brief
from ascot.sim.memory import Reservation
from ascot.sim.pipes import ALL_PIPES
from ascot.sim.soc import BLOCK_BYTES

_MAX_BUFFERS = 64
_MAX_POOL_BUFFERS = 16


def buffer_offset(core: Core, offset: int) -> int:
    """Return an offset into a TBuf, which is whole blocks."""
    if (offset := integer(core, api("buf_offset"), offset)) % BLOCK_BYTES:
        core.fail(
            "misaligned", f"{api('buf_offset')} must be a multiple of 32 bytes, got {offset}."
        )
    return offset


def no_buffer(core: Core) -> NoReturn:
    """Fail for a TBuf that was never laid out."""
    core.fail("queue", "This TBuf has no buffer.", f"call {api('TPipe.init_buffer')} first.")


class TBuf:
    """One buffer that is never queued or freed, and implies no synchronisation."""

    def __init__(self, pos: TPosition = TPosition.VECCALC) -> None:
        self.position = local_position(current(), pos)
        self.whole: LocalTensor | None = None

    def get(self, dtype: DataType, len: int | None = None, shape: object = None) -> LocalTensor:
        """Return the buffer, or its first `len` elements, as a tensor. `shape` is ignored."""
        return self._view(len, 0, dtype)

    def get_with_offset(self, size: int, buf_offset: int, dtype: DataType) -> LocalTensor:
        """Return `size` elements from byte `buf_offset`, which is a multiple of 32."""
        return self._view(size, buffer_offset(current(), buf_offset), dtype)

    def _view(self, size: int | None, offset: int, dtype: DataType) -> LocalTensor:
        if self.whole is None:
            no_buffer(current())
        view = (self.whole._from(offset) if offset else self.whole)._as(dtype)
        if size is not None:
            view._bytes = integer(current(), "len", size) * view.dtype.bits // 8
        view._check(view._bytes, "TBuf.get")
        return view


class _Layout:
    """Buffers that lie one after another, from `next` on. A pool's must end by `limit`."""

    def __init__(self, most: int) -> None:
        self.most, self.count, self.next = most, 0, 0
        self.limit: int | None = None
        self.queues: list[int] = []
        self.buffers: list[int] = []

    def take(self, core: Core, what: str, count: int, size: object) -> Reservation:
        size = round_up(integer(core, "The size in bytes", size, 0, 2**32 - 1), BLOCK_BYTES)
        reservation = Reservation(f"the {what} of {brief(core.site)}", self.next, count, size)
        self.next += count * size
        if self.limit is None:
            core.reserve(reservation)
        elif self.next > self.limit:
            message = f"This needs {self.next - self.limit} bytes more than the TBufPool has left."
            fix = f"give it more in {api('init_buf_pool')}, which is needed again after a reset."
            core.fail("ub-overflow", message, fix)
        return reservation

    def add(self, core: Core, user: TQueBind | TBuf, count: object, size: object) -> None:
        count = integer(core, "num", count, 1, _MAX_BUFFERS)
        self.count += count
        if self.count > self.most:
            owner = "kernel" if self.limit is None else "TBufPool"
            message = f"This {owner} has at most {self.most} buffers, not {self.count}."
            core.fail("invalid-argument", message)
        kind = "TBuf" if isinstance(user, TBuf) else "queue"
        label, start, _, size = self.take(core, f"{user.position.name} {kind}", count, size)
        if isinstance(user, TBuf):
            self.buffers.append(core.new_buffer(label, start, start + size))
            user.whole = tensor_over(self.buffers[-1], start, start + size, uint8, user.position)
        else:
            user.number = core.new_queue(user.event, user.depth, label, start, count, size)
            self.queues.append(user.number)

    def clear(self, core: Core) -> None:
        while self.queues:
            core.drop_queue(self.queues.pop())
        while self.buffers:
            core.release_buffer(self.buffers.pop())
        self.count = self.next = 0


class _Owner:
    """What TPipe and TBufPool share."""

    _layout: _Layout

    def init_buffer(
        self,
        que: TQueBind | TBuf | None = None,
        num: int | None = None,
        len: int | None = None,
        *,
        buf: TBuf | None = None,
    ) -> None:
        """Lay out `num` buffers of `len` bytes for a queue, or `num` bytes for a TBuf."""
        core = current()
        user = buf if que is None else que
        if not isinstance(user, TBuf):
            self._layout.add(core, instance(core, "que", user, TQueBind), num, len)
        elif num is None or len is None:
            self._layout.add(core, user, 1, len if num is None else num)
        else:
            core.fail("invalid-argument", "A TBuf is one buffer: call init_buffer(buf, bytes).")

    def init_buf_pool(
        self, buf_pool: "TBufPool", len: int = 0, share_buf: "TBufPool | None" = None
    ) -> None:
        """Give a pool `len` new bytes, or the bytes that the pool `share_buf` has too."""
        core = current()
        pool = instance(core, api("buf_pool"), buf_pool, TBufPool)
        if share_buf is None:
            _, start, _, size = self._layout.take(core, "TBufPool", 1, len)
            pool.extent = range(start, start + size)
        else:
            pool.extent = instance(core, api("share_buf"), share_buf, TBufPool).extent
            integer(core, "len", len, 0, pool.extent.stop - pool.extent.start)
        pool._layout.next, pool._layout.limit = pool.extent.start, pool.extent.stop


class TBufPool(_Owner):
    """A part of UB that holds at most `buf_id_size` buffers, and can be reset by itself."""

    def __init__(self, pos: TPosition = TPosition.VECCALC, buf_id_size: int = 4) -> None:
        core = current()
        local_position(core, pos)
        integer(core, api("buf_id_size"), buf_id_size, 1, _MAX_POOL_BUFFERS)
        self._layout, self.extent = _Layout(buf_id_size), range(0)
        self._layout.limit = 0

    def reset(self) -> None:
        """Wait for the queues' flags, and release the buffers and the pool's own bytes."""
        self._layout.clear(current())
        self._layout.limit, self.extent = 0, range(0)

    def _next_address(self, chosen: int | None = None) -> int:
        """Return where the next buffer goes. A C++ kernel's own kind of pool chooses that."""
        if chosen is not None:
            low, high = self.extent.start, self.extent.stop
            self._layout.next = integer(current(), "A buffer's address", chosen, low, high)
        return self._layout.next


class TPipe(_Owner):
    """The owner of a kernel's UB layout and event IDs. One is alive at a time."""

    def __init__(self) -> None:
        self._layout = _Layout(_MAX_BUFFERS)
        self._spill: GlobalTensor | None = None
        current().reset_modes()
        self.init()

    def init(self) -> None:
        """Make this the kernel's TPipe, as the constructor does."""
        core = current()
        if core.tpipe is not None and core.tpipe is not self:
            # One that the kernel no longer holds has gone out of scope, and C++ would destroy it.
            earlier, layout = weakref.ref(core.tpipe), core.tpipe._layout
            core.tpipe = None
            if earlier() is not None:
                message = "A kernel has one TPipe at a time, and an earlier one is still alive."
                fix = f"use {api('get_tpipe_ptr')}, or destroy that one."
                core.fail("invalid-argument", message, fix)
            _release(core, layout)
            core.drain(ALL_PIPES)
        core.tpipe = self

    def fetch_event_id(self, event: HardEvent = HardEvent.V_S) -> int:
        """Return an ID that no queue or `alloc_event_id` holds, without reserving it."""
        core = current()
        return core.fetch_event_id(event_of(core, event))

    def alloc_event_id(self, event: HardEvent = HardEvent.V_S) -> int:
        """Reserve an ID until `release_event_id`."""
        core = current()
        return core.alloc_event_id(event_of(core, event))

    def release_event_id(self, id: int, event: HardEvent = HardEvent.V_S) -> None:
        """Give back an ID from `alloc_event_id`."""
        core = current()
        core.release_event_id(event_of(core, event), integer(core, "id", id))

    def init_spm_buffer(self, workspace: GlobalTensor, buffer_size: int) -> None:
        """Name the place in GM that tensors are spilled to. It has `buffer_size` bytes."""
        core = current()
        integer(core, api("buffer_size"), buffer_size)
        self._spill = instance(core, "workspace", workspace, GlobalTensor)

    def write_spm_buffer(
        self, tensor: LocalTensor, size: int | DataCopyParams, offset: int = 0
    ) -> None:
        """Spill elements to the SPM buffer, with the events that make that safe."""
        spilled, size = self._spilled(tensor, size, offset)
        order_pipes(current(), HardEvent.V_MTE3, HardEvent.MTE2_MTE3)
        data_copy(spilled, tensor, size)
        order_pipes(current(), HardEvent.MTE3_MTE2, HardEvent.MTE3_V)

    def read_spm_buffer(
        self, tensor: LocalTensor, size: int | DataCopyParams, offset: int = 0
    ) -> None:
        """Bring elements back from the SPM buffer, with the events that make that safe."""
        spilled, size = self._spilled(tensor, size, offset)
        order_pipes(current(), HardEvent.V_MTE2)
        data_copy(tensor, spilled, size)
        order_pipes(current(), HardEvent.MTE2_V, HardEvent.MTE2_MTE3)

    def _spilled(
        self, tensor: LocalTensor, size: int | DataCopyParams, offset: int
    ) -> tuple[GlobalTensor, int | DataCopyParams]:
        core = current()
        if self._spill is None:
            fix = f"call {api('init_spm_buffer')} first."
            core.fail("invalid-argument", "This TPipe has no SPM buffer.", fix)
        shape = instance(core, "tensor", tensor, LocalTensor).get_shape_info().sizes
        return self._spill.reinterpret_cast(tensor.dtype)[offset:], size or math.prod(shape)

    def reset(self) -> None:
        """Release every buffer and event ID, and put the core's modes back to their defaults."""
        core = current()
        _release(core, self._layout)
        core.reset_modes()

    def destroy_without_pipe_all(self) -> None:
        """Release every buffer and event ID, and make way for another TPipe."""
        core = current()
        _release(core, self._layout)
        if core.tpipe is self:
            core.tpipe = None

    def destroy(self) -> None:
        """Release every buffer and event ID, drain every pipe, and make way for another TPipe."""
        self.destroy_without_pipe_all()
        current().drain(ALL_PIPES)


def _release(core: Core, layout: _Layout) -> None:
    layout.clear(core)
    core.release_all_event_ids()
    core.clear_layout()


methods(
    TPipe,
    "init_buffer init_buf_pool init reset destroy destroy_without_pipe_all "
    "init_spm_buffer write_spm_buffer read_spm_buffer",
    fetch_event_id="FetchEventID",
    alloc_event_id="AllocEventID",
    release_event_id="ReleaseEventID",
)
methods(TBufPool, "init_buffer init_buf_pool reset")
methods(TBuf, "get get_with_offset")


@handwritten("GetTPipePtr")
def get_tpipe_ptr() -> TPipe:
    """Return the kernel's TPipe."""
    core = current()
    if not isinstance(core.tpipe, TPipe):
        core.fail("invalid-argument", "This kernel has no TPipe.", "create one first.")
    return core.tpipe


def stack_space(core: Core) -> LocalTensor:
    """Return the part of UB that no buffer uses, where library calls keep their scratch."""
    start, end = core.ub_top, core.ub_bytes
    buffer = core.place_buffer("the unused part of UB", start, end)
    return tensor_over(buffer, start, end, uint8, TPosition.VECCALC)


@handwritten("PopStackBuffer")
def pop_stack_buffer(dtype: DataType, position: TPosition = TPosition.VECCALC) -> LocalTensor:
    """Return the part of UB that no buffer uses. A library call with no scratch spoils it."""
    core = current()
    member(core, "position", position, TPosition)
    return stack_space(core).reinterpret_cast(dtype)

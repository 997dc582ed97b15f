"""TPipe, which lays buffers out in UB and hands out event IDs, and TBuf, a plain buffer."""

import weakref

from ascot.asc.context import current, instance, integer, member
from ascot.asc.dtypes import DataType, uint8
from ascot.asc.enums import HardEvent, TPosition
from ascot.asc.memory.queues import TQueBind
from ascot.asc.memory.sync import EVENT_IDS
from ascot.asc.memory.tensors import LocalTensor, local_position
from ascot.base.integers import round_up
from ascot.sim.core import Core
from ascot.sim.findings import Site, brief
from ascot.sim.memory import Buffer, Reservation
from ascot.sim.soc import BLOCK_BYTES

_MAX_BUFFERS = 64
_MAX_QUEUE_BUFFERS_PER_POSITION = 8


class TBuf:
    """One buffer that is never queued or freed, and implies no synchronisation."""

    def __init__(self, pos: TPosition = TPosition.VECCALC) -> None:
        self.position = local_position(current(), pos)
        self._buffer: Buffer | None = None

    def attach(self, reservation: Reservation) -> None:
        """Take the buffer that `TPipe.init_buffer` has laid out."""
        label, start, _, size = reservation
        self._buffer = Buffer(label, start, start + size)

    def detach(self, site: Site) -> None:
        """Give the buffer up, as `TPipe.reset` does."""
        if self._buffer:
            self._buffer.released = site
        self._buffer = None

    def get(self, dtype: DataType, len: int | None = None) -> LocalTensor:
        """Return the buffer, or its first `len` elements, as a tensor."""
        return self._view(current(), len, 0, DataType(dtype))

    def get_with_offset(self, size: int, buf_offset: int, dtype: DataType) -> LocalTensor:
        """Return `size` elements from byte `buf_offset`, which is a multiple of 32."""
        core = current()
        offset = integer(core, "buf_offset", buf_offset)
        if offset % BLOCK_BYTES:
            core.fail("misaligned", f"buf_offset must be a multiple of 32 bytes, got {offset}.")
        return self._view(core, size, offset, DataType(dtype))

    def _view(self, core: Core, size: int | None, offset: int, dtype: DataType) -> LocalTensor:
        buffer = self._buffer
        if buffer is None:
            core.fail("queue", "This TBuf has no buffer.", "call TPipe.init_buffer first.")
        start = buffer.start + offset
        size = (buffer.end - start) // dtype.size if size is None else integer(core, "len", size)
        core.check_ub(buffer, start, start + size * dtype.size, "TBuf.get")
        return LocalTensor.over(buffer, self.position, dtype, start, size)


class TPipe:
    """The owner of a kernel's UB layout and event IDs. One is alive at a time."""

    def __init__(self) -> None:
        self._users: dict[TQueBind | TBuf, Reservation] = {}
        self._reserved_ids: set[tuple[HardEvent, int]] = set()
        self.init()

    def init(self) -> None:
        """Make this the kernel's TPipe, as the constructor does."""
        core = current()
        if core.tpipe is not None and core.tpipe is not self:
            # One that the kernel no longer holds has gone out of scope, and C++ would destroy it.
            earlier, users = weakref.ref(core.tpipe), core.tpipe._users
            core.tpipe = None
            if earlier() is not None:
                message = "A kernel has one TPipe at a time, and an earlier one is still alive."
                core.fail("invalid-argument", message, "use get_tpipe_ptr(), or destroy that one.")
            _release(core, users)
            core.drain(None)
        core.tpipe = self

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
        if isinstance(user, TBuf):
            if num is not None and len is not None:
                core.fail("invalid-argument", "A TBuf is one buffer: call init_buffer(buf, bytes).")
            kind, num, len = "TBuf", 1, len if num is None else num
        else:
            kind, user = "queue", instance(core, "que", user, TQueBind)
        if user in self._users:
            core.fail(
                "invalid-argument", f"init_buffer has set up {self._users[user].label} already."
            )
        reservation = Reservation(
            f"the {user.position.name} {kind} of {brief(core.site)}",
            sum(other.buffers * other.size for other in self._users.values()),
            integer(core, "num", num, 1, _MAX_BUFFERS),
            round_up(integer(core, "The size in bytes", len, 0, 2**32 - 1), BLOCK_BYTES),
        )
        self._users[user] = reservation
        self._check_counts(core, user.position)
        core.reserve(reservation)
        user.attach(reservation)

    def _check_counts(self, core: Core, position: TPosition) -> None:
        total = sum(reservation.buffers for reservation in self._users.values())
        if total > _MAX_BUFFERS:
            core.fail(
                "invalid-argument", f"A kernel has at most {_MAX_BUFFERS} buffers, not {total}."
            )
        queued = sum(
            reservation.buffers
            for user, reservation in self._users.items()
            if isinstance(user, TQueBind) and user.position is position
        )
        if queued > _MAX_QUEUE_BUFFERS_PER_POSITION:
            core.fail(
                "invalid-argument",
                f"{position.name} queues have {queued} buffers. Each needs an event ID, so the "
                f"limit is {_MAX_QUEUE_BUFFERS_PER_POSITION}.",
                "put several tensors in one buffer, or give up some double buffering.",
            )

    def fetch_event_id(self, event: HardEvent = HardEvent.V_S) -> int:
        """Return an ID that is not reserved, without reserving it."""
        core = current()
        event = member(core, "event", event, HardEvent)
        for number in range(EVENT_IDS):
            if (event, number) not in self._reserved_ids:
                return number
        message = f"All {EVENT_IDS} IDs of {event.name} are reserved."
        core.fail("invalid-argument", message, "call release_event_id after the wait.")

    def alloc_event_id(self, event: HardEvent = HardEvent.V_S) -> int:
        """Reserve an ID until `release_event_id`."""
        number = self.fetch_event_id(event)
        self._reserved_ids.add((event, number))
        return number

    def release_event_id(self, id: int, event: HardEvent = HardEvent.V_S) -> None:
        """Give back an ID from `alloc_event_id`."""
        core = current()
        event = member(core, "event", event, HardEvent)
        if (event, id) not in self._reserved_ids:
            core.fail("invalid-argument", f"ID {id} of {event.name} is not reserved.")
        self._reserved_ids.remove((event, id))

    def reset(self) -> None:
        """Release every buffer and event ID, so that `init_buffer` can start again."""
        _release(current(), self._users)
        self._reserved_ids.clear()

    def destroy(self) -> None:
        """Reset, drain every pipe, and make way for another TPipe."""
        self.reset()
        core = current()
        core.drain(None)
        if core.tpipe is self:
            core.tpipe = None


def _release(core: Core, users: dict[TQueBind | TBuf, Reservation]) -> None:
    for user in users:
        user.detach(core.site)
    users.clear()
    core.ub.clear()


def get_tpipe_ptr() -> TPipe:
    """Return the kernel's TPipe."""
    core = current()
    if not isinstance(core.tpipe, TPipe):
        core.fail("invalid-argument", "This kernel has no TPipe.", "create one first.")
    return core.tpipe


def stack_space(core: Core) -> LocalTensor:
    """Return the part of UB that no buffer uses, where library calls keep their scratch."""
    spare = Buffer("the unused part of UB", core.ub_top, core.ub_bytes)
    return LocalTensor.over(spare, TPosition.VECCALC, uint8, spare.start, spare.end - spare.start)

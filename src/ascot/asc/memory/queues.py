"""Queues, which hand buffers from pipe to pipe and set and wait for the flags between them."""

import collections
from dataclasses import dataclass

from ascot.asc.context import current, instance, integer, member, not_modelled
from ascot.asc.dtypes import DataType
from ascot.asc.enums import TPosition
from ascot.asc.memory.tensors import LocalTensor, local_position
from ascot.sim.core import Core
from ascot.sim.findings import Site, brief
from ascot.sim.memory import NEVER_WRITTEN, Buffer, Reservation
from ascot.sim.pipes import MTE2, MTE3, Pipe, Signal, V

_GM, _IN, _OUT, _CALC = TPosition.GM, TPosition.VECIN, TPosition.VECOUT, TPosition.VECCALC

# (source, destination) -> the pipe that fills a buffer, and the pipe that uses it
_PIPES = {
    (_GM, _IN): (MTE2, V),
    (_OUT, _GM): (V, MTE3),
    (_IN, _OUT): (MTE2, MTE3),
    (_OUT, _IN): (MTE2, MTE3),
    (_CALC, _CALC): (V, V),
}
_ENDS = {_IN: (_GM, _IN), _OUT: (_OUT, _GM), _CALC: (_CALC, _CALC)}


@dataclass(slots=True)
class _Slot:
    """One of a queue's buffers. `held` is its present allocation, and `freed` its last release."""

    label: str
    start: int
    end: int
    held: Buffer | None = None
    freed: Signal | None = None


def _pipes(core: Core, src: object, dst: object) -> tuple[Pipe, Pipe]:
    ends = member(core, "src", src, TPosition), member(core, "dst", dst, TPosition)
    if ends not in _PIPES:
        not_modelled(core, f"a queue from {ends[0].name} to {ends[1].name}")
    return _PIPES[ends]


class TQueBind:
    """A queue from position `src` to `dst`, holding at most `depth` enqueued tensors."""

    def __init__(self, src: TPosition, dst: TPosition, depth: int = 1, mask: int = 0) -> None:
        core = current()
        self._producer, self._consumer = _pipes(core, src, dst)
        self._depth = integer(core, "depth", depth)
        if mask or not self._depth:
            not_modelled(core, "queues with a mask, or in-place queues of depth 0")
        self.position = TPosition(dst if src == _GM else src)
        self._slots: list[_Slot] = []
        self._next = 0
        self._enqueued: collections.deque[tuple[Buffer, Signal, Pipe]] = collections.deque()

    def attach(self, reservation: Reservation) -> None:
        """Take the buffers that `TPipe.init_buffer` has laid out."""
        label, start, buffers, size = reservation
        self._slots = [
            _Slot(f"buffer {i} of {label}", start + i * size, start + (i + 1) * size)
            for i in range(buffers)
        ]
        self._next = 0

    def detach(self, site: Site) -> None:
        """Give the buffers up, as `TPipe.reset` does."""
        self.free_all_event()
        for slot in self._slots:
            if slot.held:
                slot.held.released = site
        self._slots = []
        self._enqueued.clear()

    def _tensor(self, core: Core, buffer: Buffer, dtype: DataType) -> LocalTensor:
        if isinstance(dtype, LocalTensor):
            not_modelled(core, "the in-place forms of alloc_tensor and deque")
        dtype = DataType(dtype)
        size = (buffer.end - buffer.start) // dtype.size
        return LocalTensor.over(buffer, self.position, dtype, buffer.start, size)

    def _slot_of(self, core: Core, tensor: LocalTensor, call: str) -> _Slot:
        buffer = instance(core, "tensor", tensor, LocalTensor).buffer
        core.check_ub(buffer, buffer.start, buffer.end, call)
        for entry in self._enqueued:
            if entry[0] is buffer:
                message = f"{call} is given {buffer.label}, enqueued at {brief(entry[1].site)}."
                core.fail("queue", message, "call deque first.")
        for slot in self._slots:
            if slot.held is buffer:
                return slot
        core.fail("queue", f"{call} is given {buffer.label}, which is not from this queue.")

    def alloc_tensor(self, dtype: DataType) -> LocalTensor:
        """Take a free buffer, after its last user is done with it. Its contents are arbitrary."""
        core = current()
        slots = self._slots
        if not slots:
            core.fail("queue", "This queue has no buffers.", "call TPipe.init_buffer first.")
        for _ in slots:
            slot = slots[self._next]
            self._next = (self._next + 1) % len(slots)
            if slot.held is None:
                break
        else:
            sites = ", ".join(brief(core.allocated[slot.held]) for slot in slots if slot.held)
            core.fail(
                "deadlock",
                f"alloc_tensor waits for a free buffer, but the queue's {len(slots)} are all in "
                f"use, allocated at {sites}.",
                "call free_tensor after a tensor's last use, or give the queue more buffers.",
            )
        if slot.freed and self._producer is not self._consumer:
            core.wait(self._producer, slot.freed)
        slot.held, slot.freed = Buffer(slot.label, slot.start, slot.end), None
        core.allocated[slot.held] = core.site
        core.ub.marks[slot.start : slot.end] = NEVER_WRITTEN
        return self._tensor(core, slot.held, dtype)

    def enque(
        self,
        tensor: LocalTensor,
        src_user_pos: TPosition | None = None,
        dst_user_pos: TPosition | None = None,
    ) -> None:
        """Pass a filled tensor on. Two positions, if given, choose the event for this hand-over."""
        core = current()
        self._slot_of(core, tensor, "enque")
        if len(self._enqueued) >= self._depth:
            message = f"enque finds the queue full: its depth is {self._depth}."
            core.fail("queue", message, "call deque first, or raise the depth.")
        producer, consumer = self._producer, self._consumer
        if src_user_pos is not None:
            producer, consumer = _pipes(core, src_user_pos, dst_user_pos)
        self._enqueued.append((tensor.buffer, core.signal(producer), consumer))

    def deque(
        self,
        dtype: DataType,
        src_user_pos: TPosition | None = None,
        dst_user_pos: TPosition | None = None,
    ) -> LocalTensor:
        """Take the oldest enqueued tensor, once the pipe that fills it is done."""
        core = current()
        if not self._enqueued:
            core.fail("queue", "deque finds the queue empty.", "call enque first.")
        buffer, signal, consumer = self._enqueued.popleft()
        named = self._consumer
        if src_user_pos is not None:
            named = _pipes(core, src_user_pos, dst_user_pos)[1]
        if named is not consumer:
            message = f"deque waits for another event than enque set at {brief(signal.site)}."
            core.fail("deadlock", message, "give both the same positions.")
        if self._producer is not self._consumer:
            core.wait(consumer, signal)
        return self._tensor(core, buffer, dtype)

    def free_tensor(self, tensor: LocalTensor) -> None:
        """Give a buffer back. Work already issued on it may still be running."""
        core = current()
        slot = self._slot_of(core, tensor, "free_tensor")
        slot.held, slot.freed = None, core.signal(self._consumer)
        tensor.buffer.released = core.site
        del core.allocated[tensor.buffer]

    def free_all_event(self) -> None:
        """Wait for the flags that `free_tensor` has set."""
        core = current()
        for slot in self._slots:
            if slot.freed and self._producer is not self._consumer:
                core.wait(self._producer, slot.freed)
            slot.freed = None

    def get_tensor_count_in_que(self) -> int:
        """Return how many tensors are enqueued."""
        return len(self._enqueued)

    def has_tensor_in_que(self) -> bool:
        """Say whether `deque` would succeed."""
        return bool(self._enqueued)

    def vacant_in_que(self) -> bool:
        """Say whether `enque` would succeed."""
        return len(self._enqueued) < self._depth

    def has_idle_buffer(self) -> bool:
        """Say whether `alloc_tensor` would succeed."""
        return any(slot.held is None for slot in self._slots)


class TQue(TQueBind):
    """A queue for copies in (VECIN), copies out (VECOUT), or scratch (VECCALC, no events)."""

    def __init__(self, pos: TPosition = TPosition.VECIN, depth: int = 1, mask: int = 0) -> None:
        super().__init__(*_ENDS[local_position(current(), pos)], depth, mask)

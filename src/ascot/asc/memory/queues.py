"""Queues, which hand buffers from pipe to pipe and set and wait for the flags between them.

A queue's events follow from its two positions, and not from what the kernel does with the tensor.

| from | to | `enque` and `deque` | `free_tensor` and the next `alloc_tensor` |
|---|---|---|---|
| GM | UB, as in `TQue(VECIN)` | `MTE2_V` | `V_MTE2` |
| UB | GM, as in `TQue(VECOUT)` | `V_MTE3` | `MTE3_V` |
| UB | UB, as in `TQueBind(VECIN, VECOUT)` and `TQue(VECCALC)` | `MTE2_MTE3` | `MTE3_MTE2` |

Each of these flags holds one of its event's 8 IDs while it is set.
"""

from typing import Any, overload

from ascot import _machine
from ascot.asc.context import current, instance, integer, member, not_modelled
from ascot.asc.dtypes import DataType
from ascot.asc.enums import TPosition
from ascot.asc.memory.tensors import LocalTensor, local_position
from ascot.asc.registry import methods
from ascot.sim.core import Core
from ascot.sim.pipes import MTE2, MTE3, V, event_between

_GM, _IN, _OUT, _CALC = TPosition.GM, TPosition.VECIN, TPosition.VECOUT, TPosition.VECCALC
_ENDS = {_IN: (_GM, _IN), _OUT: (_OUT, _GM), _CALC: (_CALC, _CALC)}
_OWN_EVENT = -1


def _event(core: Core, src: object, dst: object) -> int:
    src, dst = member(core, "src", src, TPosition), member(core, "dst", dst, TPosition)
    if src is _GM and dst is _GM:
        core.fail("invalid-argument", "A queue cannot lead from GM to GM.")
    return event_between(V if dst is _GM else MTE2, V if src is _GM else MTE3)


class TQueBind:
    """A queue from position `src` to `dst`, holding at most `depth` enqueued tensors.

    A queue of depth 0 works in place: its calls take a tensor and fill it in.
    """

    def __init__(self, src: TPosition, dst: TPosition, depth: int = 1, mask: int = 0) -> None:
        core = current()
        self.event = _event(core, src, dst)
        self.depth = integer(core, "depth", depth)
        if mask:
            not_modelled(core, "queues that convert to or from the cube's formats")
        self.position = TPosition(dst if src == _GM else src)
        self.number = 0  # The machine gives it one with its buffers.

    @overload
    def alloc_tensor(self, dtype: LocalTensor) -> None: ...
    @overload
    def alloc_tensor(self, dtype: DataType) -> LocalTensor: ...
    def alloc_tensor(self, dtype: Any) -> Any:
        """Take a free buffer, after its last user is done with it. Its contents are arbitrary."""
        if type(dtype) is LocalTensor:
            return dtype._become(_machine.alloc_tensor(self.number, dtype.dtype, self.position))
        return _machine.alloc_tensor(self.number, dtype, self.position)

    def enque(
        self,
        tensor: LocalTensor,
        src_user_pos: TPosition | None = None,
        dst_user_pos: TPosition | None = None,
    ) -> None:
        """Pass a filled tensor on. Two positions, if given, choose the event for this hand-over."""
        if type(tensor) is not LocalTensor:
            instance(current(), "tensor", tensor, LocalTensor)
        event = (
            _OWN_EVENT if src_user_pos is None else _event(current(), src_user_pos, dst_user_pos)
        )
        _machine.enque(self.number, tensor, event)

    @overload
    def deque(self, dtype: LocalTensor) -> None: ...
    @overload
    def deque(
        self,
        dtype: DataType,
        src_user_pos: TPosition | None = None,
        dst_user_pos: TPosition | None = None,
    ) -> LocalTensor: ...
    def deque(
        self,
        dtype: Any,
        src_user_pos: TPosition | None = None,
        dst_user_pos: TPosition | None = None,
    ) -> Any:
        """Take the oldest enqueued tensor, once the pipe that fills it is done."""
        event = (
            _OWN_EVENT if src_user_pos is None else _event(current(), src_user_pos, dst_user_pos)
        )
        if type(dtype) is LocalTensor:
            _machine.deque(self.number, dtype.dtype, self.position, event, dtype._buffer)
            return None
        return _machine.deque(self.number, dtype, self.position, event, 0)

    def free_tensor(self, tensor: LocalTensor) -> None:
        """Give a buffer back. Work already issued on it may still be running."""
        if type(tensor) is not LocalTensor:
            instance(current(), "tensor", tensor, LocalTensor)
        _machine.free_tensor(self.number, tensor)

    def free_all_event(self) -> None:
        """Wait for the flags that `free_tensor` has set, and so give their IDs back."""
        current().free_all_events(self.number)

    def get_tensor_count_in_que(self) -> int:
        """Return how many tensors are enqueued."""
        return current().enqueued(self.number)

    def has_tensor_in_que(self) -> bool:
        """Say whether `deque` would succeed."""
        return self.get_tensor_count_in_que() > 0

    def vacant_in_que(self) -> bool:
        """Say whether `enque` would succeed."""
        return self.get_tensor_count_in_que() < self.depth

    def has_idle_buffer(self) -> bool:
        """Say whether `alloc_tensor` would succeed."""
        return current().has_idle_buffer(self.number)


class TQue(TQueBind):
    """A queue for copies in (VECIN), copies out (VECOUT), or both (VECCALC)."""

    def __init__(self, pos: TPosition = TPosition.VECIN, depth: int = 1, mask: int = 0) -> None:
        super().__init__(*_ENDS[local_position(current(), pos)], depth, mask)


methods(
    TQueBind,
    "alloc_tensor free_tensor free_all_event get_tensor_count_in_que has_tensor_in_que "
    "vacant_in_que has_idle_buffer",
    enque="EnQue",
    deque="DeQue",
)
methods(TQue)

"""An executor: the steps that phase one plans and phase two runs."""

from collections.abc import Callable, Sequence
from ctypes import Structure, c_int64
from dataclasses import dataclass

from ascot.base.arrays import Shape
from ascot.base.errors import AclError
from ascot.base.integers import round_up
from ascot.cann.acl.memory import device_span
from ascot.cann.acl.streams import find_stream
from ascot.cann.aclnn import objects
from ascot.cann.aclnn.objects import FORMAT_ND, WORKSPACE, Storage, Tensor
from ascot.cann.aclnn.status import PARAM_INVALID, PARAM_NULLPTR
from ascot.cann.aclnn.views import View

_WORKSPACE_ALIGNMENT_BYTES = 512


@dataclass(frozen=True)
class Step:
    run: Callable[[], None]
    reads: Sequence[View]
    writes: Sequence[View]
    # What its kernel asks for. A step that is no kernel has None.
    workspace_bytes: int | None = None


class Executor(Structure):
    """C++ holds its address, and never looks inside."""

    _fields_ = (("unused", c_int64),)

    def __init__(self, function: str | None = None) -> None:
        # The phase two that may run it. A hand-written aclnn does not say.
        self.function = function
        self.steps: list[Step] = []
        self.is_repeatable = False
        self._owned: list[int] = []
        self._redirected: list[tuple[Storage, View]] = []

    def own(self, made: Structure) -> int:
        """Return a pointer to an object that lasts as long as the executor."""
        self._owned.append(objects.keep(made))
        return self._owned[-1]

    def allocate(self, shape: Shape, dtype: int, layout: int = FORMAT_ND) -> Tensor:
        """Return a tensor in the workspace."""
        return Tensor.over(Storage(WORKSPACE), shape, dtype, layout)

    def redirect(self, storage: Storage, target: View) -> None:
        """Put a workspace tensor in the memory of one of the program's, and keep it there."""
        self._redirected.append((storage, target))
        self._follow_targets()

    def _follow_targets(self) -> None:
        for storage, target in self._redirected:
            storage.place, storage.address = target.storage.place, target.storage.address
            storage.offset = target.storage.offset + target.offset

    def release(self) -> None:
        for address in self._owned:
            objects.drop(address)

    @property
    def workspace_bytes(self) -> int:
        """The largest that a kernel asks for, and all the tensors between the steps."""
        sizes = {
            id(view.storage): view.elements.stop * view.dtype.itemsize
            for step in self.steps
            for view in step.writes
            if view.storage.place == WORKSPACE
        }
        between = sum(round_up(size, _WORKSPACE_ALIGNMENT_BYTES) for size in sizes.values())
        return between + max((step.workspace_bytes or 0 for step in self.steps), default=0)

    def run(self, function: str, workspace: int, size: int, stream: int) -> None:
        """Do the work at once. The stream hears of it, so that a read before the wait is a race."""
        self._follow_targets()
        needed = self.workspace_bytes
        if size < needed:
            message = f"{function}: the workspace's size is {size}, but this call needs {needed}"
            raise AclError(PARAM_INVALID, message)
        if needed and not workspace:
            raise AclError(PARAM_NULLPTR, f"{function}: workspace is null, but its size is {size}")
        # The steps use memory of their own, which has tighter bounds than one workspace has.
        scratch = device_span(workspace, needed, f"the workspace of {function}") if needed else None
        reads = [view.allocation() for step in self.steps for view in step.reads]
        writes = [scratch, *(view.allocation() for step in self.steps for view in step.writes)]
        find_stream(stream).enqueue(
            function, reads=list(filter(None, reads)), writes=list(filter(None, writes))
        )
        for step in self.steps:
            step.run()

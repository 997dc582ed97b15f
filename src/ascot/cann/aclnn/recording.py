"""Records the calls that a folder's example makes to its operator, with no tiling and no kernel."""

import math
import os
import pickle
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ascot import __version__
from ascot.ascendc.loader.cache import cache_dir, digest, write_whole
from ascot.ascendc.loader.ge import FORMAT_NUMBERS
from ascot.ascendc.loader.host import host_fail
from ascot.ascendc.worker.process import Worker
from ascot.cann.aclnn.examples import build_example, find_examples
from ascot.cann.aclnn.executor import Executor, Step
from ascot.cann.aclnn.folder_operator import BoundCall, FolderOperator
from ascot.cann.aclnn.operators import SERVICES, Operands, serve
from ascot.cann.aclnn.views import View
from ascot.cann.folder import Folder, Unsupported
from ascot.cann.folder.discover import cpp_files
from ascot.cann.program.main import run_main
from ascot.cann.program.run import Settings
from ascot.sim.findings import KernelError
from ascot.sim.soc import find_soc

# The example is stopped when it has made this many different calls, or they take this much room.
_MOST_CALLS, _MOST_BYTES = 16, 64 << 20
_TOO_LARGE = f"A call with a tensor of more than {_MOST_BYTES >> 20} MiB is not recorded."
_MOST_LOG_LINES = 3


@dataclass(frozen=True)
class RecordedCall:
    """A call as it reaches the kernel, which is after a hand-written aclnn's casts and broadcasts.

    Each tensor is an array, a list of them if it is dynamic, or None if it is absent. An output
    holds what its memory did before the call.
    """

    origin: str
    inputs: Mapping[str, Any]
    attributes: Mapping[str, Any]
    outputs: Mapping[str, Any]
    # By tensor, as ge::Format numbers.
    formats: Mapping[str, int]
    # For each output that is in an input's memory, that input.
    aliases: Mapping[str, str]
    # The outputs that a hand-written aclnn has written, as with zeros, for the kernel to build on.
    prefilled: frozenset[str]


@dataclass(frozen=True)
class Recording:
    """`problem` says why there are no calls."""

    calls: tuple[RecordedCall, ...] = ()
    problem: str | None = None
    was_costly: bool = False


def record_example(folder: Folder, soc: str, timeout: float | None = 60.0) -> Recording:
    """Return the calls of the first example that reaches the operator. They are cached."""
    examples = find_examples(folder.path, find_soc(soc).family)
    if not examples:
        return Recording(problem="the folder has no aclnn example")
    files = [each for top in (folder.path, *folder.include_dirs) for each in cpp_files(top)]
    files.append(Path(__file__))  # it defines what is kept
    key = digest(__version__, folder, find_soc(soc).name, files, *map(Path.read_bytes, files))
    kept = cache_dir() / "recordings" / key
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        return Recording(pickle.loads(kept.read_bytes()))
    problems = []
    for example in examples:
        recording = _record(folder, example, soc, timeout)
        if recording.calls:
            write_whole(kept, pickle.dumps(recording.calls))
            return recording
        problems.append(recording)
        # A folder's other examples are mostly the same one in other dtypes.
        if recording.was_costly:
            break
    return problems[0]


def _record(folder: Folder, example: Path, soc: str, timeout: float | None) -> Recording:
    """The calls come back in a file, so that they outlast a crash or an exit of the example."""
    with tempfile.TemporaryDirectory() as scratch:
        saved, log = Path(scratch, "calls.pickle"), Path(scratch, "errors.log")
        problem = f"{example.name} ends without a call to the operator"
        was_costly = False
        try:
            with Worker() as worker:
                worker.call(_run, folder, example, soc, saved, log, timeout=timeout)
        except (KernelError, Unsupported, ValueError) as error:
            problem = f"{example.name} stops before it reaches the operator: {error}"
            is_timeout = isinstance(error, KernelError) and error.kind == "timeout"
            was_costly = is_timeout or _TOO_LARGE in problem
        if saved.exists():
            return Recording(pickle.loads(saved.read_bytes()))
        errors = log.read_text("utf-8", "replace").splitlines() if log.exists() else []
        return Recording((), "\n".join([problem, *errors[:_MOST_LOG_LINES]]), was_costly)


def _run(folder: Folder, example: Path, soc: str, saved: Path, log: Path) -> None:
    library = build_example(folder, example, find_soc(soc).family)
    os.chdir(saved.parent)
    for stream, path in ((sys.stdout, os.devnull), (sys.stderr, log)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), stream.fileno())
    serve(_Recorder(folder, str(example.relative_to(folder.path)), saved))
    run_main(library, Settings(soc=soc, services=SERVICES))


class _Recorder(FolderOperator):
    def __init__(self, folder: Folder, origin: str, saved: Path) -> None:
        super().__init__(folder)
        self._origin, self._saved = origin, saved
        self._calls: dict[str, RecordedCall] = {}

    def plan(self, name: str, operands: Operands, executor: Executor) -> Step:
        bound = self.bind(name, operands, executor)
        views = (
            view for side in (bound.inputs, bound.outputs) for g in side.values() for view in g
        )
        if any(math.prod(view.shape) * view.dtype.itemsize > _MOST_BYTES for view in views):
            host_fail("unsupported", _TOO_LARGE)
        # A later launch may read what an earlier one should have written.
        is_first = all(step.workspace_bytes is None for step in executor.steps)
        written = {id(view.storage) for step in executor.steps for view in step.writes}
        prefilled = frozenset(
            name for name, views in bound.outputs.items() for v in views if id(v.storage) in written
        )
        return bound.step(lambda: self._add(bound, prefilled) if is_first else None, 0)

    def _add(self, bound: BoundCall, prefilled: frozenset[str]) -> None:
        tensors = [*bound.inputs.items(), *bound.outputs.items()]
        starts = {_memory(views[0]): name for name, views in bound.inputs.items() if views}
        call = RecordedCall(
            self._origin,
            self.each(bound.inputs, lambda view: view.array().copy()),
            dict(bound.call.attributes),
            self.each(bound.outputs, lambda view: view.array().copy()),
            {name: FORMAT_NUMBERS[views[0].format] for name, views in tensors if views},
            {
                name: starts[_memory(views[0])]
                for name, views in bound.outputs.items()
                if views and _memory(views[0]) in starts
            },
            prefilled,
        )
        key = digest(pickle.dumps(call.inputs), bound.call.attributes, bound.call.outputs)
        if key in self._calls:
            return
        if self._calls:
            call = replace(call, origin=f"{self._origin}, call {len(self._calls) + 1}")
        self._calls[key] = call
        data = pickle.dumps(tuple(self._calls.values()))
        write_whole(self._saved, data)
        if len(self._calls) == _MOST_CALLS or len(data) > _MOST_BYTES:
            os._exit(0)


def _memory(view: View) -> int:
    return int(view.array().ctypes.data)

"""A sweep over the macros of a CANN operator folder. `ascot verify`'s own job checks each."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from ascot.ascendc.worker.process import Worker
from ascot.cann.folder import Folder
from ascot.sim import KernelError
from ascot.sim.allowing import FOREIGN_CODE, allowing, read_allow
from ascot.sim.device import recording
from ascot.tools.folder_call import FolderCall
from ascot.tools.profile.sweep import Measured, Point, total_cycles
from ascot.tools.verify.folder_job import FolderJob
from ascot.tools.verify.options import Options
from ascot.tools.verify.streams import divert_output


@dataclass(frozen=True)
class FolderSweep:
    path: Path
    # They describe one call.
    options: Options

    def __call__(self, point: Point) -> Measured:
        options = replace(self.options, defines={**self.options.defines, **point}, quick=True)
        folder = Folder(self.path, tuple(options.include_dirs), tuple(options.defines.items()))
        call = FolderCall(folder, options.given, options.soc, options.cores)
        allow = read_allow(options.allow, FOREIGN_CODE)
        (outcome,) = FolderJob(self.path, options).outcomes(lambda: None)
        if outcome.failures:
            return Measured(point, None, outcome.values, outcome.failures[0].problem)
        try:
            with Worker() as worker:
                cycles = worker.call(_cycles, call, allow, timeout=options.seconds)
        except KernelError as error:
            return Measured(point, None, outcome.values, str(error).splitlines())
        return Measured(point, cycles, outcome.values)


def _cycles(call: FolderCall, allow: Collection[str]) -> int:
    divert_output()
    with recording() as launches, allowing(allow):
        call.launch()
    return total_cycles(launches)

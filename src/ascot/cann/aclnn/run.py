"""Runs one of a folder's examples in a worker, with the folder's own tiling and kernel."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from ascot.ascendc.worker.child import flush_output
from ascot.ascendc.worker.process import Worker, WorkerExit
from ascot.cann.aclnn.examples import build_example, find_examples
from ascot.cann.aclnn.folder_operator import FolderOperator
from ascot.cann.aclnn.operators import SERVICES, serve
from ascot.cann.folder import Folder
from ascot.cann.program.main import at_exit, run_to_exit
from ascot.cann.program.run import Settings
from ascot.sim.soc import find_soc


def choose_examples(folder: Path, soc: str, name: str | None) -> list[Path]:
    """Return all of a folder's examples, or the one with this name, which needs no test_aclnn_."""
    examples = find_examples(folder, find_soc(soc).family)
    if not examples:
        raise ValueError(f"{folder} has no aclnn example: a C++ program under examples/")
    if name is None:
        return examples
    wanted = Path(name).stem.lower().removeprefix("test_aclnn_")
    chosen = [each for each in examples if each.stem.lower().removeprefix("test_aclnn_") == wanted]
    if not chosen:
        names = ", ".join(each.name for each in examples)
        raise ValueError(f"--file: there is no example {name!r}; choose from {names}")
    return chosen


def run_example(folder: Folder, example: Path, settings: Settings) -> int:
    """Return the example's exit status. A finding that is an error raises KernelError."""
    with Worker() as worker:
        try:
            return worker.call(_in_worker, folder, example, settings, timeout=settings.timeout)
        except WorkerExit as ended:
            return ended.status


def _in_worker(folder: Folder, example: Path, settings: Settings) -> NoReturn:
    assert settings.soc
    library = build_example(folder, example, find_soc(settings.soc).family)
    operator = FolderOperator(folder)

    def warn_if_unused() -> None:
        if not operator.has_launched:
            flush_output()
            kernel = f"the kernel of {operator.prototype.name}"
            print(f"warning: {example.name} ended without a launch of {kernel}.", file=sys.stderr)

    serve(operator)
    at_exit(warn_if_unused)
    run_to_exit(library, replace(settings, services=SERVICES))

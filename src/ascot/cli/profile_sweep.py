"""`ascot profile --sweep`: runs the points of a sweep, and shows them from the fastest."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from rich.text import Text

from ascot.ascendc import CompileError
from ascot.ascendc.worker.process import Worker
from ascot.cli.common import FAILED_CHECK, load_operator, new_table, progress_bar, show, show_json
from ascot.cli.projects import users_code
from ascot.runtime.operator import Operator
from ascot.runtime.simulated import choose_device
from ascot.sim import KernelError, Launch
from ascot.tools.profile.sweep import (
    Measured,
    Point,
    RecordSweep,
    points_of,
    ranked,
    read_sweeps,
    total_cycles,
    tuned,
)
from ascot.tools.profile.sweep_folder import FolderSweep
from ascot.tools.verify.options import Options
from ascot.tools.verify.project_job import with_reference

_SHOWN_LINES = 6
_NO_REFERENCE = (
    "There was no reference, so the results were only checked for consistency. "
    "Give --reference to check the values."
)
_NO_EFFECT = (
    "Every value took the same time. If these are macros, check their spelling, and that "
    "the source defines each one only inside #ifndef."
)


def sweep_operator(
    texts: Sequence[str], name: str | Path, options: Options, mask: str | None, as_json: bool
) -> int:
    """`name` is a Path for a CANN operator folder. Return the exit status."""
    sweeps = read_sweeps(texts)
    with users_code():
        options.check()
    if isinstance(name, Path):
        return _run(sweeps, FolderSweep(name, options), as_json)
    operator = _load(name, options)
    choose_device(operator, options.soc)
    for point in points_of(sweeps):
        tuned(operator, point)  # A wrong name or value is refused before any work is done.
    with Worker() as worker:
        sweep = RecordSweep(partial(_load, name, options, quiet=True), options, mask)
        return _run(sweeps, partial(sweep.measure, worker), as_json)


def _load(name: str, options: Options, quiet: bool = False) -> Operator:
    return with_reference(load_operator(name, options.variant, quiet), options.reference)


def sweep_program(texts: Sequence[str], run: Callable[..., int], as_json: bool) -> int:
    """`run` takes more macros, and a function that is given the program's launches."""
    return _run(read_sweeps(texts), partial(_measure_program, run), as_json)


def _measure_program(run: Callable[..., int], point: Point) -> Measured:
    """A program checks its own results."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "cycles")
        try:
            status = run([f"{name}={value}" for name, value in point.items()], partial(_keep, file))
        except (KernelError, CompileError) as error:
            return Measured(point, None, "exit status", str(error).splitlines())
        if status or not file.is_file():
            return Measured(point, None, "exit status", [f"The program exits with {status}."])
        return Measured(point, int(file.read_text()), "exit status")


def _keep(file: Path, launches: list[Launch]) -> None:
    """This runs in the program's process, as that ends."""
    file.write_text(str(total_cycles(launches)))


def _run(
    sweeps: Mapping[str, Sequence[str]], measure: Callable[[Point], Measured], as_json: bool
) -> int:
    """Return the exit status, which is 0 if any point passes."""
    with progress_bar() as progress:
        results = ranked(map(measure, progress.track(points_of(sweeps), description="sweep")))
    if as_json:
        show_json({"modelled": True, "sweep": [_as_json(each) for each in results]})
    else:
        _show(list(sweeps), results)
    return FAILED_CHECK if results[0].cycles is None else 0


def _as_json(result: Measured) -> dict[str, object]:
    return {
        "values": result.point,
        "passed": result.cycles is not None,
        "cycles": result.cycles,
        "check": result.check,
        "problem": result.problem,
    }


def _show(names: list[str], results: list[Measured]) -> None:
    table, best = new_table(*names, "modelled cycles", "over the best", "result"), results[0].cycles
    for column in table.columns[:-1]:
        column.justify = "right"
    for each in results:
        values = map(Text, each.point.values())
        if each.cycles is None:
            table.add_row(*values, "", "", Text("FAILED", "red"))
        else:
            excess = f"{each.cycles / best - 1:+.1%}" if best else ""
            table.add_row(*values, f"{each.cycles:,}", excess, Text("passed", "green"))
    show(table)
    for each in results:
        if each.cycles is None:
            point = ", ".join(f"{name}={value}" for name, value in each.point.items())
            show("", f"{point} fails:", *(f"  {line}" for line in each.problem[:_SHOWN_LINES]))
    passed = [each for each in results if each.cycles is not None]
    if any(each.check == "consistency" for each in passed):
        show("", _NO_REFERENCE)
    if len(passed) == len(results) > 1 and passed[-1].cycles == best:
        show("", _NO_EFFECT)

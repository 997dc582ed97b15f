"""`ascot example`: run an operator's example on the simulator."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ascot.base.blame import blame, users_line
from ascot.base.errors import AclError
from ascot.cli.common import (
    FAILED_CHECK,
    AllowOption,
    DefineOption,
    IncludeOption,
    OperatorName,
    SocOption,
    TimeoutOption,
    VariantOption,
    load_operator,
    read_defines,
    warn,
)
from ascot.cli.projects import folder_meant, users_code

if TYPE_CHECKING:
    from ascot.cann.folder import Folder

_DOES_NOT_COMPILE = 2

FileOption = Annotated[
    str | None, typer.Option("--file", metavar="NAME", help="Run only this example of a folder.")
]


def example(
    name: OperatorName,
    soc: SocOption = None,
    variant: VariantOption = None,
    file: FileOption = None,
    allow: AllowOption = None,
    timeout: TimeoutOption = None,
    include: IncludeOption = None,
    define: DefineOption = None,
) -> None:
    """Run an operator's example, or a CANN folder's aclnn examples, on the simulator."""
    from ascot.sim.allowing import FOREIGN_CODE, read_allow

    if path := folder_meant(name):
        from ascot.cann.folder import Folder

        if variant:
            raise ValueError("--variant: a CANN operator folder has no variants")
        folder = Folder(path, tuple(include or ()), tuple(read_defines(define).items()))
        raise typer.Exit(
            _run_folder(folder, file, soc, read_allow(allow or (), FOREIGN_CODE), timeout)
        )
    if file or include or define:
        raise ValueError(f"--file, -I and -D are for a CANN operator folder, which {name} is not")
    call = name, variant, soc, read_allow(allow or ())
    if isinstance(load_operator(name, variant).kernel, Path) or timeout:
        from ascot.ascendc.worker.process import Worker

        with Worker() as worker:
            lines, failure = worker.call(_run_operator, *call, timeout=timeout)
    else:
        lines, failure = _run_operator(*call)
    if failure:
        warn(failure)
        raise typer.Exit(FAILED_CHECK)
    for line in lines:
        print(line)


def _run_operator(
    name: str, variant: str | None, soc: str | None, allow: frozenset[str]
) -> tuple[list[str], str]:
    """Return the results' lines, or the place of an error in the user's own code.

    That place is in the traceback, which would not come back from a worker.
    """
    from ascot.sim import KernelError
    from ascot.tools.example import result_lines, run_example

    try:
        with users_code():
            operator = load_operator(name, variant, quiet=True)
            return [*result_lines(run_example(operator, soc, allow))], ""
    except Exception as error:
        cause = error.__cause__ if isinstance(error, AclError) and error.__cause__ else error
        if users_line(cause) and not isinstance(cause, KernelError):
            return [], blame(cause)
        raise cause from None


def _run_folder(
    folder: "Folder",
    file: str | None,
    soc: str | None,
    allow: frozenset[str],
    timeout: float | None,
) -> int:
    """Run every example, even after one fails, and return the first status that is not 0."""
    from ascot.cann.aclnn.run import choose_examples, run_example
    from ascot.cann.folder import CompileError, Unsupported
    from ascot.cann.folder.sources import likely_family
    from ascot.cann.program.run import Settings
    from ascot.sim import KernelError

    soc = soc or likely_family(folder.path)
    examples, statuses = choose_examples(folder.path, soc, file), []
    for each in examples:
        if len(examples) > 1:
            print(f"== {each.relative_to(folder.path)}", flush=True)
        settings = Settings(soc, allow=allow, timeout=timeout, name=each.stem)
        try:
            statuses.append(run_example(folder, each, settings))
        except KernelError as error:
            print(error, file=sys.stderr)  # with file:line first, for an editor
            statuses.append(FAILED_CHECK)
        except (Unsupported, CompileError) as error:
            warn(str(error))
            statuses.append(_DOES_NOT_COMPILE if isinstance(error, CompileError) else FAILED_CHECK)
    return next(filter(None, statuses), 0)

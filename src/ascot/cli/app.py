"""The `ascot` command. Exit status: 0, 1 for a failed check, 2 for a wrong call."""

import sys
from typing import Annotated

import typer

import ascot
from ascot.base.blame import blame, users_line
from ascot.cli import bench, build, example, export, info, new, profile, run, tiling, verify
from ascot.cli.common import FAILED_CHECK, warn

WRONG_CALL = 2

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(info.info)
app.command()(verify.verify)
app.command()(bench.bench)
app.command()(tiling.tiling)
app.command()(export.export)
app.command()(new.new)
app.command()(build.build)
app.command()(example.example)
app.command(cls=run.FilesCommand)(profile.profile)
# Whatever follows a script belongs to the script, options included.
app.command(cls=run.FilesCommand, context_settings={"allow_interspersed_args": False})(run.run)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ascot {ascot.__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Ascend NPU operators, and a toolkit to write your own with no NPU."""


def _explain(error: Exception) -> tuple[str, int] | None:
    """A message and an exit status, unless the fault is ascot's own."""
    from ascot.cann.folder import Unsupported
    from ascot.sim import KernelError

    if isinstance(error, ascot.AclError) and isinstance(error.__cause__, Exception):
        error = error.__cause__
    if isinstance(error, KernelError | Unsupported):
        return str(error), FAILED_CHECK
    if users_line(error):
        return blame(error), FAILED_CHECK
    if isinstance(error, ValueError | TypeError | OSError | ascot.AclError):
        return str(error), WRONG_CALL
    return None


def main() -> None:
    try:
        app(prog_name="ascot")
    except Exception as error:
        if not (explained := _explain(error)):
            raise
        warn(explained[0])
        sys.exit(explained[1])

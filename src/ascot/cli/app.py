"""The `ascot` command. Exit status: 0, 1 for a failed check, 2 for a wrong call."""

import sys
from typing import Annotated

import typer

import ascot
from ascot.cli import bench, export, info, profile, run, tiling, verify

WRONG_CALL = 2

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(info.info)
app.command()(verify.verify)
app.command()(bench.bench)
app.command()(tiling.tiling)
app.command()(export.export)
app.command()(profile.profile)
app.command(context_settings=run.CONTEXT_SETTINGS)(run.run)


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


def main() -> None:
    try:
        app(prog_name="ascot")
    except (ValueError, TypeError, OSError) as error:
        print(f"ascot: {error}", file=sys.stderr)
        sys.exit(WRONG_CALL)

"""What several commands share: arguments, the console and the progress bar."""

import json
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from ascot.ops.operator import Operator
from ascot.ops.registry import get_operator, operator_names

FAILED_CHECK = 1
# In a file or pipe there is no edge to wrap at.
_UNWRAPPED_COLUMNS = 200

OperatorNames: TypeAlias = Annotated[
    list[str] | None, typer.Argument(metavar="[OP]...", help="Operators; all by default.")
]
JsonFlag: TypeAlias = Annotated[bool, typer.Option("--json", help="Print JSON instead.")]


def load_operators(names: Sequence[str] | None) -> list[Operator]:
    operators = [get_operator(name) for name in names or operator_names()]
    return list({operator.name: operator for operator in operators}.values())


def show(*lines: Any) -> None:
    """Prints tables and text. Text is never read as markup."""
    width = None if sys.stdout.isatty() else _UNWRAPPED_COLUMNS
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    for line in lines:
        console.print(line, soft_wrap=isinstance(line, str))


def show_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def new_table(*headers: str) -> Table:
    return Table(*headers, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)


def progress_bar() -> Progress:
    """On standard error, and only in a terminal."""
    console = Console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        refresh_per_second=2,
        disable=not console.is_terminal,
    )


def require_plot_path(path: Path) -> None:
    """Refuses before the work is done, not after."""
    if not find_spec("matplotlib"):
        raise ValueError("--plot needs matplotlib; install ascot's `plot` extra")
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"--plot: {path} must end in .png, .svg or .pdf")
    if not path.parent.is_dir():
        raise ValueError(f"--plot: there is no folder {path.parent}")

from pathlib import Path
from typing import Annotated

import typer

from ascot.cli.common import show


def new(
    name: Annotated[
        str | None, typer.Argument(help="The operator's name; with --from, the file's by default.")
    ] = None,
    language: Annotated[
        str | None, typer.Option("--lang", help="The kernel's: python (the default) or cpp.")
    ] = None,
    source: Annotated[
        Path | None, typer.Option("--from", help="A prototype in msopgen's JSON.")
    ] = None,
) -> None:
    """Create an operator project, ./NAME, that passes `ascot verify` at once."""
    from ascot.tools.new.create import create_project
    from ascot.tools.new.msopgen import read_prototype
    from ascot.tools.new.prototype import Prototype

    if source is not None:
        prototype = read_prototype(source.expanduser(), name)
    elif name is not None:
        prototype = Prototype(name)
    else:
        raise ValueError("new needs the operator's name, or --from op.json")
    folder, *files = create_project(prototype, language, Path())
    show(
        f"Created ./{folder}:",
        *(f"  {file.relative_to(folder)}" for file in files),
        f"Next: ascot verify ./{folder}",
    )

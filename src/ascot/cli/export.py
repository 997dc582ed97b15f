"""`ascot export`: write an operator as a CANN operator folder."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from ascot.cli.common import OperatorName, VariantOption, load_operator, show, split_list, warn
from ascot.cli.projects import users_code


def _default_folder(name: str) -> Path:
    """CANN's build takes the operator's name from its folder, which a project may have too."""
    is_taken = any(Path(name, each).is_file() for each in ("pyproject.toml", "__init__.py"))
    return Path("export", name) if is_taken else Path(name)


def _names(text: str) -> list[str]:
    """A space may part two names, but also stand inside one, as in "Ascend 910B"."""
    return [each for each in split_list(text, "--soc") if each.lower() != "ascend"]


def export(
    name: OperatorName,
    soc: Annotated[
        list[str] | None,
        typer.Option(metavar="SOC[,SOC]", help="The chips; the operator's first by default."),
    ] = None,
    variant: VariantOption = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "--output", "-o", help="A new or empty folder; ./OP by default."),
    ] = None,
    header: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Plain text, such as a licence, to head each source."),
    ] = None,
) -> None:
    """Write an operator as a folder of Ascend C, ready to add to a CANN repository."""
    from ascot.tools.export.deliverables import export_operator
    from ascot.tools.export.folder import write_folder
    from ascot.tools.export.header import read_header

    socs = [each for text in soc or () for each in _names(text)]
    text = read_header(header) if header else ""
    operator = load_operator(name, variant)
    with users_code():
        made = export_operator(operator, socs, text)
    folder = (out or _default_folder(operator.name)).expanduser()
    write_folder(folder, made.files)
    show(f"{operator.name} for {', '.join(made.prototype.socs)}:")
    show(*(f"  {folder / path}" for path in made.files))
    for note in made.notes:
        warn(note)
    show("Huawei's compiler has not seen these files.")
    show(
        f"Next: ascot verify {shlex.quote(str(folder) if folder.is_absolute() else f'./{folder}')}"
    )

from pathlib import Path
from typing import Annotated

import typer

from ascot.cli.common import OperatorName, SocOption, VariantOption, load_operator, show


def export(
    name: OperatorName,
    soc: SocOption = None,
    variant: VariantOption = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "--output", "-o", help="A new or empty folder; ./OP by default."),
    ] = None,
) -> None:
    """Write an operator as Ascend C, in CANN's folder layout."""
    from ascot.runtime.simulated import choose_device
    from ascot.tools.export.folder import write_folder
    from ascot.tools.export.sources import export_operator

    operator = load_operator(name, variant)
    files = export_operator(operator, soc)
    folder = (out or Path(operator.name)).expanduser()
    write_folder(folder, files)
    family = choose_device(operator, soc).soc.family
    show(f"{operator.name} for {family}:", *(f"  {folder / path}" for path in files))
    show("Huawei's compiler has not seen these files.")

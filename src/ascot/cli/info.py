import ascot
from ascot.cli.common import load_operators, new_table, show
from ascot.core.cpu import INSTRUCTION_SETS
from ascot.core.dtypes import names
from ascot.devkit.machine import describe_cpu


def info() -> None:
    """Show the operators, back ends, instruction set and threads."""
    table = new_table("operator", "back end", "dtypes")
    for operator in load_operators(None):
        for place, (backend, dtypes) in enumerate(operator.dtypes.items()):
            table.add_row("" if place else operator.name, backend, names(dtypes))
    show(
        f"ascot {ascot.__version__}",
        f"CPU: {describe_cpu()}",
        f"instruction sets: {', '.join(INSTRUCTION_SETS)}",
        "",
        table,
    )

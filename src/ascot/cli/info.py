import ascot
from ascot.cli.common import load_operators, new_table, show
from ascot.core.cpu import INSTRUCTION_SETS
from ascot.core.dtypes import names
from ascot.devkit.bench.gpu import describe_gpu
from ascot.devkit.machine import describe_cpu


def info() -> None:
    """Show the operators, back ends, instruction set, threads and simulated SoCs."""
    from ascot.sim.soc import FAMILIES, SOCS, find_soc

    table = new_table("operator", "back end", "dtypes")
    for operator in load_operators(None):
        for place, (backend, dtypes) in enumerate(operator.dtypes.items()):
            label = f"sim:{backend}" if backend in operator.socs else backend
            label += ", cuda" * (backend == "cpu" and bool(operator.gpu))
            table.add_row("" if place else operator.name, label, names(dtypes))
    socs = new_table("simulated SoC", "cores", "UB bytes", "models, the default first")
    for family in FAMILIES:
        default = find_soc(family)
        models = ", ".join(soc.name for soc in SOCS if soc.family == family)
        socs.add_row(family, str(default.cores), str(default.architecture.ub_bytes), models)
    show(
        f"ascot {ascot.__version__}",
        f"CPU: {describe_cpu()}",
        f"instruction sets: {', '.join(INSTRUCTION_SETS)}",
        f"GPU: {describe_gpu() or 'none'}",
        "",
        table,
        "",
        socs,
    )

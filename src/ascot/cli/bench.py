from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from ascot.base.cpu import set_num_threads
from ascot.cli.common import (
    FAILED_CHECK,
    JsonFlag,
    OperatorNames,
    load_operators,
    new_table,
    progress_bar,
    require_plot_path,
    show,
    show_json,
    warn,
)
from ascot.record.extras import extras
from ascot.tools.bench.gpu import describe_gpu
from ascot.tools.bench.libraries import TITLES, installed_libraries
from ascot.tools.bench.measure import Row, measure
from ascot.tools.machine import describe_cpu


def bench(
    operators: OperatorNames = None,
    quick: Annotated[bool, typer.Option("--quick", help="Only the headline rows.")] = False,
    only: Annotated[str, typer.Option(help="Only rows whose title has this text.")] = "",
    device: Annotated[str | None, typer.Option(help="Only cpu, or only cuda.")] = None,
    threads: Annotated[int | None, typer.Option(help="For ascot and its peers.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Also draw the speed-ups here.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Time the operators beside NumPy, PyTorch, JAX, TensorFlow and a plain copy.

    The full run takes a few minutes and about 7 GB of memory. A CUDA device adds its own rows.
    """
    if plot:
        require_plot_path(plot)
    if threads is not None:
        set_num_threads(threads)
    machines = _find_machines(device)
    chosen, broken = load_operators(operators)
    for reason in broken.values():
        warn(reason)
    jobs = [
        (operator.name, workload)
        for place in machines
        for operator in chosen.values()
        for workload in extras(operator).workloads()
        if workload.device == place
        and (workload.headline or not quick)
        and _squeezed(only) in _squeezed(workload.title)
    ]
    if not jobs:
        raise ValueError(f"nothing to time: no row matches {only!r}" if only else "nothing to time")
    rows = []
    with progress_bar() as progress:
        task = progress.add_task("", total=len(jobs))
        for name, workload in jobs:
            progress.update(task, description=f"{name}: {workload.title}")
            rows.append(measure(name, workload))
            progress.advance(task)

    versions = {name: library.module.__version__ for name, library in installed_libraries().items()}
    machine = "; ".join(machines.values())
    if as_json:
        figures = [
            asdict(row) | {"speedup": row.speedup, "share_of_copy": row.share_of_copy}
            for row in rows
        ]
        show_json({"machine": machine, "libraries": versions, "rows": figures})
    else:
        show(f"{machine}; " + ", ".join(f"{TITLES[n]} {v}" for n, v in versions.items()))
        show("Each library's fastest way to the same result, as a multiple of ascot's time.")
        for _, its_rows in groupby(rows, lambda row: row.device):
            _report(list(its_rows))
    if plot:
        from ascot.tools.bench.plot import plot as draw

        draw(rows, machine, plot)
    if any(row.disagreeing for row in rows):
        raise typer.Exit(FAILED_CHECK)


def _find_machines(device: str | None) -> dict[str, str]:
    """A description of each device to time on."""
    wanted = None if device is None else _squeezed(device).replace("gpu", "cuda")
    if wanted not in (None, "cpu", "cuda"):
        raise ValueError(f"--device must be cpu or cuda, got {device!r}")
    machines = {} if wanted == "cuda" else {"cpu": describe_cpu()}
    if wanted != "cpu" and (gpu := describe_gpu()):
        machines["cuda"] = gpu
    if not machines:
        raise ValueError(
            "--device cuda needs a CUDA device, torch and Triton, and no TRITON_INTERPRET"
        )
    return machines


def _squeezed(text: str) -> str:
    return "".join(text.split()).lower()


def _report(rows: list[Row]) -> None:
    libraries = [name for name in TITLES if any(row.fastest_of(name) for row in rows)]
    for operator, its_rows in groupby(rows, lambda row: row.operator):
        title = f"{operator}, GPU" if rows[0].device == "cuda" else operator
        table = new_table(title, "ascot", *(TITLES[name] for name in libraries), "of a copy")
        for column in table.columns[1:]:
            column.justify = "right"
        for row in its_rows:
            times = [row.fastest_of(name) for name in libraries]
            ratios = [_ratio(time / row.seconds) if time else "" for time in times]
            share = f"{row.share_of_copy:.0%}" if row.share_of_copy else ""
            table.add_row(row.work, _duration(row.seconds), *ratios, share)
        show("", table)
    if copies := [(r, name) for row in rows for name, r in row.copy_bytes_per_second.items()]:
        rate, name = max(copies)
        show("", f"Fastest copy: {rate / 1e9:.1f} GB/s read and written ({name}).")
    for row in rows:
        for peer in row.disagreeing:
            show(f"FAILED: {peer} and ascot give different results for {row.operator}, {row.work}")


def _ratio(ratio: float) -> str:
    return f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.1f}x" if ratio >= 2 else f"{ratio:.2f}x"


def _duration(seconds: float) -> str:
    return f"{seconds * 1e6:.1f} us" if seconds < 1e-3 else f"{seconds * 1e3:.2f} ms"

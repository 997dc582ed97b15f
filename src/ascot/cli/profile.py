"""`ascot profile`: where a kernel's modelled cycles go."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from ascot.base.dtypes import parse_dtype
from ascot.cli.common import (
    FAILED_CHECK,
    SHAPE_OPTION,
    CoresOption,
    DtypeOption,
    JsonFlag,
    SocOption,
    VariantOption,
    load_operator,
    new_table,
    parse_shape,
    require_plot_path,
    show,
    show_json,
    warn,
)
from ascot.cli.projects import users_code

if TYPE_CHECKING:
    from ascot.sim import Launch
    from ascot.tools.profile.summary import Summary

_MAX_ELEMENTS = 2**27
_ROWS_SHOWN = 10
_SOURCE_COLUMNS = 72


def profile(
    name: Annotated[
        str,
        typer.Argument(
            metavar="OP", help="An operator, or a script (.py) that launches Python or C++ kernels."
        ),
    ],
    args: Annotated[
        list[str] | None, typer.Argument(help="A script's own arguments, after --.")
    ] = None,
    shape: Annotated[str | None, SHAPE_OPTION] = None,
    dtype: DtypeOption = None,
    mask: Annotated[
        str | None,
        typer.Option(help="The part that is true (0.1, 10%) or a pattern. Half, by default."),
    ] = None,
    variant: VariantOption = None,
    soc: SocOption = None,
    cores: CoresOption = None,
    trace: Annotated[Path | None, typer.Option(help="Write a Perfetto trace (.json).")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the timeline (.png).")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a kernel's modelled cycles: by pipe, by core and by source line."""
    from ascot.sim.device import recording
    from ascot.tools.profile.summary import Summary

    if plot:
        require_plot_path(plot)
    if trace and (trace.suffix.lower() != ".json" or trace.is_dir() or not trace.parent.is_dir()):
        raise ValueError(f"--trace: {trace} must be a .json file in a folder that exists")
    # A script may change the working directory.
    trace, plot = (path and path.absolute() for path in (trace, plot))
    with recording() as launches:
        if name.lower().endswith(".py"):
            if shape or dtype or mask or variant:
                raise ValueError(
                    "--shape, --dtype, --mask and --variant are for an operator; "
                    "put a script's own arguments after --"
                )
            title = _run_script(name, args, soc, cores)
            _warn_of_other_devices(launches, soc, cores)
        elif Path(name).is_file():
            raise ValueError(
                f"profile: {name} is not a Python script. A kernel needs arguments, so profile a "
                "script that launches it (ascot.ascendc.load reads C++), or its project's folder"
            )
        elif args or shape is None:
            raise ValueError("profile takes one operator and its --shape, such as --shape 2^22")
        else:
            with users_code():
                title = _run_operator(name, shape, dtype, mask, variant, soc, cores)
    summaries = [Summary(launch) for launch in launches]
    if summaries:
        _write_files(max(summaries, key=lambda summary: summary.cycles), title, trace, plot)
    elif trace or plot:
        raise ValueError(f"{title} launches no kernel, so there is no timeline to write")
    if as_json:
        show_json(
            {
                "modelled": True,
                "cycles": sum(summary.cycles for summary in summaries),
                "microseconds": round(sum(summary.microseconds for summary in summaries), 3),
                "launches": [summary.as_dict() for summary in summaries],
            }
        )
    else:
        _show_launches(summaries, title)


def _run_operator(
    name: str,
    shape: str,
    dtype: str | None,
    mask: str | None,
    variant: str | None,
    soc: str | None,
    cores: int | None,
) -> str:
    from ascot.record.signatures import leading_dtypes
    from ascot.runtime.simulated import choose_device
    from ascot.sim import Device, KernelError
    from ascot.tools.profile.sample_launch import run_plain_case

    operator = load_operator(name, variant)
    device = Device(choose_device(operator, soc).soc.name, cores=cores)
    kind = leading_dtypes(operator, device.soc.family)[0] if dtype is None else parse_dtype(dtype)
    sizes = parse_shape(shape, _MAX_ELEMENTS)
    try:
        run_plain_case(operator, device, sizes, kind, mask)
    except KernelError as error:
        print(error, file=sys.stderr)
        raise typer.Exit(FAILED_CHECK) from None
    return f"{operator.name} {sizes} {kind}" + (f", mask {mask}" if mask else "")


@contextmanager
def _output_on_stderr() -> Iterator[None]:
    """Standard output is the profile's. C++ and child processes write to the descriptor."""
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        ctypes.CDLL(None).fflush(None)
        os.dup2(kept, 1)
        os.close(kept)


def _run_script(script: str, args: list[str] | None, soc: str | None, cores: int | None) -> str:
    from ascot.sim.device import Device, default_device, set_default_device

    if not Path(script).is_file():
        raise FileNotFoundError(f"profile: there is no file {script!r}")
    device = Device(soc or default_device().soc.name, cores=cores)
    set_default_device(device)
    # Operators run on their own first SoC, unless a device is entered.
    with _output_on_stderr(), device if soc or cores else nullcontext():
        try:
            from ascot.tools.script import Script, run_script

            if status := run_script(Script(script, args or [])):
                raise typer.Exit(status)
        except SystemExit as exit:
            if exit.code:
                raise
    if (soc or cores) and (asked := default_device().soc) != device.soc:
        warn(f"the script sets the platform {asked.name}, but ran on {device.soc.name}; see --soc")
    return script


def _warn_of_other_devices(launches: list["Launch"], soc: str | None, cores: int | None) -> None:
    from ascot.sim.soc import find_soc

    if soc and any(launch.soc != find_soc(soc) for launch in launches):
        warn(f"--soc {soc} does not apply where the script chooses its own device")
    if cores and any(launch.device_cores != cores for launch in launches):
        warn(f"--cores {cores} does not apply where the script chooses its own device")


def _heading(summary: "Summary", title: str) -> str:
    launch = summary.launch
    return f"{title}: {launch.kernel}[{launch.blocks}] on {launch.soc.name}"


def _write_files(summary: "Summary", title: str, trace: Path | None, plot: Path | None) -> None:
    if trace:
        from ascot.tools.profile.timeline import write_trace

        write_trace(summary.launch, trace)
    if plot:
        from ascot.tools.profile.plot import plot as draw

        draw(summary, _heading(summary, title), plot)


def _show_launches(summaries: list["Summary"], title: str) -> None:
    if not summaries:
        show(f"{title} launches no kernel: 0 modelled cycles.")
        return
    ranked = sorted(enumerate(summaries, 1), key=lambda pair: -pair[1].cycles)
    if len(ranked) > 1:
        table = new_table("launch", "kernel", "blocks", "modelled cycles")
        for number, summary in ranked[:_ROWS_SHOWN]:
            launch = summary.launch
            table.add_row(str(number), launch.kernel, str(launch.blocks), f"{summary.cycles:,}")
        total = sum(summary.cycles for summary in summaries)
        show(f"{len(ranked)} launches take {total:,} modelled cycles. The longest:", "", table, "")
    _show_summary(ranked[0][1], title)
    findings = (str(finding) for summary in summaries for finding in summary.launch.warnings)
    show(*(f"\nwarning: {finding}" for finding in dict.fromkeys(findings)))


def _show_summary(summary: "Summary", title: str) -> None:
    floor = summary.bandwidth_cycles
    show(
        _heading(summary, title),
        f"time       {summary.cycles:,} modelled cycles, {summary.microseconds:,.1f} us "
        f"at {summary.launch.soc.megahertz} MHz; the busiest pipe is {summary.limiting_pipe}",
        f"bandwidth  {summary.share(floor):.0%} of the limit, at which the {summary.gm_bytes:,} "
        f"bytes copied would take {floor:,} cycles",
        f"balance    {_describe_balance(summary)}",
        "",
        _pipe_table(summary),
        "",
        _line_table(summary),
    )


def _describe_balance(summary: "Summary") -> str:
    cores = summary.cores
    first = min(core.cycles for core in cores)
    parts = [f"{summary.balance:.0%}, on {len(cores)} of {summary.launch.device_cores} cores"]
    if first < summary.cycles:
        parts.append(f"the first ends at cycle {first:,}, and core {summary.last_core} is last")
    if waited := round(summary.barrier_cycles / len(cores)):
        parts.append(f"the average core waits {waited:,} cycles at sync_all")
    return "; ".join(parts)


def _pipe_table(summary: "Summary") -> Table:
    from ascot.tools.profile.timeline import PIPE_TITLES

    table = new_table("busy", *PIPE_TITLES.values())
    last = summary.last_core
    rows = {"average core": summary.cores, f"core {last}": (summary.cores[last],)}
    for label, cores in rows.items():
        shares = summary.pipe_shares(*cores)
        table.add_row(label, *(f"{shares[pipe.name]:.1%}" for pipe in PIPE_TITLES))
    for column in table.columns[1:]:
        column.justify = "right"
    return table


def _line_table(summary: "Summary") -> Table:
    table = new_table("busy", "pipe", "calls", "hottest lines", "")
    table.columns[0].justify = table.columns[2].justify = "right"
    table.columns[-1].max_width = _SOURCE_COLUMNS
    for line in summary.lines[:_ROWS_SHOWN]:
        share = summary.share(line.cycles, len(summary.cores))
        place = f"{Path(line.site[0]).name}:{line.site[1]}"
        table.add_row(f"{share:.1%}", line.pipe.name, f"{line.instructions:,}", place, line.source)
    return table

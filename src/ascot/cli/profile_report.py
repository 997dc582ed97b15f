"""What `ascot profile` prints and writes."""

from dataclasses import dataclass
from pathlib import Path

from rich.table import Table

from ascot.cli.common import new_table, show, show_json
from ascot.sim import Launch
from ascot.sim.findings import brief
from ascot.sim.timing.banks import ADVICE
from ascot.tools.profile.summary import Summary
from ascot.tools.profile.timeline import PIPE_TITLES, write_trace

_ROWS_SHOWN = 10
_SOURCE_COLUMNS = 72


@dataclass(frozen=True)
class Report:
    """The options that say what to print and to write."""

    as_json: bool
    trace: Path | None
    plot: Path | None

    def __call__(self, title: str, launches: list[Launch]) -> None:
        summaries = [Summary(launch) for launch in launches]
        if summaries:
            longest = max(summaries, key=lambda summary: summary.cycles)
            _write_files(longest, title, self.trace, self.plot)
        elif self.trace or self.plot:
            raise ValueError(f"{title} launches no kernel, so there is no timeline to write")
        if self.as_json:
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


def _heading(summary: Summary, title: str) -> str:
    launch = summary.launch
    return f"{title}: {launch.kernel}[{launch.blocks}] on {launch.soc.name}"


def _write_files(summary: Summary, title: str, trace: Path | None, plot: Path | None) -> None:
    if trace:
        write_trace(summary.launch, trace)
    if plot:
        from ascot.tools.profile.plot import plot as draw

        draw(summary, _heading(summary, title), plot)


def _show_launches(summaries: list[Summary], title: str) -> None:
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


def _show_summary(summary: Summary, title: str) -> None:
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
    if summary.conflicted_lines:
        show("", _conflict_table(summary))
        kinds = dict.fromkeys(line.conflict for line in summary.conflicted_lines[:_ROWS_SHOWN])
        show(*(f"{kind}: {ADVICE[kind]}" for kind in kinds))


def _describe_balance(summary: Summary) -> str:
    cores = summary.cores
    first = min(core.cycles for core in cores)
    parts = [f"{summary.balance:.0%}, on {len(cores)} of {summary.launch.device_cores} cores"]
    if first < summary.cycles:
        parts.append(f"the first ends at cycle {first:,}, and core {summary.last_core} is last")
    if waited := round(summary.barrier_cycles / len(cores)):
        parts.append(f"the average core waits {waited:,} cycles for other cores")
    return "; ".join(parts)


def _pipe_table(summary: Summary) -> Table:
    table = new_table("busy", *PIPE_TITLES.values())
    last = summary.last_core
    rows = {"average core": summary.cores, f"core {last}": (summary.cores[last],)}
    for label, cores in rows.items():
        shares = summary.pipe_shares(*cores)
        table.add_row(label, *(f"{shares[pipe.name]:.1%}" for pipe in PIPE_TITLES))
    for column in table.columns[1:]:
        column.justify = "right"
    return table


def _line_table(summary: Summary) -> Table:
    table = new_table("busy", "pipe", "calls", "hottest lines", "")
    table.columns[0].justify = table.columns[2].justify = "right"
    table.columns[-1].max_width = _SOURCE_COLUMNS
    for line in summary.lines[:_ROWS_SHOWN]:
        share = summary.share(line.cycles, len(summary.cores))
        place = brief(line.site)
        table.add_row(f"{share:.1%}", line.pipe.name, f"{line.instructions:,}", place, line.source)
    return table


def _conflict_table(summary: Summary) -> Table:
    table = new_table("lost", "of the line", "kind", "bank conflicts in UB", "")
    table.columns[0].justify = table.columns[1].justify = "right"
    table.columns[-1].max_width = _SOURCE_COLUMNS
    for line in summary.conflicted_lines[:_ROWS_SHOWN]:
        share = summary.share(line.conflict_cycles, len(summary.cores))
        place = brief(line.site)
        own = line.conflict_cycles / line.cycles
        table.add_row(f"{share:.1%}", f"{own:.0%}", line.conflict, place, line.source)
    return table

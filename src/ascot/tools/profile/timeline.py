"""When each instruction of a launch runs, and that as a trace for Perfetto."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from ascot.base.files import write_whole
from ascot.sim import Launch
from ascot.sim.findings import brief
from ascot.sim.pipes import Pipe
from ascot.sim.timing.replay import Task, replay

PIPE_TITLES = {
    Pipe.MTE2: "MTE2 (load)",
    Pipe.V: "V (vector)",
    Pipe.S: "S (scalar)",
    Pipe.MTE3: "MTE3 (store)",
}


class Span(NamedTuple):
    """In modelled cycles. One pipe's spans are in order, and do not overlap."""

    start: float
    end: float
    task: Task


def timeline(launch: Launch) -> dict[tuple[int, Pipe], list[Span]]:
    """The spans of each (core, pipe) that has any."""
    spans: defaultdict[tuple[int, Pipe], list[Span]] = defaultdict(list)

    def keep(core: int, task: Task, start: float, end: float) -> None:
        spans[core, task.pipe].append(Span(start, end, task))

    replay(launch.journal, launch.soc, keep)
    return dict(sorted(spans.items()))


def write_trace(launch: Launch, path: Path) -> None:
    """In the Trace Event format, with a process for each core and a thread for each pipe."""

    def nanoseconds(cycles: float) -> int:  # Perfetto's own unit, so that neighbours still abut
        return round(cycles * 1000 / launch.soc.megahertz)

    events: list[dict[str, Any]] = []
    for (core, pipe), spans in timeline(launch).items():
        # Perfetto reserves process 0, and wants thread numbers to be unique across processes.
        track = {"pid": core + 1, "tid": (core + 1) * len(Pipe) + pipe}
        names = {"process_name": f"core {core}", "thread_name": PIPE_TITLES[pipe]}
        events += [
            {"ph": "M", "name": key, "args": {"name": name}} | track for key, name in names.items()
        ]
        for start, end, task in spans:
            details = {"line": brief(task.site), "modelled cycles": round(end - start)}
            if task.gm_bytes:
                details["bytes"] = task.gm_bytes
            if task.conflict.kind:
                details[f"cycles of {task.conflict.kind} conflicts"] = round(task.conflict.cycles)
            if task.instructions > 1:
                details["calls"] = task.instructions
            begin = nanoseconds(start)
            times = {"ts": begin / 1000, "dur": (nanoseconds(end) - begin) / 1000}
            event = {"ph": "X", "name": task.name, "cat": pipe.name, "args": details}
            events.append(event | times | track)
    about = {"kernel": launch.kernel, "soc": launch.soc.name, "times": "modelled"}
    trace = {"traceEvents": events, "displayTimeUnit": "ns", "otherData": about}
    write_whole(path, json.dumps(trace, separators=(",", ":")))

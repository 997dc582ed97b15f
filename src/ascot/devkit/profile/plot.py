"""Draws a launch's timeline. Needs the `plot` extra."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from ascot.core.arrays import Array
from ascot.devkit.profile.summary import Summary
from ascot.devkit.profile.timeline import PIPE_TITLES, Span, timeline
from ascot.sim.pipes import Pipe

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = {Pipe.MTE2: "#0072b2", Pipe.V: "#e69f00", Pipe.S: "#cc79a7", Pipe.MTE3: "#009e73"}
_COLUMNS = 2000
# Beyond this many spans in a row, lines between them would hide them.
_MOST_OUTLINED = 100

_Timeline = Mapping[tuple[int, Pipe], Sequence[Span]]


def _shaded(spans: Sequence[Span], pipe: Pipe, cycles: int) -> Array:
    """A row of pixels, each as opaque as the pipe is busy in its time."""
    pixels = np.zeros((_COLUMNS, 4))
    pixels[:, :3] = to_rgb(_COLOURS[pipe])
    if spans:
        times = np.array([span[:2] for span in spans])
        done = np.repeat(np.cumsum([0, *np.diff(times).ravel()]), 2)[1:-1]
        busy = np.interp(np.linspace(0, cycles, _COLUMNS + 1), times.ravel(), done)
        pixels[:, 3] = (np.diff(busy) * _COLUMNS / cycles).clip(0, 1)
    return pixels


def _draw_one_core(axes: Axes, summary: Summary, spans: _Timeline, cycles: int) -> None:
    core = summary.last_core
    for row, pipe in enumerate(PIPE_TITLES):
        own = spans.get((core, pipe), ())
        extent = 0, cycles, row + 0.4, row - 0.4
        axes.imshow([_shaded(own, pipe, cycles)], aspect="auto", extent=extent)
        if len(own) <= _MOST_OUTLINED:
            axes.vlines([span.start for span in own], *extent[2:], "white", linewidth=0.6)
    shares = summary.pipe_shares(summary.cores[core])
    labels = [f"{title} {shares[pipe.name]:.0%}" for pipe, title in PIPE_TITLES.items()]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_title(f"core {core}, the last to finish", loc="left", size=10)


def _draw_all_cores(axes: Axes, summary: Summary, spans: _Timeline, cycles: int) -> None:
    cores = len(summary.cores)
    rows = [
        _shaded(spans.get((core, pipe), ()), pipe, cycles).astype(np.float32)
        for core in range(cores)
        for pipe in PIPE_TITLES
    ]
    axes.imshow(rows, aspect="auto", extent=(0, cycles, cores - 0.5, -0.5))
    axes.locator_params("y", integer=True, min_n_ticks=1)
    axes.set_ylabel("core")
    axes.set_title("every core, with its pipes in the same order", loc="left", size=10)


def plot(summary: Summary, title: str, path: Path) -> None:
    spans, cycles = timeline(summary.launch), max(summary.cycles, 1)
    figure = Figure(figsize=(10, 5.6), layout="constrained")
    one, every = figure.subplots(2, sharex=True, height_ratios=(2, 5))
    _draw_one_core(one, summary, spans, cycles)
    _draw_all_cores(every, summary, spans, cycles)
    every.set_xlim(0, cycles)
    every.xaxis.set_major_formatter("{x:,.0f}")
    every.set_xlabel("modelled cycles")
    reached = summary.share(summary.bandwidth_cycles)
    figure.suptitle(
        f"{title}\n{summary.cycles:,} modelled cycles, {summary.microseconds:,.1f} us, "
        f"{reached:.0%} of the GM bandwidth limit",
        size=11,
        parse_math=False,
    )
    figure.savefig(path, dpi=130)

"""Draws a launch's timeline. Needs the `plot` extra."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from ascot.base.arrays import Array
from ascot.sim.pipes import Pipe
from ascot.tools.figures import save_figure
from ascot.tools.profile.summary import Summary
from ascot.tools.profile.timeline import PIPE_TITLES, Span, timeline

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = {Pipe.MTE2: "#0072b2", Pipe.V: "#e69f00", Pipe.S: "#cc79a7", Pipe.MTE3: "#009e73"}
_COLUMNS = 1100  # no more than the picture has pixels
# Lines around a span that is a smaller part of the launch than this would hide it.
_LEAST_OUTLINED = 1 / 150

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


def _draw_band(axes: Axes, row: int, pixels: list[Array], cycles: int) -> None:
    extent = 0, cycles, row + 0.43, row - 0.43
    axes.imshow(pixels, aspect="auto", extent=extent, interpolation="nearest")


def _label(axes: Axes, bands: list[str], title: str) -> None:
    axes.set_yticks(range(len(bands)), bands)
    axes.set_ylim(len(bands) - 0.5, -0.5)
    axes.set_title(title, loc="left", size=10)


def _draw_one_core(axes: Axes, summary: Summary, spans: _Timeline, cycles: int) -> None:
    core = summary.last_core
    for row, pipe in enumerate(PIPE_TITLES):
        own = spans.get((core, pipe), ())
        _draw_band(axes, row, [_shaded(own, pipe, cycles)], cycles)
        wide = [span[:2] for span in own if span.end - span.start > cycles * _LEAST_OUTLINED]
        axes.vlines(np.unique(wide), row - 0.5, row + 0.5, "white", linewidth=0.6)
    shares = summary.pipe_shares(summary.cores[core])
    labels = [f"{title} {shares[pipe.name]:.0%}" for pipe, title in PIPE_TITLES.items()]
    _label(axes, labels, f"core {core}, the last to finish")


def _draw_all_cores(axes: Axes, summary: Summary, spans: _Timeline, cycles: int) -> None:
    cores = len(summary.cores)
    for row, pipe in enumerate(PIPE_TITLES):
        rows = [_shaded(spans.get((core, pipe), ()), pipe, cycles) for core in range(cores)]
        _draw_band(axes, row, rows, cycles)
    _label(axes, list(PIPE_TITLES.values()), f"cores 0 to {cores - 1}, downwards in each band")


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
    save_figure(figure, path, dpi=130)

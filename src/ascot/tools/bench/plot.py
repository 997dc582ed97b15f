"""Draws a benchmark's speed-ups. Needs the `plot` extra."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from ascot.tools.bench.libraries import TITLES
from ascot.tools.bench.measure import Row
from ascot.tools.figures import save_figure

_MARKERS = "osD^"


def plot(rows: Sequence[Row], title: str, path: Path) -> None:
    figure = Figure(figsize=(10, 1.6 + 0.22 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for (library, label), marker in zip(TITLES.items(), _MARKERS, strict=True):
        points = [
            (seconds / row.seconds, place)
            for place, row in enumerate(rows)
            if (seconds := row.fastest_of(library))
        ]
        if points:
            axes.plot(*zip(*points, strict=True), marker, label=label, markersize=5, alpha=0.85)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_xlabel("the peer's time over ascot's (right of the line, ascot is faster)")
    labels = [f"{row.operator}: {row.work}{', GPU' * (row.device == 'cuda')}" for row in rows]
    axes.set_yticks(range(len(rows)), labels, size=8)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.grid(alpha=0.3)
    figure.suptitle(title, size=10)
    figure.legend(loc="outside lower center", ncols=len(TITLES), frameon=False)
    save_figure(figure, path, dpi=110)

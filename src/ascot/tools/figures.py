"""Saving a plot. Needs the `plot` extra."""

from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure

from ascot.base.files import write_whole


def save_figure(figure: Figure, path: Path, dpi: int) -> None:
    """The suffix chooses the format. If writing fails, an older picture stays."""
    picture = BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=dpi)
    write_whole(path, picture.getvalue())

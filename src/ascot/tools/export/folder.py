"""Writing a folder whole or not at all."""

import tempfile
from collections.abc import Mapping
from pathlib import Path


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Create `folder`, or fill it if it is empty. `files` has each text by its relative path."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileExistsError(f"{folder} exists, and nothing is overwritten; name a new folder")
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    # An empty folder stays itself, since it may be someone's working directory.
    fills = folder.exists()
    with tempfile.TemporaryDirectory(
        prefix=".ascot-", dir=folder if fills else folder.parent
    ) as scratch:
        staged = Path(scratch, "staged")
        for path, text in files.items():
            (staged / path).parent.mkdir(parents=True, exist_ok=True)
            (staged / path).write_text(text, encoding="utf-8")
        for each in list(staged.iterdir()) if fills else [staged]:
            each.rename(folder / each.relative_to(staged))

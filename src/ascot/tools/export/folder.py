"""Writing a folder whole or not at all."""

import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ascot.ascendc.loader.cache import cache_dir, digest


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Create `folder`, or fill it if it is empty. `files` has each text by its relative path.

    A surrogate in a text stands for a byte that was not UTF-8, and is written as that byte.
    """
    try:
        is_taken = folder.exists() and (not folder.is_dir() or any(folder.iterdir()))
        if not is_taken:
            _write(folder.resolve(), files)
    except OSError as error:
        in_the_way = (each for each in folder.parents if each.is_file())
        reason = next((f"{each} is a file, not a folder" for each in in_the_way), error.strerror)
        raise OSError(f"cannot write {folder}: {reason}") from None
    if is_taken:
        raise FileExistsError(f"{folder} exists, and nothing is overwritten; name a new folder")


def _write(folder: Path, files: Mapping[str, str]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    # An empty folder stays itself, since it may be someone's working directory.
    fills = folder.exists()
    with tempfile.TemporaryDirectory(
        prefix=".ascot-", dir=folder if fills else folder.parent
    ) as scratch:
        staged = Path(scratch, "staged")
        for path, text in files.items():
            (staged / path).parent.mkdir(parents=True, exist_ok=True)
            (staged / path).write_bytes(text.encode("utf-8", "surrogateescape"))
        for each in list(staged.iterdir()) if fills else [staged]:
            each.rename(folder / each.relative_to(staged))


def cached_folder(name: str, files: Mapping[str, str]) -> Path:
    """Write the files to the cache, so that builds are reused and findings name files that last."""
    folder = cache_dir() / "texts" / digest(ascii(files)) / name
    with suppress(FileExistsError):
        write_folder(folder, files)
    return folder

"""The folder that keeps builds. Processes share it, so each entry is made under a lock."""

import fcntl
import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

# Some file systems round times this far, and so could hide a second edit.
_SETTLING_NANOSECONDS = 2 * 10**9
_IN_USE_SECONDS = 600


class CacheError(OSError):
    """The cache folder cannot be written to."""


def cache_dir() -> Path:
    """Return the folder that keeps builds. It may not exist yet."""
    return Path(
        os.environ.get("ASCOT_CACHE_DIR") or platformdirs.user_cache_dir("ascot")
    ).absolute()


def digest(*parts: object) -> str:
    """Return a name that stands for these bytes, and for the repr of anything else."""
    hashed = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        hashed.update(b"%d:%b" % (len(data), data))
    return hashed.hexdigest()[:32]


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CacheError(
            f"cannot write to the cache folder {cache_dir()}: {error.strerror}. "
            "Set ASCOT_CACHE_DIR to a folder that you can write to"
        ) from None


def write_whole(path: Path, data: bytes, mode: int = 0o644) -> None:
    """Write a file of the cache, so that no reader sees a part of it."""
    with _writing():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(data)
        os.chmod(file.name, mode)
        os.replace(file.name, path)


def _size_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.size")


def is_whole(path: Path) -> bool:
    """Say whether `cached` finished this file, and nothing has cut it short since."""
    try:
        return _size_file(path).read_bytes() == b"%d" % path.stat().st_size
    except OSError:
        return False


def cached(path: Path, make: Callable[[Path], object]) -> Path:
    """Return `path`, which has a folder of its own. If it is not whole, `make` writes it first.

    `make` is given another name to write to, because a process may have the old file mapped.
    """
    if is_whole(path):
        return path
    with _writing():
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = (path.parent / "lock").open("w")
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_whole(path):
            draft = path.with_stem("draft")
            make(draft)
            draft.replace(path)
            write_whole(_size_file(path), b"%d" % path.stat().st_size)
    return path


def cached_text(name: str, text: str) -> Path:
    """Return a file with this name and text, whose path lasts as long as the cache does."""
    data = os.fsencode(text)
    path = cache_dir() / "texts" / digest(name, data) / name
    return cached(path, lambda draft: write_whole(draft, data))


def keep_latest(folder: Path, count: int) -> None:
    """Delete the entries of `folder` but for the `count` that were touched last."""
    with suppress(OSError):  # another process may be at the same work
        touched = sorted((entry.stat().st_mtime, entry) for entry in folder.iterdir())
        for seconds, entry in touched[:-count]:
            if seconds < time.time() - _IN_USE_SECONDS:
                shutil.rmtree(entry)


def _stamp(path: str) -> list[int]:
    try:
        found = os.stat(path)
    except OSError:
        return [0]
    return [found.st_ctime_ns, found.st_mtime_ns, found.st_size, found.st_ino]


def remember(key: str, value: Any, files: Iterable[str], folders: Iterable[str], read: int) -> None:
    """Keep a JSON value until one of the paths changes. The files were read from time `read` on."""
    stamps = {file: _stamp(file) for file in files}
    if all(stamp[0] < read - _SETTLING_NANOSECONDS for stamp in stamps.values()):
        stamps |= {folder: _stamp(folder) for folder in folders}
        with suppress(CacheError):  # this only saves time
            write_whole(cache_dir() / "inputs" / key, json.dumps([value, stamps]).encode())


def recall(key: str) -> Any:
    """Return what `remember` kept, or None if it no longer holds."""
    try:
        value, stamps = json.loads((cache_dir() / "inputs" / key).read_bytes())
    except (OSError, ValueError):
        return None
    return value if all(_stamp(path) == stamp for path, stamp in stamps.items()) else None

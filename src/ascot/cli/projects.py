"""Finds the project that a name means, and runs its code."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path

from ascot.base.spelling import spelling
from ascot.catalog.project import open_project
from ascot.catalog.registry import cann_folder, is_installed, is_path


@contextmanager
def users_code() -> Iterator[None]:
    """What it prints stays out of the results, and a `sys.exit()` in it is not a success."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except SystemExit as stop:
        error = ValueError("an operator must not call sys.exit()")
        raise error.with_traceback(stop.__traceback__) from None


def enclosing_project() -> Path | None:
    """The project that the working folder is in, as a relative path."""
    with suppress(OSError, ValueError):
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / "pyproject.toml").is_file():
                return Path(os.path.relpath(open_project(folder).folder))
    return None


def folder_named(name: str) -> Path | None:
    """A project's folder here, in any spelling: `ascot new MyOp` makes my_op."""
    folders = sorted(file.parent for file in Path().glob("*/pyproject.toml"))
    alike = (each for each in folders if spelling(each.name) == spelling(name))
    return min(alike, key=lambda each: each.name != name, default=None)


def project_meant(text: str) -> str | None:
    """The path for "NAME" or "FOLDER:NAME": a folder here, or the project that this one is in."""
    name, colon, rest = text.partition(":")
    if folder := folder_named(name):
        return f"./{folder}{colon}{rest}"
    if folder := enclosing_project():
        with suppress(ValueError):
            return f"{folder}:{open_project(folder).find(text)}"
    return None


def names_a_record(text: str) -> bool:
    """Whether it is the name of an installed operator or a project, which an export may share."""
    return not is_path(text) and (is_installed(text) or project_meant(text) is not None)


def folder_meant(text: str) -> Path | None:
    """The CANN operator folder that an OP means, if it means one."""
    is_there = os.path.isdir(os.path.expanduser(text))
    return cann_folder(text) if is_there and not names_a_record(text) else None

"""An operator project on disk: its pyproject.toml, and loading its operators in place."""

import hashlib
import importlib.util
import os
import re
import sys
import tomllib
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from ascot.base.blame import blame
from ascot.base.spelling import spelling
from ascot.runtime.operator import Operator

FORMAT = 1
GROUP = "ascot.operators"

_TARGET = re.compile(r"\s*(?P<package>\w+)(?P<module>(\.\w+)*)\s*:\s*(?P<record>\w+)\s*", re.ASCII)


@dataclass(frozen=True)
class Project:
    folder: Path
    # pyproject.toml, as read.
    settings: dict[str, Any]
    # The folder of its one Python package.
    package: Path
    # For each operator, its module below the package (".definition") and its record's name.
    targets: dict[str, tuple[str, str]]

    def find(self, name: str) -> str:
        """The name of an operator of its, from any spelling."""
        for known in self.targets:
            if spelling(known) == spelling(name):
                return known
        raise ValueError(f"{self.folder} has no operator {name!r}, only {', '.join(self.targets)}")

    def load(self, name: str) -> Operator:
        module, record = self.targets[name]
        # Python trusts bytecode until the source's size or whole second changes, which an edit
        # between two runs may not do.
        writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            loaded = import_module(self._import_package() + module)
        except (Exception, SystemExit) as error:
            hint = ""
            if isinstance(error, ModuleNotFoundError) and error.name == self.package.name:
                hint = "; import the project's own modules relatively, as in `from .tiling import`"
            raise ValueError(f"{name} does not load: {blame(error)}{hint}") from error
        finally:
            sys.dont_write_bytecode = writes_none
        source = str(self.folder / "pyproject.toml")
        if not hasattr(loaded, record):
            raise ValueError(f"{source} lists {name}, but {loaded.__file__} has no {record}")
        return check_entry(getattr(loaded, record), name, source)

    def _import_package(self) -> str:
        """Under a name of its own, since an installed copy or another project may have its."""
        alias = f"{self.package.name}_{hashlib.sha256(os.fsencode(self.package)).hexdigest()[:8]}"
        if alias not in sys.modules:
            spec = importlib.util.spec_from_file_location(alias, self.package / "__init__.py")
            assert spec and spec.loader
            module = sys.modules[alias] = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(module)
            except BaseException:
                del sys.modules[alias]
                raise
        return alias


def check_entry(found: object, name: str, source: str) -> Operator:
    if not isinstance(found, Operator):
        raise ValueError(f"{source}: {name} is a {type(found).__name__}, not an ascot.Operator")
    if spelling(found.name) != spelling(name):
        raise ValueError(f"{source} lists {name}, but that record's name is {found.name}")
    return found


def _lookup(settings: Any, *keys: str) -> Any:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def _check_format(file: Path, settings: dict[str, Any]) -> None:
    version = _lookup(settings, "tool", "ascot", "format")
    if version is None:
        raise ValueError(f"{file} is not an operator project's: it lacks [tool.ascot] format = 1")
    if type(version) is not int or version != FORMAT:
        advice = "upgrade ascot" if type(version) is int and version > FORMAT else "correct it"
        raise ValueError(f"{file} has format {version!r}, but this ascot reads {FORMAT}; {advice}")


def open_project(path: str | os.PathLike[str]) -> Project:
    """Reads the folder's pyproject.toml, and runs none of its code."""
    folder = Path(path).expanduser().resolve()
    folder = folder.parent if folder.name == "pyproject.toml" else folder
    file = folder / "pyproject.toml"
    if not file.is_file() and (folder / "op_host").is_dir():
        raise FileNotFoundError(
            f"{path} is a CANN operator folder, and this command needs a project. A folder works "
            "with verify, tiling, profile and example"
        )
    if not file.is_file():
        raise FileNotFoundError(
            f"{path} is not an operator project: there is no {file}; `ascot new NAME` makes one. "
            "Nor is it a CANN operator folder, which has op_host/ and op_kernel/"
        )
    try:
        settings = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None
    _check_format(file, settings)
    entries = _lookup(settings, "project", "entry-points", GROUP)
    if not isinstance(entries, dict) or not entries:
        raise ValueError(f'{file} lists no operator under [project.entry-points."{GROUP}"]')
    targets, packages = {}, set()
    for name, target in entries.items():
        if not (parts := _TARGET.fullmatch(str(target))):
            raise ValueError(f'{file}: {name} is {target!r}; write "package.module:RECORD"')
        targets[name] = parts["module"], parts["record"]
        packages.add(parts["package"])
    package, *others = sorted(packages)
    if others:
        raise ValueError(
            f"{file}: a project has one package, but it names {package} and {others[0]}"
        )
    for place in (folder / "src" / package, folder / package):
        if (place / "__init__.py").is_file():
            return Project(folder, settings, place, targets)
    raise FileNotFoundError(f"{file} names {package}, but there is no {package}/__init__.py")

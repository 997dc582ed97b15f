"""`load`: an Ascend C file as a module whose entry points launch like Python kernels."""

import ctypes
import functools
import linecache
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from ascot import asc
from ascot.ascendc.loader.arguments import Arguments, Parameter, read_parameters
from ascot.ascendc.loader.compiler import Options, compile_source, link, open_library
from ascot.ascendc.loader.entries import Entry, ExportEntries
from ascot.ascendc.loader.launching import launch
from ascot.ascendc.loader.options import kernel_options, template_argument, user_macros
from ascot.sim.device import active_device, default_device
from ascot.sim.launch import Launch
from ascot.sim.soc import Architecture

StrPath = str | os.PathLike[str]


class _Compiled(NamedTuple):
    run: Any
    parameters: list[Parameter]


class Module:
    """A loaded file. Each of its `__global__` functions is an attribute."""

    def __init__(self, path: Path, options: Options, template_args: Sequence[str] = ()) -> None:
        self._path = path
        self._options = options
        self._template_args = list(template_args)
        self._builds: dict[Architecture, dict[str, _Compiled]] = {}
        self._entries()

    def _entries(self) -> dict[str, _Compiled]:
        """Return the build for the active device: macros tell a kernel which chip it is on."""
        architecture = (active_device() or default_device()).soc.architecture
        if architecture not in self._builds:
            self._builds[architecture] = self._compile(architecture)
        return self._builds[architecture]

    def _compile(self, architecture: Architecture) -> dict[str, _Compiled]:
        options = kernel_options(self._options, architecture, self._template_args)
        made = compile_source(self._path, options, ExportEntries(tuple(self._template_args)))
        linecache.checkcache()  # findings quote their line, and the file may have been edited
        found = [Entry(*fields) for fields in made.notes]
        entries = [entry for entry in found if entry.takes(self._template_args)]
        if not found:
            raise ValueError(f"load: {self._path} defines no __global__ function")
        if not entries or (self._template_args and not any(entry.template for entry in entries)):
            needs = "; ".join(
                f"{entry.name} takes <{', '.join(entry.template)}>"
                if entry.template
                else f"{entry.name} is no template"
                for entry in found
            )
            raise ValueError(f"load: template_args is {self._template_args}, but {needs}")
        library = open_library(link([made.object]), self._path)
        compiled = {}
        for entry in entries:
            number = found.index(entry)
            if sum(each.name == entry.name for each in entries) > 1:
                raise ValueError(f"load: {self._path} has two entry points named {entry.name}")
            run, describe = library[f"ascot_run_{number}"], library[f"ascot_parameters_{number}"]
            run.restype = ctypes.c_bool
            compiled[entry.name] = _Compiled(run, read_parameters(describe, entry.parameters))
        return compiled

    def _entry(self, name: str) -> _Compiled:
        entries = self._entries()
        if name not in entries:
            raise AttributeError(
                f"{self._path.name} has no entry point {name}, only {', '.join(entries)}. "
                "One that is a template needs template_args that fit it."
            )
        return entries[name]

    def __getattr__(self, name: str) -> "EntryPoint":
        if name.startswith("__"):  # Python's own protocols
            raise AttributeError(name)
        self._entry(name)
        return EntryPoint(self, name)

    def __dir__(self) -> list[str]:
        return list(self._entries())

    def __repr__(self) -> str:
        return f"<Ascend C module {self._path}: {', '.join(dir(self))}>"


class EntryPoint:
    """A `__global__` function: launch it as `entry[blocks](...)`."""

    def __init__(self, module: Module, name: str) -> None:
        self._module = module
        self.__name__ = name

    @property
    def source(self) -> Path:
        """The file that defines it."""
        return self._module._path

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        name = self.__name__
        raise TypeError(f"{name}: a launch needs a block count, as in {name}[8](...)")

    def __getitem__(self, blocks: int | tuple[int, object]) -> Callable[..., Launch]:
        return functools.partial(self._launch, blocks[0] if isinstance(blocks, tuple) else blocks)

    def _launch(
        self, blocks: int, /, *args: Any, tiling_key: int = 0, auto_sync: bool = True, **named: Any
    ) -> Launch:
        name = self.__name__
        if named:
            raise TypeError(f"{name}: C++ arguments go by position, but got {', '.join(named)}=")
        run, parameters = self._module._entry(name)
        arguments = Arguments(name, parameters, args)
        key = asc.Field(asc.uint64).convert(tiling_key, f"{name}: tiling_key")
        caller = sys._getframe(1)
        site = caller.f_code.co_filename, caller.f_lineno
        return launch(name, run, arguments, key, blocks, site, auto_sync)


def load(
    path: StrPath,
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[StrPath] = (),
    template_args: Sequence[object] = (),
    tiling: type[asc.Struct] | None = None,
) -> Module:
    """Compile an Ascend C file for the simulator; launch with `module.name[blocks](...)`.

    The values of `defines`, and the `template_args` of entry points that are templates, are C++
    text, numbers or dtypes. `tiling` defines the struct that GET_TILING_DATA reads. The kernel runs
    as native code in this process, so load only what you would compile and run.
    """
    source = Path(path).expanduser().absolute()
    if not source.is_file():
        raise FileNotFoundError(f"load: there is no file {source}")
    for name, value in {"include_dirs": include_dirs, "template_args": template_args}.items():
        if isinstance(value, str) or not isinstance(value, Iterable):
            raise TypeError(f"load: {name} must be a list, as in [{value!r}]")
    directories = [Path(directory).expanduser().absolute() for directory in include_dirs]
    for directory in directories:
        if not directory.is_dir():
            raise FileNotFoundError(f"load: include_dirs has {directory}, which is not a folder")
    arguments = list(map(template_argument, template_args))
    return Module(source, Options(user_macros(defines or {}, tiling), directories), arguments)

"""Ascend C in, to run on the simulator, and out, from Python kernels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ascot.ascendc.loader.module import load
    from ascot.ascendc.loader.toolchain import CompileError
    from ascot.ascendc.translate.kernels import export
    from ascot.ascendc.translate.source import ExportError

__all__ = ["CompileError", "ExportError", "export", "load"]

# These load on first use, so that a command which only starts a worker starts quickly.
_MODULES = {
    "load": "loader.module",
    "CompileError": "loader.toolchain",
    "export": "translate.kernels",
    "ExportError": "translate.source",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""Ascend C in, to run on the simulator, and out, from Python kernels."""

from ascot.ascendc.loader.module import load
from ascot.ascendc.loader.toolchain import CompileError
from ascot.ascendc.translate.kernels import export
from ascot.ascendc.translate.source import ExportError

__all__ = ["CompileError", "ExportError", "export", "load"]

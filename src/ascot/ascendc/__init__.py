"""Ascend C on the simulator."""

from ascot.ascendc.compiler import CompileError
from ascot.ascendc.module import load

__all__ = ["CompileError", "load"]

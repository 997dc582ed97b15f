"""Ascend NPU operators on NumPy and PyTorch, and a toolkit to write your own with no NPU."""

from importlib import import_module
from types import ModuleType

from ascot.base.cpu import get_num_threads, set_num_threads
from ascot.base.errors import AclError
from ascot.catalog.registry import get_operator
from ascot.ops.masked_scatter.api import masked_scatter
from ascot.ops.select_with_bytes_mask.api import select_with_bytes_mask
from ascot.ops.sign.api import sign
from ascot.ops.stateless_random_uniform.api import stateless_random_uniform
from ascot.record.case import Case
from ascot.runtime.operator import Operator

__version__ = "0.1.0"

__all__ = [
    "AclError",
    "Case",
    "Operator",
    "get_num_threads",
    "get_operator",
    "masked_scatter",
    "select_with_bytes_mask",
    "set_num_threads",
    "sign",
    "stateless_random_uniform",
]

_LOADED_ON_FIRST_USE = ("aclnn", "aclrand", "asc", "ascendc", "kit", "sim", "torch")


def __getattr__(name: str) -> ModuleType:
    if name in _LOADED_ON_FIRST_USE:
        return import_module(f"ascot.{name}")
    raise AttributeError(f"module 'ascot' has no attribute {name!r}")

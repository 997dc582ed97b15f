"""How Ascend C spells the Python kernel API's names and values."""

from enum import IntEnum
from typing import Any

from ascot import asc
from ascot.asc import registry
from ascot.asc.registry import DECLARED_TYPES, ENTRIES, METHODS

__all__ = ["C_TYPES", "ENTRIES", "METHODS", "cpp_literal"]

C_TYPES = {asc.DataType(name): c_type for name, c_type in registry.C_TYPES.items()}


def cpp_literal(value: Any) -> str:
    """Spell a default value for code inside the namespace AscendC."""
    if isinstance(value, IntEnum):
        declared = DECLARED_TYPES[type(value)]
        return f"{declared.c_name}::{value.name}" if declared.scoped else value.name
    if type(value) in DECLARED_TYPES:
        return f"{DECLARED_TYPES[type(value)].c_name}()"
    if value is None:
        return "nullptr"
    return str(value).lower() if isinstance(value, bool) else repr(value)

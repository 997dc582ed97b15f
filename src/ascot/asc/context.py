"""How an API call finds its core and its source line, and checks its plain arguments."""

import os
from collections.abc import Callable
from enum import Enum
from types import FrameType
from typing import Any, NoReturn, TypeVar

from ascot import _machine
from ascot.asc.dtypes import DataType, as_element
from ascot.sim.core import Core
from ascot.sim.findings import Site

API_DIRECTORY = os.path.dirname(__file__) + os.sep
_MAX_INT32 = 2**31 - 1
# In bytes, an offset this large still fits the machine's 64 bits.
MAX_OFFSET = 2**59

T = TypeVar("T")
E = TypeVar("E", bound=Enum)


def blames_caller(frame: FrameType) -> bool:
    """Whether a frame is in a module of helpers, whose faults and time are their callers'."""
    return "_BLAMES_CALLER" in frame.f_globals


def _site_of(frame: FrameType) -> Site | None:
    """Return a frame's line, unless it belongs to the API or to a helper."""
    file = frame.f_code.co_filename
    if file.startswith(API_DIRECTORY) or blames_caller(frame):
        return None
    return file, frame.f_lineno


# Returns the running core, with its `site` moved to the kernel line that made this call.
current: Callable[[], Core] = _machine.current


def not_modelled(core: Core, what: str) -> NoReturn:
    """Fail for something that a chip may well do."""
    core.fail("unsupported", f"The simulator does not model {what}.")


def integer(core: Core, name: str, value: Any, low: int = 0, high: int = _MAX_INT32) -> int:
    """Return `value` as an int in [low, high]. A whole float passes: pyasc's `/` gives those."""
    if type(value) is not int:
        if not hasattr(value, "__float__") or not float(value).is_integer():
            core.fail("invalid-argument", f"{name} must be an integer, got {value!r}.")
        value = int(value)
    if not low <= value <= high:
        core.fail("invalid-argument", f"{name} must be {low} to {high}, got {value}.")
    result: int = value
    return result


def offset_of(core: Core, name: str, value: Any) -> int:
    """Return `value` as an offset of either sign. Bounds are checked at the access."""
    return integer(core, name, value, -MAX_OFFSET, MAX_OFFSET)


def scalar_of(core: Core, value: Any, dtype: DataType) -> Any:
    """Return a scalar operand as an element of `dtype`."""
    try:
        return as_element(value, dtype)
    except (TypeError, OverflowError) as error:
        problem = str(error)
    core.fail("invalid-argument", f"Bad scalar: {problem}.")


def instance(core: Core, name: str, value: object, kind: type[T]) -> T:
    """Return `value`, which must be a `kind`."""
    if not isinstance(value, kind):
        got = type(value).__name__
        core.fail("invalid-argument", f"{name} must be a {kind.__name__}, got {got}.")
    return value


def member(core: Core, name: str, value: object, kind: type[E]) -> E:
    """Return `value`, a member of `kind` or its number, as the member."""
    if type(value) is int and value in {choice.value for choice in kind}:
        return kind(value)
    return instance(core, name, value, kind)


_machine.registry.update(site_of=_site_of, scalar_of=scalar_of, DataType=DataType)

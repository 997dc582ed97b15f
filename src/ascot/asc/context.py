"""How an API call finds its core and its source line, and checks its plain arguments."""

import os
import sys
from enum import Enum
from types import FrameType
from typing import Any, NoReturn, TypeVar

from ascot.asc.dtypes import DataType, as_element
from ascot.sim.core import Core, running

API_DIRECTORY = os.path.dirname(__file__) + os.sep
_MAX_INT32 = 2**31 - 1

T = TypeVar("T")
E = TypeVar("E", bound=Enum)


def blames_caller(frame: FrameType) -> bool:
    """Whether a frame is in a module of helpers, whose faults and time are their callers'."""
    return "_BLAMES_CALLER" in frame.f_globals


def current() -> Core:
    """Return the running core, with its `site` moved to the kernel line that made this call."""
    core = running.core
    if core is None:
        raise RuntimeError("this call works only in a kernel; launch one as kernel[blocks](...)")
    if core.site_is_given:
        return core
    frame: FrameType | None = sys._getframe(2)
    while frame:
        # Python finds a line number by scanning the function, so remember the answers. They are
        # filed under the bytecode offset alone, because hashing a code object is slow too.
        code = frame.f_code
        for known, site in core.known_sites[frame.f_lasti]:  # noqa: B007
            if known is code:
                break
        else:
            ours = code.co_filename.startswith(API_DIRECTORY) or blames_caller(frame)
            site = None if ours else (code.co_filename, frame.f_lineno)
            core.known_sites[frame.f_lasti].append((code, site))
        if site:
            core.site = site
            break
        frame = frame.f_back
    return core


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
    return integer(core, name, value, -(2**63), 2**64)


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

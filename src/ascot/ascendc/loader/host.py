"""Host functions: C++ calls `ascot::Host(name, ...)`, and the Python function so named answers."""

import ctypes
import functools
import importlib
import inspect
import itertools
import os
import struct
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar

from ascot.ascendc.loader.stack import frames_of, users_site, users_sites
from ascot.sim.findings import Finding, KernelError, Kind, Site

Function = TypeVar("Function", bound=Callable[..., Any])

HOST = -1  # the `core` of a finding in host code
UNKNOWN_SITE = "<host code>", 0

_READERS: dict[object, Callable[[int], Any]] = {
    int: int,
    bool: bool,
    float: lambda word: struct.unpack("d", struct.pack("q", word))[0],
    str: lambda word: os.fsdecode(ctypes.string_at(word)) if word else "",
}
_functions: dict[str, tuple[Callable[..., Any], list[Callable[[int], Any]]]] = {}
_calls = threading.local()

# Modules to import, in this order, until one has the function that is called.
services: list[str] = []


@dataclass(frozen=True)
class Caller:
    """The stack of a call from C++. Finding its line takes a program, so it is put off."""

    return_addresses: tuple[int, ...]

    @property
    def site(self) -> Site:
        return _site(self.return_addresses)

    @property
    def outer_site(self) -> Site:
        """The line that called the function which `site` is in."""
        sites = users_sites(frames_of(self.return_addresses))
        return next(itertools.islice(sites, 1, None), self.site)


@functools.lru_cache(maxsize=1024)
def _site(return_addresses: tuple[int, ...]) -> Site:
    return users_site(frames_of(return_addresses)) or UNKNOWN_SITE


def host_function(function: Function) -> Function:
    """Let C++ call this by its name. Each parameter is an int, bool, float or str."""
    parameters = inspect.signature(function, eval_str=True).parameters.values()
    _functions[function.__name__] = function, [_READERS[each.annotation] for each in parameters]
    return function


def caller() -> Caller:
    """Return the place that the running host function was called from."""
    found: Caller = _calls.caller
    return found


def host_fail(kind: Kind, message: str, fix: str = "") -> NoReturn:
    """Raise a finding at the line that called the running host function."""
    raise KernelError(Finding(kind, *caller().site, HOST, message, fix))


def store(address: int, value: Any) -> None:
    """Write a ctypes value to an out-parameter."""
    ctypes.memmove(address, ctypes.byref(value), ctypes.sizeof(value))


@functools.cache
def lasting(text: str) -> int:
    """Return the address of a C string that is never freed."""
    strdup = ctypes.CDLL(None).strdup
    strdup.restype = ctypes.c_size_t
    return int(strdup(os.fsencode(text)))


def _abort(error: BaseException) -> NoReturn:
    traceback.print_exception(error)
    os.abort()


# No exception can pass through C++, so one ends the process. A worker reports it to its parent.
give_up: Callable[[BaseException], NoReturn] = _abort


def _serve(name_bytes: bytes, words: Any, frames: Any, depth: int) -> int:
    outer = getattr(_calls, "caller", None)
    try:
        _calls.caller = Caller(tuple(frames[:depth]))
        name = name_bytes.decode()
        while name not in _functions and services:
            importlib.import_module(services.pop(0))
        if name not in _functions:
            host_fail("unsupported", f"{name} works only in a program that `ascot run` runs.")
        function, readers = _functions[name]
        return int(function(*(read(words[index]) for index, read in enumerate(readers))) or 0)
    except BaseException as error:
        give_up(error)
    finally:
        _calls.caller = outer


SERVER = ctypes.CFUNCTYPE(
    ctypes.c_int64,
    *(ctypes.c_char_p, ctypes.POINTER(ctypes.c_int64)),
    *(ctypes.POINTER(ctypes.c_size_t), ctypes.c_int),
)(_serve)


class Fault(ctypes.Structure):
    """ascot::Fault. Its texts are addresses."""

    _fields_ = tuple((name, ctypes.c_size_t) for name in ("file", "line", "kind", "message", "fix"))


@host_function
def HostFault(address: int) -> None:
    """Report a failed assertion, or a fault that the compiler's checks found in host code."""
    fault = Fault.from_address(address)
    file, kind, message = map(_READERS[str], (fault.file, fault.kind, fault.message))
    raise KernelError(Finding(kind, file, fault.line, HOST, message))

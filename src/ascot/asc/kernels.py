"""`@jit`: launching a Python function as a kernel."""

from __future__ import annotations

import copy
import functools
import inspect
import sys
from collections.abc import Callable
from types import MethodType
from typing import Any, Generic, TypeVar, overload

import numpy as np

from ascot.asc.context import current
from ascot.asc.dtypes import DataType
from ascot.asc.memory.tensors import GlobalAddress
from ascot.asc.misuse import fail_if_misuse
from ascot.asc.registry import handwritten
from ascot.asc.structs import Struct
from ascot.sim.core import Core
from ascot.sim.device import run_kernel
from ascot.sim.findings import KernelError
from ascot.sim.launch import Launch
from ascot.sim.memory import is_array, is_array_list, pointed_to

T = TypeVar("T")

# pyasc also takes these among a launch's keywords. Only the two about synchronisation matter here.
_COMPILER_OPTIONS = """
    always_compile auto_sync auto_sync_log bisheng_options capture_exceptions debug insert_sync
    ir_multithreading kernel_type matmul_cube_only opt_level print_ir_before_all run_passes
    strip_loc verify_sync
"""

static_range = range


class ConstExpr(Generic[T]):
    """Marks a compile-time parameter, as in `tile: ConstExpr[int]`. `ConstExpr(x)` is just `x`."""

    def __new__(cls, value: T) -> T:  # type: ignore[misc]
        return value

    @staticmethod
    def unwrap(value: T) -> T:
        """Return `value`, which was never wrapped."""
        return value


@handwritten("GetBlockIdx")
def get_block_idx() -> int:
    """Return this block's number, from 0."""
    return current().index


@handwritten("GetBlockNum")
def get_block_num() -> int:
    """Return the number of blocks in this launch."""
    return current().grid.launch.blocks


class Kernel:
    """A `@jit` function: launch it as `kernel[blocks](...)`, or call it from another kernel.

    `fn` is the plain function.
    """

    def __init__(self, fn: Callable[..., Any], options: dict[str, Any]) -> None:
        functools.update_wrapper(self, fn)
        self.fn = fn
        self.options = options

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.fn(*args, **kwargs)

    def __get__(self, owner: object, kind: type | None = None) -> Any:
        return self if owner is None else Kernel(MethodType(self.fn, owner), self.options)

    def __getitem__(self, blocks: int | tuple[int, object]) -> Callable[..., Launch]:
        return functools.partial(self._launch, blocks[0] if isinstance(blocks, tuple) else blocks)

    def _launch(self, blocks: int, /, *args: Any, **kwargs: Any) -> Launch:
        name, signature = self.fn.__name__, inspect.signature(self.fn)
        given = (kwargs.keys() & _COMPILER_OPTIONS.split()) - signature.parameters.keys()
        options = self.options | {option: kwargs.pop(option) for option in given}
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{name}: {error}") from None
        for argument, value in bound.arguments.items():
            bound.arguments[argument] = _prepare(name, signature.parameters[argument], value)
        prepared, named = bound.args, bound.kwargs

        def body(core: Core) -> None:
            if options.get("insert_sync"):
                core.grid.insert_every_event()
            try:
                self.fn(*map(_by_value, prepared), **{k: _by_value(v) for k, v in named.items()})
            except KernelError:
                raise
            except Exception as error:
                core.settle()  # A race that was left open may be the cause.
                fail_if_misuse(core, error)
                error.add_note(f"Raised in kernel {name}, on core {core.index}.")
                raise

        caller = sys._getframe(1)
        site = caller.f_code.co_filename, caller.f_lineno
        return run_kernel(name, body, blocks, site, options.get("auto_sync") is not False)


def _by_value(argument: Any) -> Any:
    return copy.copy(argument) if isinstance(argument, Struct) else argument


def _prepare(kernel: str, parameter: inspect.Parameter, value: Any) -> Any:
    """Turn a host argument into what the kernel sees."""
    name = parameter.name
    if parameter.kind is parameter.VAR_POSITIONAL:
        each = parameter.replace(kind=parameter.POSITIONAL_ONLY)
        return tuple(_prepare(kernel, each, item) for item in value)
    if isinstance(value, np.generic):
        return value.item() if value.dtype.kind in "biu" else value
    if is_array(value) or is_array_list(value):
        array = pointed_to(value, kernel, name)
        try:
            return GlobalAddress(array, 0, DataType(array.dtype))
        except (TypeError, ValueError) as error:
            raise TypeError(f"{kernel}: {name}: {error}") from None
    annotation = getattr(parameter.annotation, "__name__", str(parameter.annotation))
    if annotation.endswith("GlobalAddress") and value is not None:
        raise TypeError(f"{kernel}: {name} must be an array or tensor, got {type(value).__name__}")
    return value


@overload
def jit(fn: type[T], /) -> type[T]: ...  # type: ignore[overload-overlap]
@overload
def jit(fn: Callable[..., Any], /, **options: Any) -> Kernel: ...
@overload
def jit(**options: Any) -> Callable[[Callable[..., Any]], Kernel]: ...
def jit(fn: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Make a function a kernel, with or without compiler options. A class is left as it is.

    Of the options, `auto_sync=False` leaves every event to the kernel, and `insert_sync=True`
    supplies them all. The others change nothing.
    """
    if fn is None:
        return functools.partial(jit, **options)
    if not callable(fn):
        raise TypeError(f"jit decorates a function, got {fn!r}; give options by keyword")
    return fn if isinstance(fn, type) else Kernel(fn, options)

"""Atomic updates of GM: by copies out of UB, and on a 950 by the scalar unit.

Atomics of one kind do not race with one another, but they do race with reads and plain writes.
Blocks run in a fixed order here, so a float sum always comes out the same. On a chip the order
varies, and so do the sum's last bits, unless the kernel fixes the order with `wait_pre_block`.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

import numpy as np

from ascot import _machine
from ascot.asc.context import current, member, scalar_of
from ascot.asc.dtypes import DataType
from ascot.asc.memory.cache import tensor_of
from ascot.asc.memory.tensors import GlobalAddress
from ascot.asc.registry import ENTRIES, INT32, by_chip, enumeration, handwritten
from ascot.sim.checks.faults import Use
from ascot.sim.core import Core

_MODE, _DTYPE, _CONFIG = "atomic mode", "atomic dtype", "atomic store config"
_MEANINGS = {Use.ATOMIC_ADD: np.add, Use.ATOMIC_MAX: np.maximum, Use.ATOMIC_MIN: np.minimum}
_COPIED = "int8 int16 float16 bfloat16 int32 float32"
_SUMS, _EXTREMES = by_chip(_COPIED, "int16 float16 float32"), by_chip(_COPIED, "")
_WORDS = f"{INT32} int64 uint64"
_SCALARS, _SWAPPED = by_chip("", "", f"{_WORDS} float32"), by_chip("", "", "uint32 uint64")


def _combine(core: Core, old: memoryview, added: memoryview) -> None:
    dtype = core.registers[_DTYPE].numpy
    count = len(old) // dtype.itemsize
    target = np.frombuffer(old, dtype, count)
    _MEANINGS[core.modes[_MODE]](target, np.frombuffer(added, dtype, count), out=target)


_machine.registry["combine"] = _combine


def _set_type(name: str, dtype: DataType) -> Core:
    core, dtype = current(), DataType(dtype)
    ENTRIES[name].require(core, dtype)
    core.registers[_DTYPE] = dtype
    return core


def _switch_on(name: str, use: Use, dtype: DataType) -> None:
    core = _set_type(name, dtype)
    core.set_mode(_MODE, use, "set_atomic_none")
    core.set_store_use(use)


@handwritten("SetAtomicAdd", dtypes=_SUMS, template=("dtype",))
def set_atomic_add(dtype: DataType) -> None:
    """Make later copies to GM add to what is there, as elements of `dtype`."""
    _switch_on("set_atomic_add", Use.ATOMIC_ADD, dtype)


@handwritten("SetAtomicMax", dtypes=_EXTREMES, template=("dtype",))
def set_atomic_max(dtype: DataType) -> None:
    """Make later copies to GM keep the larger value, as elements of `dtype`."""
    _switch_on("set_atomic_max", Use.ATOMIC_MAX, dtype)


@handwritten("SetAtomicMin", dtypes=_EXTREMES, template=("dtype",))
def set_atomic_min(dtype: DataType) -> None:
    """Make later copies to GM keep the smaller value, as elements of `dtype`."""
    _switch_on("set_atomic_min", Use.ATOMIC_MIN, dtype)


@handwritten("SetAtomicType", dtypes=_SUMS, template=("dtype",))
def set_atomic_type(dtype: DataType) -> None:
    """Change the dtype that atomic copies compute in."""
    _set_type("set_atomic_type", dtype)


@handwritten("SetAtomicNone", aliases=("DisableDmaAtomic",))
def set_atomic_none() -> None:
    """Make copies to GM plain again. An atomic mode that is left set at the end is a `leak`."""
    core = current()
    core.clear_mode(_MODE)
    core.set_store_use(Use.WRITE)


@enumeration()
class AtomicDtype(IntEnum):
    """The dtype in `set_store_atomic_config`."""

    ATOMIC_NONE = 0
    ATOMIC_F32 = 1
    ATOMIC_F16 = 2
    ATOMIC_S16 = 3
    ATOMIC_S32 = 4
    ATOMIC_S8 = 5
    ATOMIC_BF16 = 6


@enumeration()
class AtomicOp(IntEnum):
    """The operation in `set_store_atomic_config`."""

    ATOMIC_SUM = 0


@handwritten("SetStoreAtomicConfig", template=("atomic_type", "atomic_op"))
def set_store_atomic_config(atomic_type: AtomicDtype, atomic_op: AtomicOp) -> None:
    """Set the register of the scalar unit's atomic stores. No call of the API makes one."""
    core = current()
    core.registers[_CONFIG] = (
        int(member(core, "type", atomic_type, AtomicDtype)),
        int(member(core, "op", atomic_op, AtomicOp)),
    )


@handwritten("GetStoreAtomicConfig")
def get_store_atomic_config() -> tuple[int, int]:
    """Return the two numbers that `set_store_atomic_config` set."""
    config: tuple[int, int] = current().registers.get(_CONFIG, (0, 0))
    return config


def _update(
    name: str, use: Use, address: GlobalAddress, compute: Callable[..., Any], *operands: Any
) -> Any:
    core, tensor = current(), tensor_of(address)
    dtype = tensor.dtype
    ENTRIES[name].require(core, dtype)
    values = [scalar_of(core, operand, dtype) for operand in operands]
    old = dtype.numpy.type(0)
    if tensor._begin_atomic(use, name):
        elements, index = tensor._array.view(dtype.numpy), tensor._offset // dtype.size
        old = elements[index]
        elements[index] = compute(old, *values)
        if elements[index].tobytes() != old.tobytes():
            core.grid.note_progress()
    return int(old) if dtype.integral else old


@handwritten("AtomicAdd", dtypes=_SCALARS)
def atomic_add(address: GlobalAddress, value: Any) -> Any:
    """Add to one element of GM, and return its old value."""
    return _update("atomic_add", Use.ATOMIC_ADD, address, np.add, value)


@handwritten("AtomicMax", dtypes=_SCALARS)
def atomic_max(address: GlobalAddress, value: Any) -> Any:
    """Raise one element of GM to at least `value`, and return its old value."""
    return _update("atomic_max", Use.ATOMIC_MAX, address, np.maximum, value)


@handwritten("AtomicMin", dtypes=_SCALARS)
def atomic_min(address: GlobalAddress, value: Any) -> Any:
    """Lower one element of GM to at most `value`, and return its old value."""
    return _update("atomic_min", Use.ATOMIC_MIN, address, np.minimum, value)


@handwritten("AtomicExch", dtypes=_SWAPPED)
def atomic_exch(address: GlobalAddress, value: int) -> Any:
    """Store one element of GM, and return its old value."""
    return _update("atomic_exch", Use.ATOMIC_SWAP, address, lambda _, new: new, value)


@handwritten("AtomicCas", dtypes=_SWAPPED)
def atomic_cas(address: GlobalAddress, value1: int, value2: int) -> Any:
    """Store `value2` in one element of GM if it holds `value1`, and return its old value."""

    def swap(old: Any, expected: Any, new: Any) -> Any:
        return new if old == expected else old

    return _update("atomic_cas", Use.ATOMIC_SWAP, address, swap, value1, value2)

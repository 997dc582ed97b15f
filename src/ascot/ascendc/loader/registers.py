"""The few calls of the 950's register API that need Python. The rest are in native/registers/."""

import ctypes

import numpy as np

from ascot.asc.dtypes import DataType
from ascot.asc.memory.tensors import tensor_at
from ascot.asc.printing import dump_tensor
from ascot.asc.vector.masks import FULL_MASK, MASK
from ascot.asc.vector.precision import SATURATING_FLOATS, WRAPPING_CASTS
from ascot.sim.core import Core


def vector_mask(core: Core) -> tuple[int, ...]:
    """Return the mask that SetVectorMask has set, as two signed words."""
    bits = core.registers.get(MASK, FULL_MASK)
    return tuple(np.frombuffer(bits.to_bytes(16, "little"), np.int64).tolist())


def set_saturation(core: Core, of_floats: bool, wraps_casts: bool, is_default: bool) -> None:
    """Make instructions on tensors obey the control register too.

    Each kernel starts by resetting that register, but for the bit that saturates floats.
    """
    core.clear_mode(SATURATING_FLOATS)
    core.clear_mode(WRAPPING_CASTS)
    if of_floats:
        core.set_mode(SATURATING_FLOATS, True, "" if is_default else "SetCtrlSpr<48, 48>(1)")
    if wraps_casts:
        core.set_mode(WRAPPING_CASTS, True, "")


def dump_ub(core: Core, dtype: DataType, address: int, desc: int, count: int) -> None:
    dump_tensor(tensor_at(core, address, dtype), desc, count)


def dump_register(
    core: Core, dtype: DataType, start: int, size: int, desc: int, count: int
) -> None:
    """Print elements of a register whose `size` bytes are followed by their marks."""
    values, marks = np.frombuffer(ctypes.string_at(start, 2 * size), dtype.numpy).reshape(2, -1)
    stale = marks.view(f"u{dtype.size}")
    shown = " ".join("--" if stale[i] else str(each) for i, each in enumerate(values[:count]))
    print(f"core {core.index}, desc {desc}: RegTensor([{shown}], {dtype})")

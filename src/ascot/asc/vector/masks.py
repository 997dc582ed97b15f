"""The mask register and its two modes.

A call with `is_set_mask=False` takes its lanes from this register. Any other call overwrites the
register: a repeat form leaves its own mask there, and a count form leaves a full mask in the normal
mode. A mask or a mode that the kernel set, and that is still set at its end, is a `leak`.
"""

from ascot.asc.declare import Choice, Dtype, Form, Instruction, Int, instruction
from ascot.asc.dtypes import DataType
from ascot.asc.enums import MaskMode
from ascot.sim.core import Core
from ascot.sim.soc import REPEAT_BYTES

MASK, COUNTER_MODE = "vector mask", "counter mode"
FULL_MASK = 2**128 - 1
_WORD = -(2**63), 2**64 - 1
_MODE = Choice("mode", MaskMode, default=MaskMode.NORMAL, template=True)


def clear_mask(core: Core) -> None:
    """Go back to the normal mode with a full mask, as count forms and library calls do."""
    core.registers.pop(MASK, None)
    if core.modes:
        core.clear_mode(MASK)
        core.clear_mode(COUNTER_MODE)


@instruction("SetMaskCount", Form())
def set_mask_count(core: Core) -> None:
    """Make the mask a number of elements. Instructions then work out their own repeats."""
    core.set_mode(COUNTER_MODE, True, "set_mask_norm")


@instruction("SetMaskNorm", Form())
def set_mask_norm(core: Core) -> None:
    """Make the mask a bit for each lane of a repeat, which is the mode that a kernel starts in."""
    core.clear_mode(COUNTER_MODE)


@instruction("ResetMask", Form())
def reset_mask(core: Core) -> None:
    """Set every bit of the mask register. The mode does not change."""
    core.registers.pop(MASK, None)
    core.clear_mode(MASK)


@instruction(
    "SetVectorMask",
    Form(Int("length"), Dtype("dtype"), _MODE),
    Form(Int("mask_high", *_WORD), Int("mask_low", *_WORD), Dtype("dtype"), _MODE),
)
def set_vector_mask(
    core: Core,
    call: Instruction,
    dtype: DataType,
    mode: MaskMode,
    length: int | None,
    mask_high: int,
    mask_low: int,
) -> None:
    """Set the mask register: to the first `length` lanes, or to two words of bits.

    With `MaskMode.COUNTER`, `length` or `mask_low` is a number of elements. That argument only
    says how to write the register: `set_mask_count` is what changes the mode.
    """
    if length is None:
        bits = mask_high % 2**64 << 64 | mask_low % 2**64
    elif mode is MaskMode.COUNTER:
        bits = length
    else:
        bits = FULL_MASK if length >= REPEAT_BYTES // dtype.size else (1 << length) - 1
    core.registers[MASK] = bits
    if bits == FULL_MASK:
        core.clear_mode(MASK)
    else:
        core.set_mode(MASK, bits, "reset_mask")

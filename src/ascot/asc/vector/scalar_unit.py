"""What the scalar unit computes or knows: counts of bits, casts of one number, and the core."""

from typing import Any

import numpy as np

from ascot.asc.declare import Choice, Dtype, Form, Instruction, Int, Out, Scalar, instruction
from ascot.asc.dtypes import DataType, float16, float32
from ascot.asc.enums import RoundMode
from ascot.asc.registry import by_chip, handwritten
from ascot.asc.vector.casts import converted
from ascot.asc.vector.masks import clear_mask
from ascot.sim.core import Core
from ascot.sim.soc import ARCH_310P, ARCH_910B, ARCH_950, BLOCK_BYTES

_BITS = 64
_CORE_VERSIONS = {ARCH_910B: 0x220, ARCH_310P: 0x200, ARCH_950: 0x310}
_WORD = Int("value_in", -(2**63), 2**64 - 1)
_BIT = Int("count_value", 0, 1, template=True)
_TO_INT32 = RoundMode.CAST_ROUND, RoundMode.CAST_CEIL, RoundMode.CAST_FLOOR, RoundMode.CAST_RINT


def _where(value: int, bit: int) -> int:
    """Return a word whose ones are the places where `value` has `bit`."""
    return (value if bit else ~value) % (1 << _BITS)


@instruction("ScalarGetCountOfValue", Form(_WORD, _BIT, returns="int64_t"), aliases=["GetBitCount"])
def scalar_get_count_of_value(value_in: int, count_value: int) -> int:
    """Return how many of a 64-bit word's bits equal `count_value`."""
    return _where(value_in, count_value).bit_count()


@instruction("ScalarGetSFFValue", Form(_WORD, _BIT, returns="int64_t"), aliases=["GetSFFValue"])
def scalar_get_sff_value(value_in: int, count_value: int) -> int:
    """Return the place of the lowest bit that equals `count_value`, or -1 if there is none."""
    places = _where(value_in, count_value)
    return (places & -places).bit_length() - 1


@instruction("ScalarCountLeadingZero", Form(_WORD, returns="int64_t"), aliases=["CountLeadingZero"])
def scalar_count_leading_zero(value_in: int) -> int:
    """Return the number of zeros above the highest one of a 64-bit word."""
    return _BITS - _where(value_in, 1).bit_length()


@instruction("CountBitsCntSameAsSignBit", Form(_WORD, returns="int64_t"))
def count_bits_cnt_same_as_sign_bit(value_in: int) -> int:
    """Return how many bits below the sign bit equal it, without a break. For 0 and -1 it is -1."""
    different = _where(value_in, 1 - (value_in >> _BITS - 1 & 1))
    return _BITS - 1 - different.bit_length() if different else -1


@instruction(
    "ScalarCast",
    Form(
        Scalar("value_in", float32),
        Dtype("dtype"),
        Choice("round_mode", RoundMode, template=True),
        template=["class S = float, T, round_mode"],
        returns="T",
    ),
    dtypes=by_chip("float16 int32"),
    aliases=["Cast"],
)
def scalar_cast(
    core: Core, call: Instruction, value_in: Any, dtype: DataType, round_mode: RoundMode
) -> Any:
    """Convert a float32: to float16 with CAST_ODD, or to int32 with ROUND, CEIL, FLOOR or RINT."""
    modes = (RoundMode.CAST_ODD,) if dtype is float16 else _TO_INT32
    if round_mode not in modes:
        names = ", ".join(mode.name for mode in modes)
        core.fail("unsupported", f"{call.api} to {dtype} has only {names}, not {round_mode.name}.")
    result = converted(np.array([value_in]), dtype.numpy, round_mode)[0]
    return int(result) if dtype.integral else result


@instruction("InitSocState", Form())
def init_soc_state(core: Core) -> None:
    """Put the mask, the atomic mode and the other modes back to how a kernel starts."""
    clear_mask(core)
    core.reset_modes()


@instruction("GetSystemCycle", Form(returns="int64_t"))
def get_system_cycle(core: Core) -> int:
    """Return a number that grows by one with each call. It is not a time: use `ascot profile`."""
    count: int = core.registers.get("system cycle", 0) + 1
    core.registers["system cycle"] = count
    return count


@instruction("GetArchVersion", Form(Out("core_version", "uint32_t")))
def get_arch_version(core: Core) -> int:
    """Return 0x220 on a 910B, 0x200 on a 310P and 0x310 on a 950.

    Huawei's page says only that the number is hexadecimal. These are the cores' versions in CANN's
    platform files, and were not read from a chip.
    """
    return _CORE_VERSIONS[core.architecture]


@handwritten("GetSubBlockIdx", returns="int64_t")
def get_sub_block_idx() -> int:
    """Return 0. Every block is a vector core of its own."""
    return 0


@handwritten("GetSubBlockNum", returns="int64_t")
def get_sub_block_num() -> int:
    """Return 1, the number of vector cores in a block."""
    return 1


@handwritten("GetTaskRatio", returns="int64_t", aliases=["GetTaskRation"])
def get_task_ratio() -> int:
    """Return 1, the number of vector cores that a launch starts for each block."""
    return 1


@handwritten("GetDataBlockSizeInBytes", returns="int16_t")
def get_data_block_size_in_bytes() -> int:
    """Return 32, the number of bytes in a block of UB."""
    return BLOCK_BYTES

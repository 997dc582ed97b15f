"""Conversion between dtypes, with the chip's rounding modes and saturation."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np

from ascot.asc.declare import Choice, Form, Instruction, Local, instruction
from ascot.asc.dtypes import DataType, float16, int4, int8, int32, uint8
from ascot.asc.enums import RoundMode
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import FLOATS, by_chip
from ascot.asc.vector.elementwise import DST, SRC, UNARY_REPEATS, Operation, apply
from ascot.asc.vector.lanes import COUNT, PLAIN_COUNT, Lanes
from ascot.asc.vector.operands import Operand, check_overlap
from ascot.asc.vector.patterns import dense, scattered
from ascot.asc.vector.precision import WRAPPING_CASTS
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_310P, ARCH_910B, ARCH_950, BLOCK_BYTES, Architecture

_DIRECTED = "FLOOR CEIL ROUND TRUNC"
_FIVE = f"RINT {_DIRECTED}"
_SIX = f"NONE {_FIVE}"
# The 950's page omits NONE wherever it would round. The implementation takes it as RINT.
_CASTS = {
    "int8 uint8 > float16": ("NONE", "NONE", "NONE"),
    "int4 > float16": ("NONE", "", "NONE"),
    "int4 > int16 bfloat16": ("", "", "NONE"),
    "int16 > int4": ("", "", "NONE"),
    "float16 > int4": (_SIX, "NONE", _SIX),
    "int16 > float16": (_SIX, "NONE", _SIX),
    "int16 bfloat16 > float32": ("NONE", "", "NONE"),
    "float16 > float32": ("NONE", "NONE", "NONE"),
    "float16 > int8 uint8": (_SIX, f"NONE {_DIRECTED}", _SIX),
    "float16 > int16": (_FIVE, "RINT", _FIVE),
    # For a 310P the reference prints float32 > int64 here, but CANN's cast_to page has int32.
    "float16 float32 > int32": (_FIVE, _FIVE, _FIVE),
    "bfloat16 > int32": (_FIVE, "", _FIVE),
    "int32 > float32": (_SIX, "NONE", _SIX),
    "int32 > float16": (f"{_SIX} ODD",) * 3,  # which multiplies by a scale, and ignores the mode
    "int64 > float64": ("", "", _FIVE),
    "float64 > float32 bfloat16": ("", "", _FIVE),
    "float64 > int32 int64": ("", "", "TRUNC"),
    "int32 > int16": ("NONE", "NONE", "NONE"),
    "int32 > int64": ("NONE", "", "NONE"),
    "int64 > int32": ("NONE", "", "NONE"),
    "int64 > float32": (_FIVE, "", _FIVE),
    "float32 > float16": (f"{_SIX} ODD", "NONE ODD", f"{_SIX} ODD"),
    "float32 > bfloat16 int16 int64 float32": (_FIVE, "", _FIVE),
    "float16 > bfloat16": ("", "", _FIVE),
    "bfloat16 > float16": ("", "", _FIVE),
    "int8 > int16 int32": ("", "", "NONE"),
    "uint8 > uint16 uint32": ("", "", "NONE"),
    "int16 > uint8 int32 uint32": ("", "", "NONE"),
    "uint16 > uint8 uint32": ("", "", "NONE"),
    "int32 > uint8 uint16": ("", "", "NONE"),
    "uint32 > uint8 int16 uint16": ("", "", "NONE"),
}

# (source dtype, destination dtype) -> rounding modes
CASTS: dict[Architecture, dict[tuple[str, str], tuple[str, ...]]] = {
    architecture: {
        (source, target): tuple(f"CAST_{mode}" for mode in row[column].split())
        for pairs, row in _CASTS.items()
        for source in pairs.partition(">")[0].split()
        for target in pairs.partition(">")[2].split()
        if row[column]
    }
    for column, architecture in enumerate((ARCH_910B, ARCH_310P, ARCH_950))
}


def _to_odd(x: Array) -> Array:
    whole = np.trunc(x)
    return np.where((whole != x) & (whole % 2 == 0), whole + np.sign(x), whole)


# Each rounds float64 values to whole numbers.
_ROUNDINGS: dict[RoundMode, Callable[[Array], Array]] = {
    RoundMode.CAST_NONE: np.rint,
    RoundMode.CAST_RINT: np.rint,
    RoundMode.CAST_FLOOR: np.floor,
    RoundMode.CAST_CEIL: np.ceil,
    RoundMode.CAST_ROUND: lambda x: np.trunc(x + np.copysign(0.5, x)),
    RoundMode.CAST_TRUNC: np.trunc,
    RoundMode.CAST_ODD: _to_odd,
}


def _as_float64(x: Array) -> Array:
    """Widen exactly, or for a huge int64 keep a sticky bit, so that a second rounding is right."""
    if x.dtype == np.int64:
        dropped = x & 0x7FF
        huge = (x >= 2**53) | (x <= -(2**53))
        x = np.where(huge & (dropped != 0), (x - dropped) | 0x800, x)
    return x.astype(np.float64)


def _to_integer(x: Array, dtype: np.dtype[Any], mode: RoundMode) -> Array:
    limits = np.iinfo(dtype)
    if x.dtype.kind in "iu":
        return x.astype(np.int64).clip(limits.min, limits.max).astype(dtype)
    whole = _ROUNDINGS[mode](x.astype(np.float64))
    too_large = whole >= float(limits.max + 1)  # float64 cannot hold int64's own maximum
    inside = np.where(too_large | np.isnan(whole), 0, np.maximum(whole, limits.min)).astype(dtype)
    inside[too_large] = limits.max
    return inside


def _int64_to_float64(x: Array, rounding: Callable[[Array], Array]) -> Array:
    """Round the dropped bits together with the last kept one, which float64 holds exactly."""
    magnitude = np.abs(x).view(np.uint64)
    dropped = np.maximum(np.frexp((magnitude >> 11).astype(np.float64))[1] + 11 - 53, 0)
    low = magnitude & (np.uint64(2) << dropped.astype(np.uint64)) - np.uint64(1)
    rounded = rounding(np.copysign(np.ldexp(low.astype(np.float64), -dropped), x))
    result: Array = np.copysign((magnitude - low).astype(np.float64), x) + np.ldexp(
        rounded, dropped
    )
    return result


def _to_float(x: Array, dtype: np.dtype[Any], mode: RoundMode) -> Array:
    rounding = _ROUNDINGS[mode]
    if x.dtype == dtype:
        return rounding(x.astype(np.float64)).astype(dtype)
    if dtype == np.float64:
        return _int64_to_float64(x, rounding)
    if rounding is np.rint and x.dtype != np.float64:
        return x.astype(np.float32, copy=False).astype(dtype)
    info, wide = ml_dtypes.finfo(dtype), _as_float64(x)
    last_place = np.maximum(np.frexp(wide)[1] - 1, info.minexp) - info.nmant
    rounded: Array = np.ldexp(rounding(np.ldexp(wide, -last_place)), last_place)
    return rounded.astype(dtype)


def converted(x: Array, dtype: np.dtype[Any], mode: RoundMode) -> Array:
    """Convert as `cast` does. Integers saturate and take NaN as 0, and floats overflow to inf."""
    return _to_integer(x, dtype, mode) if dtype.kind in "iu" else _to_float(x, dtype, mode)


def _low_bits(x: Array, dtype: np.dtype[Any], mode: RoundMode) -> Array:
    return _to_integer(x, np.dtype(np.int64), mode).astype(dtype)


def scaled_to_half(x: Array, scale: Any) -> Array:
    """Multiply int32 values by a scale, in float32, and round them to float16."""
    result: Array = (x.astype(np.float32) * np.float32(scale)).astype(np.float16)
    return result


def half_scale(core: Core, call: Instruction) -> Any:
    """Return the scale that the kernel set for casts from int32 to float16."""
    scale = core.registers.get(DEQ_SCALE)
    if isinstance(scale, np.float16):
        return scale
    if scale is None and core.architecture is ARCH_950:  # whose kernels start with a scale of 1
        return 1
    core.fail_or_allow(
        "uninitialized",
        f"{call.api} from int32 to float16 multiplies by a scale, and the kernel has set none.",
        f"call {api('set_deq_scale(1.0)', 'SetDeqScale(half(1))')} first.",
    )
    return 1


DEQ_SCALE = "dequantization scale"
_CONVERT, _WRAP, _SCALE = Operation(converted), Operation(_low_bits), Operation(scaled_to_half)
_WHOLE = Operation(lambda x, mode: _to_float(x + x.dtype.type(0), x.dtype, mode))


def _packed(core: Core, lanes: Lanes, operand: int, tensor: LocalTensor, writes: bool) -> Operand:
    """Return the bytes of an int4 operand."""
    positions = lanes.positions()
    if (
        lanes.total % 2
        or (positions[1::2] != positions[::2] + 1).any()
        or (positions[::2] % 2).any()
    ):
        message = "Two int4 share a byte, so the count or the mask must cover both or neither."
        core.fail("invalid-argument", message)
    pattern = dense(lanes.total // 2, lanes.width // 2)
    if lanes.strides:
        places = lanes.offsets(operand, 2 * BLOCK_BYTES)[::2] // 2
        pattern = scattered(places, lanes.lanes_in_a_repeat // 2)
    return Operand(core, tensor.reinterpret_cast(uint8), pattern, writes)


def _from_int4(core: Core, lanes: Lanes, dst: LocalTensor, src: LocalTensor) -> None:
    source = _packed(core, lanes, 1, src, False)
    output = Operand(core, dst, lanes.pattern(0, dst.dtype.size), True)
    check_overlap(core, output, source)
    values, marks = (np.stack([x << 4, x & 0xF0], 1).ravel() for x in (source.values, source.marks))
    output.store((values.view(np.int8) >> 4).astype(dst.dtype.numpy), marks != 0)


def _to_int4(core: Core, lanes: Lanes, dst: LocalTensor, src: LocalTensor, mode: RoundMode) -> None:
    source = Operand(core, src, lanes.pattern(1, src.dtype.size))
    output = _packed(core, lanes, 0, dst, True)
    check_overlap(core, output, source, shrinks=True)
    values = _to_integer(source.values, int8.numpy, mode).clip(-8, 7).view(np.uint8) & 0xF
    marks = (source.marks != 0) * np.uint8(0xF)
    output.store(values[::2] | values[1::2] << 4, marks[::2] | marks[1::2] << 4)


def _require_cast(core: Core, source: DataType, target: DataType, mode: RoundMode) -> None:
    casts = CASTS[core.architecture]
    modes = casts.get((source.name, target.name), ())
    if mode.name in modes:
        return
    message = f"The {core.soc.family} has no cast from {source} to {target}"
    if modes:
        core.fail("unsupported", f"{message} with {mode.name}, only with {', '.join(modes)}.")
    steps = [step for start, step in casts if start == source.name and (step, target.name) in casts]
    core.fail("unsupported", f"{message}.", f"{api('cast')} to {steps[0]} first." if steps else "")


_OPERANDS = DST, Local("src", "U"), Choice("round_mode", RoundMode)


def _table() -> str:
    """Return the reference entry's table of casts and their modes."""
    lines = ["| from | to | 910B | 310P | 950 |", "|---|---|---|---|---|"]
    for pairs, row in _CASTS.items():
        cells = [*pairs.split(" > "), *row]
        lines.append(f"| {' | '.join(cell.replace(' ', ', ') for cell in cells)} |")
    return "\n".join(lines)


@instruction("Cast", Form(*_OPERANDS, COUNT), Form(*_OPERANDS, UNARY_REPEATS), table=_table())
def cast(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    round_mode: RoundMode,
) -> None:
    """Convert `src` to dst's dtype. Integers saturate and take NaN as 0; floats overflow to inf.

    A repeat has as many lanes as fit the wider dtype. float32 to float32 rounds to whole numbers,
    and on a 910B turns -0 into +0. int32 to float16 multiplies by the scale of `set_deq_scale`, and
    ignores the mode. To widen in place, put `src` in the last part of `dst`.
    A 950's page leaves out NONE where it would round, but its code has it.
    """
    source, target = src.dtype, dst.dtype
    _require_cast(core, source, target, round_mode)
    if not lanes.total:
        return
    if source is int4 or target is int4:
        call.issue(core, lanes.repeats)
        if source is int4:
            _from_int4(core, lanes, dst, src)
        else:
            _to_int4(core, lanes, dst, src, round_mode)
    elif source is int32 and target is float16:
        apply(core, call, _SCALE, lanes, dst, (src,), [half_scale(core, call)])
    elif source is target and core.architecture is ARCH_910B:
        apply(core, call, _WHOLE, lanes, dst, (src,), (round_mode,))
    else:
        operation = _WRAP if target.integral and WRAPPING_CASTS in core.modes else _CONVERT
        apply(core, call, operation, lanes, dst, (src,), (target.numpy, round_mode))


@instruction(
    "Truncate",
    Form(DST, SRC, PLAIN_COUNT, Choice("round_mode", RoundMode, template=True)),
    dtypes=by_chip("", "", f"{FLOATS} bfloat16"),
)
def truncate(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    round_mode: RoundMode,
) -> None:
    """Round to whole numbers of the same dtype, with RINT, FLOOR, CEIL, ROUND or TRUNC."""
    if round_mode.name.removeprefix("CAST_") not in _FIVE.split():
        core.fail("unsupported", f"The {core.soc.family} has no {call.api} with {round_mode.name}.")
    apply(core, call, _CONVERT, lanes, dst, (src,), (dst.dtype.numpy, round_mode))

"""Instructions that do two or three steps in one.

A product that is added to something is not rounded first. Where the dtypes differ, a repeat has as
many lanes as fit the wider one.
"""

from typing import Any

import numpy as np

from ascot.asc.declare import Form, Instruction, Local, Scalar, instruction, per_lane, per_repeat
from ascot.asc.enums import RoundMode
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import FLOATS, INT32, by_chip
from ascot.asc.vector.arithmetic import rectified
from ascot.asc.vector.casts import converted
from ascot.asc.vector.elementwise import (
    BINARY,
    BINARY_COUNT,
    DST,
    MIXED,
    SRC0,
    SRC1,
    UNARY_REPEATS,
    lanewise,
)
from ascot.asc.vector.lanes import COUNT, PLAIN_COUNT, Lanes
from ascot.asc.vector.operands import Operand, forbid_overlap
from ascot.base.arrays import Array
from ascot.sim.core import Core

_LONG = "int64 uint64"
_PRODUCTS = "float16/float16 float32/float32 float32/float16"
_LONG_PRODUCTS = f"{_PRODUCTS} int64/int64 uint64/uint64"
_RECTIFIED = by_chip(f"{FLOATS} int16", a950=f"{FLOATS} int16 {_LONG}")
_NARROWED = "int8/float16 int8/int16 float16/float32"
_FROM_INT64 = "float32/int64 int32/int64"
_RECTIFIED_CASTS = by_chip(_NARROWED, a950=f"{_NARROWED} {_FROM_INT64}")
# Three tensors cannot be read in one cycle.
_THREE_READS = per_repeat(2)
_AXPY = DST, Local("src", "U"), Scalar("scalar", "U")


def _multiply_add(a: Array, b: Any, c: Array) -> Any:
    if c.dtype.kind in "iu":
        return a * b + c
    return (a.astype(np.float64) * np.float64(b) + c.astype(np.float64)).astype(c.dtype)


@lanewise(
    "Axpy",
    [Form(*_AXPY, COUNT), Form(*_AXPY, UNARY_REPEATS)],
    dtypes=by_chip(_PRODUCTS, a950=f"{_LONG_PRODUCTS} bfloat16/bfloat16"),
    accumulates=True,
    reads_dst=True,
)
def axpy(x: Array, old: Array, scalar: Any) -> Any:
    """dst += src * scalar."""
    return _multiply_add(x, scalar, old)


@lanewise(
    "MulAddDst",
    MIXED,
    dtypes=by_chip(_PRODUCTS, a950=_LONG_PRODUCTS),
    cycles=_THREE_READS,
    accumulates=True,
    reads_dst=True,
)
def mul_add_dst(a: Array, b: Array, old: Array) -> Any:
    """dst += src0 * src1."""
    return _multiply_add(a, b, old)


@lanewise(
    "FusedMulAdd",
    BINARY,
    dtypes=by_chip(FLOATS, a950=f"{FLOATS} bfloat16 {_LONG}"),
    cycles=_THREE_READS,
    accumulates=True,
    reads_dst=True,
)
def fused_mul_add(a: Array, b: Array, old: Array) -> Any:
    """dst = src0 * dst + src1."""
    return _multiply_add(a, old, b)


@lanewise(
    "FusedMulAddRelu",
    BINARY,
    dtypes=by_chip(FLOATS, a950=f"{FLOATS} {_LONG}"),
    cycles=_THREE_READS,
    aliases=["MulAddRelu"],
    accumulates=True,
    reads_dst=True,
)
def fused_mul_add_relu(a: Array, b: Array, old: Array) -> Any:
    """dst = relu(src0 * dst + src1)."""
    return rectified(_multiply_add(a, old, b))


@lanewise("AddRelu", BINARY, dtypes=_RECTIFIED)
def add_relu(a: Array, b: Array) -> Any:
    """dst = relu(src0 + src1)."""
    return rectified(a + b)


@lanewise("SubRelu", BINARY, dtypes=_RECTIFIED)
def sub_relu(a: Array, b: Array) -> Any:
    """dst = relu(src0 - src1)."""
    return rectified(a - b)


@lanewise("AddReluCast", MIXED, dtypes=_RECTIFIED_CASTS, converts=True)
def add_relu_cast(a: Array, b: Array, dtype: np.dtype[Any]) -> Any:
    """dst = relu(src0 + src1), cast with CAST_RINT."""
    return converted(rectified(a + b), dtype, RoundMode.CAST_RINT)


@lanewise("SubReluCast", MIXED, dtypes=_RECTIFIED_CASTS, converts=True)
def sub_relu_cast(a: Array, b: Array, dtype: np.dtype[Any]) -> Any:
    """dst = relu(src0 - src1), cast with CAST_RINT."""
    return converted(rectified(a - b), dtype, RoundMode.CAST_RINT)


_TO_BYTES = "int8/float16 uint8/float16"


@lanewise(
    "MulCast", MIXED, dtypes=by_chip(_TO_BYTES, a950=f"{_TO_BYTES} {_FROM_INT64}"), converts=True
)
def mul_cast(a: Array, b: Array, dtype: np.dtype[Any]) -> Any:
    """dst = src0 * src1, cast with CAST_RINT."""
    return converted(a * b, dtype, RoundMode.CAST_RINT)


@lanewise(
    "MulsCast",
    [Form(*_AXPY, PLAIN_COUNT), Form(DST, _AXPY[2], _AXPY[1], PLAIN_COUNT)],
    dtypes=by_chip("", "", "float16/float32"),
    aliases=["FusedMulsCast"],
    converts=True,
)
def muls_cast(x: Array, scalar: Any, dtype: np.dtype[Any]) -> Any:
    """dst = src * scalar, cast with CAST_ROUND."""
    return converted(x * scalar, dtype, RoundMode.CAST_ROUND)


@lanewise("AbsSub", BINARY_COUNT, dtypes=by_chip("", "", FLOATS), aliases=["FusedAbsSub"])
def abs_sub(a: Array, b: Array) -> Any:
    """dst = |src0 - src1|."""
    return np.abs(a - b)


@lanewise(
    "ExpSub",
    MIXED[:1],
    dtypes=by_chip("", "", "float32/float32 float32/float16"),
    cycles=per_lane(1 / 32),
    aliases=["FusedExpSub"],
)
def exp_sub(a: Array, b: Array) -> Any:
    """dst = e ** (src0 - src1), where the difference is taken in float32."""
    difference = a.astype(np.float32) - b.astype(np.float32)
    return np.exp(difference.astype(np.float64)).astype(np.float32)


@instruction(
    "Mull",
    Form(Local("dst0"), Local("dst1"), SRC0, SRC1, PLAIN_COUNT),
    dtypes=by_chip("", "", INT32),
)
def mull(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst0: LocalTensor,
    dst1: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
) -> None:
    """Multiply to 64 bits. The low half goes to `dst0`, and the high half to `dst1`."""
    if not lanes.total:
        return
    call.issue(core, 2 * lanes.repeats)
    pattern, dtype = lanes.pattern(0, dst0.dtype.size), dst0.dtype.numpy
    a, b = Operand(core, src0, pattern), Operand(core, src1, pattern)
    product = a.values.astype(f"{dtype.kind}8") * b.values
    arbitrary = (a.marks | b.marks) != 0
    low, high = Operand(core, dst0, pattern, True), Operand(core, dst1, pattern, True)
    forbid_overlap(core, low, high, "dst1")
    low.store(product.astype(dtype), arbitrary)
    high.store((product >> 32).astype(dtype), arbitrary)

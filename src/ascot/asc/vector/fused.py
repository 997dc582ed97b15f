"""Instructions that do two or three steps in one.

On a 910B and a 310P, a product is rounded to dst's dtype before it is added, as Huawei's
table of edge values shows. A 950 rounds only the sum. Where the dtypes differ, a repeat has as many
lanes as fit the wider one.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascot.asc.declare import Form, Instruction, Local, Scalar, instruction, per_lane, per_repeat
from ascot.asc.dtypes import DataType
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
from ascot.asc.vector.precision import settled
from ascot.asc.vector.scalar_operands import CONFIG, FLEXIBLE_COUNT, BinaryConfig, flexibly
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.soc import ARCH_950

MultiplyAdd = Callable[[Array, Any, Array], Array]
Convert = Callable[[Array], Array]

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


def _multiply_add(core: Core, dtype: DataType) -> MultiplyAdd:
    def compute(a: Array, b: Any, c: Array) -> Any:
        if dtype.integral:
            return a * b + c
        product = a.astype(np.float64) * np.float64(b)
        if core.architecture is not ARCH_950:
            return settled(core, product.astype(c.dtype)) + c
        return (product + c.astype(np.float64)).astype(c.dtype)

    return compute


def _narrowing(core: Core, dtype: DataType) -> Convert:
    return lambda x: converted(x, dtype.numpy, RoundMode.CAST_RINT)


def _widened(x: Array) -> Array:
    """A sum of int16 that is then narrowed does not wrap first."""
    return x.astype(np.int32) if x.dtype == np.int16 else x


@lanewise(
    "Axpy",
    [Form(*_AXPY, COUNT), Form(*_AXPY, UNARY_REPEATS)],
    dtypes=by_chip(_PRODUCTS, a950=f"{_LONG_PRODUCTS} bfloat16/bfloat16"),
    accumulates=True,
    reads_dst=True,
    last=_multiply_add,
)
def axpy(x: Array, old: Array, scalar: Any, multiply_add: MultiplyAdd) -> Any:
    """dst += src * scalar."""
    return multiply_add(x, scalar, old)


@lanewise(
    "MulAddDst",
    MIXED,
    dtypes=by_chip(_PRODUCTS, a950=_LONG_PRODUCTS),
    cycles=_THREE_READS,
    accumulates=True,
    reads_dst=True,
    last=_multiply_add,
)
def mul_add_dst(a: Array, b: Array, old: Array, multiply_add: MultiplyAdd) -> Any:
    """dst += src0 * src1."""
    return multiply_add(a, b, old)


@lanewise(
    "FusedMulAdd",
    BINARY,
    dtypes=by_chip(FLOATS, a950=f"{FLOATS} bfloat16 {_LONG}"),
    cycles=_THREE_READS,
    accumulates=True,
    reads_dst=True,
    last=_multiply_add,
)
def fused_mul_add(a: Array, b: Array, old: Array, multiply_add: MultiplyAdd) -> Any:
    """dst = src0 * dst + src1."""
    return multiply_add(a, old, b)


@lanewise(
    "FusedMulAddRelu",
    BINARY,
    dtypes=by_chip(FLOATS, a950=f"{FLOATS} {_LONG}"),
    cycles=_THREE_READS,
    aliases=["MulAddRelu"],
    accumulates=True,
    reads_dst=True,
    last=_multiply_add,
)
def fused_mul_add_relu(a: Array, b: Array, old: Array, multiply_add: MultiplyAdd) -> Any:
    """dst = relu(src0 * dst + src1)."""
    return rectified(multiply_add(a, old, b))


@lanewise("AddRelu", BINARY, dtypes=_RECTIFIED)
def add_relu(a: Array, b: Array) -> Any:
    """dst = relu(src0 + src1)."""
    return rectified(a + b)


@lanewise("SubRelu", BINARY, dtypes=_RECTIFIED)
def sub_relu(a: Array, b: Array) -> Any:
    """dst = relu(src0 - src1)."""
    return rectified(a - b)


@lanewise("AddReluCast", MIXED, dtypes=_RECTIFIED_CASTS, last=_narrowing)
def add_relu_cast(a: Array, b: Array, narrow: Convert) -> Any:
    """dst = relu(src0 + src1), cast with CAST_RINT."""
    return narrow(rectified(_widened(a) + b))


@lanewise("SubReluCast", MIXED, dtypes=_RECTIFIED_CASTS, last=_narrowing)
def sub_relu_cast(a: Array, b: Array, narrow: Convert) -> Any:
    """dst = relu(src0 - src1), cast with CAST_RINT."""
    return narrow(rectified(_widened(a) - b))


_TO_BYTES = "int8/float16 uint8/float16"


@lanewise(
    "MulCast", MIXED, dtypes=by_chip(_TO_BYTES, a950=f"{_TO_BYTES} {_FROM_INT64}"), last=_narrowing
)
def mul_cast(a: Array, b: Array, narrow: Convert) -> Any:
    """dst = src0 * src1, cast with CAST_RINT."""
    return narrow(a * b)


@instruction(
    "MulsCast",
    *(
        Form(DST, left, right, PLAIN_COUNT, CONFIG, template=FLEXIBLE_COUNT)
        for left, right in (
            (Local("src0", "U"), Scalar("src1", "U")),
            (Scalar("src0", "U"), Local("src1", "U")),
            (Local("src0", "U"), Local("src1", "U")),
        )
    ),
    dtypes=by_chip("", "", "float16/float32"),
    aliases=["FusedMulsCast"],
)
def muls_cast(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src0: Any,
    src1: Any,
    config: BinaryConfig,
) -> None:
    """dst = src0 * src1, cast with CAST_ROUND. One of the two is a scalar, as in `muls`."""

    def compute(a: Array, b: Array) -> Array:
        return converted(a * b, dst.dtype.numpy, RoundMode.CAST_ROUND)

    flexibly(core, call, compute, lanes, dst, (src0, src1), config)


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

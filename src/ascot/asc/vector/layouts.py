"""Instructions that move elements to other places: transposes and interleaving."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascot.asc.context import integer
from ascot.asc.declare import (
    Dtype,
    Form,
    Instruction,
    Int,
    Local,
    Scratch,
    Struct,
    Tensors,
    Words,
    instruction,
    per_repeat,
)
from ascot.asc.dtypes import DataType, uint64
from ascot.asc.enums import TransposeType
from ascot.asc.memory.tensors import UNWRITTEN_FIX, LocalTensor, tensor_at
from ascot.asc.params import UINT8, UINT12, UINT16, Record, checked
from ascot.asc.registry import ALL, INT16, WORDS, by_chip, record
from ascot.asc.vector.elementwise import DST, SRC, SRC0, SRC1
from ascot.asc.vector.footprints import listed_footprint
from ascot.asc.vector.operands import Operand, check_overlap, forbid_overlap
from ascot.asc.vector.patterns import Pattern, dense, strided
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_310P, BLOCK_BYTES, REPEAT_BYTES

_SIDE = 16
_UP_TO_32_BITS = by_chip(f"int8 uint8 {WORDS}", a950=f"int8 uint8 {WORDS} bfloat16")


@record()
@dataclass(slots=True)
class TransposeParamsExt(Record):
    """The shape that `transpose` works on, and what it does to it."""

    limits = (UINT16, UINT12, UINT12, UINT12)
    n_size: int = 0
    c_size: int = 0
    h_size: int = 0
    w_size: int = 0
    transpose_type: TransposeType = TransposeType.TRANSPOSE_ND2ND_B16


@record()
@dataclass(slots=True)
class TransDataTo5HDParams(Record):
    """The repeats of `trans_data_to_5hd`. Strides are in blocks, and halves are for 8-bit data."""

    limits = (1, 1, UINT8, UINT16, UINT16)
    dst_high_half: bool = False
    src_high_half: bool = False
    repeat_times: int = 1
    dst_rep_stride: int = 0
    src_rep_stride: int = 0


def _swap_last_axes(
    core: Core, call: Instruction, dst: LocalTensor, src: LocalTensor, shape: tuple[int, int, int]
) -> tuple[Operand, Operand]:
    count = math.prod(shape)
    call.issue(core, -(-count * dst.dtype.size // REPEAT_BYTES))
    source, output = Operand(core, src, dense(count)), Operand(core, dst, dense(count), True)
    values, marks = (
        x.reshape(shape).swapaxes(1, 2).flatten() for x in (source.values, source.marks)
    )
    output.store(values, marks)
    return output, source


def _move_channels(
    core: Core,
    call: Instruction,
    dst: LocalTensor,
    src: LocalTensor,
    scratch: LocalTensor,
    params: TransposeParamsExt,
) -> None:
    n, c, h, w = checked(core, params)
    size, plane = dst.dtype.size, integer(core, "h * w", h * w, 0, UINT12)
    if plane * size % BLOCK_BYTES:
        message = f"A plane of {h} by {w} {dst.dtype} is not a multiple of {BLOCK_BYTES} bytes."
        core.fail("invalid-argument", message)
    if not n * c * plane:
        return
    to_last = params.transpose_type == TransposeType.TRANSPOSE_NCHW2NHWC
    output, source = _swap_last_axes(
        core, call, dst, src, (n, c, plane) if to_last else (n, plane, c)
    )
    forbid_overlap(core, output, source, "src")
    used = (c + 2 if to_last else 2 * c + 1) * (2 * _SIDE if size == 1 else _SIDE) * BLOCK_BYTES
    if core.architecture is not ARCH_310P:
        Operand(core, scratch, dense(used), True).store(0, np.ones(used, bool))


@instruction(
    "Transpose",
    Form(DST, SRC),
    Form(DST, SRC, Scratch("shared_tmp_buffer"), Struct("params", TransposeParamsExt)),
    dtypes=_UP_TO_32_BITS,
)
def transpose(
    core: Core,
    call: Instruction,
    dst: LocalTensor,
    src: LocalTensor,
    shared_tmp_buffer: LocalTensor,
    params: TransposeParamsExt | None,
) -> None:
    """Transpose a 16 by 16 matrix of 16-bit elements, or change between NCHW and NHWC.

    The matrix may be transposed in place. NCHW to NHWC needs (c + 2) * 512 bytes of scratch, and
    the other way needs (2 * c + 1) * 512. For 8-bit elements, both need twice as much. A 310P
    needs none.
    """
    kind = TransposeType(params.transpose_type) if params else TransposeType.TRANSPOSE_ND2ND_B16
    if params and kind in (TransposeType.TRANSPOSE_NCHW2NHWC, TransposeType.TRANSPOSE_NHWC2NCHW):
        _move_channels(core, call, dst, src, shared_tmp_buffer, params)
    elif kind is TransposeType.TRANSPOSE_ND2ND_B16:
        if dst.dtype.name not in f"float16 {INT16}".split():
            message = f"The {core.soc.family} has no 16 by 16 {call.api} for {dst.dtype}."
            core.fail("unsupported", message, f"use {api('trans_data_to_5hd')}.")
        check_overlap(core, *_swap_last_axes(core, call, dst, src, (1, _SIDE, _SIDE)))
    elif kind is not TransposeType.TRANSPOSE_TYPE_NONE:
        core.fail("unsupported", f"The {core.soc.family} has no {call.api} with {kind.name}.")


def _stored_addresses(core: Core, tensor: LocalTensor) -> list[int]:
    words = Operand(core, tensor, dense(_SIDE))
    if words.marks.any():
        message = f"Some of the {_SIDE} addresses in {tensor.buffer.label} were never written."
        core.fail("uninitialized", message, UNWRITTEN_FIX)
    return list(map(int, words.values))


def _rows(
    core: Core, tensors: Sequence[Any], dtype: DataType, high: int, repeats: int, stride: int
) -> tuple[list[LocalTensor], Pattern]:
    """Return the 16 tensors, and the elements that each has in all of the repeats."""
    per_block = BLOCK_BYTES // dtype.size
    mask = (1 << min(per_block, _SIDE)) - 1 << (high * _SIDE if dtype.size == 1 else 0)
    pattern = strided(dtype.size, mask, repeats, 1, stride)
    skipped = stride * per_block if repeats == 1 else 0  # a lone repeat starts one stride along
    found = (t if isinstance(t, LocalTensor) else tensor_at(core, t, dtype) for t in tensors)
    return [tensor[skipped:] for tensor in found], pattern


def _columns(rows: list[Array], repeats: int) -> Array:
    """Turn 16 operands' lanes into those of the 16 operands that hold their transpose."""
    matrices = np.stack(rows).reshape(_SIDE, repeats, -1).transpose(1, 2, 0)
    return matrices.reshape(repeats, _SIDE, -1).swapaxes(0, 1).reshape(_SIDE, -1)


_PARAMS = Struct("params", TransDataTo5HDParams)
_ELEMENTS = Dtype("dtype")


@instruction(
    "TransDataTo5HD",
    Form(Tensors("dst_list", _SIDE), Tensors("src_list", _SIDE), _PARAMS),
    Form(
        Words("dst_list", "uint64_t", _SIDE),
        Words("src_list", "uint64_t", _SIDE),
        _PARAMS,
        _ELEMENTS,
    ),
    Form(Local("dst", uint64), Local("src", uint64), _PARAMS, _ELEMENTS),
    dtypes=_UP_TO_32_BITS,
    cycles=per_repeat(2),
)
def trans_data_to_5hd(
    core: Core,
    call: Instruction,
    T: DataType,
    dst_list: Sequence[Any],
    src_list: Sequence[Any],
    dst: LocalTensor | None,
    src: LocalTensor,
    params: TransDataTo5HDParams,
) -> None:
    """In each repeat, take one block from each of 16 sources, and store their transpose.

    The 16 places are tensors, addresses, or addresses stored in a tensor. With 32-bit elements, two
    destinations make one row. With 8-bit elements, only half of each block takes part. If there is
    only one repeat, it starts one stride after each address.
    """
    dst_high, src_high, repeats, dst_stride, src_stride = checked(core, params)
    if not repeats:
        return
    if dst is not None:
        call.issue(core, 0)
        dst_list, src_list = _stored_addresses(core, dst), _stored_addresses(core, src)
    read, read_pattern = _rows(core, src_list, T, src_high, repeats, src_stride)
    written, written_pattern = _rows(core, dst_list, T, dst_high, repeats, dst_stride)
    call.issue(
        core, repeats, 0, listed_footprint(repeats, (read, src_stride), (written, dst_stride))
    )
    sources = [Operand(core, row, read_pattern) for row in read]
    values = _columns([source.values for source in sources], repeats)
    marks = _columns([source.marks for source in sources], repeats)
    for index, row in enumerate(written):
        Operand(core, row, written_pattern, True).store(values[index], marks[index])


_HALVES = Local("dst0"), Local("dst1")


def _shuffle(
    core: Core,
    call: Instruction,
    results: Sequence[LocalTensor],
    tensors: Sequence[LocalTensor],
    total: int,
    rows: int,
) -> None:
    """Read `total` elements as `rows` rows, and share their transpose between the two results."""
    if total % (2 * len(tensors)):
        core.fail("invalid-argument", f"{call.api} needs an even count.")
    if not total:
        return
    call.issue(core, -(-total * results[0].dtype.size // REPEAT_BYTES))
    sources = [Operand(core, tensor, dense(total // len(tensors))) for tensor in tensors]
    values, marks = (
        np.concatenate(parts).reshape(rows, -1).T.reshape(2, -1)
        for parts in ([each.values for each in sources], [each.marks for each in sources])
    )
    for index, tensor in enumerate(results):
        output = Operand(core, tensor, dense(total // 2), True)
        for source in sources:
            forbid_overlap(core, output, source, "a source")
        output.store(values[index], marks[index])


@instruction("Interleave", Form(*_HALVES, SRC0, SRC1, Int("count")), dtypes=by_chip("", "", ALL))
def interleave(
    core: Core,
    call: Instruction,
    dst0: LocalTensor,
    dst1: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    count: int,
) -> None:
    """Take elements from `src0` and `src1` in turn. The first `count` go to `dst0`."""
    _shuffle(core, call, (dst0, dst1), (src0, src1), 2 * count, 2)


@instruction(
    "DeInterleave",
    Form(*_HALVES, SRC0, SRC1, Int("count")),
    Form(*_HALVES, SRC0, Int("count")),
    dtypes=by_chip("", "", ALL),
)
def de_interleave(
    core: Core,
    call: Instruction,
    dst0: LocalTensor,
    dst1: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor | None,
    count: int,
) -> None:
    """Deal the elements of `src0`, and then of `src1`, to `dst0` and `dst1` in turn."""
    sources = (src0,) if src1 is None else (src0, src1)
    total = count * len(sources)
    _shuffle(core, call, (dst0, dst1), sources, total, total // 2)

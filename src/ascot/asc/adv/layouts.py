"""Calls that only move elements: broadcasts, padding and changes of layout."""

import math
from typing import Any

import numpy as np

from ascot.asc.adv.host import layouts as host
from ascot.asc.adv.host.declaration import NO_SCRATCH, Sizes
from ascot.asc.adv.host.layouts import FRACTAL
from ascot.asc.adv.parameters import REUSE, SCRATCH, Tiling, tensors
from ascot.asc.adv.records import PadParams, TransDataConfig, UnPadParams
from ascot.asc.adv.tilings import ConfusionTransposeTiling, PadTiling, UnPadTiling
from ascot.asc.adv.traced import Traced, choose
from ascot.asc.adv.work import InPlace, Work, routine
from ascot.asc.context import not_modelled, scalar_of
from ascot.asc.declare import Choice, Form, Int, Raw, Struct, Words
from ascot.asc.enums import DataFormat, TransposeType
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import ALL, INT16, WORDS, by_chip
from ascot.base.integers import round_up
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_310P, BLOCK_BYTES

_MAX_RANK = 9
_OPERANDS = tensors("dst src")


def _shapes(length: str) -> list[Words]:
    return [Words(name, "uint32_t", length) for name in ("dst_shape", "src_shape")]


@routine(
    "Broadcast",
    Form(
        *_OPERANDS,
        *_shapes("dim"),
        Int("dim", 1, 2, template=True),
        Int("axis", 0, 1, template=True),
        SCRATCH,
        REUSE,
    ),
    Form(
        *_OPERANDS,
        *_shapes("tiling->oriRank"),
        Raw("tiling", "const BroadcastTiling*", sent="tiling->oriRank"),
        template=["T, int = -1, uint32_t* = nullptr, uint32_t* = nullptr, bool = false"],
        only="cpp",
    ),
    dtypes=by_chip(f"{WORDS} bfloat16 int8 uint8", f"{WORDS} int8 uint8", ALL),
    passes=2,
    sizer=host.get_broadcast_max_min_tmp_size,
    aliases=("BroadCast",),
)
def broadcast(
    work: Work,
    dst: LocalTensor,
    src: LocalTensor,
    dst_shape: list[int],
    src_shape: list[int],
    dim: int | None,
    axis: int,
    temp_buffer: Any,
) -> None:
    """Repeat the source along `axis`, on which its size is 1. The shapes have `dim` axes.

    Huawei's page lists only 1-byte integers, float16 and float32 for the older chips. Working
    operators also pass the other types of those sizes.
    """
    shapes = f"{tuple(src_shape)} to {tuple(dst_shape)}"
    rank = dim or len(dst_shape)
    work.require(len(src_shape) == len(dst_shape) == rank <= _MAX_RANK, f"it cannot take {shapes}")
    work.require(dim or work.on_950, "only a 950 has the form that takes a BroadcastTiling")
    grown = [i for i, size in enumerate(src_shape) if size != dst_shape[i]]
    work.require(all(src_shape[i] == 1 for i in grown), f"only sizes of 1 grow, got {shapes}")
    count = math.prod(src_shape)
    if dim and grown and count > 1:
        work.require(grown == [axis], f"axis is {axis}, but it goes from {shapes}")
        if not work.on_950 and (axis == 0 or work.core.architecture is ARCH_310P):
            work.require_blocks("the source", count, src.dtype)
    needs = host.get_broadcast_max_min_tmp_size(src_shape, dst_shape, src.dtype.size, soc=work.soc)
    work.begin(math.prod(dst_shape), temp_buffer, needs, src.dtype.size)
    work.write(
        "dst", dst, work.copy_of("src", src, 1, count).reshape(*src_shape).spread(*dst_shape)
    )


def _padding_form(params: type, tiling: Any) -> Form:
    parameters = Struct("params", params), Tiling(tiling), SCRATCH
    return Form(*_OPERANDS, *parameters, cpp="dst src params temp_buffer tiling")


def _planned_columns(tiling: Any, needs: Sizes) -> Sizes:
    """The tiling was made for so much scratch, which may be more than the least."""
    least = max(tiling.tmp_buffer1_block_num, 1) * needs.least
    return Sizes(max(needs.greatest, least), least)


@routine(
    "Pad",
    _padding_form(PadParams, PadTiling),
    dtypes=by_chip(WORDS),
    passes=24,
    sizer=host.get_pad_max_min_tmp_size,
)
def pad(
    work: Work,
    dst: LocalTensor,
    src: LocalTensor,
    params: PadParams,
    tiling: PadTiling,
    temp_buffer: Any,
) -> None:
    """Pad each row to a multiple of 32 bytes.

    If the rows are that long already, it overwrites the columns after their original width.
    """
    rows, width, left = tiling.src_height, tiling.src_width, params.left_pad
    work.require(rows and width, "the tiling has no shape")
    pitch, needs = round_up(width, BLOCK_BYTES // src.dtype.size), NO_SCRATCH
    if pitch == width:
        work.require(not left, "rows of whole blocks can be padded only on the right")
        work.in_place, valid = InPlace.ALLOWED, tiling.src_ori_width
    else:
        work.require_blocks("the source", rows * width, src.dtype)
        needs = host.get_pad_max_min_tmp_size((rows, width), src.dtype.size)
        needs, valid = _planned_columns(tiling, needs), width
    end = left + valid + params.right_pad
    work.require(end <= pitch, f"a padded row has at most {pitch} elements, not {end}")
    work.begin(rows * pitch, temp_buffer, needs, src.dtype.size)
    x = work.copy_of("src", src, rows, width).padded(rows, pitch)
    columns, value = np.arange(pitch), scalar_of(work.core, params.pad_value, src.dtype)
    is_padding = (columns < left) | (columns >= left + valid) & (columns < end)
    work.write("dst", dst, choose(is_padding, value, x[:, columns - left]))


@routine(
    "UnPad",
    _padding_form(UnPadParams, UnPadTiling),
    dtypes=by_chip(WORDS),
    passes=2,
    in_place=InPlace.ALLOWED,
    sizer=host.get_unpad_max_min_tmp_size,
)
def unpad(
    work: Work,
    dst: LocalTensor,
    src: LocalTensor,
    params: UnPadParams,
    tiling: UnPadTiling,
    temp_buffer: Any,
) -> None:
    """Remove `right_pad` columns, which are less than 32 bytes, and pack the rows."""
    rows, width = tiling.src_height, tiling.src_width
    work.require(rows and width, "the tiling has no shape")
    work.require_blocks("a row", width, src.dtype)
    work.require(params.right_pad < width, f"{api('right_pad')} must be less than the width")
    rule = f"{api('right_pad')} must be less than {BLOCK_BYTES} bytes"
    work.advise(params.right_pad * src.dtype.size < BLOCK_BYTES, rule)
    needs = host.get_unpad_max_min_tmp_size((rows, width), src.dtype.size, soc=work.soc)
    work.begin(rows * width, temp_buffer, _planned_columns(tiling, needs), src.dtype.size)
    work.write("dst", dst, work.copy_of("src", src, rows, width - params.right_pad, width))


def _from_nz(x: Traced, rows: int, columns: int) -> Traced:
    """Return matrices that are stored as strips of 16 columns."""
    strips = x.reshape(-1, round_up(columns, FRACTAL) // FRACTAL, rows, FRACTAL)
    return strips.transpose(0, 2, 1, 3).reshape(len(strips.values), rows, -1)[:, :, :columns]


def _in_whole_strips(x: Traced) -> Traced:
    *outer, columns = x.values.shape
    pitch = round_up(columns, FRACTAL)
    return x.padded(*outer, pitch, value=0).reshape(-1, outer[-1], pitch)


def _to_nz(x: Traced) -> Traced:
    x = _in_whole_strips(x)
    return x.reshape(*x.values.shape[:2], -1, FRACTAL).transpose(0, 2, 1, 3)


def _fractal_shape(kind: TransposeType, t: ConfusionTransposeTiling) -> tuple[int, int, int, int]:
    """Return B, N, S and H/N, which each kind of transpose keeps in other fields."""
    if kind in host.SWAPS_AXES:
        return t.param1, t.param2, t.param4, t.param3
    strips = t.param7 if kind is TransposeType.TRANSPOSE_NZ2NZ_012_WITH_N else t.param6
    return t.param1, t.param2, strips * FRACTAL, t.param3


_PERMUTATIONS = {
    TransposeType.TRANSPOSE_ND2ND_ONLY: (0, 2, 1),
    TransposeType.TRANSPOSE_ND2ND_021: (0, 2, 1),
    TransposeType.TRANSPOSE_ND2ND_102: (1, 0, 2),
    TransposeType.TRANSPOSE_ND2ND_210: (2, 1, 0),
}


def _permute(work: Work, src: LocalTensor, kind: TransposeType, tiling: Any) -> Traced:
    shape = tiling.param0, tiling.param1, tiling.param2
    if kind is TransposeType.TRANSPOSE_ND2ND_ONLY:
        shape = 1, *shape[1:]
        rule = f"both sides must be multiples of {FRACTAL}, got {shape[1:]}"
        work.require(shape[1] % FRACTAL == shape[2] % FRACTAL == 0, rule)
    elif not work.on_950:
        work.core.fail("unsupported", f"The {work.soc} has no {kind.name}.")
    work.begin(math.prod(shape), size=src.dtype.size)
    x = work.copy_of("src", src, 1, math.prod(shape))
    return x.reshape(*shape).transpose(*_PERMUTATIONS[kind])


@routine(
    "Transpose",
    Form(
        *_OPERANDS,
        Choice("transpose_type", TransposeType),
        Tiling(ConfusionTransposeTiling),
        SCRATCH,
        cpp="dst src temp_buffer transpose_type tiling",
    ),
    dtypes=by_chip(WORDS, a950=f"{WORDS} bfloat16 int8 uint8"),
    passes=4,
    sizer=host.get_transpose_max_min_tmp_size,
    aliases=("ConfusionTranspose",),
)
def transpose(
    work: Work,
    dst: LocalTensor,
    src: LocalTensor,
    transpose_type: TransposeType,
    tiling: ConfusionTransposeTiling,
    temp_buffer: Any,
) -> None:
    """Permute the axes of an array, or split or join the heads of attention in the NZ layout."""
    kind = transpose_type
    if kind in _PERMUTATIONS:
        return work.write("dst", dst, _permute(work, src, kind, tiling))
    if kind not in host.SWAPS_AXES + host.SPLITS_HEADS + host.JOINS_HEADS:
        not_modelled(work.core, f"{work.call.api} with {kind.name}")
    b, n, s, depth = shape = _fractal_shape(kind, tiling)
    work.require(all(shape), "the tiling has no shape")
    matrices, columns = (b, n * depth) if kind in host.SPLITS_HEADS else (b * n, depth)
    count = matrices * s * round_up(columns, FRACTAL)
    work.begin(count, temp_buffer, host.get_transpose_max_min_tmp_size(shape, src.dtype.size, kind))
    x = _from_nz(work.copy_of("src", src, 1, count), s, columns)
    if kind in host.SPLITS_HEADS:
        x = x.reshape(b, s, n, depth).transpose(0, 2, 1, 3)
    else:
        x = x.reshape(b, n, s, depth).transpose(0, 2, 1, 3)
        x = x.reshape(b, s, n * depth) if kind in host.JOINS_HEADS else x
    work.write("dst", dst, _to_nz(x) if "NZ2NZ" in kind.name else _in_whole_strips(x))


# The order in which each packed layout has the axes N1, N0, C1, C0, D and H * W.
_PACKED_AXES = {
    DataFormat.NDC1HWC0: (0, 1, 4, 2, 5, 3),
    DataFormat.FRACTAL_Z_3D: (4, 2, 5, 0, 1, 3),
}


class Layouts(Words):
    """The shape (N, C, D, H, W). C++ gives it as one of the two Layouts of a TransDataParams."""

    def __init__(self) -> None:
        super().__init__("shape", "uint32_t", 5)
        self.c_type = "const TransDataParams<Src, Dst>&"

    @property
    def sent(self) -> str:
        return "ascot::PlainShape(shape).Words()"


@routine(
    "TransData",
    Form(
        *_OPERANDS,
        Layouts(),
        Struct("config", TransDataConfig, template=True),
        SCRATCH,
        cpp="dst src temp_buffer shape",
        template=["config, T, class Src, class Dst"],
    ),
    dtypes=by_chip(f"float16 bfloat16 {INT16}", a310p=""),
    passes=6,
    sizer=host.get_trans_data_max_min_tmp_size,
)
def trans_data(
    work: Work,
    dst: LocalTensor,
    src: LocalTensor,
    shape: list[int],
    config: TransDataConfig,
    temp_buffer: Any,
) -> None:
    """Convert between NCDHW and NDC1HWC0 or FRACTAL_Z_3D. `shape` is (N, C, D, H, W).

    In NCDHW, each H * W plane is padded to a multiple of 32 bytes.
    """
    n, c, d, h, w = shape
    needs = host.get_trans_data_max_min_tmp_size(shape, shape, src.dtype, config)
    packs = config.src_format == DataFormat.NCDHW
    packed, plane = DataFormat(config.dst_format if packs else config.src_format), h * w
    n0 = FRACTAL if packed is DataFormat.FRACTAL_Z_3D else 1
    whole, pitch = (round_up(n, n0), round_up(c, FRACTAL), d, plane), round_up(plane, FRACTAL)
    split, order = (
        (whole[0] // n0, n0, whole[1] // FRACTAL, FRACTAL, d, plane),
        _PACKED_AXES[packed],
    )
    work.begin(math.prod(whole), temp_buffer, needs, src.dtype.size)
    if packs:
        x = work.copy_of("src", src, n * c * d, plane, pitch).reshape(n, c, d, plane)
        work.write("dst", dst, x.padded(*whole, value=0).reshape(*split).transpose(*order))
    else:
        x = work.copy_of("src", src, 1, math.prod(whole)).reshape(*(split[i] for i in order))
        x = x.transpose(*np.argsort(order)).reshape(*whole)[:n, :c]
        work.write("dst", dst, x.padded(n, c, d, pitch))

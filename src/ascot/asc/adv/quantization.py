"""Quantisation to int8, and the ways back. The 8-bit and 4-bit float types are not modelled."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ascot.asc.adv.enums import DeQuantMode, QuantizePolicy
from ascot.asc.adv.host import quantization as host
from ascot.asc.adv.parameters import (
    COUNT,
    OPTIONAL_COUNT,
    REUSE,
    SCRATCH,
    Spare,
    config,
    only_950,
    pairs,
    shape_of,
    tensors,
)
from ascot.asc.adv.records import (
    AntiQuantizeConfig,
    AntiQuantizeParams,
    AntiQuantShapeInfo,
    DequantizeConfig,
    DequantizeParams,
    DequantParams,
    QuantConfig,
    QuantizeConfig,
    QuantizeParams,
)
from ascot.asc.adv.traced import Traced, lanewise
from ascot.asc.adv.work import InPlace, Work, routine
from ascot.asc.declare import Choice, Flag, Form, Int, Local, Scalar, Struct
from ascot.asc.declare.parameters import Parameter
from ascot.asc.dtypes import float16, float32, int4, int8, int32, uint64
from ascot.asc.enums import RoundMode
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import FLOATS, by_chip
from ascot.base.arrays import Array
from ascot.base.integers import ceil_div, round_up
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_950, BLOCK_BYTES

_ANY_FLOAT = f"{FLOATS} bfloat16"
_ROUNDINGS: dict[RoundMode, Any] = {
    RoundMode.CAST_ROUND: lambda x: np.trunc(x + np.copysign(0.5, x)),
    RoundMode.CAST_FLOOR: np.floor,
    RoundMode.CAST_CEIL: np.ceil,
    RoundMode.CAST_TRUNC: np.trunc,
}


def _to_int8(x: Array, mode: RoundMode = RoundMode.CAST_RINT) -> Array:
    rounded: Array = np.clip(_ROUNDINGS.get(mode, np.rint)(x.astype(np.float64)), -128, 127)
    return np.nan_to_num(rounded)


def _operand(work: Work, role: str, value: Any, rows: int, columns: int) -> Traced:
    """Return a scale or an offset, which is a scalar or a matrix of this shape."""
    if isinstance(value, LocalTensor):
        return work.read(role, value, rows, columns)
    return Traced.of(np.full((1, 1), 0.0 if value is None else float(value)))


def _quant_form(*factors: Parameter) -> Form:
    order = " ".join(["dst src temp_buffer", *(each.name for each in factors)])
    options = SCRATCH, REUSE, config(QuantConfig())
    return Form(Local("dst", int8), Local("src"), *factors, *options, cpp=order)


@routine(
    "AscendQuant",
    _quant_form(Scalar("scale", float32), Scalar("offset", float32), OPTIONAL_COUNT),
    _quant_form(Local("scale"), Scalar("offset")),
    _quant_form(Local("scale"), Scalar("offset"), Int("scale_count", 1), COUNT),
    _quant_form(*tensors("scale offset")),
    _quant_form(*tensors("scale offset"), Int("scale_count", 1), Int("offset_count", 1), COUNT),
    dtypes=by_chip(FLOATS),
    passes=4,
    in_place=InPlace.ALLOWED,
    sizer=host.get_quant_max_min_tmp_size,
)
def quant(
    work: Work,
    dst: LocalTensor,
    src: LocalTensor,
    scale: Any,
    offset: Any,
    scale_count: int | None,
    offset_count: int | None,
    count: int | None,
    temp_buffer: Any,
    config: QuantConfig,
) -> None:
    """src * scale + offset as int8, rounded and saturated. Each step is rounded to float16.

    Tensors of scales and offsets have one element for each channel, and repeat along the source.
    """
    count = config.calc_count or (src.get_size() if count is None else count)
    channels = 1
    if isinstance(scale, LocalTensor):
        channels = config.scale_count or scale_count or scale.get_size()
        work.require(offset_count in (None, scale_count), "there must be an offset for each scale")
        rule = f"the {channels} scales must be a multiple of 32, and divide the count, {count}"
        work.require(channels % BLOCK_BYTES == 0 and count % channels == 0, rule)
    needs = host.get_quant_max_min_tmp_size((count,), src.dtype.size)
    work.begin(count, temp_buffer, needs, float16.size)
    x, factor, shift = (
        _operand(work, role, each, rows, channels).astype(np.float16)
        for role, each, rows in (
            ("src", src, count // channels),
            ("scale", scale, 1),
            ("offset", offset, 1),
        )
    )
    work.write("dst", dst, lanewise(_to_int8, x * factor + shift))


def _dequant_form(scale: Parameter, shape: Parameter) -> Form:
    mode = Choice("mode", DeQuantMode, default=DeQuantMode.DEQUANT_WITH_SINGLE_ROW, template=True)
    operands = Local("dst"), Local("src", int32), scale, shape, SCRATCH, mode
    return Form(*operands, cpp=f"dst src scale temp_buffer {shape.name}")


_DEQUANT_PARAMS = Struct("params", DequantParams)


@routine(
    "AscendDequant",
    _dequant_form(Local("scale", "U"), _DEQUANT_PARAMS),
    _dequant_form(Local("scale", "U"), OPTIONAL_COUNT),
    Form(
        *_dequant_form(Scalar("scale", float32), _DEQUANT_PARAMS).parameters,
        cpp="dst src scale temp_buffer params",
        template=["T, class = float, mode"],
    ),
    dtypes=by_chip(
        f"float16/uint64 {pairs('float32 bfloat16', 'float32 bfloat16')}",
        a310p="float16/uint64 float32/float32",
    ),
    passes=3,
    sizer=host.get_dequant_max_min_tmp_size,
)
def dequant(
    work: Work,
    dst: LocalTensor,
    src: LocalTensor,
    scale: Any,
    params: DequantParams | None,
    count: int | None,
    temp_buffer: Any,
    mode: DeQuantMode,
) -> None:
    """src * scale, with one scale for each column. The rows of `dst` are padded to whole blocks.

    A uint64 scale holds a float32 in its low half.
    """
    if params is None:
        params = DequantParams(1, src.get_size(), scale.get_size() if count is None else count)
    rows, pitch, columns, block = (
        params.m,
        params.n,
        params.cal_count,
        BLOCK_BYTES // dst.dtype.size,
    )
    work.require(1 <= columns <= pitch, f"{api('cal_count')} must be 1 to n, got {params}")
    work.require_blocks("a row", pitch, int32)
    is_one_row = rows == 1 and mode is DeQuantMode.DEQUANT_WITH_SINGLE_ROW
    if is_one_row and columns % block == pitch % columns == 0:
        rows, pitch = pitch // columns, columns
    work.begin(rows * pitch, temp_buffer, host.get_dequant_max_min_tmp_size((rows, pitch), 4))
    factor = _operand(work, "scale", scale, 1, columns)
    if isinstance(scale, LocalTensor) and scale.dtype is uint64:
        factor = lanewise(lambda words: words.astype(np.uint32).view(np.float32), factor)
    x = work.read("src", src, rows, columns, pitch).astype(np.float32)
    work.write("dst", dst, x * factor.astype(np.float32), round_up(pitch, block))


def _anti_quant_form(*factors: Parameter) -> Form:
    shape = Struct("shape_info", AntiQuantShapeInfo, default=AntiQuantShapeInfo())
    order = " ".join(["dst src", *(each.name for each in factors), "temp_buffer k shape_info"])
    transposed = Flag("is_transpose", default=False, template=True, shown=True)
    parameters = *factors, Int("k", 1), shape, SCRATCH, transposed
    return Form(
        Local("dst"), Local("src", "U"), *parameters, cpp=order, template=["U, T, is_transpose"]
    )


def _integers(work: Work, src: LocalTensor, rows: int, columns: int) -> Traced:
    if src.dtype is not int4:
        return work.read("src", src, rows, columns)
    packed = work.read("src", src.reinterpret_cast(int8), rows * columns // 2, 1)
    return (packed << np.array([4, 0], np.int8) >> 4).reshape(rows, columns)  # type: ignore[no-any-return]


def _grouped(factors: Traced, rows: int, columns: int, group: int = 0) -> Traced:
    """Repeat each factor for the elements that share it."""
    by_row, by_column = (
        np.arange(length) // (group if group and 1 < held < length else ceil_div(length, held))
        for length, held in zip((rows, columns), factors.values.shape, strict=True)
    )
    return factors[by_row[:, None], by_column]


@routine(
    "AscendAntiQuant",
    _anti_quant_form(*tensors("offset scale")),
    _anti_quant_form(Scalar("offset"), Scalar("scale")),
    _anti_quant_form(Local("scale")),
    _anti_quant_form(Scalar("scale")),
    dtypes=by_chip(pairs("float16 bfloat16", "int8 int4"), a310p="float16/int8"),
    partly=(ARCH_950,),
    passes=3,
    sizer=host.get_anti_quant_max_min_tmp_size,
)
def anti_quant(
    work: Work,
    dst: LocalTensor,
    src: LocalTensor,
    offset: Any,
    scale: Any,
    k: int,
    shape_info: AntiQuantShapeInfo,
    temp_buffer: Any,
    is_transpose: bool,
) -> None:
    """scale * (src + offset), for a source of shape (k, N), or (N, k) if it is transposed.

    Tensors of scales and offsets have N elements for each group along k. Their shape comes from
    `shape_info`, or else from the scale's ShapeInfo, or else from its size.
    """
    work.require(src.get_size() % k == 0, f"k must divide the source's size, {src.get_size()}")
    n, held = src.get_size() // k, (1, 1)
    shape = (n, k) if is_transpose else (k, n)
    work.require_blocks("a row", shape[1], src.dtype)
    if isinstance(scale, LocalTensor):
        given = shape_info.scale_height, shape_info.scale_width
        sizes = given if all(given) else shape_of(scale) or (scale.get_size(),)
        groups = int(np.prod(sizes)) // n
        work.require(groups and k % groups == 0, f"scales of shape {sizes} do not divide {shape}")
        held = (n, groups) if is_transpose else (groups, n)
    needs = host.get_anti_quant_max_min_tmp_size(shape, held, is_transpose, src.dtype, dst.dtype)
    work.begin(n * k, temp_buffer, needs, dst.dtype.size)
    wide = np.float16 if dst.dtype is float16 else np.float32
    shift, factor = (
        _grouped(_operand(work, role, each, *held), *shape).astype(wide)
        for role, each in (("offset", offset), ("scale", scale))
    )
    work.write("dst", dst, (_integers(work, src, *shape).astype(wide) + shift) * factor)


def _policy_forms(options: type, params: type, order: str) -> Iterator[Form]:
    scalars = Scalar("scale", float32), Scalar("offset", float32)
    for factors in (
        scalars,
        (Local("scale", "V"), scalars[1]),
        (Local("scale", "V"), Spare("offset", "V")),
    ):
        variables = "T, U, V" if factors[0].variable else "T, U"
        yield Form(
            Local("dst"),
            Local("src", "U"),
            *factors,
            Struct("params", params),
            Struct("config", options, template=True),
            SCRATCH,
            cpp=f"dst src {order} params",
            template=[f"config, {variables}"],
        )


def _by_policy(
    work: Work, src: LocalTensor, scale: Any, offset: Any, params: Any, config: Any
) -> list[Traced]:
    """Begin, and return the source, and the scale and the offset of each of its elements."""
    rows, columns, group = params.m, params.n, params.group_size
    work.require_blocks("a row", columns, src.dtype)
    policy = QuantizePolicy(int(config.policy))
    held = {
        QuantizePolicy.PER_TENSOR: (1, 1),
        QuantizePolicy.PER_CHANNEL: (1, columns),
        QuantizePolicy.PER_TOKEN: (rows, 1),
    }.get(policy)
    if held is None:
        rule = f"{api('group_size')} must be a positive multiple of 32, got {group}"
        work.require(group > 0 and group % BLOCK_BYTES == 0, rule)
        held = (
            (rows, ceil_div(columns, group)) if config.k_dim else (ceil_div(rows, group), columns)
        )
    rule = f"in {policy.name} the scale is {'a scalar' if not policy else 'a tensor'}"
    work.require(isinstance(scale, LocalTensor) == bool(policy), rule)
    work.begin(rows * columns)
    factors = ("scale", scale), ("offset", offset if config.has_offset else None)
    spread = (_grouped(_operand(work, *each, *held), rows, columns, group) for each in factors)
    return [each.astype(np.float32) for each in (work.read("src", src, rows, columns), *spread)]


@routine(
    "Quantize",
    *_policy_forms(QuantizeConfig, QuantizeParams, "temp_buffer scale offset"),
    dtypes=only_950(pairs("int8", _ANY_FLOAT)),
    partly=(ARCH_950,),
    passes=4,
    in_place=InPlace.ALLOWED,
)
def quantize(
    work: Work,
    dst: LocalTensor,
    src: LocalTensor,
    scale: Any,
    offset: Any,
    params: Any,
    config: Any,
) -> None:
    """src * scale + offset as int8. The config's policy says which elements share a scale."""
    x, factor, shift = _by_policy(work, src, scale, offset, params, config)
    work.write("dst", dst, lanewise(_to_int8, x * factor + shift, config.round_mode))


@routine(
    "Dequantize",
    *_policy_forms(DequantizeConfig, DequantizeParams, "scale offset temp_buffer"),
    dtypes=only_950(pairs(_ANY_FLOAT, "int32 float32")),
    passes=3,
)
def dequantize(
    work: Work, dst: LocalTensor, src: LocalTensor, scale: Any, params: Any, config: Any
) -> None:
    """src * scale. The config's policy says which elements share a scale. `offset` is reserved."""
    x, factor, _ = _by_policy(work, src, scale, None, params, config)
    work.write("dst", dst, x * factor, round_up(params.n, BLOCK_BYTES // dst.dtype.size))


@routine(
    "AntiQuantize",
    *_policy_forms(AntiQuantizeConfig, AntiQuantizeParams, "scale offset temp_buffer"),
    dtypes=only_950(pairs(_ANY_FLOAT, "int8")),
    partly=(ARCH_950,),
    passes=4,
)
def anti_quantize(
    work: Work,
    dst: LocalTensor,
    src: LocalTensor,
    scale: Any,
    offset: Any,
    params: Any,
    config: Any,
) -> None:
    """scale * (src + offset). The config's policy says which elements share a scale."""
    x, factor, shift = _by_policy(work, src, scale, offset, params, config)
    work.write("dst", dst, (x + shift) * factor)

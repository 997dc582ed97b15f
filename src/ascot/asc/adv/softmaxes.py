"""Softmax along each row, its gradient, and the running forms that attention uses.

A row's statistic, such as its maximum, fills one 32-byte block. The shape comes from `shape_info`,
or else from the source's ShapeInfo, or else from the tiling.
"""

import math
from typing import Any

import numpy as np

from ascot.asc.adv.enums import SoftmaxMode
from ascot.asc.adv.host import softmax as host
from ascot.asc.adv.host.declaration import Sizes
from ascot.asc.adv.host.layouts import FRACTAL
from ascot.asc.adv.parameters import (
    BASIC_BLOCK,
    REUSE,
    SCRATCH,
    Spare,
    Tiling,
    config,
    option,
    shape_of,
    tensors,
)
from ascot.asc.adv.records import SoftmaxConfig, SoftMaxParams, SoftMaxShapeInfo
from ascot.asc.adv.tilings import LogSoftmaxTiling, SoftmaxTiling
from ascot.asc.adv.traced import Traced, choose
from ascot.asc.adv.work import InPlace, Work, routine
from ascot.asc.declare import Flag, Form, Int, Local, Scalar, Struct
from ascot.asc.declare.parameters import Parameter
from ascot.asc.dtypes import float32
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import FLOATS, by_chip
from ascot.sim.findings import api
from ascot.sim.soc import BLOCK_BYTES

_TILING = Tiling(SoftmaxTiling)
_SHAPE = Struct("shape_info", SoftMaxShapeInfo, default=SoftMaxShapeInfo())
_NZ, _UPDATE = option("data_format_nz"), option("is_update")
_CONFIG = config(SoftmaxConfig())
_DTYPES = by_chip("float16/float16 float16/float32 float32/float32")
_BASIC_ROWS, _BASIC_COLUMNS = 8, 64
_MEAN_PARTS, _LEAST_V3_COLUMNS = 8, 512


class _Rows:
    """The rows of one call, and how they and their statistics lie in UB."""

    def __init__(
        self,
        work: Work,
        src: LocalTensor,
        tiling: Any,
        info: SoftMaxShapeInfo | SoftMaxParams,
        is_nz: bool = False,
        is_basic_block: bool = False,
    ) -> None:
        self.work, self.is_nz, self.fills_blocks = work, is_nz, True
        self.rows, self.columns, self.valid = info.src_m, info.src_k, info.ori_src_k
        if not (self.rows and self.columns):
            shape = shape_of(src) or (tiling.src_m, tiling.src_k)
            self.rows, self.columns = math.prod(shape[:-1]), shape[-1]
            self.valid = (shape_of(src, original=True) or shape)[-1]
        work.require(self.rows and self.columns, "the shape is missing", "pass a SoftMaxShapeInfo.")
        work.require(0 < self.valid <= self.columns, f"{api('ori_src_k')} must be 1 to the row")
        work.require_blocks("a row", self.columns, src.dtype)
        work.require(not is_nz or self.columns % FRACTAL == 0, "an NZ row is a multiple of 16")
        work.advise(
            not is_basic_block or self.rows % _BASIC_ROWS == self.columns % _BASIC_COLUMNS == 0,
            f"a basic block is a multiple of {_BASIC_ROWS} by {_BASIC_COLUMNS}, got {self.shape}",
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    def begin(self, scratch: LocalTensor | None, needs: Sizes) -> None:
        self.work.begin(self.rows * self.columns, scratch, needs)

    def read(self, role: str, tensor: LocalTensor) -> Traced:
        x = self.work.read(role, tensor, *self.shape)
        if self.is_nz:
            x = x.reshape(-1, self.rows, FRACTAL).transpose(1, 0, 2).reshape(*self.shape)
        return x

    def write(self, role: str, tensor: LocalTensor, x: Traced) -> None:
        if self.is_nz:
            x = x.reshape(self.rows, -1, FRACTAL).transpose(1, 0, 2)
        self.work.write(role, tensor, x)

    def _pitch(self, role: str, tensor: LocalTensor | None) -> int:
        self.work.require(tensor is not None, f"{api(role)} has no buffer")
        return BLOCK_BYTES // tensor.dtype.size if tensor and self.fills_blocks else 1

    def get(self, role: str, tensor: LocalTensor) -> Traced:
        """Read one statistic for each row."""
        return self.work.read(role, tensor, self.rows, 1, self._pitch(role, tensor))

    def put(self, role: str, tensor: LocalTensor, statistic: Traced) -> None:
        self.work.write(role, tensor, statistic.spread(self.rows, self._pitch(role, tensor)))

    def max(self, x: Traced) -> Traced:
        return x[:, : self.valid].reduce(np.maximum)

    def sum(self, x: Traced) -> Traced:
        return x[:, : self.valid].sum()


def _form(
    operands: list[Parameter], *options: Parameter, late: Flag | None = None, tiling: Any = _TILING
) -> Form:
    """pyasc's order, with the shape at the end. C++ has the scratch before the tiling."""
    flags = [late] if late else []
    order = " ".join(each.name for each in (*operands, SCRATCH, tiling, *flags, _SHAPE))
    template = ", ".join(["T", *(each.name for each in options)])
    template += ", U" if any(each.variable == "U" for each in operands) else ""
    parameters = *operands, tiling, SCRATCH, *flags, *options, _SHAPE
    return Form(*parameters, cpp=order, template=[template])


_OUTPUTS: list[Parameter] = [Local("dst"), *tensors("sum max", "U"), Local("src")]
_OPTIONS = REUSE, BASIC_BLOCK, _NZ, _CONFIG


def _softmax(
    rows: _Rows, dst: LocalTensor, sum: Any, max: Any, src: LocalTensor, scratch: Any, finish: Any
) -> None:
    needs = host.get_softmax_max_min_tmp_size(rows.shape, src.dtype.size, soc=rows.work.soc)
    rows.begin(scratch, needs)
    x = rows.read("src", src)
    greatest = rows.max(x)
    weights: Any = np.exp(x - greatest)
    rows.write("dst", dst, finish(weights / rows.sum(weights)))
    if sum is not None:
        rows.put("sum", sum, rows.sum(weights))
        rows.put("max", max, greatest)


@routine(
    "SoftMax",
    _form(_OUTPUTS, *_OPTIONS),
    _form([*tensors("dst src")], REUSE, BASIC_BLOCK, _CONFIG),
    dtypes=_DTYPES,
    passes=12,
    in_place=InPlace.ALLOWED,
    sizer=host.get_softmax_max_min_tmp_size,
)
def softmax(
    work: Work,
    dst: LocalTensor,
    sum: Any,
    max: Any,
    src: LocalTensor,
    tiling: SoftmaxTiling,
    temp_buffer: Any,
    is_basic_block: bool,
    data_format_nz: bool,
    shape_info: SoftMaxShapeInfo,
) -> None:
    """exp(src - max) / sum, where `max` and `sum` get each row's maximum and its divisor."""
    rows = _Rows(work, src, tiling, shape_info, data_format_nz, is_basic_block)
    _softmax(rows, dst, sum, max, src, temp_buffer, np.positive)


@routine(
    "LogSoftMax",
    _form([*tensors("dst sum max src")], REUSE, _NZ, tiling=Tiling(LogSoftmaxTiling)),
    dtypes=by_chip(FLOATS),
    passes=15,
    sizer=host.get_softmax_max_min_tmp_size,
)
def log_softmax(
    work: Work,
    dst: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    tiling: LogSoftmaxTiling,
    temp_buffer: Any,
    data_format_nz: bool,
    shape_info: SoftMaxShapeInfo,
) -> None:
    """The logarithm of `softmax` to base 10. PyTorch's log_softmax is ln(10) times as large."""
    rows = _Rows(work, src, tiling, shape_info, data_format_nz)
    _softmax(rows, dst, sum, max, src, temp_buffer, np.log10)


@routine(
    "SimpleSoftMax",
    _form(_OUTPUTS, *_OPTIONS),
    dtypes=_DTYPES,
    passes=5,
    in_place=InPlace.ALLOWED,
    sizer=host.get_softmax_max_min_tmp_size,
)
def simple_softmax(
    work: Work,
    dst: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    tiling: SoftmaxTiling,
    temp_buffer: Any,
    is_basic_block: bool,
    data_format_nz: bool,
    shape_info: SoftMaxShapeInfo,
) -> None:
    """exp(src - max) / sum, where `max` and `sum` are inputs."""
    rows = _Rows(work, src, tiling, shape_info, data_format_nz, is_basic_block)
    needs = host.get_softmax_max_min_tmp_size(rows.shape, src.dtype.size, soc=work.soc)
    rows.begin(temp_buffer, needs)
    weights = np.exp(rows.read("src", src) - rows.get("max", max))
    rows.write("dst", dst, weights / rows.get("sum", sum))


@routine(
    "AdjustSoftMaxRes",
    Form(
        Local("result"),
        Local("max", "U"),
        Int("from_bits", 0, 2**32 - 1),
        Scalar("to"),
        Struct("shape_info", SoftMaxShapeInfo),
        _NZ,
        Int("step_size_mode", 0, 255, default=0, template=True),
        returns="bool",
    ),
    dtypes=_DTYPES,
    passes=1,
    in_place=InPlace.ALLOWED,
)
def adjust_softmax_res(
    work: Work,
    result: LocalTensor,
    max: LocalTensor,
    from_bits: int,
    to: Any,
    shape_info: SoftMaxShapeInfo,
    data_format_nz: bool,
    step_size_mode: int,
) -> bool:
    """Fill with `to` each row whose maximum has the bits `from_bits`. Say whether there was one.

    If `step_size_mode` is not 0, `max` has one element for each row, not one block.
    """
    rows = _Rows(work, result, SoftmaxTiling(), shape_info, data_format_nz)
    rows.fills_blocks = not step_size_mode
    work.begin(rows.rows * rows.columns)
    bits = f"u{max.dtype.size}"
    wanted = np.array(from_bits).astype(bits).view(max.dtype.numpy)
    is_masked = rows.get("max", max) == wanted
    rows.write("result", result, choose(is_masked, float(to), rows.read("result", result)))
    return bool(is_masked.values.any())


def _gradient(
    rows: _Rows, dst: LocalTensor, grad: LocalTensor, src: LocalTensor, scratch: Any, front: bool
) -> None:
    size, soc = src.dtype.size, rows.work.soc
    rows.begin(scratch, host.get_softmax_grad_max_min_tmp_size(rows.shape, size, front, soc=soc))
    dy, y = rows.read("grad", grad), rows.read("src", src)
    if front:
        rows.put("dst", dst, rows.sum(dy * y))
    else:
        rows.write("dst", dst, (dy - rows.sum(dy * y)) * y)


_GRADIENT: list[Parameter] = [*tensors("dst grad src")]


@routine(
    "SoftmaxGrad",
    _form(_GRADIENT, REUSE, _NZ, late=Flag("is_front", default=False)),
    dtypes=by_chip(FLOATS),
    passes=6,
    in_place=InPlace.ALLOWED,
    sizer=host.get_softmax_grad_max_min_tmp_size,
)
def softmax_grad(
    work: Work,
    dst: LocalTensor,
    grad: LocalTensor,
    src: LocalTensor,
    tiling: SoftmaxTiling,
    temp_buffer: Any,
    is_front: bool,
    data_format_nz: bool,
    shape_info: SoftMaxShapeInfo,
) -> None:
    """(grad - sum(grad * src)) * src, where `src` is the softmax. `is_front` gives only the sum."""
    rows = _Rows(work, src, tiling, shape_info, data_format_nz)
    _gradient(rows, dst, grad, src, temp_buffer, is_front)


@routine(
    "SoftmaxGradFront",
    _form(_GRADIENT, BASIC_BLOCK, _NZ),
    dtypes=by_chip(FLOATS),
    passes=4,
    sizer=host.get_softmax_grad_max_min_tmp_size,
)
def softmax_grad_front(
    work: Work,
    dst: LocalTensor,
    grad: LocalTensor,
    src: LocalTensor,
    tiling: SoftmaxTiling,
    temp_buffer: Any,
    is_basic_block: bool,
    data_format_nz: bool,
    shape_info: SoftMaxShapeInfo,
) -> None:
    """The sum of grad * src for each row."""
    rows = _Rows(work, src, tiling, shape_info, data_format_nz, is_basic_block)
    _gradient(rows, dst, grad, src, temp_buffer, True)


_RUNNING = [*_OUTPUTS, Spare("exp_max"), Spare("in_sum", "U"), Spare("in_max", "U")]


def _step(rows: _Rows, x: Traced, earlier: list[Any]) -> tuple[Any, Any, Any, Any]:
    """Return the weights, the running sum and maximum, and the factor for earlier results.

    `earlier` is the sum and the maximum so far, or is empty in the first step.
    """
    greatest: Any = rows.max(x)
    if earlier:
        greatest = np.maximum(greatest, earlier[1])
    weights: Any = np.exp(x - greatest)
    if not earlier:
        return weights, rows.sum(weights), greatest, None
    factor = np.exp(earlier[1] - greatest)
    return weights, factor * earlier[0] + rows.sum(weights), greatest, factor


@routine(
    "SoftmaxFlash",
    _form(_RUNNING, REUSE, BASIC_BLOCK, late=Flag("is_update", default=False)),
    dtypes=_DTYPES,
    passes=14,
    in_place=InPlace.ALLOWED,
    sizer=host.get_softmax_flash_max_min_tmp_size,
)
def softmax_flash(
    work: Work,
    dst: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    exp_max: LocalTensor,
    in_sum: LocalTensor,
    in_max: LocalTensor,
    tiling: SoftmaxTiling,
    temp_buffer: Any,
    is_update: bool,
    is_basic_block: bool,
    shape_info: SoftMaxShapeInfo,
) -> None:
    """Softmax over one more part of each row. `exp_max` gets the factor for the earlier parts."""
    rows = _Rows(work, src, tiling, shape_info, False, is_basic_block)
    sizer = host.get_softmax_flash_max_min_tmp_size
    rows.begin(temp_buffer, sizer(rows.shape, src.dtype.size, is_update, soc=work.soc))
    earlier = [rows.get("in_sum", in_sum), rows.get("in_max", in_max)] if is_update else []
    weights, total, greatest, factor = _step(rows, rows.read("src", src), earlier)
    rows.write("dst", dst, weights / total)
    rows.put("sum", sum, total)
    rows.put("max", max, greatest)
    if is_update:
        rows.put("exp_max", exp_max, factor * earlier[0] / total)


@routine(
    "SoftmaxFlashV2",
    _form(_RUNNING, _UPDATE, *_OPTIONS),
    _form([_RUNNING[0], Local("reduce_max"), *_RUNNING[1:]], _UPDATE, *_OPTIONS),
    dtypes=_DTYPES,
    passes=10,
    in_place=InPlace.ALLOWED,
    sizer=host.get_softmax_flash_v2_max_min_tmp_size,
)
def softmax_flash_v2(
    work: Work,
    dst: LocalTensor,
    reduce_max: LocalTensor | None,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    exp_max: LocalTensor,
    in_sum: LocalTensor,
    in_max: LocalTensor,
    tiling: SoftmaxTiling,
    temp_buffer: Any,
    is_update: bool,
    is_basic_block: bool,
    data_format_nz: bool,
    config: SoftmaxConfig,
    shape_info: SoftMaxShapeInfo,
) -> None:
    """One step of FlashAttention-2: exp(src - max), with the running sum and maximum.

    With `is_update`, `exp_max` gets exp(in_max - max), and `reduce_max` this part's own maximum.
    """
    rows = _Rows(work, src, tiling, shape_info, data_format_nz, is_basic_block)
    rows.fills_blocks = config.mode == SoftmaxMode.SOFTMAX_NORMAL
    rule = f"{api('reduce_max')} needs the mode SOFTMAX_OUTPUT_WITHOUT_BRC"
    work.require(reduce_max is None or not rows.fills_blocks, rule)
    options = src.dtype.size, max.dtype.size, is_update, is_basic_block, not rows.fills_blocks
    needs = host.get_softmax_flash_v2_max_min_tmp_size(rows.shape, *options, soc=work.soc)
    rows.begin(temp_buffer, needs)
    earlier = [rows.get("in_sum", in_sum), rows.get("in_max", in_max)] if is_update else []
    x = rows.read("src", src)
    weights, total, greatest, factor = _step(rows, x, earlier)
    rows.write("dst", dst, weights)
    rows.put("sum", sum, total)
    rows.put("max", max, greatest)
    if is_update:
        rows.put("exp_max", exp_max, factor)
        if reduce_max is not None:
            rows.put("reduce_max", reduce_max, rows.max(x))


def _part_means(x: Traced) -> Traced:
    """Return a row's eight local means. Past 512 columns the chip mixes the parts, as here."""
    rows, columns = x.values.shape
    sums = x[:, :_LEAST_V3_COLUMNS].reshape(rows, _BASIC_COLUMNS, -1).sum()[:, :, 0]
    rest = x[:, _LEAST_V3_COLUMNS:].reshape(rows, -1, _BASIC_COLUMNS).sum(1)[:, 0]
    means: Traced = (sums + rest).reshape(rows, _MEAN_PARTS, -1).sum() / (columns // _MEAN_PARTS)
    return means


@routine(
    "SoftmaxFlashV3",
    Form(
        Local("dst"),
        *tensors("mean sum max", "U"),
        Local("src"),
        Spare("exp_max"),
        *(Spare(name, "U") for name in ("in_mean", "in_sum", "in_max")),
        _TILING,
        Struct("params", SoftMaxParams),
        SCRATCH,
        _UPDATE,
        *_OPTIONS,
        cpp="dst mean sum max src exp_max in_mean in_sum in_max temp_buffer tiling params",
    ),
    dtypes=by_chip("float16/float32", a310p=""),
    passes=16,
    in_place=InPlace.ALLOWED,
    sizer=host.get_softmax_flash_v3_max_min_tmp_size,
)
def softmax_flash_v3(
    work: Work,
    dst: LocalTensor,
    mean: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    exp_max: LocalTensor,
    in_mean: LocalTensor,
    in_sum: LocalTensor,
    in_max: LocalTensor,
    tiling: SoftmaxTiling,
    params: SoftMaxParams,
    temp_buffer: Any,
    is_update: bool,
) -> None:
    """`softmax_flash_v2` for scores from which `alpha` times their local mean was taken (PASA)."""
    rows = _Rows(work, src, tiling, params)
    fits = rows.rows % _BASIC_ROWS == rows.columns % _BASIC_COLUMNS == 0
    rule = f"it needs a multiple of 8 rows, each a multiple of 64 and at least 512, got {params}"
    work.require(fits and rows.valid == rows.columns >= _LEAST_V3_COLUMNS, rule)
    work.require(params.split_mean_cnt == _MEAN_PARTS, f"{api('split_mean_cnt')} must be 8")
    sizer = host.get_softmax_flash_v3_max_min_tmp_size
    sizes = sizer(rows.shape, src.dtype.size, float32.size, is_update, soc=work.soc)
    rows.begin(temp_buffer, sizes)
    x, gain = rows.read("src", src), params.alpha / (1 - params.alpha)
    parts = _part_means(x)
    own = running = parts.mean(1)[:, 0]
    x = (x.reshape(rows.rows, _MEAN_PARTS, -1) - (own[:, None] - parts) * gain).reshape(*rows.shape)
    earlier = []
    if is_update:
        before = rows.get("in_mean", in_mean)
        running = (own + before * (params.loop_cnt - 1)) / params.loop_cnt
        earlier = [
            rows.get("in_sum", in_sum),
            rows.get("in_max", in_max) + (before - running) * gain,
        ]
    weights, total, greatest, factor = _step(rows, x + (own - running) * gain, earlier)
    rows.write("dst", dst, weights)
    for role, tensor, value in (
        ("mean", mean, running),
        ("sum", sum, total),
        ("max", max, greatest),
    ):
        rows.put(role, tensor, value)
    if is_update:
        rows.put("exp_max", exp_max, factor)

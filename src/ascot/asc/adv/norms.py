"""Normalisations, and their gradients. Most of them take the shape from their tiling."""

from typing import Any

import numpy as np

from ascot.asc.adv.host import gradients
from ascot.asc.adv.host import norms as host
from ascot.asc.adv.host.declaration import FLOAT_BYTES, Sizes
from ascot.asc.adv.parameters import (
    BASIC_BLOCK,
    REUSE,
    SCRATCH,
    Spare,
    Tiling,
    config,
    pairs,
    tensors,
)
from ascot.asc.adv.records import (
    LayerNormConfig,
    LayerNormGradShapeInfo,
    LayerNormPara,
    NormalizeConfig,
    NormalizePara,
    WelfordFinalizeConfig,
    WelfordFinalizePara,
    WelfordUpdateConfig,
    WelfordUpdateParam,
)
from ascot.asc.adv.tilings import (
    BatchNormTiling,
    DeepNormTiling,
    GroupNormTiling,
    LayerNormGradBetaTiling,
    LayerNormGradTiling,
    LayerNormSeparateTiling,
    LayerNormTiling,
    LibraryTiling,
    RmsNormTiling,
)
from ascot.asc.adv.traced import Traced, choose
from ascot.asc.adv.work import InPlace, Work, routine
from ascot.asc.declare import Form, Local, Scalar, Struct
from ascot.asc.declare.parameters import Parameter
from ascot.asc.dtypes import float32, int32
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import FLOATS, by_chip
from ascot.sim.findings import api

_EPSILON, _FLOAT_EPSILON = Scalar("epsilon"), Scalar("epsilon", float32)
_DTYPES = by_chip(FLOATS)


def _form(names: str, cls: type[LibraryTiling], *others: Parameter) -> Form:
    """Tensors, scalars, the tiling, the scratch and options. C++ has the scratch second."""
    scalars = [each for each in others if isinstance(each, Scalar)]
    rest = [each for each in others if each not in scalars]
    late = [each.name for each in (*scalars, Tiling(cls), *rest) if not each.template]
    order = " ".join([names, "temp_buffer", *late])
    return Form(*tensors(names), *scalars, Tiling(cls), SCRATCH, *rest, cpp=order)


def _shape(work: Work, tiling: Any, src: LocalTensor) -> tuple[int, int, int]:
    """Return the rows, their length, and their length without padding."""
    rows, columns = tiling.b_length * tiling.s_length, tiling.h_length
    fix = "fill it in on the host, with the call's tiling function."
    work.require(rows and 0 < tiling.original_h_length <= columns, "the tiling has no shape", fix)
    work.require_blocks("a row", columns, src.dtype)
    return rows, columns, tiling.original_h_length


def _planned(tiling: Any, parts: int) -> Sizes:
    """Return the scratch that a tiling lays its parts out in."""
    least = (tiling.first_tmp_start_pos + parts * tiling.one_tmp_size) * FLOAT_BYTES
    return Sizes(least * max(tiling.loop_round, 1), least)


def _moments(x: Traced, axis: int = -1) -> tuple[Traced, Traced]:
    mean = x.mean(axis)
    return mean, ((x - mean) ** 2).mean(axis)


def _standardised(x: Traced, mean: Traced, variance: Traced, epsilon: Any) -> Any:
    return (x - mean) / np.sqrt(variance + float(epsilon))


def _reuse(work: Work, src: LocalTensor, count: int, is_reuse_source: bool) -> None:
    if is_reuse_source and src.dtype is float32 and not work.on_950:
        work.spoil(src, count)


def _scaled(work: Work, x: Any, gamma: Any, beta: Any, config: Any = None) -> Any:
    columns = x.values.shape[-1]
    if not (config and config.is_no_gamma):
        x = x * work.read("gamma", gamma, 1, columns)
    return x if config and config.is_no_beta else x + work.read("beta", beta, 1, columns)


_SEPARATE_DTYPES = by_chip(
    "float16/float16 float16/float32 float32/float32",
    a950=f"float16/float16 bfloat16/bfloat16 {pairs(f'{FLOATS} bfloat16', 'float32')}",
)
_SCALES = Spare("gamma", "U"), Spare("beta", "U")
_SEPARATE_TEMPLATE = ["class U, T, is_reuse_source, config"]


def _padded_rows(work: Work, para: LayerNormPara | NormalizePara, src: LocalTensor) -> Any:
    rows, columns, pitch = para.a_length, para.r_length, para.r_length_with_padding
    work.require(rows and 0 < columns <= pitch, f"the lengths do not describe rows: {para}")
    work.require_blocks("a padded row", pitch, src.dtype)
    return rows, columns, pitch


@routine(
    "LayerNorm",
    _form("dst mean variance src gamma beta", LayerNormTiling, _EPSILON, REUSE),
    Form(
        Local("dst"),
        *tensors("mean rstd", float32),
        Local("src"),
        *_SCALES,
        _FLOAT_EPSILON,
        Struct("para", LayerNormPara),
        Tiling(LayerNormSeparateTiling),
        SCRATCH,
        REUSE,
        config(LayerNormConfig()),
        cpp="dst mean rstd src gamma beta epsilon temp_buffer para tiling",
        template=_SEPARATE_TEMPLATE,
    ),
    dtypes=_SEPARATE_DTYPES,
    passes=16,
    in_place=InPlace.ALLOWED,
    sizer=host.get_layer_norm_max_min_tmp_size,
)
def layer_norm(
    work: Work,
    dst: LocalTensor,
    mean: LocalTensor,
    variance: LocalTensor,
    rstd: LocalTensor,
    src: LocalTensor,
    gamma: LocalTensor,
    beta: LocalTensor,
    epsilon: Any,
    para: LayerNormPara | None,
    tiling: Any,
    temp_buffer: Any,
    is_reuse_source: bool,
    config: LayerNormConfig,
) -> None:
    """(src - mean) / sqrt(variance + epsilon) * gamma + beta along each row.

    The form with `para` gives 1 / sqrt(variance + epsilon) as `rstd`, and not the variance.
    """
    if para is None:
        rows, pitch, columns = _shape(work, tiling, src)
        work.begin(rows * pitch, temp_buffer, _planned(tiling, tiling.number_of_tmp_buf))
        x = work.read("src", src, rows, pitch)
        _reuse(work, src, rows * pitch, is_reuse_source)
    else:
        rows, columns, pitch = _padded_rows(work, para, src)
        sizer = host.get_layer_norm_separate_max_min_tmp_size
        work.begin(rows * pitch, temp_buffer, sizer((rows, columns), src.dtype.size, soc=work.soc))
        x = work.read("src", src, rows, columns, pitch)
    centre, spread = _moments(x[:, :columns])
    result = _scaled(work, _standardised(x, centre, spread, epsilon), gamma, beta, config)
    work.write("dst", dst, result, pitch)
    work.write("mean", mean, centre)
    if para is None:
        work.write("variance", variance, spread)
    else:
        work.write(
            "rstd", rstd, (spread + float(epsilon)) ** -0.5 if config.is_output_rstd else spread
        )


@routine(
    "Normalize",
    Form(
        Local("dst"),
        *tensors("rstd mean variance", float32),
        Local("src"),
        *_SCALES,
        _FLOAT_EPSILON,
        Struct("para", NormalizePara),
        SCRATCH,
        REUSE,
        config(NormalizeConfig()),
        cpp="dst rstd mean variance src gamma beta temp_buffer epsilon para",
        template=_SEPARATE_TEMPLATE,
    ),
    dtypes=_SEPARATE_DTYPES,
    passes=7,
    sizer=host.get_normalize_max_min_tmp_size,
)
def normalize(
    work: Work,
    dst: LocalTensor,
    rstd: LocalTensor,
    mean: LocalTensor,
    variance: LocalTensor,
    src: LocalTensor,
    gamma: LocalTensor,
    beta: LocalTensor,
    epsilon: Any,
    para: NormalizePara,
    temp_buffer: Any,
    config: NormalizeConfig,
) -> None:
    """The second half of `layer_norm`, for a mean and a variance that are given."""
    rows, columns, pitch = _padded_rows(work, para, src)
    work.require(config.a_length in (-1, rows), f"the config's {api('a_length')} must be {rows}")
    sizes = (gamma or beta or src).dtype.size, src.dtype.size
    needs = host.get_normalize_max_min_tmp_size((rows, columns), *sizes, soc=work.soc)
    work.begin(rows * pitch, temp_buffer, needs)
    factor = (work.read("variance", variance, rows, 1) + float(epsilon)) ** -0.5
    x = (work.read("src", src, rows, columns, pitch) - work.read("mean", mean, rows, 1)) * factor
    work.write("dst", dst, _scaled(work, x, gamma, beta, config), pitch)
    work.write("rstd", rstd, factor)


@routine(
    "RmsNorm",
    _form("dst src gamma", RmsNormTiling, _EPSILON, BASIC_BLOCK),
    dtypes=_DTYPES,
    passes=8,
    in_place=InPlace.ALLOWED,
    sizer=host.get_rmsnorm_max_min_tmp_size,
)
def rmsnorm(
    work: Work,
    dst: LocalTensor,
    src: LocalTensor,
    gamma: LocalTensor,
    epsilon: Any,
    tiling: RmsNormTiling,
    temp_buffer: Any,
) -> None:
    """src / sqrt(mean(src**2) + epsilon) * gamma along each row."""
    rows, pitch, columns = _shape(work, tiling, src)
    work.require(dst.address != gamma.address, "dst must not overlap gamma")
    floats = tiling.main_bsh_length * (FLOAT_BYTES // src.dtype.size) + tiling.main_bs_length_align
    least = floats * FLOAT_BYTES
    work.begin(rows * pitch, temp_buffer, Sizes(least * max(tiling.loop_round, 1), least))
    x = work.read("src", src, rows, pitch)
    square = (x[:, :columns] ** 2).sum() * float(tiling.reciprocal_of_h_length)
    work.write(
        "dst", dst, x / np.sqrt(square + float(epsilon)) * work.read("gamma", gamma, 1, pitch)
    )


@routine(
    "DeepNorm",
    _form(
        "dst mean variance src gx beta gamma",
        DeepNormTiling,
        Scalar("alpha"),
        _EPSILON,
        REUSE,
        BASIC_BLOCK,
    ),
    dtypes=_DTYPES,
    passes=18,
    sizer=host.get_deep_norm_max_min_tmp_size,
)
def deep_norm(
    work: Work,
    dst: LocalTensor,
    mean: LocalTensor,
    variance: LocalTensor,
    src: LocalTensor,
    gx: LocalTensor,
    beta: LocalTensor,
    gamma: LocalTensor,
    alpha: Any,
    epsilon: Any,
    tiling: DeepNormTiling,
    temp_buffer: Any,
    is_reuse_source: bool,
) -> None:
    """`layer_norm` of alpha * src + gx.

    Huawei's page calls the third output rstd, but the library and its sample give the variance.
    """
    rows, pitch, columns = _shape(work, tiling, src)
    work.require(pitch <= host.MAX_DEEP_NORM_ROW, f"H is at most {host.MAX_DEEP_NORM_ROW}")
    work.in_place = InPlace.ALLOWED if is_reuse_source else work.in_place
    work.begin(rows * pitch, temp_buffer, _planned(tiling, tiling.number_of_tmp_buf))
    x = float(alpha) * work.read("src", src, rows, pitch) + work.read("gx", gx, rows, pitch)
    centre, spread = _moments(x[:, :columns])
    work.write("dst", dst, _scaled(work, _standardised(x, centre, spread, epsilon), gamma, beta))
    work.write("mean", mean, centre)
    work.write("variance", variance, spread)
    _reuse(work, src, rows * pitch, is_reuse_source)


@routine(
    "GroupNorm",
    _form("dst mean variance src gamma beta", GroupNormTiling, _EPSILON, REUSE),
    dtypes=by_chip(FLOATS, a310p=""),
    passes=16,
    in_place=InPlace.ALLOWED,
    sizer=host.get_group_norm_max_min_tmp_size,
)
def group_norm(
    work: Work,
    dst: LocalTensor,
    mean: LocalTensor,
    variance: LocalTensor,
    src: LocalTensor,
    gamma: LocalTensor,
    beta: LocalTensor,
    epsilon: Any,
    tiling: GroupNormTiling,
    temp_buffer: Any,
    is_reuse_source: bool,
) -> None:
    """Normalise each group of channels. A channel's H * W elements are padded to whole blocks."""
    n, c, pitch = tiling.n, tiling.c, tiling.hw_align_size
    work.require(n * c * tiling.g * pitch, "the tiling has no shape")
    work.begin(n * c * pitch, temp_buffer, _planned(tiling, tiling.number_of_tmp_buf))
    x = work.read("src", src, n * c, pitch)
    centre, spread = _moments(x[:, : tiling.hw].reshape(n * tiling.g, -1))
    x = _standardised(x.reshape(n * tiling.g, -1), centre, spread, epsilon).reshape(n, c, pitch)
    work.write("dst", dst, x * work.read("gamma", gamma, c, 1) + work.read("beta", beta, c, 1))
    work.write("mean", mean, centre)
    work.write("variance", variance, spread)
    _reuse(work, src, n * c * pitch, is_reuse_source)


@routine(
    "BatchNorm",
    _form("dst mean variance src gamma beta", BatchNormTiling, _EPSILON, REUSE, BASIC_BLOCK),
    dtypes=_DTYPES,
    passes=14,
    in_place=InPlace.ALLOWED,
    sizer=host.get_batch_norm_max_min_tmp_size,
)
def batch_norm(
    work: Work,
    dst: LocalTensor,
    mean: LocalTensor,
    variance: LocalTensor,
    src: LocalTensor,
    gamma: LocalTensor,
    beta: LocalTensor,
    epsilon: Any,
    tiling: BatchNormTiling,
    temp_buffer: Any,
) -> None:
    """Normalise along the first axis, B. `gamma` and `beta` have one element for each B."""
    rows, columns = tiling.original_b_length, tiling.mean_var_size
    work.require(rows and columns, "the tiling has no shape")
    work.require_blocks("S * H", columns, src.dtype)
    work.begin(rows * columns, temp_buffer, _planned(tiling, 3))
    x = work.read("src", src, rows, columns)
    centre, spread = _moments(x, 0)
    x = _standardised(x, centre, spread, epsilon) * work.read("gamma", gamma, rows, 1)
    work.write("dst", dst, x + work.read("beta", beta, rows, 1))
    work.write("mean", mean, centre)
    work.write("variance", variance, spread)


@routine(
    "LayerNormGrad",
    _form(
        "dx normalised dy src variance mean gamma",
        LayerNormGradTiling,
        _EPSILON,
        REUSE,
        Struct("shape_info", LayerNormGradShapeInfo, default=LayerNormGradShapeInfo()),
    ),
    dtypes=_DTYPES,
    passes=36,
    in_place=InPlace.ALLOWED,
    sizer=gradients.get_layer_norm_grad_max_min_tmp_size,
)
def layer_norm_grad(
    work: Work,
    dx: LocalTensor,
    normalised: LocalTensor,
    dy: LocalTensor,
    src: LocalTensor,
    variance: LocalTensor,
    mean: LocalTensor,
    gamma: LocalTensor,
    epsilon: Any,
    tiling: LayerNormGradTiling,
    temp_buffer: Any,
    is_reuse_source: bool,
) -> None:
    """The gradient of `layer_norm` for its source. `normalised` is for `layer_norm_grad_beta`."""
    rows, pitch, columns = _shape(work, tiling, src)
    sizer = gradients.get_layer_norm_grad_max_min_tmp_size
    needs = sizer((1, rows, pitch), src.dtype.size, is_reuse_source, soc=work.soc)
    work.begin(rows * pitch, temp_buffer, needs)
    factor = (work.read("variance", variance, rows, 1) + float(epsilon)) ** -0.5
    x = (work.read("src", src, rows, pitch) - work.read("mean", mean, rows, 1)) * factor
    g = work.read("dy", dy, rows, pitch) * work.read("gamma", gamma, 1, pitch)
    along = (g * x)[:, :columns].mean()
    centred = x - x[:, :columns].mean()
    work.write("dx", dx, (g - g[:, :columns].mean() - centred * along) * factor)
    work.write("normalised", normalised, x)
    for tensor in (dy, src):
        _reuse(work, tensor, rows * pitch, is_reuse_source)


@routine(
    "LayerNormGradBeta",
    _form("dgamma dbeta normalised dy", LayerNormGradBetaTiling, REUSE),
    dtypes=_DTYPES,
    passes=3,
    in_place=InPlace.ALLOWED,
    sizer=gradients.get_layer_norm_grad_beta_max_min_tmp_size,
)
def layer_norm_grad_beta(
    work: Work,
    dgamma: LocalTensor,
    dbeta: LocalTensor,
    normalised: LocalTensor,
    dy: LocalTensor,
    tiling: LayerNormGradBetaTiling,
    temp_buffer: Any,
    is_reuse_source: bool,
) -> None:
    """The gradients of `layer_norm` for gamma and beta: column sums of dy * normalised and dy."""
    rows, pitch, _ = _shape(work, tiling, dy)
    needs = gradients.get_layer_norm_grad_beta_max_min_tmp_size((1, rows, pitch), dy.dtype.size)
    work.begin(rows * pitch, temp_buffer, needs)
    g, x = work.read("dy", dy, rows, pitch), work.read("normalised", normalised, rows, pitch)
    work.write("dgamma", dgamma, (g * x).sum(0))
    work.write("dbeta", dbeta, g.sum(0))
    _reuse(work, normalised, rows * pitch, is_reuse_source)


@routine(
    "WelfordUpdate",
    Form(
        *tensors("mean variance in_mean in_variance", "U"),
        Local("src"),
        Struct("para", WelfordUpdateParam),
        SCRATCH,
        REUSE,
        config(WelfordUpdateConfig()),
        cpp="mean variance in_mean in_variance src temp_buffer para",
        template=["T, U, is_reuse_source, config"],
    ),
    dtypes=by_chip(pairs(FLOATS, "float32"), a950=pairs(f"{FLOATS} bfloat16", "float32")),
    passes=6,
    sizer=host.get_welford_update_max_min_tmp_size,
)
def welford_update(
    work: Work,
    mean: LocalTensor,
    variance: LocalTensor,
    in_mean: LocalTensor,
    in_variance: LocalTensor,
    src: LocalTensor,
    para: WelfordUpdateParam,
    temp_buffer: Any,
    is_reuse_source: bool,
    config: WelfordUpdateConfig,
) -> None:
    """Add one value to each of many running means and sums of squared differences, in float32."""
    count = para.ab_compute_length
    rule = f"it updates 1 to {api('ab_length')} elements of one row, got {para}"
    work.require(para.rn_length == 1 and 0 < count <= para.ab_length, rule)
    work.require_blocks(api("ab_length"), para.ab_length, src.dtype)
    sizer = host.get_welford_update_max_min_tmp_size
    needs = sizer((1, count), src.dtype.size, is_reuse_source=is_reuse_source, soc=work.soc)
    work.begin(count, temp_buffer, needs)
    length = para.ab_length if config.is_inplace else count
    x = work.copy_of("src", src, 1, count).astype(np.float32).padded(1, length)
    before = work.copy_of("in_mean", in_mean, 1, length)
    squares = work.copy_of("in_variance", in_variance, 1, length)
    after, is_updated = before + (x - before) * np.float32(para.n_rec), np.arange(length) < count
    work.write("mean", mean, choose(is_updated, after, before))
    work.write("variance", variance, squares + choose(is_updated, (x - before) * (x - after), 0))
    _reuse(work, src, count, is_reuse_source)


@routine(
    "WelfordFinalize",
    Form(
        *tensors("mean variance in_mean in_variance", float32),
        Struct("para", WelfordFinalizePara),
        Local("counts", int32, default=None),
        SCRATCH,
        REUSE,
        config(WelfordFinalizeConfig()),
        cpp="mean variance in_mean in_variance counts temp_buffer para",
    ),
    dtypes=by_chip("float32"),
    passes=10,
    sizer=host.get_welford_finalize_max_min_tmp_size,
)
def welford_finalize(
    work: Work,
    mean: LocalTensor,
    variance: LocalTensor,
    in_mean: LocalTensor,
    in_variance: LocalTensor,
    para: WelfordFinalizePara,
    counts: LocalTensor | None,
    temp_buffer: Any,
    config: WelfordFinalizeConfig,
) -> None:
    """Join the results of `welford_update` into one mean and one variance.

    How many values each result stands for comes from `counts`, or else from `para`.
    """
    length = para.ab_length
    work.require_blocks(api("ab_length"), length, float32)
    needs = host.get_welford_finalize_max_min_tmp_size((length,), soc=work.soc)
    work.begin(length, temp_buffer, needs)
    means, weights = work.read("in_mean", in_mean, 1, length), Traced.of(para.rn_length)
    if counts is not None:
        weights = work.read("counts", counts, 1, length)
    elif para.tail_count_length:
        lengths = para.head_count_length, para.tail_count_length
        work.require(sum(lengths) == length, f"the head and the tail must make up the row: {para}")
        weights = Traced.of(np.repeat([para.head_count, para.tail_count], lengths))
    is_even = not weights.values.ndim
    centre = means.sum() * float(para.ab_rec) if is_even else (means * weights).sum() * para.r_rec
    squares = work.read("in_variance", in_variance, 1, length) + weights * (means - centre) ** 2
    work.write("mean", mean, centre)
    scale = para.r_rec_with_correction if config.is_correction else para.r_rec
    work.write("variance", variance, squares.sum() * float(scale))

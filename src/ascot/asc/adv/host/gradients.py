"""Scratch sizes and tilings of LayerNorm's gradients. Shapes are (B, S, H, unpadded H)."""

import numpy as np

from ascot.asc.adv.host.declaration import (
    FLOAT_BYTES,
    HALF_BYTES,
    SOC,
    Dims,
    Sizes,
    axes,
    exactly,
    host,
    is_950,
)
from ascot.asc.adv.tilings import LayerNormGradBetaTiling, LayerNormGradTiling
from ascot.base.integers import round_up
from ascot.sim.soc import BLOCK_BYTES


def _parts(type_size: int, is_reuse_source: bool) -> int:
    return 9 if type_size == HALF_BYTES else 4 if is_reuse_source else 6


@host("GetLayerNormGradMaxMinTmpSize")
def get_layer_norm_grad_max_min_tmp_size(
    src_shape: Dims, type_size: int, is_reuse_source: bool = False, *, soc: str = SOC
) -> Sizes:
    """The scratch of LayerNormGrad."""
    b, s, h = axes(src_shape, "B S H")
    if is_950(soc):
        in_place = is_reuse_source and type_size == FLOAT_BYTES
        return exactly(0 if in_place else 2 * round_up(h * FLOAT_BYTES, BLOCK_BYTES))
    row = _parts(type_size, is_reuse_source) * h * type_size
    return Sizes(max(b * s, h) * row, min(b * s, h) * row)


@host("GetLayerNormGradNDTilingInfo")
def get_layer_norm_grad_nd_tiling_info(
    src_shape: Dims, tmp_size: int, type_size: int, is_reuse_source: bool = False, *, soc: str = SOC
) -> LayerNormGradTiling:
    """The tiling of LayerNormGrad."""
    b, s, h, original = axes(src_shape, "B S H original_H")
    step = part = 1
    if not is_950(soc):
        fit = tmp_size // FLOAT_BYTES // _parts(type_size, is_reuse_source) // h
        step = round_up(fit, BLOCK_BYTES // type_size)
        part = step * h
    steps, tail = divmod(b * s * h, part)
    places = [0, 1, 2, 3, 4, 5, 6, 7, 8]
    if type_size != HALF_BYTES:
        places[3:] = [0, 0, 3, 0, 0, 0] if is_reuse_source else [3, 4, 5, 0, 0, 0]
    values = [tmp_size, b, s, h, original, part, step, steps, tail, tail // h]
    values += [each for place in places for each in (place * part, part)]
    values += np.array([1 / original, 2 / original], np.float32).view(np.uint32).tolist()
    return LayerNormGradTiling(**dict(zip(LayerNormGradTiling.struct_fields, values, strict=True)))


@host("GetLayerNormGradBetaMaxMinTmpSize")
def get_layer_norm_grad_beta_max_min_tmp_size(
    src_shape: Dims, type_size: int, is_reuse_source: bool = False
) -> Sizes:
    """The scratch of LayerNormGradBeta."""
    b, s, h = axes(src_shape, "B S H")
    row = (4 if type_size == HALF_BYTES else 2) * h * FLOAT_BYTES
    return Sizes(b * s * row, row)


@host("GetLayerNormGradBetaNDTilingInfo")
def get_layer_norm_grad_beta_nd_tiling_info(
    src_shape: Dims, tmp_size: int, type_size: int, is_reuse_source: bool = False
) -> LayerNormGradBetaTiling:
    """The tiling of LayerNormGradBeta."""
    b, s, h, original = axes(src_shape, "B S H original_H")
    space, widens, rows = tmp_size // FLOAT_BYTES, type_size == HALF_BYTES, b * s
    step = min(max((space - 2 * h) // 2 if widens else space, 0) // h, rows)
    steps, tail = divmod(rows, step)
    values = [space, b, s, h, original, rows * h, rows, step * h, 1 + widens, steps]
    values += [tail * h, (rows - tail) * h, tail, step * h, step]
    values += [0, h, 2 * h, (2 + step) * h] if widens else []
    cls = LayerNormGradBetaTiling
    return cls(**dict(zip(cls.struct_fields, values, strict=False)))

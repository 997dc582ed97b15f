"""Softmax and the normalisations, against PyTorch in float64."""

import math

import numpy as np
import torch
from helpers.library import Cases, Gives
from torch.nn import functional

from ascot.asc import adv

CASES = Cases()
f16, f32 = np.float16, np.float32
TMP_BYTES = 4096
TMP = np.zeros(TMP_BYTES, np.uint8)
EPSILON = 0.125
RNG = np.random.default_rng(0)


def drawn(*shape):
    """Values that float16 holds exactly."""
    return torch.from_numpy(RNG.integers(-128, 128, shape) / 32)


def half(tensor):
    return tensor.detach().numpy().astype(f16)


def single(tensor):
    return tensor.detach().numpy().astype(f32)


def gives(tensor, dtype=f32):
    return Gives(tensor.detach().numpy(), dtype, tolerance=1e-3 if dtype is f16 else 2e-5)


def blocks(statistic, dtype=f32):
    """A value for each row, repeated through a block."""
    return statistic.reshape(-1, 1).expand(-1, 32 // np.dtype(dtype).itemsize)


def nz(matrix):
    return matrix.reshape(len(matrix), -1, 16).permute(1, 0, 2)


x, dy, more = drawn(4, 32), drawn(4, 32), drawn(4, 32)
top = x.amax(1, keepdim=True)
total, soft = (x - top).exp().sum(1), x.softmax(1)
SHAPE = "shape_info=adv.SoftMaxShapeInfo(4, 32, 4, 32)"
tiling = adv.softmax_tiling_func((4, 32), 4, TMP_BYTES)

for dtype, array in ((f16, half), (f32, single)):
    statistics = {"s": gives(blocks(total, dtype), dtype), "m": gives(blocks(top, dtype), dtype)}
    common = {"x": array(x), "t": tiling, "tmp": TMP, **statistics}
    CASES.add("softmax(y, s, m, x, t, tmp)", y=gives(soft, dtype), **common)
    call = f"softmax(y, s, m, x, t, data_format_nz=True, {SHAPE})"
    CASES.add(call, y=gives(nz(soft), dtype), **common | {"x": array(nz(x))})

# The columns past the original width count for neither the maximum nor the sum.
padded = x.exp() / x[:, :20].exp().sum(1, keepdim=True)
call = "softmax(y, x, adv.SoftmaxTiling(), shape_info=adv.SoftMaxShapeInfo(4, 32, 4, 20))"
CASES.add(call, y=gives(padded), x=single(x))
# This row and its result are from the call's page.
CASES.add(
    "log_softmax(y, s, m, x, t)",
    y=Gives([-39.08944, -30.40355, -21.71766, -17.374716, -8.688826, -4.345881, -2.1744084]),
    s=Gives([1.0067834] * 8),
    m=Gives([-10] * 8),
    x=f32([-100, -80, -60, -50, -30, -20, -15, -10]),
    t=adv.log_softmax_tiling_func((1, 8), 4, TMP_BYTES),
)
known = {"s": single(blocks(total)), "m": single(blocks(top)), "x": single(x), "t": tiling}
CASES.add("simple_softmax(y, s, m, x, t)", y=gives(soft), **known)
CASES.add(
    "adjust_softmax_res(y, m, 0xFF7FFFFF, 0, adv.SoftMaxShapeInfo(2, 8, 2, 8))",
    y=Gives([7] * 8 + [0] * 8),
    m=f32([1] * 8 + [np.finfo(f32).min] * 8),
)

leaf = x.clone().requires_grad_()
(dx,) = torch.autograd.grad(leaf.softmax(1), leaf, dy)
gradient = {"g": single(dy), "p": single(soft), "t": tiling}
CASES.add("softmax_grad(y, g, p, t)", y=gives(dx), **gradient)
for call in ("softmax_grad(y, g, p, t, is_front=True)", "softmax_grad_front(y, g, p, t)"):
    CASES.add(call, y=gives(blocks((dy * soft).sum(1))), **gradient)

# A running softmax that has seen `x` and is given `more` must agree with one over both.
both = torch.cat([x, more], 1)
top2 = both.amax(1, keepdim=True)
running = {"s2": gives(blocks((both - top2).exp().sum(1))), "m2": gives(blocks(top2))}
running |= known | {"x": single(more)}
CASES.add(
    "softmax_flash(y, s2, m2, x, e, s, m, t, is_update=True)",
    y=gives(both.softmax(1)[:, 32:]),
    e=gives(blocks(both.softmax(1)[:, :32].sum(1))),
    **running,
)
CASES.add(
    "softmax_flash_v2(y, s2, m2, x, e, s, m, t, is_update=True)",
    y=gives((more - top2).exp()),
    e=gives(blocks((top - top2).exp())),
    **running,
)

# The shift is 0 where each eighth of a row has the same mean.
level = drawn(8, 64).repeat(1, 8)
weights = (level - level.amax(1, keepdim=True)).exp()
CASES.add(
    "softmax_flash_v3(y, c, s, m, x, None, None, None, None, t, adv.SoftMaxParams(8, 512, 8, 512))",
    y=gives(weights, f16),
    c=gives(blocks(level.mean(1))),
    s=gives(blocks(weights.sum(1))),
    m=gives(blocks(level.amax(1))),
    x=half(level),
    t=tiling,
)

gamma, beta = drawn(32), drawn(32)
mean, variance = x.mean(1), x.var(1, correction=0)
normed = functional.layer_norm(x, [32], gamma, beta, EPSILON)
rstd = (variance + EPSILON).rsqrt()
for dtype, array in ((f16, half), (f32, single)):
    size = np.dtype(dtype).itemsize
    scales = {"x": array(x), "g": array(gamma), "b": array(beta), "tmp": TMP}
    CASES.add(
        f"layer_norm(y, m, v, x, g, b, {EPSILON}, t, tmp)",
        y=gives(normed, dtype),
        m=gives(mean, dtype),
        v=gives(variance, dtype),
        t=adv.get_layer_norm_nd_tiling_info((2, 2, 32, 32), TMP_BYTES, size),
        **scales,
    )
    CASES.add(
        f"layer_norm(y, m, r, x, g, b, {EPSILON}, adv.LayerNormPara(4, 32, 32), t, tmp)",
        y=gives(normed, dtype),
        m=gives(mean),
        r=gives(rstd),
        t=adv.get_layer_norm_separate_nd_tiling_info((4, 32), TMP_BYTES, size),
        **scales,
    )
    CASES.add(
        f"rmsnorm(y, x, g, {EPSILON}, t, tmp)",
        y=gives(x * (x.square().mean(1, keepdim=True) + EPSILON).rsqrt() * gamma, dtype),
        t=adv.get_rmsnorm_tiling_info((1, 4, 32), (1, 4, 32), TMP_BYTES, size),
        **scales,
    )

scales = {"x": single(x), "g": single(gamma), "b": single(beta)}
CASES.add(
    f"normalize(y, r, m, v, x, g, b, {EPSILON}, adv.NormalizePara(4, 32, 32), "
    "config=adv.NormalizeConfig(is_no_beta=True))",
    y=gives(normed - beta),
    r=gives(rstd),
    m=single(mean),
    v=single(variance),
    **scales,
)
deep = 0.5 * x + more
CASES.add(
    f"deep_norm(y, m, v, x, gx, b, g, 0.5, {EPSILON}, t)",
    y=gives(functional.layer_norm(deep, [32], gamma, beta, EPSILON)),
    m=gives(deep.mean(1)),
    v=gives(deep.var(1, correction=0)),
    gx=single(more),
    t=adv.get_deep_norm_tiling_info((1, 4, 32), (1, 4, 32), TMP_BYTES, 4),
    **scales,
)
CASES.add(
    f"group_norm(y, m, v, x, g, b, {EPSILON}, t)",
    y=gives(functional.group_norm(x.reshape(2, 4, 16), 2, gamma[:4], beta[:4], EPSILON)),
    m=gives(mean),
    v=gives(variance),
    t=adv.get_group_norm_nd_tiling_info((2, 4, 4, 4), TMP_BYTES, 4, False, 2),
    **scales,
)
CASES.add(
    f"batch_norm(y, m, v, x, g, b, {EPSILON}, t)",
    y=gives(functional.layer_norm(x.T, [4], gamma[:4], beta[:4], EPSILON).T),
    m=gives(x.mean(0)),
    v=gives(x.var(0, correction=0)),
    t=adv.get_batch_norm_nd_tiling_info((4, 4, 8), (4, 4, 8), TMP_BYTES, 4),
    **scales,
)

leaves = [each.clone().requires_grad_() for each in (x, gamma, beta)]
result = functional.layer_norm(leaves[0], [32], *leaves[1:], EPSILON)
dx, dgamma, dbeta = torch.autograd.grad(result, leaves, dy)
plain = functional.layer_norm(x, [32], eps=EPSILON)
CASES.add(
    f"layer_norm_grad(dx, n, dy, x, v, m, g, {EPSILON}, t)",
    dx=gives(dx),
    n=gives(plain),
    dy=single(dy),
    v=single(variance),
    m=single(mean),
    t=adv.get_layer_norm_grad_nd_tiling_info((1, 4, 32, 32), TMP_BYTES, 4),
    **scales,
)
CASES.add(
    "layer_norm_grad_beta(dg, db, n, dy, t)",
    dg=gives(dgamma),
    db=gives(dbeta),
    n=single(plain),
    dy=single(dy),
    t=adv.get_layer_norm_grad_beta_nd_tiling_info((1, 4, 32, 32), TMP_BYTES, 4),
)

# Each column has seen three rows, and is given the fourth.
CASES.add(
    "welford_update(m, v, m3, v3, x, adv.WelfordUpdateParam(1, 32, 32, 0.25))",
    m=gives(x.mean(0)),
    v=gives(4 * x.var(0, correction=0)),
    m3=single(x[:3].mean(0)),
    v3=single(3 * x[:3].var(0, correction=0)),
    x=single(x[3]),
)
columns = {"ms": single(x.mean(0)), "vs": single(4 * x.var(0, correction=0))}
para = f"adv.WelfordFinalizePara(4, 32, 4, 32, 0, 0, {1 / 32}, {1 / math.prod(x.shape)})"
for counts in ("", ", counts"):
    CASES.add(
        f"welford_finalize(m, v, ms, vs, {para}{counts})",
        m=gives(x.mean()),
        v=gives(x.var(correction=0)),
        counts=np.full(32, 4, np.int32),
        **columns,
    )


def test_values(kernels, number):
    CASES.check(kernels, number)


def test_the_export_gives_the_same_bits(exported, number):
    exported.run(number)

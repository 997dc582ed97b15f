"""What row_softmax takes and what it computes."""

import math

import numpy as np

from ascot import Operator

from . import example, kernel, tiling


def infer_shape(x):
    if len(x) == 0:
        raise ValueError("x needs at least one axis")
    return tuple(x)


def reference(x, scale):
    """softmax(scale * x) along the last axis, in float64."""
    scaled = scale * x.astype(np.float64)
    powers = np.exp(scaled - scaled.max(axis=-1, keepdims=True, initial=-np.inf))
    return powers / powers.sum(axis=-1, keepdims=True)


def cases(case):
    # exp(200) overflows, so the wide range fails a kernel that does not subtract the maximum. It
    # also gives a long row values large enough for the tolerance to mean something.
    limit = case.choose([5, 200])
    scale = case.choose([1.0, 0.125, -2.0])
    # One inf or NaN makes a whole row NaN, and then any kernel passes. So keep them to short rows.
    special = math.prod(case.shape[-1:]) <= 16 and case.choose([False, True])
    x = case.numbers(low=-limit, high=limit, special=special)
    if scale > 0 and case.choose([False, True]):
        x = np.where(case.mask(), -np.inf, x).astype(x.dtype)  # as attention masks its scores
    return {"x": x, "scale": scale}


OPERATOR = Operator(
    name="row_softmax",
    inputs=["x"],
    attributes={"scale": 1.0},
    outputs=["y"],
    dtypes={"ascend910b": ["float16", "float32"]},
    infer_shape=infer_shape,
    reference=reference,
    cases=cases,
    example=example.arguments,
    tiling=tiling.row_softmax_tiling,
    kernel=kernel.row_softmax,
)

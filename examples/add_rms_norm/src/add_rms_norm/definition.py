"""What add_rms_norm takes and what it computes."""

from pathlib import Path

import numpy as np

from ascot import Operator

from . import example, tiling


def infer_shape(x1, x2, gamma, beta):
    if len(x1) == 0 or x1[-1] == 0:
        raise ValueError("x1 needs a last axis that is not empty")
    if x2 != x1:
        raise ValueError("x2 must have the shape of x1")
    if gamma != x1[-1:] or (beta is not None and beta != gamma):
        raise ValueError("gamma and beta must have one axis, as long as the last axis of x1")
    return [x1, (*x1[:-1], 1), x1]


def reference(x1, x2, gamma, beta, epsilon):
    """Adds x1 and x2, and divides each row of the sum by its root mean square."""
    # The sum is rounded to its dtype, as it is stored. The rest is in float64.
    x = x1 + x2
    wide = x.astype(np.float64)
    rstd = 1 / np.sqrt(np.mean(wide**2, axis=-1, keepdims=True) + epsilon)
    y = wide * rstd * gamma.astype(np.float64)
    return (y if beta is None else y + beta.astype(np.float64)), rstd, x


def cases(case):
    # Only small inputs, or a large epsilon, fail a kernel that forgets to add epsilon.
    limit = case.choose([5, 1e-3])
    row = case.shape[-1:]
    return {
        "x1": case.numbers(low=-limit, high=limit),
        "x2": case.numbers(low=-limit, high=limit),
        "gamma": case.numbers(row),
        "beta": case.choose([case.numbers(row), None]),
        "epsilon": case.choose([1e-6, 0.5]),
    }


OPERATOR = Operator(
    name="add_rms_norm",
    inputs=["x1", "x2", "gamma", "beta"],
    optional_inputs=["beta"],
    attributes={"epsilon": 1e-6},
    outputs=["y", "rstd", "x"],
    # Only rstd is always float32.
    dtypes={
        "ascend910b": [(t, t, t, t, t, "float32", t) for t in ("float16", "bfloat16", "float32")]
    },
    infer_shape=infer_shape,
    reference=reference,
    cases=cases,
    example=example.arguments,
    tiling=tiling.add_rms_norm_tiling,
    kernel=Path(__file__).with_name("kernel.cpp"),
)

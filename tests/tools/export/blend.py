"""An operator that is hard to export: an optional input, two outputs and awkward names."""

import math

import numpy as np

import ascot
from ascot import asc, kit

LIMIT = 1000


class BlendData(asc.Struct):
    count = asc.Field(asc.uint32)
    scale = asc.Field(asc.float32)


def infer_shape(x, bias, mode, tail):
    if bias is not None and bias[0] != x[-1]:
        raise ValueError(f"bias {bias} does not fit x {x}")
    if mode == "flat":
        return x, (math.prod(x),)
    rows, columns = x
    return x, (math.ceil(rows / 2), 2 * columns, *tail)


def tiling(platform, x, bias, EOF, as_dict, mode, tail, y, count, *, limit=LIMIT):
    if x.size > limit:
        raise ValueError(f"{x.size} elements are too many")
    scale = math.log2(EOF) + as_dict + (0 if bias is None else bias.size)
    return kit.Tiling(BlendData(count=x.size, scale=scale), blocks=1 + platform.has_copy_pad)


@asc.jit
def kernel(x, bias, y, count, workspace, tiling):
    if asc.get_block_idx() > 0:
        return
    x_gm, y_gm, bias_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    first = 0.0
    if bias is not None:
        bias_gm.set_global_buffer(bias)
        first = asc.number(bias_gm.get_value(0), asc.float32)
    for i in range(tiling.count):
        y_gm.set_value(i, asc.number(x_gm.get_value(i), asc.float32) * tiling.scale + first)


def scale_of(bias, EOF, as_dict):
    return np.log2(EOF) + as_dict + (0 if bias is None else bias.size)


OPERATOR = ascot.Operator(
    name="blend2d_v2",
    op_type="Blend2DV2",
    inputs=["x", "bias"],
    optional_inputs=["bias"],
    attributes={"EOF": 4.0, "as_dict": 1, "mode": "rows", "tail": [3]},
    outputs=["y", "count"],
    dtypes={
        "ascend910b": [("float32", "float32", "float32", "int32")],
        "ascend310p": [("float16", "float16", "float16", "int32")],
    },
    infer_shape=infer_shape,
    reference=lambda x, bias, EOF, as_dict, mode, tail: (x * scale_of(bias, EOF, as_dict), 0),
    cases=lambda case: {"x": case.numbers()},
    tiling=tiling,
    kernel=kernel,
)

"""An operator whose tiling calls the library's host functions, and keeps a library tiling."""

import numpy as np

import ascot
from ascot import asc, kit
from ascot.asc import adv

DESCENDING = adv.SortConfig(is_descend=True, has_dst_index=True)


class RowData(asc.Struct):
    count = asc.Field(asc.uint32)
    scratch_bytes = asc.Field(asc.uint32)
    softmax = asc.StructField(adv.SoftmaxTiling)
    # The kernel does not need these. Each comes from a function of another form.
    norm = asc.StructField(adv.RmsNormTiling)
    others = asc.Field(asc.uint32, length=6)


def tiling(platform, x, y):
    size = x.dtype.sizeof()
    _, least = adv.get_softmax_max_min_tmp_size(x.shape, size)
    softmax = adv.softmax_tiling_func(x.shape, size, least)
    rows, columns = x.shape
    others = [
        adv.get_round_max_min_tmp_size(x.shape, 2).greatest,
        adv.get_swiglu_max_min_tmp_size((x.size,), 2, False)[1],
        adv.get_reduce_sum_max_min_tmp_size(x.shape, x.dtype, adv.ReducePattern.RA).least,
        adv.get_sort_tmp_size(x.size, size),
        adv.get_sort_max_min_tmp_size(x.shape, x.dtype, asc.uint32, False, DESCENDING).least,
        adv.is_basic_block_in_softmax(softmax, size),
    ]
    norm = adv.get_rmsnorm_tiling_info((1, rows, columns), (1, rows, columns), 1024, size)
    data = RowData(count=x.size, scratch_bytes=least, softmax=softmax, norm=norm, others=others)
    return kit.Tiling(data, blocks=1)


@asc.jit
def kernel(x, y, workspace, tiling):
    x_gm, y_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    pipe, data, scratch = asc.TPipe(), asc.TBuf(), asc.TBuf()
    pipe.init_buffer(data, tiling.count * x.dtype.sizeof())
    pipe.init_buffer(scratch, tiling.scratch_bytes)
    rows = data.get(x.dtype)
    asc.data_copy(rows, x_gm, tiling.count)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    adv.softmax(rows, rows, tiling.softmax, scratch.get(asc.uint8))
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(y_gm, rows, tiling.count)


OPERATOR = ascot.Operator(
    name="row_softmax",
    inputs=["x"],
    outputs=["y"],
    dtypes={soc: [("float32", "float32")] for soc in ("ascend910b", "ascend950")},
    reference=lambda x: np.exp(x) / np.exp(x).sum(-1, keepdims=True),
    cases=lambda case: {"x": case.numbers()},
    tiling=tiling,
    kernel=kernel,
)

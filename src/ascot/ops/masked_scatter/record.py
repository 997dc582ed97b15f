from ascot.ops.masked_scatter import (
    cases,
    cpu,
    definition,
    example,
    fast_kernel,
    fast_tiling,
    host,
    kernel,
    tiling,
    workloads,
)
from ascot.record.shapes import shape_of_first
from ascot.runtime.built_in import BuiltIn
from ascot.runtime.cuda.devices import lazy_gpu

OPERATOR = BuiltIn(
    name=definition.NAME,
    inputs=("x", "mask", "updates"),
    dtypes={"cpu": definition.CPU_DTYPES, "ascend910b": definition.ASCEND_COMBINATIONS},
    infer_shape=shape_of_first,
    supports=definition.check_supported,
    reference=definition.reference,
    cases=cases.cases,
    example=example.arguments,
    tiling=tiling.masked_scatter_tiling,
    kernel=kernel.masked_scatter,
    variants={
        "fast": {
            "tiling": fast_tiling.masked_scatter_fast_tiling,
            "kernel": fast_kernel.masked_scatter_fast,
            "explain": fast_tiling.explain,
        }
    },
    aclnn_parameters=("self", "mask", "source", "out"),
    cann_names={"out": "y"},
    host=host.launches,
    explain=tiling.explain,
    cpu=cpu.masked_scatter,
    gpu=lazy_gpu(definition.NAME),
    workloads=workloads.workloads,
)

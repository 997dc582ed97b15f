from ascot.ops.select_with_bytes_mask import (
    cases,
    cpu,
    definition,
    example,
    host,
    kernel,
    tiling,
    workloads,
)
from ascot.runtime.built_in import BuiltIn
from ascot.runtime.cuda.devices import lazy_gpu

OPERATOR = BuiltIn(
    name=definition.NAME,
    inputs=("src0", "src1", "mask"),
    dtypes={
        "cpu": definition.CPU_DTYPES,
        "ascend910b": definition.ASCEND_COMBINATIONS,
        "ascend310p": definition.ASCEND_COMBINATIONS,
    },
    infer_shape=definition.infer_shape,
    supports=definition.check_supported,
    reference=definition.reference,
    cases=cases.cases,
    example=example.arguments,
    tiling=tiling.select_with_bytes_mask_tiling,
    kernel=kernel.select_with_bytes_mask,
    host=host.launches,
    explain=tiling.explain,
    cpu=cpu.select_with_bytes_mask,
    gpu=lazy_gpu(definition.NAME),
    workloads=workloads.workloads,
)

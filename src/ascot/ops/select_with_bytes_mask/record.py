from ascot.ops.cuda.devices import lazy_gpu
from ascot.ops.operator import Operator
from ascot.ops.select_with_bytes_mask import cases, cpu, definition, host, kernel, tiling, workloads

OPERATOR = Operator(
    name=definition.NAME,
    inputs=("src0", "src1", "mask"),
    dtypes={
        "cpu": definition.CPU_DTYPES,
        "ascend910b": definition.ASCEND_DTYPES,
        "ascend310p": definition.ASCEND_DTYPES,
    },
    input_dtypes={"mask": definition.ASCEND_MASK_DTYPES},
    infer_shape=definition.infer_shape,
    check_supported=definition.check_supported,
    reference=definition.reference,
    cases=cases.cases,
    tiling=tiling.select_with_bytes_mask_tiling,
    kernel=kernel.select_with_bytes_mask,
    host=host.launches,
    explain=tiling.explain,
    cpu=cpu.select_with_bytes_mask,
    gpu=lazy_gpu(definition.NAME),
    workloads=workloads.workloads,
)

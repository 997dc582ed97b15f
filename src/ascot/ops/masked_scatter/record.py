from ascot.ops.cuda.devices import lazy_gpu
from ascot.ops.masked_scatter import cases, cpu, definition, host, kernel, tiling, workloads
from ascot.ops.operator import Operator
from ascot.ops.shapes import shape_of_first

OPERATOR = Operator(
    name=definition.NAME,
    inputs=("x", "mask", "updates"),
    dtypes={"cpu": definition.CPU_DTYPES, "ascend910b": definition.ASCEND_DTYPES},
    input_dtypes={"mask": definition.ASCEND_MASK_DTYPES},
    infer_shape=shape_of_first,
    check_supported=definition.check_supported,
    reference=definition.reference,
    cases=cases.cases,
    tiling=tiling.masked_scatter_tiling,
    kernel=kernel.masked_scatter,
    host=host.launches,
    explain=tiling.explain,
    cpu=cpu.masked_scatter,
    gpu=lazy_gpu(definition.NAME),
    workloads=workloads.workloads,
)

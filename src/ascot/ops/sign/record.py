from ascot.ops.cuda.devices import lazy_gpu
from ascot.ops.operator import Operator
from ascot.ops.shapes import shape_of_first
from ascot.ops.sign import cases, cpu, definition, kernel, tiling, workloads

OPERATOR = Operator(
    name=definition.NAME,
    inputs=("x",),
    dtypes={
        "cpu": definition.CPU_DTYPES,
        "ascend910b": definition.ASCEND_DTYPES,
        "ascend910_93": definition.ASCEND_DTYPES,
    },
    infer_shape=shape_of_first,
    check_supported=definition.check_supported,
    reference=definition.reference,
    cases=cases.cases,
    tiling=tiling.sign_tiling,
    kernel=kernel.sign,
    explain=tiling.explain,
    cpu=cpu.sign,
    gpu=lazy_gpu(definition.NAME),
    workloads=workloads.workloads,
)

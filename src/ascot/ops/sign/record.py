from ascot.ops.sign import cases, cpu, definition, example, kernel, tiling, workloads
from ascot.record.shapes import shape_of_first
from ascot.runtime.built_in import BuiltIn
from ascot.runtime.cuda.devices import lazy_gpu

OPERATOR = BuiltIn(
    name=definition.NAME,
    inputs=("x",),
    dtypes={
        "cpu": definition.CPU_DTYPES,
        "ascend910b": definition.ASCEND_DTYPES,
        "ascend910_93": definition.ASCEND_DTYPES,
    },
    infer_shape=shape_of_first,
    supports=definition.check_supported,
    reference=definition.reference,
    cases=cases.cases,
    example=example.arguments,
    tiling=tiling.sign_tiling,
    kernel=kernel.sign,
    cann_names={"out": "y"},
    explain=tiling.explain,
    cpu=cpu.sign,
    gpu=lazy_gpu(definition.NAME),
    workloads=workloads.workloads,
)

from ascot.ops.operator import Operator
from ascot.ops.select_with_bytes_mask import cases, cpu, definition, workloads

OPERATOR = Operator(
    name=definition.NAME,
    inputs=("src0", "src1", "mask"),
    dtypes={"cpu": definition.CPU_DTYPES},
    infer_shape=definition.infer_shape,
    check_supported=definition.check_supported,
    reference=definition.reference,
    cases=cases.cases,
    cpu=cpu.select_with_bytes_mask,
    workloads=workloads.workloads,
)

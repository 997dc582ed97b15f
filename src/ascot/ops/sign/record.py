from ascot.ops.operator import Operator
from ascot.ops.shapes import shape_of_first
from ascot.ops.sign import cases, cpu, definition, workloads

OPERATOR = Operator(
    name=definition.NAME,
    inputs=("x",),
    dtypes={"cpu": definition.CPU_DTYPES},
    infer_shape=shape_of_first,
    check_supported=definition.check_supported,
    reference=definition.reference,
    cases=cases.cases,
    cpu=cpu.sign,
    workloads=workloads.workloads,
)

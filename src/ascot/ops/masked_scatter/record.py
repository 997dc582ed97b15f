from ascot.ops.masked_scatter import cases, cpu, definition, workloads
from ascot.ops.operator import Operator
from ascot.ops.shapes import shape_of_first

OPERATOR = Operator(
    name=definition.NAME,
    inputs=("x", "mask", "updates"),
    dtypes={"cpu": definition.CPU_DTYPES},
    infer_shape=shape_of_first,
    check_supported=definition.check_supported,
    reference=definition.reference,
    cases=cases.cases,
    cpu=cpu.masked_scatter,
    workloads=workloads.workloads,
)

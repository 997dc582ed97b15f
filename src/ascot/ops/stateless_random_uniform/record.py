from ascot.ops.operator import Operator
from ascot.ops.stateless_random_uniform import cases, cpu, definition, workloads

OPERATOR = Operator(
    name=definition.NAME,
    inputs=(),
    attributes=("shape", "seed", "offset", "dtype"),
    dtypes={"cpu": definition.CPU_DTYPES},
    infer_shape=definition.infer_shape,
    reference=definition.reference,
    cases=cases.cases,
    cpu=cpu.stateless_random_uniform,
    workloads=workloads.workloads,
)

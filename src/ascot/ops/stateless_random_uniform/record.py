from ascot.ops.cuda.devices import lazy_gpu
from ascot.ops.operator import Operator
from ascot.ops.stateless_random_uniform import (
    acceptance,
    cases,
    cpu,
    definition,
    host,
    kernel,
    tiling,
    workloads,
)

OPERATOR = Operator(
    name=definition.NAME,
    inputs=(),
    attributes=("shape", "seed", "offset", "dtype"),
    dtypes={"cpu": definition.CPU_DTYPES, "ascend950": definition.ASCEND_DTYPES},
    infer_shape=definition.infer_shape,
    reference=definition.reference,
    cases=cases.cases,
    acceptance={"Kolmogorov-Smirnov": acceptance.kolmogorov_smirnov},
    tiling=tiling.stateless_random_uniform_tiling,
    kernel=kernel.stateless_random_uniform,
    host=host.launches,
    explain=tiling.explain,
    cpu=cpu.stateless_random_uniform,
    gpu=lazy_gpu(definition.NAME),
    workloads=workloads.workloads,
)

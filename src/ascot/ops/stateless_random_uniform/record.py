from ascot.ops.stateless_random_uniform import (
    acceptance,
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
    inputs=(),
    # The host code checks these: an offset has 128 bits.
    attributes=dict.fromkeys(("shape", "seed", "offset", "dtype"), object),
    dtypes={"cpu": definition.CPU_DTYPES, "ascend950": definition.ASCEND_DTYPES},
    infer_shape=definition.infer_shape,
    reference=definition.reference,
    launch_reference=definition.launch_reference,
    cases=cases.cases,
    example=example.arguments,
    acceptance={"Kolmogorov-Smirnov": acceptance.kolmogorov_smirnov},
    tiling=tiling.stateless_random_uniform_tiling,
    kernel=kernel.stateless_random_uniform,
    host=host.launches,
    explain=tiling.explain,
    cpu=cpu.stateless_random_uniform,
    gpu=lazy_gpu(definition.NAME),
    workloads=workloads.workloads,
)

"""The timing model's constants, in cycles. docs/timing-model.md has their sources."""

from typing import NamedTuple

from ascot.sim.soc import ARCH_310P, ARCH_910B, ARCH_950

# One get_value or set_value, with its share of the arithmetic around it.
SCALAR_ACCESS_CYCLES = 34 / 3
VECTOR_START_CYCLES = 22
# What a repeat loses when it reads a bank of UB that is being written.
READ_WRITE_CONFLICT_CYCLES = 0.75
# A copy holds its pipe for at least this long, and its data lands a latency after it lets go.
LEAST_COPY_CYCLES = 21
COPY_LATENCY_CYCLES = 190
# Word from one core goes out to GM, and comes back to another.
CROSS_CORE_CYCLES = 2 * COPY_LATENCY_CYCLES
# A store lands in L2, and uses GM's bandwidth when loads push it out. This much of it does.
WRITTEN_BACK = 0.75


class Bandwidth(NamedTuple):
    """To and from GM: what all cores share, and the most that one can take."""

    chip_bytes_per_second: float
    load_bytes_per_cycle: int
    store_bytes_per_cycle: int


BANDWIDTHS = {
    ARCH_910B: Bandwidth(1.5e12, 32, 86),
    ARCH_310P: Bandwidth(0.18e12, 17, 17),
    ARCH_950: Bandwidth(1.6e12, 32, 86),
}

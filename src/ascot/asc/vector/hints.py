"""Calls for debuggers, profilers and caches. None of them changes a result.

A kernel that has them runs here as it is, and they are exported.
"""

from typing import Any, NoReturn

from ascot.asc.declare import Form, Global, Instruction, Int, instruction
from ascot.asc.params import UINT32
from ascot.asc.registry import by_chip
from ascot.sim.core import Core

_NOT_310P = by_chip("any", "")


def _hint(c_name: str, name: str, form: Form, doc: str) -> Any:
    return instruction(c_name, form, name=name, doc=doc, module=__name__)(lambda: None)


icache_preload = _hint(
    "ICachePreLoad",
    "icache_preload",
    Form(Int("pre_fetch_len")),
    "Fetch the kernel's next instructions early, in units of 2 KB.",
)
metrics_prof_start = _hint(
    "MetricsProfStart",
    "metrics_prof_start",
    Form(),
    "Tell Huawei's profiler to start. `ascot profile` always covers the whole kernel.",
)
metrics_prof_stop = _hint(
    "MetricsProfStop", "metrics_prof_stop", Form(), "Tell Huawei's profiler to stop."
)
print_time_stamp = _hint(
    "PrintTimeStamp",
    "print_time_stamp",
    Form(Int("desc_id", 0, UINT32)),
    "Print a chip's clock, in a build that asks for it. `ascot profile --trace` shows times here.",
)
data_cache_preload = _hint(
    "DataCachePreload",
    "data_cache_preload",
    Form(Global("src"), Int("cache_offset", -(2**63), 2**63 - 1)),
    "Fetch the cache line at byte `cache_offset` of `src` early.",
)


@instruction("GetICachePreloadStatus", Form(returns="int64_t"), dtypes=_NOT_310P)
def get_icache_preload_status() -> int:
    """Return 0, which says that `icache_preload` has finished."""
    return 0


@instruction("GetProgramCounter", Form(returns="int64_t"))
def get_program_counter(core: Core) -> int:
    """Return a number that stands for the place of the call. Here it is the source line."""
    return int(core.site[1])


@instruction("Trap", Form())
def trap(core: Core, call: Instruction) -> NoReturn:
    """Stop the launch with an error at this line."""
    core.fail("invalid-argument", f"The kernel calls {call.api}.")

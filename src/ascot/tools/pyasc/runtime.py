"""pyasc's choice of a platform, and its one simulated device."""

import enum
import functools
import sys
from collections.abc import Callable

from ascot import sim
from ascot.sim.device import default_device, set_default_device
from ascot.sim.soc import SOCS
from ascot.tools.pyasc.torch_npu import keep_npu_tensors_on_the_cpu

_KERNEL_TYPES = (
    "AIV_ONLY AIC_ONLY MIX_AIV_HARD_SYNC MIX_AIC_HARD_SYNC MIX_AIV_1_0 MIX_AIC_1_0 MIX_AIC_1_1 "
    "MIX_AIC_1_2"
)
_PYASC_DEFAULT_SOC = "Ascend910B1"


class Backend(enum.Enum):
    """Where pyasc runs a kernel."""

    Model = "Model"
    NPU = "NPU"


Platform = enum.Enum("Platform", {soc.name.replace("-", "_"): soc.name for soc in SOCS})  # type: ignore[misc]
KernelType = enum.Enum("KernelType", _KERNEL_TYPES, start=0)  # type: ignore[misc]


@functools.cache
def _say_that_it_is_simulated() -> None:
    print("ascot: Backend.NPU is simulated on the CPU; nothing runs on an NPU", file=sys.stderr)


def set_platform(
    backend: Backend | str,
    soc_version: Platform | str | None = None,
    device_id: int | None = None,
    check: bool = True,
) -> None:
    """Choose the SoC for later launches. There is one device, and it is always available."""
    if Backend(backend) is Backend.NPU:
        _say_that_it_is_simulated()
        if "torch" in sys.modules:
            keep_npu_tensors_on_the_cpu()
    name = soc_version.value if isinstance(soc_version, Platform) else soc_version
    set_default_device(sim.Device(name or _PYASC_DEFAULT_SOC))


CONFIG = {each.__name__: each for each in (Backend, KernelType, Platform, set_platform)}
DEVICE: dict[str, Callable[..., object]] = {
    "current_device": lambda: 0,
    "current_platform": lambda: default_device().soc.name,
    "current_stream": lambda *device, **device_id: None,
    "device_count": lambda: 1,
    "get_soc_version": lambda: Platform(default_device().soc.name),
    "is_available": lambda: True,
    "is_model": lambda: True,
    # A launch is over when it returns.
    "synchronize": lambda *args, **kwargs: None,
    "synchronize_device": lambda: None,
}

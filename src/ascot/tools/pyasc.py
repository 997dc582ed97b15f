"""Makes `import asc` mean the simulator, in this process only, for programs written for pyasc."""

import enum
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any

from ascot import asc, sim
from ascot.sim.device import default_device, set_default_device
from ascot.sim.soc import SOCS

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


def set_platform(
    backend: Backend | str,
    soc_version: Platform | str | None = None,
    device_id: int | None = None,
    check: bool = True,
) -> None:
    """Choose the SoC for later launches. There is one device, and it is always available."""
    if Backend(backend) is Backend.NPU:
        raise ValueError("set_platform: ascot simulates and cannot reach an NPU; use Backend.Model")
    name = soc_version.value if isinstance(soc_version, Platform) else soc_version
    set_default_device(sim.Device(name or _PYASC_DEFAULT_SOC))


def _ceildiv(x: int, y: int) -> int:
    return -(-x // y)


def _static_assert(test: bool, message: str = "static_assert failed") -> None:
    if not test:
        raise AssertionError(message)


def _modules() -> dict[str, dict[str, Any]]:
    api = {name: getattr(asc, name) for name in asc.__all__}
    types = {name: value for name, value in api.items() if isinstance(value, asc.DataType)}
    types |= {"bool_": asc.int8, "int_": asc.int32, "float_": asc.float32, "double": asc.float64}
    api |= types | {"range": range, "ceildiv": _ceildiv, "static_assert": _static_assert}
    return {
        "asc": api,
        "asc.language": api,
        "asc.language.core": api,
        "asc.language.core.dtype": api | {"KnownTypes": SimpleNamespace(**types)},
        **{f"asc.language.core.{part}": api for part in ("enums", "struct", "tensor", "types")},
        "asc.lib": {},
        "asc.lib.runtime": {
            "current_stream": lambda device_id=None: None,
            "current_platform": lambda: default_device().soc.name,
            "synchronize": lambda *args, **kwargs: None,  # a launch is over when it returns
        },
        "asc.runtime": {},
        "asc.runtime.config": {
            "Backend": Backend,
            "KernelType": KernelType,
            "Platform": Platform,
            "set_platform": set_platform,
        },
        "asc.runtime.jit": {"jit": asc.jit},
    }


def install() -> None:
    """Put pyasc's modules into `sys.modules`, ahead of any real pyasc."""
    for name, contents in _modules().items():
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(contents, __path__=[], __spec__=ModuleSpec(name, None, is_package=True))
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)
    sys.modules["asc.adv"] = sys.modules["asc.language.adv"] = asc.adv

"""Makes `import asc` mean the simulator, in this process only, for programs written for pyasc."""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any

from ascot import asc
from ascot.tools.pyasc import language, runtime, units
from ascot.tools.pyasc.torch_npu import TorchNpuFinder

_CORE_MODULES = ("enums", "struct", "tensor", "types")


def _public(module: ModuleType) -> dict[str, Any]:
    return {name: getattr(module, name) for name in module.__all__}


def _modules() -> dict[str, dict[str, Any]]:
    api = _public(asc) | language.NAMES | units.BASIC
    del api["adv"]
    types = {name: value for name, value in api.items() if isinstance(value, asc.DataType)}
    library = _public(asc.adv) | {"concat": asc.concat, "extract": asc.extract} | units.LIBRARY
    return {
        "asc": api,
        "asc.language": api,
        **{f"asc{within}.adv": library for within in ("", ".language")},
        **{f"asc{w}.{part}": api for w in ("", ".language") for part in ("basic", "core", "fwk")},
        "asc.language.core.dtype": api | {"KnownTypes": SimpleNamespace(**types)},
        **{f"asc.language.core.{part}": api for part in _CORE_MODULES},
        "asc.lib": {},
        "asc.lib.host": units.HOST,
        "asc.lib.runtime": runtime.DEVICE,
        "asc.runtime": {},
        "asc.runtime.config": runtime.CONFIG,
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
    sys.meta_path.append(TorchNpuFinder())

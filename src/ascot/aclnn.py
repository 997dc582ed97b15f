"""CANN's two-phase call, for every installed operator, on the simulator.

    size, executor = aclnn.OP_get_workspace_size(*inputs, *attributes, *outputs)
    aclnn.OP(workspace, size, executor, stream=None)

An operator that is called `vendor.name` is `aclnn.vendor.name`. Failures raise `ascot.AclError`.
"""

# Every public name here is an operator's.
import typing as _typing

from ascot.catalog import registry as _registry
from ascot.runtime import two_phase as _two_phase


class _Vendor:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, name: str) -> _typing.Any:
        return _function(f"{self.__name__}.{name}")


def _function(name: str) -> _typing.Any:
    if name.rpartition(".")[2].startswith("_"):  # Python's own protocols
        raise AttributeError(name)
    try:
        operator = _registry.installed_operator(name.removesuffix(_two_phase.PHASE_ONE))
    except ValueError as error:
        raise AttributeError(f"ascot.aclnn has no {name}: {error}") from None
    is_first = name.endswith(_two_phase.PHASE_ONE)
    function = (_two_phase.phase_one if is_first else _two_phase.phase_two)(operator)
    function.__name__ = function.__qualname__ = name
    return function


def __dir__() -> list[str]:
    names = [name for name in _registry.operator_names() if "." not in name]
    return [name + phase for name in names for phase in (_two_phase.PHASE_ONE, "")]


def __getattr__(name: str) -> _typing.Any:
    if name == "__all__":
        return __dir__()
    if not (name.startswith("_") or _registry.is_installed(name)) and _registry.is_vendor(name):
        return _Vendor(name)
    return _function(name)

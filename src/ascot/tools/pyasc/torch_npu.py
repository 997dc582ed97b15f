"""PyTorch's device "npu". Its tensors stay on the CPU, where the simulator can reach them."""

import functools
import inspect
import re
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any

_NPU = re.compile(r"npu(:\d+)?")


def _on_the_cpu(value: Any) -> Any:
    return "cpu" if isinstance(value, str) and _NPU.fullmatch(value) else value


@functools.cache
def keep_npu_tensors_on_the_cpu() -> None:
    """From now on, let this thread's calls of PyTorch name the device "npu"."""
    import torch

    class Renaming(torch.overrides.TorchFunctionMode):
        def __torch_function__(
            self, call: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            named = {key: _on_the_cpu(value) for key, value in (kwargs or {}).items()}
            return call(*map(_on_the_cpu, args), **named)

    Renaming().__enter__()  # type: ignore[no-untyped-call]
    torch.Tensor.npu = lambda tensor, *args, **kwargs: tensor  # type: ignore[attr-defined]
    vars(torch)["npu"] = SimpleNamespace(
        current_device=lambda: 0,
        device_count=lambda: 1,
        is_available=lambda: True,
        set_device=lambda device: None,
        synchronize=lambda device=None: None,
    )


def _is_asked_by_a_library() -> bool:
    """Libraries such as transformers probe for an NPU, and then need the real torch_npu."""
    files = (each.filename for each in inspect.stack(0)[2:])
    asker = next((file for file in files if "importlib" not in file), "")
    return re.search(r"(site|dist)-packages/(?!_pytest/)", asker) is not None


class TorchNpuFinder:
    """Answers `import torch_npu`, which is how a program asks for that device."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name != "torch_npu" or _is_asked_by_a_library():
            return None
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        import torch

        keep_npu_tensors_on_the_cpu()
        vars(module)["npu"] = vars(torch)["npu"]

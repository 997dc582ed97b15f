"""What timing on a GPU needs: CUDA tensors, a clock that waits for the device, and its copy."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from ascot.base.arrays import as_tensor
from ascot.runtime.cuda.devices import default_device
from ascot.tools.bench.libraries import Library, installed_libraries

DEVICE = "cuda"
# Several times any L2 cache.
COPY_BYTES = 2**28
# Long enough to hide the first launch and the last wait.
SAMPLE_SECONDS = 0.02


def describe_gpu() -> str | None:
    """None if the kernels have no GPU to run on."""
    if default_device() != "cuda":
        return None
    import torch
    import triton

    return f"{torch.cuda.get_device_name()}, Triton {triton.__version__}"


def libraries() -> dict[str, Library]:
    torch = installed_libraries()["torch"]
    return {"torch": replace(torch, convert=lambda array: as_tensor(array).to(DEVICE))}


def clock() -> float:
    """The time once all queued work is done, so that launches and kernels both count."""
    import torch

    torch.cuda.synchronize()
    return time.perf_counter()


@contextmanager
def copies() -> Iterator[dict[str, Callable[[], object]]]:
    import torch

    source, target = torch.rand((2, COPY_BYTES // 4), device=DEVICE)
    yield {"device copy_": lambda: target.copy_(source)}

"""Decides whether a call goes to the GPU kernels, and finds them."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ascot.base.arrays import is_tensor

if TYPE_CHECKING:
    import torch


def find_device(value: Any, backend: object) -> "torch.device | None":
    """The device of a tensor that the GPU kernels take where it lies."""
    if not is_tensor(value):
        return None
    if value.is_cuda or (backend is not None and value.is_cpu and interprets(backend)):
        return value.device
    return None


def names_cuda(backend: object) -> bool:
    return isinstance(backend, str) and backend.strip().lower() == "cuda"


def interprets(backend: object) -> bool:
    """Whether it means Triton's interpreter, to which CPU tensors are what CUDA tensors are."""
    return names_cuda(backend) and default_device() == "cpu"


@cache
def default_device() -> str | None:
    """Where GPU kernels run: "cuda", "cpu" under Triton's interpreter, or nowhere."""
    if not (find_spec("torch") and find_spec("triton")):
        return None
    if import_module("triton").knobs.runtime.interpret:
        return "cpu"
    return "cuda" if import_module("torch").cuda.is_available() else None


@cache
def gpu_function(operator: str) -> Callable[..., None]:
    """A built-in operator's GPU back end. Imports torch and Triton."""
    if not find_spec("triton"):
        raise ImportError(f"{operator}: CUDA tensors need Triton; pip install 'ascot[gpu]'")
    function: Callable[..., None] = getattr(import_module(f"ascot.ops.{operator}.gpu"), operator)
    return function


def lazy_gpu(operator: str) -> Callable[..., None]:
    """The same for the operator's record, which must import neither."""
    return lambda *arguments, **options: gpu_function(operator)(*arguments, **options)

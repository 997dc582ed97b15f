"""Keeps the CPU kernels within `torch.get_num_threads()`."""

from collections.abc import Callable
from typing import Any

import torch

from ascot import _native


def within_thread_limit(kernel: Callable[..., object], *args: Any, **kwargs: Any) -> None:
    _native.limit_num_threads(torch.get_num_threads())
    try:
        kernel(*args, **kwargs)
    finally:
        _native.limit_num_threads(_native.MAX_THREADS)

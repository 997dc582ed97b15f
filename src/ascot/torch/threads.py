"""Keeps the CPU kernels within `torch.get_num_threads()`.

The kernels have one thread count for the whole process. It is lowered while any call needs that.
"""

import os
import threading
from collections.abc import Callable
from typing import Any

import torch

from ascot import _native


class _Limits:
    def __init__(self) -> None:
        self._setting = self._applied = _native.get_num_threads()
        self._start()
        os.register_at_fork(after_in_child=self._start)

    def _start(self) -> None:
        """A forked child has none of its parent's running calls."""
        self._lock = threading.Lock()
        self._running: list[int] = []

    def _apply(self, change: Callable[[int], None], limit: int) -> None:
        with self._lock:
            if (current := _native.get_num_threads()) != self._applied:
                self._setting = current
            change(limit)
            self._applied = min([self._setting, *self._running])
            _native.set_num_threads(self._applied)

    def run(self, kernel: Callable[..., object], *args: Any, **kwargs: Any) -> None:
        limit = torch.get_num_threads()
        if limit >= _native.get_num_threads() and limit >= self._setting:
            kernel(*args, **kwargs)
            return
        self._apply(self._running.append, limit)
        try:
            kernel(*args, **kwargs)
        finally:
            self._apply(self._running.remove, limit)


within_thread_limit = _Limits().run

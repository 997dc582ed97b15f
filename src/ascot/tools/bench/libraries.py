"""The libraries whose calls are timed, and how each takes and gives arrays."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import numpy as np

from ascot.base.arrays import Array, as_array, as_tensor
from ascot.base.cpu import get_num_threads

TITLES = {"numpy": "NumPy", "torch": "PyTorch", "jax": "JAX", "tensorflow": "TensorFlow"}


@dataclass(frozen=True)
class Library:
    module: ModuleType
    convert: Callable[[Array], Any]
    # Makes a peer into a call on the inputs that returns once its work is done.
    bind: Callable[[Callable[..., Any]], Callable[..., Any]]


def library_of(peer: str) -> str:
    return re.split(r"[. ]", peer)[0]


def to_numpy(result: Any) -> Array:
    is_torch = type(result).__module__ == "torch"
    return as_array(result.cpu(), "bench", "a result") if is_torch else np.asarray(result)


def _eager(module: ModuleType, convert: Callable[[Array], Any]) -> Library:
    return Library(module, convert, lambda peer: partial(peer, module))


def _numpy(numpy: ModuleType) -> Library:
    return _eager(numpy, numpy.asarray)


def _torch(torch: ModuleType) -> Library:
    torch.set_num_threads(get_num_threads())
    return _eager(torch, as_tensor)


def _jax(jax: ModuleType) -> Library:
    jax.config.update("jax_platforms", "cpu")

    def bind(peer: Callable[..., Any]) -> Callable[..., Any]:
        eager = partial(peer, jax)
        compiled = jax.jit(eager)
        # With no inputs, compiling could fold the whole call into a constant.
        return lambda *inputs: (compiled(*inputs) if inputs else eager()).block_until_ready()

    return Library(jax, jax.numpy.asarray, bind)


def _tensorflow(tf: ModuleType) -> Library:
    tf.config.set_visible_devices([], "GPU")
    tf.config.threading.set_intra_op_parallelism_threads(get_num_threads())
    return _eager(tf, tf.constant)


@cache
def installed_libraries() -> dict[str, Library]:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    setups = {"numpy": _numpy, "torch": _torch, "jax": _jax, "tensorflow": _tensorflow}
    return {name: setup(import_module(name)) for name, setup in setups.items() if find_spec(name)}

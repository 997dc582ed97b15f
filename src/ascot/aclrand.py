"""CANN's random-number calls, on a simulated Ascend 950. Failures raise `ascot.AclError`."""

from functools import partial
from typing import Any

import numpy as np

from ascot.base.arrays import Array
from ascot.base.dtypes import FLOAT32, native
from ascot.base.errors import AclError, as_status
from ascot.base.integers import ceil_div
from ascot.base.scalars import as_unsigned
from ascot.catalog.registry import installed_operator
from ascot.ops.stateless_random_uniform.definition import NAME, read_dtype_code
from ascot.runtime.dispatch import launch
from ascot.runtime.outputs import read_output
from ascot.runtime.simulated import choose_device, run_for_caller
from ascot.sim import KernelError

__all__ = ["Generator", "stateless_random_uniform_v2"]

_ALLOCATION_FAILED = 102
_TYPE_ERROR = 103
_OUT_OF_RANGE = 104
_LAUNCH_FAILURE = 201
_ARCH_MISMATCH = 204
# CANN's answer to a null output or n = 0.
_INTERNAL_ERROR = 999


def _unsigned(value: Any, bits: int, argument: str) -> int:
    with as_status(_TYPE_ERROR, TypeError), as_status(_OUT_OF_RANGE, ValueError):
        return as_unsigned(value, bits, NAME, argument)


def _read_count(n: Any) -> int:
    count = _unsigned(n, 64, "n")
    if not count:
        raise AclError(_INTERNAL_ERROR, f"{NAME}: n must be at least 1")
    return count


def _fill(seed: int, offset: int, target: Array, output: Any) -> None:
    operator = installed_operator(NAME)
    with as_status(_ARCH_MISMATCH, ValueError):
        run = partial(run_for_caller, operator, choose_device(operator))
    with as_status(_LAUNCH_FAILURE, KernelError):
        launch(NAME, run, None, (target.shape, seed, offset, target.dtype), target, output)


def stateless_random_uniform_v2(
    seed: int, offset: int, alg: int, output: Any, n: int, dtype: Any
) -> None:
    """Fills the first `n` elements of contiguous `output` with values in [0, 1).

    `seed` and `offset` have 64 bits. `dtype`, a CANN code or a dtype, must be that of `output`.
    As in CANN, `alg` is ignored: the generator is Philox.
    """
    if output is None:
        raise AclError(_INTERNAL_ERROR, f"{NAME}: output is None")
    count = _read_count(n)
    seed, offset = _unsigned(seed, 64, "seed"), _unsigned(offset, 64, "offset")
    with as_status(_TYPE_ERROR, TypeError, ValueError):
        kind, memory = read_dtype_code(dtype), read_output(output, NAME)
    if native(memory.dtype) != kind:
        raise AclError(_TYPE_ERROR, f"{NAME}: dtype means {kind}, but output is {memory.dtype}")
    if not (memory.flags.c_contiguous and memory.flags.writeable):
        raise AclError(_TYPE_ERROR, f"{NAME}: output must be contiguous and writable")
    if count > memory.size:
        raise AclError(_OUT_OF_RANGE, f"{NAME}: n is {count}, but output holds {memory.size}")
    _fill(seed, offset, memory.reshape(-1)[:count], output)


class Generator:
    """A Philox stream with a 64-bit `seed` and a 128-bit `offset`, both of which can be set."""

    def __init__(self, seed: int = 0, offset: int = 0) -> None:
        self.seed, self.offset = seed, offset

    @property
    def seed(self) -> int:
        """Chooses the stream."""
        return self._seed

    @seed.setter
    def seed(self, value: int) -> None:
        self._seed = _unsigned(value, 64, "seed")

    @property
    def offset(self) -> int:
        """Where the next draw starts, in steps of four values."""
        return self._offset

    @offset.setter
    def offset(self, value: int) -> None:
        self._offset = _unsigned(value, 128, "offset")

    def generate_uniform(self, n: int) -> Array:
        """`n` float32 values in [0, 1). The offset moves on by ceil(n / 4)."""
        count = _read_count(n)
        with as_status(_ALLOCATION_FAILED, MemoryError, ValueError):
            values = np.empty(count, FLOAT32)
        _fill(self.seed, self.offset, values, None)
        self.offset = (self.offset + ceil_div(count, 4)) % 2**128
        return values

    def __repr__(self) -> str:
        return f"Generator(seed={self.seed}, offset={self.offset})"

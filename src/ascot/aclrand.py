"""CANN's random-number calls, on a simulated Ascend 950. Failures raise `ascot.AclError`."""

from functools import partial
from typing import Any

import numpy as np

from ascot.core.arrays import Array
from ascot.core.dtypes import BFLOAT16, FLOAT16, FLOAT32, DType, native, parse_dtype
from ascot.core.errors import AclError, as_status
from ascot.core.scalars import as_integer
from ascot.ops.ascend import choose_device, run_for_caller
from ascot.ops.launch import launch
from ascot.ops.outputs import read_output
from ascot.ops.registry import get_operator
from ascot.ops.stateless_random_uniform.definition import NAME
from ascot.ops.tiling import ceil_div
from ascot.sim import KernelError

__all__ = ["Generator", "stateless_random_uniform_v2"]

_ALLOCATION_FAILED = 102
_TYPE_ERROR = 103
_OUT_OF_RANGE = 104
_LAUNCH_FAILURE = 201
_ARCH_MISMATCH = 204
# CANN's answer to a null output or n = 0.
_INTERNAL_ERROR = 999

# The operator's documents give bfloat16 the code 2, and aclDataType gives it 27.
_DTYPE_CODES = {0: FLOAT32, 1: FLOAT16, 2: BFLOAT16, 27: BFLOAT16}


def _unsigned(value: Any, bits: int, argument: str) -> int:
    with as_status(_TYPE_ERROR, TypeError):
        number = as_integer(value, NAME, argument)
    if number >> bits:
        message = f"{NAME}: {argument} must be from 0 to 2^{bits} - 1, got {number}"
        raise AclError(_OUT_OF_RANGE, message)
    return number


def _read_count(n: Any) -> int:
    count = _unsigned(n, 64, "n")
    if not count:
        raise AclError(_INTERNAL_ERROR, f"{NAME}: n must be at least 1")
    return count


def _read_dtype(dtype: Any) -> DType:
    with as_status(_TYPE_ERROR, TypeError):
        found = (
            _DTYPE_CODES.get(int(dtype))
            if hasattr(type(dtype), "__index__")
            else parse_dtype(dtype)
        )
    if found is None or found not in _DTYPE_CODES.values():
        message = f"{NAME}: dtype must be 0 (float32), 1 (float16), or 2 or 27 (bfloat16)"
        raise AclError(_TYPE_ERROR, f"{message}, got {dtype!r}")
    return found


def _fill(seed: int, offset: int, target: Array, output: Any) -> None:
    operator = get_operator(NAME)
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
    count, kind = _read_count(n), _read_dtype(dtype)
    seed, offset = _unsigned(seed, 64, "seed"), _unsigned(offset, 64, "offset")
    with as_status(_TYPE_ERROR, TypeError, ValueError):
        memory = read_output(output, NAME)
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

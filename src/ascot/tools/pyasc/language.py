"""The parts of pyasc's language that are its own, and have no counterpart in Ascend C."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ascot import asc
from ascot.asc.context import current
from ascot.asc.memory.tensors import ADDRESSED_DTYPE
from ascot.base.arrays import Array
from ascot.base.integers import ceil_div
from ascot.sim.soc import BLOCK_BYTES

_BLAMES_CALLER = True
_SYSTEM_WORKSPACE = "system workspace"


class TBuf(asc.TBuf):
    """In pyasc a TBuf is also a queue of one buffer."""

    def alloc_tensor(self, dtype: asc.DataType) -> asc.LocalTensor:
        return self.get(dtype)

    def free_tensor(self, tensor: asc.LocalTensor) -> None:
        """Do nothing, because the buffer is never queued."""


def _array(dtype: asc.DataType, values: int | Sequence[Any], fill_value: Any = None) -> Array:
    listed = [fill_value or 0] * values if isinstance(values, int) else values
    return np.array([asc.number(each, dtype) for each in listed], dtype.numpy)


def _trans_data_to_5hd(dst_or_list: Any, src_or_list: Any, params: Any, dtype: Any = None) -> None:
    """Given addresses, pyasc takes the dtype from the tensors that they came from."""
    are_tensors = isinstance(dst_or_list, Sequence) and isinstance(dst_or_list[0], asc.LocalTensor)
    if dtype is None and not are_tensors:
        dtype = current().registers.get(ADDRESSED_DTYPE)
    asc.trans_data_to_5hd(dst_or_list, src_or_list, params, dtype)


def _set_sys_workspace(workspace: asc.GlobalAddress) -> None:
    current().registers[_SYSTEM_WORKSPACE] = workspace


def _static_assert(test: bool, message: str = "static_assert failed") -> None:
    if not test:
        raise AssertionError(message)


NAMES: dict[str, Any] = {
    "TBuf": TBuf,
    "array": _array,
    "ascend_is_aic": lambda: False,
    "ascend_is_aiv": lambda: True,
    "ceildiv": ceil_div,
    "get_shape_size": lambda shape_info: math.prod(shape_info.sizes),
    # pyasc passes the variable by value, so only the result can hold the version.
    "get_arch_version": lambda core_version=0: asc.get_arch_version(),
    "get_sys_workspace": lambda: current().registers.get(_SYSTEM_WORKSPACE),
    "range": range,
    "set_sys_workspace": _set_sys_workspace,
    "static_assert": _static_assert,
    "trans_data_to_5hd": _trans_data_to_5hd,
    "bool_": asc.int8,
    "double": asc.float64,
    "float_": asc.float32,
    "int_": asc.int32,
    # A property is a constant of Ascend C's, which pyasc reads with `asc.property`.
    "property": lambda constant: constant,
    "DEFAULT_C0_SIZE": BLOCK_BYTES,
    "ONE_BLK_SIZE": BLOCK_BYTES,
}

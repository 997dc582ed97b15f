"""Checking a launch's arguments against an entry point's parameters, and packing them."""

import ctypes
import itertools
import numbers
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ascot import asc
from ascot.ascendc.names import C_TYPES
from ascot.sim.memory import (
    GlobalArray,
    TensorList,
    is_array,
    is_array_list,
    list_table,
    pointed_to,
)

_TILING_TYPES = (asc.Struct, ctypes.Structure, bytes, bytearray)
_TILING = "tiling data (a Struct, a ctypes structure or bytes)"


class Parameter(NamedTuple):
    """One parameter of an entry point. For a pointer, `dtype` and `size` are its target's."""

    name: str
    kind: str
    dtype: asc.DataType | None
    size: int


class _Description(ctypes.Structure):
    """ascot::Parameter."""

    _fields_ = (("kind", ctypes.c_char_p), ("dtype", ctypes.c_char_p), ("size", ctypes.c_int64))


def read_parameters(describe: Any, names: Sequence[str]) -> list[Parameter]:
    """Ask the compiled function `describe` for the types that go with `names`."""
    describe.restype = ctypes.POINTER(_Description)
    described = itertools.takewhile(lambda each: each.kind, describe())
    return [
        Parameter(
            name,
            each.kind.decode(),
            asc.DataType(each.dtype.decode()) if each.dtype else None,
            each.size,
        )
        for name, each in zip(
            itertools.chain(names, itertools.repeat("(unnamed)")), described, strict=False
        )
    ]


class Arguments:
    """A launch's arguments: `values` has the bytes of each, and `arrays` the memory pointed to."""

    def __init__(self, kernel: str, parameters: Sequence[Parameter], args: Sequence[Any]) -> None:
        if len(args) != len(parameters):
            names = ", ".join(parameter.name for parameter in parameters)
            raise TypeError(
                f"{kernel}: takes {len(parameters)} arguments ({names}), got {len(args)}"
            )
        self._kernel = kernel
        self.arrays: list[GlobalArray] = []
        self.values: list[bytes] = []
        self._positions: dict[GlobalArray, int] = {}
        for parameter, value in zip(parameters, args, strict=True):
            self.values.append(getattr(self, f"_{parameter.kind}")(parameter, value))

    def redirect(self, copies: Mapping[GlobalArray, GlobalArray]) -> None:
        """Pass these copies in place of the arrays that they were made from."""
        self.arrays = [copies.get(array, array) for array in self.arrays]
        for array, copy in copies.items():
            if array in self._positions:
                self.values[self._positions[array]] = np.uintp(copy.start).tobytes()
            if isinstance(array, TensorList):
                addresses = [copies.get(item, item).start for item in array.items]
                copy.data[:] = list_table(array.shapes, addresses).view(np.uint8)

    def _wrong_type(self, parameter: Parameter, needed: str, value: object) -> TypeError:
        got = type(value).__name__
        return TypeError(f"{self._kernel}: {parameter.name} must be {needed}, got {got}")

    def _pointer(self, parameter: Parameter, value: Any) -> bytes:
        if value is None:
            return np.uintp(0).tobytes()
        if is_tiling := isinstance(value, _TILING_TYPES):
            value = np.frombuffer(bytes(value), np.uint8).copy()
        elif not (is_array(value) or is_array_list(value)):
            raise self._wrong_type(parameter, f"an array, a tensor, None or {_TILING}", value)
        array, where = pointed_to(value, self._kernel, parameter.name), self._where(parameter)
        target = parameter.dtype
        if target is None and array.data.size < parameter.size:
            raise ValueError(f"{where} points to {parameter.size} bytes, got {array.data.size}")
        if target not in (None, asc.uint8) and not is_tiling and array.dtype != target.numpy:
            raise TypeError(f"{where} points to {C_TYPES[target]}, got an array of {array.dtype}")
        self.arrays += [*(array.items if isinstance(array, TensorList) else ()), array]
        self._positions[array] = len(self.values)
        return np.uintp(array.start).tobytes()

    def _struct(self, parameter: Parameter, value: Any) -> bytes:
        if not isinstance(value, _TILING_TYPES):
            raise self._wrong_type(parameter, _TILING, value)
        data = bytes(value)
        if len(data) != parameter.size:
            raise ValueError(
                f"{self._where(parameter)} is a struct of {parameter.size} bytes, got {len(data)}; "
                "check the fields' types and order"
            )
        return data

    def _bool(self, parameter: Parameter, value: Any) -> bytes:
        if not isinstance(value, numbers.Integral | np.bool_) or value not in (0, 1):
            raise self._wrong_type(parameter, "True or False", value)
        return np.bool_(value).tobytes()

    def _number(self, parameter: Parameter, value: Any) -> bytes:
        dtype = parameter.dtype
        assert dtype is not None
        if not isinstance(value, numbers.Real | np.number | asc.bfloat16.numpy.type):
            raise self._wrong_type(parameter, f"a number ({C_TYPES[dtype]})", value)
        element = asc.Field(dtype).convert(value, self._where(parameter))
        return np.array(element, dtype.numpy).tobytes()

    def _where(self, parameter: Parameter) -> str:
        return f"{self._kernel}: {parameter.name}"

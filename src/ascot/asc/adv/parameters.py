"""Kinds of parameter that only library calls have, and the ones that most of them share."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ascot.asc.adv.tilings import LibraryTiling
from ascot.asc.context import instance
from ascot.asc.declare import Flag, Int, Local, Raw, Scalar, Scratch, Struct
from ascot.asc.declare.parameters import Parameter
from ascot.asc.dtypes import DataType
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import by_chip
from ascot.sim.core import Core
from ascot.sim.findings import api

SCRATCH = Scratch("temp_buffer", default=None)
COUNT = Int("count")
OPTIONAL_COUNT = Int("count", default=None)


def option(name: str, default: bool = False, aka: str = "") -> Flag:
    """A flag that is a template parameter in C++."""
    return Flag(name, default=default, template=True, aka=aka)


REUSE = option("is_reuse_source", aka="reuse_source")
BASIC_BLOCK = option("is_basic_block", aka="basic_block")


def config(default: Any) -> Struct:
    """A record of options that is a template parameter in C++."""
    return Struct("config", type(default), default=default, template=True)


def tensors(names: str, dtype: DataType | str = "T") -> list[Local]:
    """Several tensors of one dtype."""
    return [Local(name, dtype) for name in names.split()]


def tensors_or_scalars(names: str, dtype: str = "T") -> Iterator[tuple[Parameter, ...]]:
    """Yield each way in which these operands can be tensors and scalars. All tensors come first."""
    return itertools.product(*((Local(name, dtype), Scalar(name, dtype)) for name in names.split()))


def only_950(dtypes: str) -> Any:
    """The dtypes of a call that the older chips lack."""
    return by_chip("", "", dtypes)


def pairs(first: str, second: str) -> str:
    """Every combination of a dtype for T with one for U."""
    return " ".join(map("/".join, itertools.product(first.split(), second.split())))


class Tiling(Raw):
    """One of the library's tiling structs. C++ sends its words."""

    def __init__(self, cls: type[LibraryTiling]) -> None:
        super().__init__("tiling", f"const tiling::{cls.c_name}&", "ascot::WordsOf(tiling)")
        self.cls, self.hint = cls, cls.__name__

    def accepts(self, cls: type) -> bool:
        return issubclass(cls, self.cls)

    def read(self, core: Core, value: Any) -> Any:
        if type(value) is list:
            return self.cls.from_bytes(np.array(value, np.uint32).tobytes())
        return instance(core, api(self.name), value, self.cls)


class Spare(Raw):
    """A tensor that some options leave unused. Then it needs no buffer, and arrives as None."""

    tensor = LocalTensor

    def __init__(self, name: str, element: str = "T") -> None:
        super().__init__(name, f"const LocalTensor<{element}>&", hint="LocalTensor")
        self.element, self._sent = element, f"ascot::SpareOf({self.c_name})"

    def read(self, core: Core, value: Any) -> Any:
        return None if value is None else instance(core, api(self.name), value, LocalTensor)


def shape_of(tensor: LocalTensor, original: bool = False) -> tuple[int, ...]:
    """Return the shape that set_shape_info gave a tensor, or an empty tuple."""
    info = tensor.get_shape_info()
    return info.original_sizes if original else info.sizes

"""Tiling structs: plain records with a C layout, passed to kernels by value."""

from __future__ import annotations

import copy
import operator
from typing import Any, ClassVar, TypeVar

import numpy as np

from ascot.asc.dtypes import DataType, number
from ascot.base.integers import round_up

S = TypeVar("S", bound="Struct")


class Field:
    """A number in a Struct, or with `length`, a fixed array of them that reads as a list.

    `name` is the field's name in C, where that differs from its name in Python.
    """

    def __init__(
        self,
        dtype: DataType,
        default: Any = None,
        name: str | None = None,
        *,
        length: int | None = None,
    ) -> None:
        self.dtype = DataType(dtype)
        self.default = default
        self.name = name
        self.length = length
        self.attribute = ""

    def __set_name__(self, owner: type, attribute: str) -> None:
        self.attribute = attribute
        self.name = self.name or attribute

    def __get__(self, struct: Struct | None, owner: type) -> Any:
        return self if struct is None else struct.__dict__[self.attribute]

    def layout(self) -> tuple[np.dtype[Any], int]:
        """Return the field's NumPy dtype and its alignment in bytes."""
        shape = () if self.length is None else (self.length,)
        return np.dtype((self.dtype.numpy, shape)), self.dtype.size

    def convert(self, value: Any, where: str) -> Any:
        """Return `value` as the field holds it, or raise if it does not fit."""
        if self.length is None:
            return self._element(value, where)
        if np.ndim(value) != 1 or len(value) != self.length:
            raise ValueError(f"{where} needs {self.length} values, got {value!r}")
        return [self._element(element, where) for element in value]

    def _element(self, value: Any, where: str) -> Any:
        if not self.dtype.integral:
            return number(value, self.dtype)
        if not hasattr(value, "__index__"):
            raise TypeError(f"{where} is {self.dtype} and needs an integer, got {value!r}")
        limits = np.iinfo(self.dtype.numpy)
        if not limits.min <= operator.index(value) <= limits.max:
            raise ValueError(f"{where} is {self.dtype}, {limits.min} to {limits.max}, got {value}")
        return operator.index(value)


class StructField(Field):
    """A Struct inside another."""

    def __init__(
        self, struct_cls: type[Struct], default: Struct | None = None, name: str | None = None
    ) -> None:
        self.struct_cls = struct_cls
        self.default = default
        self.name = name
        self.length = None
        if default is None and all(
            f.default is not None for f in struct_cls.struct_fields.values()
        ):
            self.default = struct_cls()

    def layout(self) -> tuple[np.dtype[Any], int]:
        """Return the inner struct's NumPy dtype and its alignment in bytes."""
        return self.struct_cls.struct_layout, self.struct_cls.struct_alignment

    def convert(self, value: Any, where: str) -> Any:
        """Return a copy of the inner struct."""
        if not isinstance(value, self.struct_cls):
            raise TypeError(f"{where} needs a {self.struct_cls.__name__}, got {value!r}")
        return copy.copy(value)


class Struct:
    """The base of tiling structs. Declare `Field`s in a subclass and build it by keyword.

    Integer fields read as Python ints. `bytes(struct)` is the struct as C lays it out.
    """

    struct_fields: ClassVar[dict[str, Field]] = {}
    struct_layout: ClassVar[np.dtype[Any]]
    struct_offsets: ClassVar[dict[str, int]]
    struct_alignment: ClassVar[int]

    def __init_subclass__(cls, pack: int = 8) -> None:
        own = {name: field for name, field in vars(cls).items() if isinstance(field, Field)}
        cls.struct_fields = cls.struct_fields | own
        formats, offsets, end, cls.struct_alignment = [], [], 0, 1
        for field in cls.struct_fields.values():
            dtype, alignment = field.layout()
            formats.append(dtype)
            offsets.append(round_up(end, min(alignment, pack)))
            end = offsets[-1] + dtype.itemsize
            cls.struct_alignment = max(cls.struct_alignment, min(alignment, pack))
        size, names = round_up(end, cls.struct_alignment), list(cls.struct_fields)
        cls.struct_offsets = dict(zip(names, offsets, strict=True))
        cls.struct_layout = np.dtype(
            {"names": names, "formats": formats, "offsets": offsets, "itemsize": size}
        )

    def __init__(self, **values: Any) -> None:
        for name, field in self.struct_fields.items():
            if name not in values and field.default is None:
                raise TypeError(f"{type(self).__name__} needs a value for {name}")
            values.setdefault(name, field.default)
        for name, value in values.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        struct, fields = type(self).__name__, self.struct_fields
        if name not in fields:
            raise TypeError(f"{struct} has no field {name}, only {', '.join(fields)}")
        self.__dict__[name] = fields[name].convert(value, f"{struct}.{name}")

    def __copy__(self: S) -> S:
        return type(self)(**vars(self))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.struct_fields)
        return f"{type(self).__name__}({values})"

    def __bytes__(self) -> bytes:
        record = bytearray(self.struct_layout.itemsize)
        for name, field in self.struct_fields.items():
            value = field.convert(getattr(self, name), f"{type(self).__name__}.{name}")
            data = (
                bytes(value)
                if isinstance(value, Struct)
                else np.array(value, field.dtype.numpy).tobytes()
            )
            offset = self.struct_offsets[name]
            record[offset : offset + len(data)] = data
        return bytes(record)

    def as_dict(self) -> dict[str, Any]:
        """Return plain Python values under the fields' C names."""
        plain = {}
        for attribute, field in self.struct_fields.items():
            value = getattr(self, attribute)
            if isinstance(value, Struct):
                value = value.as_dict()
            elif not field.dtype.integral:
                value = np.array(value, np.float64).tolist()
            plain[str(field.name)] = value
        return plain

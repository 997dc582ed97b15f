"""The kinds of parameter. Each knows its type in both languages, and how to check an argument."""

import inspect
from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypedDict, Unpack

import numpy as np

from ascot.asc.context import instance, integer, member, scalar_of
from ascot.asc.dtypes import DataType, uint8
from ascot.asc.memory.tensors import GlobalTensor, LocalTensor
from ascot.asc.registry import C_TYPES, DECLARED_TYPES, camel_case
from ascot.sim.core import Core
from ascot.sim.findings import api

REQUIRED: Any = inspect.Parameter.empty
_SEQUENCES = (list, tuple, np.ndarray)


class Options(TypedDict, total=False):
    """What any parameter may say about itself."""

    default: Any  # None makes it optional, with a C++ overload that lacks it
    template: bool  # in C++ it is a template parameter
    in_cpp: bool  # False if only Python has it
    shown: bool  # an export writes it even at its default, which CANN lacks
    aka: str  # another keyword for it


class Parameter:
    """A parameter of a form. `dtype` is its element type, or a type variable such as "T"."""

    dtype: DataType | str | None = None
    hint = "int"  # the annotation in the type stub
    c_type = "int64_t"  # wider than CANN's, so that a value which the chip would cut is reported
    cls: Any = None  # the declared type that it needs

    def __init__(self, name: str, **options: Unpack[Options]) -> None:
        self.name, self.c_name = name, camel_case(name)
        self.default = options.get("default", REQUIRED)
        self.template = options.get("template", False)
        self.in_cpp = options.get("in_cpp", True)
        self.shown = options.get("shown", False)
        self.aka = options.get("aka", "")

    @property
    def variable(self) -> str:
        """Its type variable, or an empty string."""
        return self.dtype if isinstance(self.dtype, str) else ""

    @property
    def c_element(self) -> str:
        return C_TYPES[self.dtype.name] if isinstance(self.dtype, DataType) else self.variable

    @property
    def declaration(self) -> str:
        """How C++ declares it."""
        return f"{self.c_type} {self.c_name}"

    @property
    def sent(self) -> str:
        """The C++ expression that crosses the bridge."""
        return self.c_name

    def accepts(self, cls: type) -> bool:
        """Whether an argument of this class suits it. That chooses between a call's forms."""
        return hasattr(cls, "__float__") and cls is not np.ndarray

    def read(self, core: Core, value: Any) -> Any:
        """Check an argument, and return what the instruction's meaning is given."""
        return value


class Local(Parameter):
    """A tensor in UB. The widest of these in a form sets the number of lanes in a repeat."""

    tensor: type = LocalTensor
    sets_width = True

    def __init__(self, name: str, dtype: DataType | str = "T", **options: Unpack[Options]) -> None:
        super().__init__(name, **options)
        self.dtype, self.hint = uint8 if dtype == "bool" else dtype, self.tensor.__name__
        self.c_type = f"const {self.hint}<{'bool' if dtype == 'bool' else self.c_element}>&"

    def accepts(self, cls: type) -> bool:
        return issubclass(cls, self.tensor)

    def read(self, core: Core, value: Any) -> Any:
        dtype = instance(core, api(self.name), value, self.tensor).dtype  # type: ignore[var-annotated]
        if not self.variable and dtype is not self.dtype:
            message = f"{api(self.name)} must be {self.dtype}, got {dtype}."
            core.fail("invalid-argument", message, f"view it with {_view_as(self.dtype)}.")
        return value


def _view_as(dtype: Any) -> str:
    return api(f"reinterpret_cast({dtype})", f"ReinterpretCast<{C_TYPES[dtype.name]}>()")


class Global(Local):
    """A tensor in GM."""

    tensor = GlobalTensor


class Scratch(Local):
    """Bytes of UB that a call may overwrite. Python may give a tensor of any dtype."""

    def __init__(self, name: str, **options: Unpack[Options]) -> None:
        super().__init__(name, uint8, **options)

    def read(self, core: Core, value: Any) -> Any:
        return instance(core, api(self.name), value, LocalTensor).reinterpret_cast(uint8)


class Bits(Local):
    """An integer tensor that holds one bit for each lane. The meaning gets a uint8 view."""

    sets_width = False

    def read(self, core: Core, value: Any) -> Any:
        if not instance(core, api(self.name), value, LocalTensor).dtype.integral:
            core.fail(
                "invalid-argument",
                f"{api(self.name)} holds bits, so it must be uint8 or another integer, "
                f"not {value.dtype}.",
                f"view it with {_view_as(uint8)}.",
            )
        return value.reinterpret_cast(uint8)


class Scalar(Parameter):
    """A number that is converted, as C would, to an element type."""

    hint = "Number"

    def __init__(self, name: str, dtype: DataType | str = "T", **options: Unpack[Options]) -> None:
        super().__init__(name, **options)
        self.dtype = dtype
        self.c_type = f"ascot::As<{dtype}>" if self.variable else self.c_element

    def read(self, core: Core, value: Any) -> Any:
        return scalar_of(core, value, DataType(self.dtype))


class Int(Parameter):
    """An integer from `low` to `high`, which are the limits of the chip's field."""

    def __init__(
        self, name: str, low: int = 0, high: int = 2**31 - 1, **options: Unpack[Options]
    ) -> None:
        super().__init__(name, **options)
        self.low, self.high = low, high
        if high >= 2**63:
            self.c_type = "uint64_t"

    def read(self, core: Core, value: Any) -> Any:
        if type(value) is int and self.low <= value <= self.high:
            return value
        return integer(core, api(self.name), value, self.low, self.high)


class Flag(Parameter):
    """A bool."""

    hint = c_type = "bool"

    def read(self, core: Core, value: Any) -> Any:
        return bool(value)


class Mask(Parameter):
    """A number of lanes, or a list of two 64-bit words with a bit for each lane."""

    hint, c_type = "int | Sequence[int]", "ascot::Mask"

    def accepts(self, cls: type) -> bool:
        return super().accepts(cls) or issubclass(cls, _SEQUENCES)


class Choice(Parameter):
    """A member of a declared enumeration."""

    def __init__(self, name: str, cls: type[IntEnum], **options: Unpack[Options]) -> None:
        super().__init__(name, **options)
        self.cls, self.hint, self.c_type = cls, cls.__name__, DECLARED_TYPES[cls].c_name
        self._members = {choice.value: choice for choice in cls}

    def accepts(self, cls: type) -> bool:
        return cls is self.cls or cls is int

    def read(self, core: Core, value: Any) -> Any:
        if type(value) in (self.cls, int) and value in self._members:
            return self._members[value]
        return member(core, api(self.name), value, self.cls)


class Struct(Parameter):
    """A declared parameter record."""

    def __init__(self, name: str, cls: type, **options: Unpack[Options]) -> None:
        super().__init__(name, **options)
        self.cls, self.hint = cls, cls.__name__
        self.c_type = f"const {DECLARED_TYPES[cls].c_name}&"

    def accepts(self, cls: type) -> bool:
        return issubclass(cls, self.cls)

    def read(self, core: Core, value: Any) -> Any:
        return value if type(value) is self.cls else instance(core, api(self.name), value, self.cls)


class Words(Parameter):
    """A C array of integers. `length` is a number, or the name of the parameter that holds it.

    If it is `written`, the meaning gets the caller's own list.
    """

    hint = "Sequence[int]"

    def __init__(
        self,
        name: str,
        c_type: str,
        length: int | str,
        written: bool = False,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(name, **options)
        self.written = written
        self.c_type, self.word_type, self.length = f"const {c_type}*", c_type, length

    @property
    def sent(self) -> str:
        length = camel_case(str(self.length))
        return f"ascot::List<{self.word_type}>{{{self.c_name}, int64_t({length})}}"

    def accepts(self, cls: type) -> bool:
        return issubclass(cls, _SEQUENCES)

    def read(self, core: Core, value: Any) -> Any:
        dtype, is_fixed = self.word_type.removesuffix("_t"), isinstance(self.length, int)
        if np.ndim(value) != 1 or (is_fixed and len(value) != self.length):
            message = f"{api(self.name)} must be {self.length} {dtype} words, got {value!r}."
            core.fail("invalid-argument", message)
        if self.written:
            return value
        limits, role = np.iinfo(dtype), f"A word of {api(self.name)}"
        return [integer(core, role, word, limits.min, limits.max) for word in value]


class Tensors(Parameter):
    """A C array of `length` tensors in UB, whose dtype is T."""

    hint, c_type, dtype = "Sequence[LocalTensor]", "const LocalTensor<T>*", "T"

    def __init__(self, name: str, length: int) -> None:
        super().__init__(name)
        self.length = length

    @property
    def sent(self) -> str:
        return f"ascot::List<LocalTensor<T>>{{{self.c_name}, {self.length}}}"

    def accepts(self, cls: type) -> bool:
        return issubclass(cls, list | tuple)

    def read(self, core: Core, value: Any) -> Any:
        role = f"Each item of {api(self.name)}"
        dtypes = {instance(core, role, each, LocalTensor).dtype for each in value}
        if len(value) != self.length or len(dtypes) != 1:
            message = f"{api(self.name)} must be {self.length} tensors of one dtype."
            core.fail("invalid-argument", message)
        return value


class Dtype(Parameter):
    """A type variable that no tensor fixes. Python passes a dtype, and C++ a template argument."""

    hint = "DataType"

    def __init__(self, name: str, variable: str = "T", **options: Unpack[Options]) -> None:
        super().__init__(name, **options)
        self.dtype = variable

    @property
    def sent(self) -> str:
        return f"ascot::Dtype<{self.variable}>()"

    def accepts(self, cls: type) -> bool:
        return not super().accepts(cls) and not issubclass(cls, LocalTensor | GlobalTensor)

    def read(self, core: Core, value: Any) -> Any:
        return DataType(value)


class Out(Parameter):
    """A result that C++ stores through a reference, and that Python returns."""

    def __init__(self, name: str, c_type: str) -> None:
        super().__init__(name)
        self.result_type, self.c_type = c_type, f"{c_type}&"


class Raw(Parameter):
    """A parameter that the instruction's meaning checks for itself.

    `export` turns an argument that is known when the kernel is exported into C++.
    """

    def __init__(
        self,
        name: str,
        c_type: str,
        sent: str = "",
        hint: str = "Any",
        export: Callable[[Any], str] | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(name, **options)
        self.c_type, self._sent, self.hint, self.export = c_type, sent, hint, export

    @property
    def sent(self) -> str:
        return self._sent or self.c_name

    def accepts(self, cls: type) -> bool:
        return True

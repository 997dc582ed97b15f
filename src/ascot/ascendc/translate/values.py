"""What the translator knows about an expression: its C++ text, its type and its effects."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum
from typing import Any

from ascot import asc
from ascot.asc.registry import DECLARED_TYPES
from ascot.ascendc.translate.flow import Variable


@dataclass(frozen=True)
class Type:
    """`pattern` is the C++ type, with $ for `element`: a C type or a template parameter."""

    kind: str
    pattern: str = ""
    element: str = ""
    # Of a scalar: "natural" (never negative), "weak" (a Python float, which takes a NumPy scalar's
    # type), "numpy" (a NumPy bool) or "wide" (past int64). Of a queue: "dependent".
    flavor: str = ""
    cls: Any = None
    length: int = 0
    # Of a record: each attribute's C name and type.
    fields: tuple[tuple[str, str, "Type"], ...] = ()

    @property
    def c(self) -> str:
        return self.pattern.replace("$", self.element or "uint8_t")

    @property
    def is_mutable(self) -> bool:
        """Whether Python shares one object where C++ would copy."""
        return self.kind in ("tensor", "record", "array", "resource")

    def of(self, element: str) -> "Type":
        return replace(self, element=element)

    def __str__(self) -> str:
        if self.kind == "scalar":
            return "int" if self.element in ("int", "int64_t") else self.element
        name = getattr(self.cls, "__name__", self.kind)
        return f"{name} of {self.element}" if self.element else name


def scalar(element: str, flavor: str = "") -> Type:
    return Type("scalar", "$", element, flavor)


def array(element: str, length: int, flavor: str = "") -> Type:
    return Type("array", "$", element, flavor, length=length)


def optional(content: Type) -> Type:
    """Return the host's type for something that may be None."""
    return Type("optional", f"std::optional<{content.c}>", fields=(("", "", content),))


def enumeration(cls: type[Enum]) -> Type:
    name = DECLARED_TYPES[cls].c_name
    return Type("enum", name if cls is asc.PipeID else f"AscendC::{name}", cls=cls)


INT, NATURAL = scalar("int64_t"), scalar("int64_t", "natural")
SMALL_INT, WIDE_INT = scalar("int"), scalar("uint64_t", "wide")
BOOL, NUMPY_BOOL = scalar("bool"), scalar("bool", "numpy")
FLOAT, FLOAT32 = scalar("float", "weak"), scalar("float")
NOTHING = Type("None", "void")
STRING = Type("str", "std::string")
PYTHON_OBJECT = Type("Python object")
# In a kernel, a dtype is a C++ type. On the host it is a value.
TYPE_NAME = Type("dtype")
POINTER = Type("pointer", "__gm__ $*", cls=asc.GlobalAddress)
LOCAL_TENSOR = Type("tensor", "AscendC::LocalTensor<$>", cls=asc.LocalTensor)
GLOBAL_TENSOR = Type("tensor", "AscendC::GlobalTensor<$>", cls=asc.GlobalTensor)


class Effect(IntEnum):
    NONE = 0
    READS = 1
    WRITES = 2


class Binding(IntEnum):
    """How loosely C++ text holds together."""

    ATOM = 0
    UNARY = 1
    PRODUCT = 2
    SUM = 3
    BITS = 4
    COMPARISON = 5
    AND = 6
    OR = 7
    CHOICE = 8


@dataclass(frozen=True)
class Value:
    text: str
    type: Type
    binding: Binding = Binding.ATOM
    effect: Effect = Effect.NONE
    # The Python value, where the export fixes it.
    known: Any = None
    # Whether the text is a constant expression.
    constant: bool = False
    # The variable that this is, or is a part of.
    root: Variable | None = None
    # The variables whose objects this may be.
    shared: frozenset[Variable] = field(default_factory=frozenset)
    # Of a list that is written out.
    items: tuple["Value", ...] | None = None
    # Of what may be None on the host: the std::optional whose content this is.
    optional: "Value | None" = None
    # Of a parameter record that is built on the spot from plain values: its fields.
    parts: "Mapping[str, Value] | None" = field(default=None, compare=False)

    @property
    def description(self) -> str:
        """What a message calls it."""
        if self.type != PYTHON_OBJECT:
            return str(self.type)
        kind = type(self.known)
        return f"NumPy {kind.__name__}" if kind.__module__ == "numpy" else kind.__name__

    def within(self, loosest: Binding) -> str:
        """Return the text, in parentheses if it is looser than that."""
        return self.text if self.binding <= loosest else f"({self.text})"


def derived(text: str, type: Type, *operands: Value, binding: Binding = Binding.ATOM) -> Value:
    """Return a value that is computed from `operands` and does nothing else."""
    effect = max((operand.effect for operand in operands), default=Effect.NONE)
    return Value(text, type, binding, effect, constant=all(each.constant for each in operands))


def call(function: str, type: Type, *arguments: Value) -> Value:
    return derived(f"{function}({', '.join(each.text for each in arguments)})", type, *arguments)

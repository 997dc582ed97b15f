"""The list of the kernel API's calls and types, under their Python and their Ascend C names.

The C++ bridge, the exporter, the wording of findings and the generators all read this list.
"""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Annotated, Any, NamedTuple, NoReturn, TypeVar, get_origin, get_type_hints

from ascot.asc.dtypes import DataType
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_310P, ARCH_910B, ARCH_950, Architecture

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)
DtypesByChip = Mapping[Architecture, tuple[str, ...]]

FLOATS = "float16 float32"
INT16 = "int16 uint16"
INT32 = "int32 uint32"
INTEGERS = f"int8 uint8 {INT16} {INT32} int64 uint64"
WORDS = f"{FLOATS} {INT16} {INT32}"
ALL = f"{FLOATS} bfloat16 {INTEGERS}"

C_TYPES = (
    {"float16": "half", "bfloat16": "bfloat16_t", "float32": "float", "float64": "double"}
    | {name: f"{name}_t" for name in INTEGERS.split()}
    | {"int4": "int4b_t"}
)


def by_chip(a910b: str, a310p: str | None = None, a950: str | None = None) -> DtypesByChip:
    """List a call's dtypes for each chip. A chip that is left out has the 910B's."""
    columns = {ARCH_910B: a910b, ARCH_310P: a310p, ARCH_950: a950}
    return {chip: tuple((a910b if row is None else row).split()) for chip, row in columns.items()}


def camel_case(name: str) -> str:
    """Spell `dst_rep_stride` as `dstRepStride`."""
    first, *others = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in others)


class Entry:
    """One call. `name` is its path under `asc`, and `aliases` are its other Ascend C names."""

    function: Callable[..., Any]

    def __init__(
        self,
        name: str,
        c_name: str,
        module: str,
        doc: str | None,
        dtypes: DtypesByChip | None = None,
        partly: Sequence[Architecture] = (),
        aliases: Sequence[str] = (),
    ) -> None:
        self.name = f"adv.{name}" if module.startswith("ascot.asc.adv.") else name
        self.c_name, self.module, self.doc = c_name, module, doc or ""
        self.dtypes, self.partly, self.aliases = dtypes, partly, aliases
        self.api = api(self.name)

    def has(self, chip: Architecture, dtype: str) -> bool:
        """Whether `chip` has the call for the dtype of this name."""
        return self.dtypes is None or dtype in self.dtypes[chip]

    def require(self, core: Core, *dtypes: DataType) -> None:
        """Fail unless this chip has the call for a dtype, or for a pair of dtypes."""
        wanted = "/".join(dtype.name for dtype in dtypes)
        if self.dtypes is not None and wanted not in self.dtypes[core.architecture]:
            self._refuse(core, wanted, self.dtypes[core.architecture])

    def _refuse(self, core: Core, wanted: str, dtypes: Sequence[str]) -> NoReturn:
        has = f" for {wanted}, only for {', '.join(dtypes)}" if dtypes else ""
        if core.architecture in self.partly:
            where = has or f" on the {core.soc.family}"
            core.fail("unsupported", f"The simulator does not model {self.api}{where}.")
        core.fail("unsupported", f"The {core.soc.family} has no {self.api}{has}.")

    def serve(self, form: str) -> Callable[..., Any]:
        """Return the function that takes the core and the arguments that C++ sent."""
        return lambda core, *arguments: self.function(*arguments)


class Handwritten(Entry):
    """A call with an ordinary Python signature, whose C++ is written by hand."""

    template: Sequence[str] = ()
    returns = ""


class Field(NamedTuple):
    """A field of a parameter record."""

    name: str
    c_name: str
    c_type: str
    kind: Any
    default: Any


@dataclass(frozen=True)
class DeclaredType:
    """An enumeration or a parameter record. One that is `in_header` has hand-written C++."""

    cls: Any
    c_name: str
    in_header: bool
    aggregate: bool = False
    scoped: bool = True

    @property
    def is_enumeration(self) -> bool:
        return issubclass(self.cls, IntEnum)

    @functools.cached_property
    def fields(self) -> list[Field]:
        hints = get_type_hints(self.cls, include_extras=True)
        return [_field(each.name, hints[each.name], each.default) for each in fields(self.cls)]


def _field(name: str, hint: Any, default: Any) -> Field:
    kind, given = (hint.__origin__, hint.__metadata__[0]) if _is_annotated(hint) else (hint, "")
    c_type, _, c_name = given.partition(" ")
    if not c_type:
        # Integers are wider than CANN's, so that a value which the chip would cut is reported.
        plain = {bool: "bool", float: "float"}.get(kind, "uint32_t")
        c_type = DECLARED_TYPES[kind].c_name if kind in DECLARED_TYPES else plain
    return Field(name, c_name or camel_case(name), c_type, kind, default)


def _is_annotated(hint: Any) -> bool:
    return get_origin(hint) is Annotated


ENTRIES: dict[str, Entry] = {}
METHODS: dict[str, str] = {}  # from the Python name to the Ascend C name
CLASSES: dict[type, tuple[str, list[str]]] = {}  # each one's family and methods
TYPES: dict[str, DeclaredType] = {}  # by Ascend C name
DECLARED_TYPES: dict[type, DeclaredType] = {}


def handwritten(
    c_name: str,
    *,
    dtypes: DtypesByChip | None = None,
    partly: Sequence[Architecture] = (),
    aliases: Sequence[str] = (),
    template: Sequence[str] = (),
    returns: str = "",
    module: str = "",
) -> Callable[[F], F]:
    """Declare a call whose C++ is written by hand. Its docstring is its reference entry.

    The exporter writes the parameters in `template` as template arguments, in that order, and
    gives the result the C type `returns`.
    """

    def declare(function: F) -> F:
        home = module or function.__module__
        entry = Handwritten(
            function.__name__, c_name, home, function.__doc__, dtypes, partly, aliases
        )
        entry.function, entry.template, entry.returns = function, template, returns
        ENTRIES[entry.name] = entry
        return function

    return declare


def methods(cls: type, names: str = "", /, **irregular: str) -> None:
    """Declare methods of `cls`. Those in `names` are in CamelCase in Ascend C."""
    spellings = {name: camel_case(f"_{name}") for name in names.split()} | irregular
    METHODS.update(spellings)
    caller = inspect.currentframe().f_back  # type: ignore[union-attr]
    CLASSES[cls] = caller.f_globals["__name__"], list(spellings)  # type: ignore[union-attr]


def _declare_type(c_name: str, in_header: bool, **options: bool) -> Callable[[C], C]:
    def declare(cls: C) -> C:
        declared = DeclaredType(cls, c_name or cls.__name__, in_header, **options)
        TYPES[declared.c_name] = DECLARED_TYPES[cls] = declared
        return cls

    return declare


def record(
    c_name: str = "", *, aggregate: bool = False, in_header: bool = False
) -> Callable[[C], C]:
    """Declare a dataclass as a parameter struct. An `aggregate` has no constructors in C++."""
    return _declare_type(c_name, in_header, aggregate=aggregate)


def enumeration(
    c_name: str = "", *, scoped: bool = True, in_header: bool = False
) -> Callable[[C], C]:
    """Declare an IntEnum as an enumeration of Ascend C."""
    return _declare_type(c_name, in_header, scoped=scoped)


def cpp_name(name: str) -> str:
    """Return the Ascend C spelling of a call, a method, a type or a parameter."""
    if entry := ENTRIES.get(name) or ENTRIES.get(f"adv.{name}"):
        return entry.c_name
    if name in METHODS:
        return METHODS[name]
    owner, dot, member = name.partition(".")
    renamed = {each.cls.__name__: each.c_name for each in TYPES.values()}
    if dot:
        return f"{renamed.get(owner, owner)}::{METHODS.get(member, member)}"
    return renamed.get(name) or (name if name[:1].isupper() else camel_case(name))


@functools.cache
def served(sent: str) -> Callable[..., Any]:
    """Return what serves a call from C++. It takes the core, and then the call's arguments.

    A generated header sends the Python name and the number of a form, as in "add/0". A
    hand-written header sends the Ascend C name.
    """
    name, _, form = sent.partition("/")
    if form:
        return ENTRIES[name].serve(form)
    for method, c_name in METHODS.items():
        if c_name == name:
            return lambda core, target, *arguments: getattr(target, method)(*arguments)
    named = [entry for entry in ENTRIES.values() if name in (entry.c_name, *entry.aliases)]
    return next((each for each in named if isinstance(each, Handwritten)), named[0]).serve("")

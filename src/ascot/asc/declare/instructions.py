"""A declared instruction, and the Python function that chooses among its forms."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ascot.asc.context import current
from ascot.asc.declare.forms import Form
from ascot.asc.declare.parameters import REQUIRED
from ascot.asc.registry import ENTRIES, DtypesByChip, Entry
from ascot.sim.core import Core
from ascot.sim.pipes import Footprint
from ascot.sim.soc import Architecture
from ascot.sim.timing.costs import VECTOR_START_CYCLES

Function = Callable[..., Any]


class Cost(NamedTuple):
    """Modelled cycles on the vector pipe, after the start that every instruction pays."""

    each_repeat: float = 0
    each_lane: float = 0


def per_repeat(cycles: float) -> Cost:
    """The cost of an instruction that takes `cycles` for each repeat."""
    return Cost(each_repeat=cycles)


def per_lane(cycles: float) -> Cost:
    """The cost of an instruction that takes `cycles` for each lane of a full repeat."""
    return Cost(each_lane=cycles)


class Instruction(Entry):
    """A call whose Python function, C++ overloads, stub and reference entry come from its forms."""

    forms: Sequence[Form]
    meaning: Function
    cost: Cost | None
    table: str

    def issue(self, core: Core, repeats: float, width: int = 0, footprint: Footprint = ()) -> None:
        """Start the instruction on the vector pipe, for `repeats` of `width` lanes each.

        With a `footprint`, its time includes the conflicts in UB's banks.
        """
        each_repeat, each_lane = self.cost or (1, 0)
        cycles = VECTOR_START_CYCLES + repeats * (each_repeat + width * each_lane)
        grid = core.grid
        number = footprint and (grid.footprints.get(footprint) or grid.add_footprint(footprint))
        core.issue_vector(self.name, cycles, number or 0)

    def require_chip(self, core: Core) -> None:
        """Fail if this chip has the instruction for no dtype at all."""
        if self.dtypes is not None and not self.dtypes[core.architecture]:
            self._refuse(core, "", ())

    def choose(self, positional: Sequence[type], named: Mapping[str, type]) -> Form | None:
        """Return the form that best suits arguments of these classes, if any takes them."""
        misfits = {
            form: form.misfits(bound)
            for form in self.forms
            if form.only != "cpp" and (bound := form.bind(positional, named)) is not None
        }
        return min(misfits, key=misfits.__getitem__, default=None)

    def python_forms(self) -> list[str]:
        """Return each form as a Python call is written."""
        return [
            f"{self.name}({', '.join(_shown(each.name, each.default) for each in form.parameters)})"
            for form in self.forms
            if form.only != "cpp"
        ]

    def serve(self, form: str) -> Function:
        if not form:
            return super().serve(form)
        chosen = self.forms[int(form)]
        checked = chosen.compile(self, self.meaning)
        if not chosen.returns and not chosen.outs:
            return checked
        return lambda core, *arguments: _words(checked(core, *arguments))

    def prepare(self, core: Core, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Function:
        """Return the function for every call whose arguments have these classes and keywords."""
        # None at the end, or by keyword, is the same as leaving the argument out.
        count = max((i + 1 for i, value in enumerate(args) if value is not None), default=0)
        classes = [type(value) for value in args[:count]]
        named = {key: type(value) for key, value in kwargs.items() if value is not None}
        form = self.choose(classes, named)
        if form is None:
            got = ", ".join([*(cls.__name__ for cls in classes), *(f"{key}=" for key in named)])
            forms = "".join(f"\n    {each}" for each in self.python_forms())
            message = f"No form of {self.name} takes ({got}). Its forms are:{forms}"
            core.fail("invalid-argument", message)
        checked = form.compile(self, self.meaning)
        names = {key: form.keywords[key] for key in named}
        if count == len(args) and list(names.values()) == list(kwargs):
            return checked
        return lambda core, *args, **kwargs: checked(
            core, *args[:count], **{name: kwargs[key] for key, name in names.items()}
        )


def _shown(name: str, default: Any) -> str:
    if default is REQUIRED:
        return name
    return f"{name}={python_literal(default)}"


def python_literal(value: Any) -> str:
    """Spell a default value as a kernel would."""
    kind = type(value).__name__
    if hasattr(type(value), "__members__"):
        return f"{kind}.{value.name}"
    return f"{kind}()" if hasattr(value, "__dataclass_fields__") else repr(value)


def _words(results: Any) -> tuple[int, ...]:
    """Turn results into signed words for C++. A NumPy scalar crosses as its own bytes."""
    return tuple(
        int.from_bytes(each.tobytes(), "little", signed=True)
        if isinstance(each, np.generic)
        else (each + 2**63) % 2**64 - 2**63
        for each in (results if isinstance(results, tuple) else (results,))
    )


def _dispatcher(declared: Instruction) -> Function:
    prepared: dict[tuple[Any, ...], Function] = {}

    def function(*args: Any, **kwargs: Any) -> Any:
        core = current()
        key: tuple[Any, ...] = tuple(map(type, args))
        if kwargs:
            key = (*key, *kwargs, *map(type, kwargs.values()))
        if (checked := prepared.get(key)) is None:
            checked = prepared[key] = declared.prepare(core, args, kwargs)
        return checked(core, *args, **kwargs)

    function.__name__ = function.__qualname__ = declared.name.rpartition(".")[2]
    function.__module__ = declared.module
    function.__doc__ = "\n".join([*declared.python_forms(), "", declared.doc])
    return function


def instruction(
    c_name: str,
    *forms: Form,
    dtypes: DtypesByChip | None = None,
    cycles: Cost | None = None,
    partly: Sequence[Architecture] = (),
    aliases: Sequence[str] = (),
    name: str = "",
    doc: str = "",
    module: str = "",
    table: str = "",
) -> Callable[[Function], Function]:
    """Declare an instruction above its meaning, and put the public function in its place.

    The meaning's parameters are filled by name: `core`, `call` (the Instruction), the type
    variables, and the forms' parameters and groups. One that a form lacks is None, or its default.
    The instruction takes its `name`, `doc` and `module` from the meaning unless they are given.
    The chips in `partly` have it for more dtypes than are modelled. A `table` in Markdown ends
    its reference entry.
    """

    def declare(meaning: Function) -> Function:
        declared = Instruction(
            name or meaning.__name__,
            c_name,
            module or meaning.__module__,
            doc or meaning.__doc__,
            dtypes,
            partly,
            aliases,
        )
        declared.forms, declared.meaning, declared.cost = forms, meaning, cycles
        declared.table = table
        declared.function = _dispatcher(declared)
        ENTRIES[declared.name] = declared
        return declared.function

    return declare

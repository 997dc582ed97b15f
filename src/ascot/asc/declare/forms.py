"""One way to call an instruction, and the function that checks such a call's arguments."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NoReturn

from ascot.asc.context import API_DIRECTORY, scalar_of
from ascot.asc.declare.parameters import REQUIRED, Dtype, Local, Out, Parameter, Scalar, Tensors
from ascot.asc.dtypes import DataType
from ascot.asc.registry import Entry
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import Architecture


class Group:
    """Parameters that reach the meaning as one value, called `name`.

    That value is `read(core, size, *arguments)`, where `size` is the widest element's bytes. The
    arguments of the form's other parameters that are named in `also` come last.
    """

    def __init__(
        self, name: str, read: Callable[..., Any], *parameters: Parameter, also: Sequence[str] = ()
    ) -> None:
        self.name, self.read, self.parameters, self.also = name, read, parameters, also


class Form:
    """Parameters in Python's order.

    `cpp` names the C++ function's arguments, if their order differs. Each string in `template` is
    one spelling of the C++ template's parameters. `returns` is the C type of the result. A form
    that is `only` in one language is not generated for the other. If `chips` is given, only those
    have the form.
    """

    def __init__(
        self,
        *items: Parameter | Group,
        cpp: str = "",
        template: Sequence[str] = (),
        returns: str = "",
        only: Literal["", "cpp", "python"] = "",
        chips: Sequence[Architecture] = (),
    ) -> None:
        self.items = items
        self.groups = [item for item in items if isinstance(item, Group)]
        self.everything = [
            each
            for item in items
            for each in (item.parameters if isinstance(item, Group) else (item,))
        ]
        self.parameters = [each for each in self.everything if not isinstance(each, Out)]
        self.outs = [each for each in self.everything if isinstance(each, Out)]
        self._cpp, self._template, self.returns, self.only = cpp, template, returns, only
        self.chips = chips

    @functools.cached_property
    def by_name(self) -> dict[str, Parameter]:
        return {each.name: each for each in self.everything}

    @functools.cached_property
    def keywords(self) -> dict[str, str]:
        """The parameter that each keyword stands for."""
        return {key: each.name for each in self.parameters for key in (each.aka, each.name) if key}

    @property
    def cpp_arguments(self) -> list[Parameter]:
        """The C++ function's own parameters, in its order."""
        if self._cpp:
            return [self.by_name[name] for name in self._cpp.split()]
        return [
            each
            for each in self.everything
            if each.in_cpp and not each.template and not isinstance(each, Dtype)
        ]

    @property
    def variables(self) -> list[str]:
        """The type variables, such as T and U."""
        return list(dict.fromkeys(each.variable for each in self.parameters if each.variable))

    @property
    def template_spellings(self) -> list[list[str]]:
        """Each spelling's items: type variables, names of parameters, or C++ to copy."""
        if self._template:
            return [spelling.split(", ") for spelling in self._template]
        constants = [each.name for each in self.parameters if each.template and each.in_cpp]
        return [self.variables + constants]

    def bind(self, positional: Sequence[Any], named: Mapping[str, Any]) -> dict[str, Any] | None:
        """Return the given arguments by name, or None if they are not this form's."""
        if len(positional) > len(self.parameters):
            return None
        bound = {each.name: value for each, value in zip(self.parameters, positional, strict=False)}
        for key, value in named.items():
            if key not in self.keywords or self.keywords[key] in bound:
                return None
            bound[self.keywords[key]] = value
        missing = (each.default is REQUIRED and each.name not in bound for each in self.parameters)
        return None if any(missing) else bound

    def misfits(self, classes: Mapping[str, type]) -> int:
        """Count the arguments whose classes do not suit their parameters."""
        return sum(
            not (self.by_name[name].accepts(cls) or self._is_left_out(name, cls))
            for name, cls in classes.items()
        )

    def _is_left_out(self, name: str, cls: type) -> bool:
        return cls is type(None) and self.by_name[name].default is None

    def compile(self, entry: Entry, meaning: Callable[..., Any]) -> Callable[..., Any]:
        """Return a function of the core and the arguments, which checks them and calls `meaning`.

        It is written out as source, as a dataclass's methods are, so that a correct call pays for
        no loop over parameters.
        """
        names: dict[str, Any] = {"call": entry, "_meaning": meaning, "_scalar_of": scalar_of}
        names["_mismatch"] = functools.partial(_mismatch, entry)
        lines, size = self._checks(entry, names)
        if self.chips:
            names["_chips"], names["_lacks"] = self.chips, _lacks_form
            lines.insert(0, "if core.architecture not in _chips: _lacks(core, call)")
        for group in self.groups:
            names[f"_{group.name}"] = group.read
            given = ", ".join([*(each.name for each in group.parameters), *group.also])
            lines.append(f"{group.name} = _{group.name}(core, {size}, {given})")
        known = {"core", "call", *self.variables, *(group.name for group in self.groups)}
        known.update(each.name for each in self.parameters)
        arguments = []
        for name, wanted in inspect.signature(meaning).parameters.items():
            names[f"_absent_{name}"] = None if wanted.default is REQUIRED else wanted.default
            keyword = f"{name}=" if wanted.kind is wanted.KEYWORD_ONLY else ""
            arguments.append(keyword + (name if name in known else f"_absent_{name}"))
        lines.append(f"return _meaning({', '.join(arguments)})")
        names |= {f"_default_{each.name}": each.default for each in self.parameters}
        header = "".join(f", {each.name}=_default_{each.name}" for each in self.parameters)
        source = "\n    ".join([f"def checked(core{header}):", *lines])
        exec(compile(source, f"{API_DIRECTORY}<{entry.name}>", "exec"), names)
        checked: Callable[..., Any] = names["checked"]
        return checked

    def _checks(self, entry: Entry, names: dict[str, Any]) -> tuple[list[str], str]:
        """Return the lines that check the arguments, and the expression for the widest size."""
        lines: list[str] = []
        first: dict[str, Parameter] = {}  # the parameter that fixes each type variable
        typed: list[Parameter] = [
            each for each in self.parameters if isinstance(each, Local | Dtype | Tensors)
        ]
        for each in sorted(typed, key=lambda each: each.default is None):
            names[f"_read_{each.name}"] = each.read
            lines += _unless_absent(each, self._typed_check(each, first, names))
        if entry.dtypes is not None:
            lines += self._dtype_check(entry, first, names)
        grouped = {each for group in self.groups for each in group.parameters}
        for each in self.parameters:
            if isinstance(each, Scalar) and each.variable:
                line = f"{each.name} = _scalar_of(core, {each.name}, {each.variable})"
                lines += _unless_absent(each, [line])
            elif each not in typed and each not in grouped:
                names[f"_read_{each.name}"] = each.read
                line = f"{each.name} = _read_{each.name}(core, {each.name})"
                lines += _unless_absent(each, [line])
        sizes = [f"{name}.size" for name, each in first.items() if getattr(each, "sets_width", 1)]
        return lines, f"max({', '.join(sizes)})" if len(sizes) > 1 else "".join(sizes) or "0"

    @staticmethod
    def _typed_check(
        each: Parameter, first: dict[str, Parameter], names: dict[str, Any]
    ) -> list[str]:
        name, variable = each.name, each.variable
        lines = [f"{name} = _read_{name}(core, {name})"]
        if type(each) is Local and variable:
            names["_Local"] = each.tensor
            lines = [f"if type({name}) is not _Local: {lines[0]}"]
        dtype = {Dtype: name, Tensors: f"{name}[0].dtype"}.get(type(each), f"{name}.dtype")
        if variable and first.setdefault(variable, each) is each:
            lines.append(f"{variable} = {dtype}")
        elif variable:
            roles = f"{first[variable].name!r}, {variable}, {name!r}, {dtype}"
            lines.append(f"if {dtype} is not {variable}: _mismatch(core, {roles})")
        return lines

    @staticmethod
    def _dtype_check(entry: Entry, fixed: Mapping[str, Any], names: dict[str, Any]) -> list[str]:
        assert entry.dtypes is not None
        if "T" not in fixed:
            return ["call.require_chip(core)"]
        width = max((each.count("/") for row in entry.dtypes.values() for each in row), default=0)
        key = ", ".join(variable if variable in fixed else "T" for variable in "TUV"[: width + 1])
        names["_passed"] = set()
        return [
            f"if (_key := (core.architecture.number, {key})) not in _passed:",
            f"    call.require(core, {key})",
            "    _passed.add(_key)",
        ]


def _unless_absent(parameter: Parameter, lines: list[str]) -> list[str]:
    if parameter.default is not None:
        return lines
    return [f"if {parameter.name} is not None:", *(f"    {line}" for line in lines)]


def _lacks_form(core: Core, entry: Entry) -> NoReturn:
    core.fail("unsupported", f"The {core.soc.family} does not have this form of {entry.api}.")


def _mismatch(
    entry: Entry, core: Core, first: str, expected: DataType, role: str, dtype: DataType
) -> NoReturn:
    core.fail(
        "invalid-argument",
        f"{entry.api} needs operands of one dtype, but {api(first)} is {expected} "
        f"and {api(role)} is {dtype}.",
        f"convert with {api('cast')}, or view the bytes with {api('reinterpret_cast')}.",
    )

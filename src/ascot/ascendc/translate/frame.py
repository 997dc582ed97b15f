"""The state of one pass over one function."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ascot.ascendc.translate.flow import START, Declaration, Flow, Place, Variable, encloses
from ascot.ascendc.translate.program import STATUS, Program, Signature
from ascot.ascendc.translate.source import ExportError, Refusal, Source
from ascot.ascendc.translate.spelling import identifier
from ascot.ascendc.translate.values import NOTHING, Binding, Effect, Type, Value, call


@dataclass
class Facts:
    """What a pass learns for the next. The text is right once a pass learns nothing new."""

    types: dict[Variable, Type] = field(default_factory=dict)
    result: Type = NOTHING
    # Variables that are C++ references, and what they refer to.
    references: dict[Variable, Variable] = field(default_factory=dict)
    # Where each variable's object is changed.
    changes: frozenset[tuple[Variable, Place]] = frozenset()
    # Tensors whose C++ methods, though they change nothing, are not const.
    not_const: frozenset[Variable] = frozenset()

    def snapshot(self) -> "Facts":
        return replace(self, types=dict(self.types), references=dict(self.references))


class Slot(NamedTuple):
    """A C++ variable."""

    name: str
    declaration: Declaration
    variables: list[Variable]

    @property
    def assigned_once(self) -> bool:
        once = len(self.variables) == 1 and self.variables[0].assigned_once
        return once and self.declaration.initializer is not None


class Copy(NamedTuple):
    """Where C++ copies an object that Python shares between these variables."""

    variables: frozenset[Variable]
    place: Place
    node: ast.expr | ast.arg


class Frame:
    def __init__(
        self, program: Program, source: Source, flow: Flow, signature: Signature, facts: Facts
    ) -> None:
        self.program, self.source, self.flow, self.facts = program, source, flow, facts
        self.on_host = signature.on_host
        self.options = dict(signature.options)
        self.template_names = {*self.options}
        self.names = {*self.options}
        self.slots = self._lay_out()
        # Variables that stand for a constant, a dtype or a Python object.
        self.fixed: dict[Variable, Value] = {}
        self.copies: list[Copy] = []
        self.objections: list[ExportError] = []
        self.node: ast.stmt = source.node
        self.lines: list[str] = []
        self.place = START
        self.effect = Effect.NONE
        self.may_return_an_argument = False
        self.makes_a_pipe = False
        # Whether the function ends with the current block, and with the current statement.
        self.in_last_block = self.in_last_statement = True
        self.drops_dead_branches = False

    def _lay_out(self) -> dict[Variable, Slot]:
        """Give same-named variables one C++ variable where they can share it."""
        groups: list[list[Variable]] = []
        for variable in dict.fromkeys(self.flow.variable.values()):
            group = [variable]
            for other in [each for each in groups if self._can_share(each, [variable])]:
                groups.remove(other)
                group = other + group
            groups.append(group)
        groups.sort(key=lambda group: self.flow.declaration(group).place.path)
        slots: list[Slot] = []
        own_names = {group[0].name for group in groups}
        for group in groups:
            visible = {slot.name for slot in slots if self._overlap(slot.variables, group)}
            others = own_names - {group[0].name}
            name = identifier(group[0].name, visible | others | self.template_names)
            slots.append(Slot(name, self.flow.declaration(group), group))
            self.names.add(name)
        return {variable: slot for slot in slots for variable in slot.variables}

    def _overlap(self, first: list[Variable], second: list[Variable]) -> bool:
        a, b = (self.flow.declaration(group).place.block for group in (first, second))
        return encloses(a, b) or encloses(b, a)

    def _can_share(self, first: list[Variable], second: list[Variable]) -> bool:
        pair = first[0], second[0]
        a, b = (self.facts.types.get(variable) for variable in pair)
        if pair[0].name != pair[1].name or not (a and b) or a.c != b.c:
            return False
        pinned = {*self.facts.references, *self.facts.references.values()}
        return (
            a.kind not in ("resource", "array")
            and not any(each in pinned or self.flow.counts_a_loop(each) for each in pair)
            and not any(each.is_parameter for each in pair)
            and self._overlap(first, second)
        )

    def object_to(self, message: str) -> None:
        """Refuse the current statement, if this turns out to be the last pass."""
        self.objections.append(self.source.error(self.node, message))

    def support(self, name: str) -> str:
        return self.program.support(name, self.on_host)

    def fallible(self, name: str, result: Type, *arguments: Value) -> Value:
        """Call a support function that notes in the host's status where Python would raise."""
        return call(self.support(name), result, Value(STATUS, NOTHING), *arguments)

    def host_type(self, name: str) -> Type:
        """Return the host's type for a "Shape" or a "DataType"."""
        return Type(name, self.support(name))

    def choices(self, element: str) -> frozenset[str]:
        """Return the C types that `element` may be, at this point."""
        return self.options.get(element, frozenset([element]))

    def describe(self, kind: Type) -> str:
        """Name a type for a message, in which a template parameter would mean nothing."""
        return str(kind.of(" or ".join(sorted(self.choices(kind.element)))))

    def is_same(self, a: str, b: str) -> bool:
        return a == b or len(self.choices(a) | self.choices(b)) == 1

    def new_name(self, hint: str) -> str:
        name = identifier(hint, self.names)
        self.names.add(name)
        return name

    @contextmanager
    def capture(self) -> Iterator[list[str]]:
        """Collect the lines that are emitted meanwhile."""
        outer, self.lines = self.lines, []
        try:
            yield self.lines
        finally:
            self.lines = outer

    def spill(self, value: Value, hint: str = "value") -> Value:
        """Evaluate `value` now, into a temporary."""
        if value.type.kind in ("None", "array", "resource"):
            raise Refusal("C++ cannot keep this order of evaluation; split the statement")
        name = self.new_name(hint)
        const = "" if value.type.is_mutable or value.type.kind == "pointer" else "const "
        self.lines.append(f"{const}{value.type.c} {name} = {value.text};")
        return replace(value, text=name, binding=Binding.ATOM, effect=Effect.NONE, root=None)

    def in_order(self, evaluated: Sequence[tuple[list[str], Value]]) -> list[Value]:
        """Emit operands' preparations, and temporaries where C++'s open order would matter."""
        effects = [Effect.WRITES if lines else value.effect for lines, value in evaluated]
        values = []
        for index, (lines, value) in enumerate(evaluated):
            self.lines += lines
            later = max(effects[index + 1 :], default=Effect.NONE)
            clashes = value.effect and later and Effect.WRITES in (value.effect, later)
            values.append(self.spill(value) if clashes else value)
        return values

    def owner(self, variable: Variable) -> Variable:
        return self.facts.references.get(variable, variable)

    def change(self, value: Value) -> None:
        """Note that the object `value` is changed in place."""
        if value.root is None:
            raise Refusal("this changes an object that has no name; assign it to a variable first")
        self.facts.changes |= {(self.owner(value.root), self.place)}
        if self.owner(value.root).is_parameter:
            self.effect = Effect.WRITES

    def is_changed(self, variable: Variable) -> bool:
        return any(changed is variable for changed, _ in self.facts.changes)

    def read_effect(self) -> Effect:
        """Return the effect of reading a field or an element."""
        kinds = {self.facts.types[variable].kind for variable, _ in self.facts.changes}
        return Effect.READS if kinds - {"tensor"} else Effect.NONE

    def check_copies(self) -> None:
        """Refuse a copy that the program could tell from the object itself."""

        def identity(variable: Variable) -> object:
            # A caller may pass one object twice.
            owner = self.owner(variable)
            return self.facts.types[owner].cls if owner.is_parameter else owner

        for copy in self.copies:
            shared = set(map(identity, copy.variables))
            for variable, place in self.facts.changes:
                if identity(variable) in shared and self.flow.may_follow(copy.place, place):
                    raise self.source.error(
                        copy.node,
                        f"Python shares this object where C++ copies it, and {variable.name} is "
                        "changed afterwards; build a new one, or assign each name only once",
                    )

    def start_pipe(self, outlives_the_rest: bool) -> None:
        """Note a TPipe, which C++ destroys at the end of its block and Python does not."""
        if not outlives_the_rest:
            raise Refusal(
                "C++ would destroy this TPipe before the kernel ends; "
                "make it in the kernel's own body and pass it on"
            )
        self.makes_a_pipe = True

"""The definitions that a translation makes, and their names and order in a file.

Text refers to a definition by a placeholder, so a definition is emitted exactly when something
emitted mentions it, and gets its name only when every clash is known.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from types import FunctionType
from typing import NamedTuple

from ascot.ascendc.translate.prelude import SUPPORT
from ascot.ascendc.translate.spelling import identifier, wrapped
from ascot.ascendc.translate.values import Effect, Type

OWN_NAME = "\0own\0"
# Stands for a host function's Status parameter. A function has one if its text mentions it.
STATUS = "\0status\0"
_PLACEHOLDER = re.compile("\0(\\d+)\0")
_SECTIONS = ("struct", "constant", "support", "function")


class Definition(NamedTuple):
    name: str
    text: str
    section: str
    # Names that hide others inside it.
    hides: frozenset[str] = frozenset()


class Signature(NamedTuple):
    """What a function is translated for."""

    # Of each parameter that it gets.
    types: tuple[tuple[str, Type], ...]
    # The parameters that are template parameters.
    compile_time: tuple[str, ...] = ()
    # The C types that each typename may be.
    options: tuple[tuple[str, frozenset[str]], ...] = ()
    on_host: bool = False
    is_kernel: bool = False


@dataclass(frozen=True)
class Function:
    """A translated function, as its callers see it."""

    reference: str
    result: Type
    effect: Effect
    # The parameters whose objects it changes, with their types afterwards.
    changes: Mapping[str, Type] = field(default_factory=dict)
    may_return_an_argument: bool = False
    makes_a_pipe: bool = False
    takes_status: bool = False


class Program:
    """`translate` makes a Function. Host code may also build the dataclasses in `records`."""

    def __init__(
        self,
        translate: Callable[["Program", FunctionType, Signature], Function],
        records: Collection[type] = (),
    ) -> None:
        self._translate = translate
        self._functions: dict[tuple[FunctionType, Signature], Function] = {}
        self._numbers: dict[Definition, int] = {}
        self.definitions: list[Definition] = []
        self.records = records
        self.in_progress: list[FunctionType] = []
        self.synchronizes_cores = False
        # Whether host code has looked at a shape's sizes, and not only moved them.
        self.reads_sizes = False
        # The message of each `raise` and `assert`, as it was written.
        self.refusals: dict[str, None] = {}

    def function(self, function: FunctionType, signature: Signature) -> Function:
        if (function, signature) not in self._functions:
            self.in_progress.append(function)
            try:
                self._functions[function, signature] = self._translate(self, function, signature)
            finally:
                self.in_progress.pop()
        return self._functions[function, signature]

    def translations(self, function: FunctionType) -> list[tuple[Signature, Function]]:
        """Return what has been made of `function` as a kernel's helper."""
        return [
            (signature, made)
            for (source, signature), made in self._functions.items()
            if source is function and not (signature.on_host or signature.is_kernel)
        ]

    def define(
        self, name: str, lines: Iterable[str], section: str, hides: Iterable[str] = ()
    ) -> str:
        """Return the placeholder of a definition. Equal ones are one."""
        definition = Definition(name, "\n".join(lines), section, frozenset(hides))
        if definition not in self._numbers:
            self._numbers[definition] = len(self.definitions)
            self.definitions.append(definition)
        return f"\0{self._numbers[definition]}\0"

    def support(self, name: str, on_host: bool) -> str:
        text = SUPPORT[name].strip().replace("INLINE", qualifiers(on_host))
        self.reads_sizes |= name in ("dimension", "of_rank", "product")
        words = set(re.findall(r"(?<![@\w])\w+", re.sub("//.*", "", text)))
        text = re.sub(
            r"@(\w+)",
            lambda found: OWN_NAME if found[1] == name else self.support(found[1], on_host),
            text,
        )
        text = re.sub(r"^(\S.*\)) \{$", r"\1\n{", text, flags=re.MULTILINE)
        # Host records hold shapes and dtypes.
        return self.define(name, [text], "struct" if name[0].isupper() else "support", words)


def qualifiers(on_host: bool) -> str:
    return "inline" if on_host else "__aicore__ inline"


class Linker:
    """Writes the definitions of one translation unit, each once, over one or more files."""

    def __init__(self, program: Program, reserved: Iterable[str] = ()) -> None:
        self._definitions = program.definitions
        self._reserved = set(reserved)
        self._names: dict[int, str] = {}

    def fork(self) -> "Linker":
        """Return a linker for a unit that includes what this one has written."""
        other = Linker.__new__(Linker)
        vars(other).update(vars(self), _names=dict(self._names))
        return other

    def _needed(self, text: str, found: dict[int, None]) -> dict[int, None]:
        for number in map(int, _PLACEHOLDER.findall(text)):
            if number not in found and number not in self._names:
                self._needed(self._definitions[number].text, found)[number] = None
        return found

    def define(self, *users: str) -> str:
        """Return the definitions that these texts need and that are not written yet."""
        needed = list(self._needed("".join(users), {}))
        # The user's own names are served before those of support code.
        for number in sorted(needed, key=lambda n: self._definitions[n].section == "support"):
            callers = [each for each in self._definitions if f"\0{number}\0" in each.text]
            taken = self._reserved.union(self._names.values(), *(each.hides for each in callers))
            self._names[number] = identifier(self._definitions[number].name, taken)
        text, previous = "", ""
        for number in sorted(needed, key=lambda n: _SECTIONS.index(self._definitions[n].section)):
            _, body, section, _ = self._definitions[number]
            text += "\n" if section == previous == "constant" else "\n\n"
            text += self.resolve(body.replace(OWN_NAME, self._names[number]))
            previous = section
        return text.lstrip("\n")

    def resolve(self, text: str) -> str:
        """Put names in the place of placeholders, and break long lines."""
        return "\n".join(part for line in self.named(text).split("\n") for part in wrapped(line))

    def named(self, text: str) -> str:
        """Put names in the place of placeholders."""
        return _PLACEHOLDER.sub(lambda found: self._names[int(found[1])], text)

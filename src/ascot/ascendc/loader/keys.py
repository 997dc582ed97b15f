"""Decoding a tiling key into the arguments of a kernel template.

The declarations come from the marks that template_argument.h leaves in a preprocessed kernel.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ascot.ascendc.loader import ge
from ascot.ascendc.loader.cache import digest
from ascot.ascendc.loader.entries import Entry, ExportEntries
from ascot.ascendc.loader.marks import ENTRY, apply_edits, closing, removal
from ascot.sim.findings import Finding, KernelError

_MARK = re.compile(r"ascot_key_(fields|choices)\s*@([^@]*)@")
_ITEM = re.compile(
    r"ASCENDC_TPL_(UINT|BOOL|DTYPE|DATATYPE|FORMAT|KERNEL_TYPE)_(?:DECL|SEL)\s*(?=\()"
)
_LINE_MARKER = re.compile(r'^# (\d+) "(.*)".*', re.MULTILINE)
_RANGE, _LIST = 0, 1
_INVALID_KEY = 2**64 - 1


class UnreadableKey(ValueError):
    """The declaration of the keys holds something that is not modelled."""


class _Item(NamedTuple):
    """One `..._DECL` or `..._SEL`, with its arguments after the name."""

    kind: str
    name: str
    words: list[str]


@dataclass(frozen=True)
class InstanceForKey:
    """The rewrite that exports the entry points, as the instance that a tiling key stands for."""

    key: int
    # A rewrite's repr is the key of what it cached.
    version: str = digest(Path(__file__).read_bytes())

    def __call__(self, text: str, prelude: str) -> tuple[str, list[Entry]]:
        arguments = self.arguments(text)
        text = apply_edits(text, [removal(text, *mark.span()) for mark in _MARK.finditer(text)])
        text = re.sub(rf"{ENTRY}\s*@\s*@", lambda _: f"{ENTRY} @{', '.join(arguments)}@", text)
        return ExportEntries(tuple(arguments))(text, prelude)

    def arguments(self, text: str) -> list[str]:
        """Return the template arguments, for a text preprocessed with ASCOT_FOLDER_KERNEL."""
        marks = list(_MARK.finditer(text))
        fields = next((mark for mark in marks if mark[1] == "fields"), None)
        choices = [mark for mark in marks if mark[1] == "choices"]
        return self._arguments(text, fields, choices) if fields else []

    def _arguments(
        self, text: str, fields: re.Match[str], choices: list[re.Match[str]]
    ) -> list[str]:
        def fault(mark: re.Match[str], message: str) -> KernelError:
            return KernelError(Finding("invalid-argument", *_site(text, mark.start()), -1, message))

        if self.key == _INVALID_KEY:
            raise fault(
                fields, "The tiling gave GET_TPL_TILING_KEY a value that is not declared here."
            )
        items, values, rest = list(_items(fields[2])), {}, self.key
        for kind, name, words in items:
            bits = _number(words[0]) if kind == "UINT" else 1 if kind == "BOOL" else 8
            rest, code = divmod(rest, 2**bits)
            declared = _unsigned_values(words[1:]) if kind == "UINT" else range(2**bits)
            if code >= len(declared):
                raise fault(fields, f"Tiling key {self.key} gives {name} no declared value.")
            values[name] = declared[code]
        if rest:
            raise fault(fields, f"Tiling key {self.key} has more bits than are declared here.")
        rows = [row for mark in choices for row in mark[2].split("ASCENDC_TPL_ARGS_SEL")[1:]]
        if rows and not any(_selects(row, values) for row in rows):
            shown = ", ".join(f"{name} = {value}" for name, value in values.items())
            raise fault(
                choices[0],
                f"The tiling chose key {self.key} ({shown}), which this list does not select, "
                "so CANN builds no kernel for it.",
            )
        return [_spelled(item.kind, values[item.name]) for item in items]


def _items(text: str) -> Iterator[_Item]:
    text = _LINE_MARKER.sub("", text)
    for found in _ITEM.finditer(text):
        inside = text[found.end() + 1 : closing(text, found.end())]
        name, *words = filter(None, map(str.strip, inside.split(",")))
        yield _Item(found[1], name, words)


def _number(word: str) -> int:
    """Read a word as CANN's build does: it sees macros expanded, but knows no C++ constants."""
    bare = re.sub(r"[()\s]", "", word)
    names = {"false": 0, "true": 1}
    names |= {f"C_DT_{name}": number for number, name in ge.DTYPE_NAMES.items()}
    names |= {f"C_FORMAT_{name}": number for name, number in ge.FORMAT_NUMBERS.items()}
    if bare in names:
        return names[bare]
    try:
        return int(bare.rstrip("uUlL"), 16 if "x" in bare.lower() else 10)
    except ValueError:
        raise UnreadableKey(f"{word} in an ASCENDC_TPL declaration is not a plain number") from None


def _unsigned_values(words: Sequence[str]) -> list[int]:
    form, *numbers = map(_number, words)
    if form == _LIST:
        return numbers
    end = 1 + 2 * numbers[0]
    bounds = zip(numbers[1:end:2], numbers[2:end:2], strict=False)
    ranges = [value for low, high in bounds for value in range(low, high + 1)]
    return ranges if form == _RANGE else ranges + numbers[end:]


def _selects(row: str, values: dict[str, int]) -> bool:
    try:
        return all(
            values[name] in (_unsigned_values(words) if kind == "UINT" else map(_number, words))
            for kind, name, words in _items(row)
            if name in values
        )
    except UnreadableKey:  # a row that cannot be read is not held against the operator
        return True


def _spelled(kind: str, value: int) -> str:
    if kind != "DATATYPE":
        return ("false", "true")[value] if kind == "BOOL" else str(value)
    if value not in ge.DTYPES:
        raise UnreadableKey(f"dtype {ge.DTYPE_NAMES.get(value, value)} is not modelled")
    return ge.c_type(ge.DTYPES[value])


def _site(text: str, place: int) -> tuple[str, int]:
    *_, marker = _LINE_MARKER.finditer(text, 0, place)
    return marker[2], int(marker[1]) + text.count("\n", marker.end() + 1, place)

"""Reads the operator JSON that CANN's msopgen takes."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ascot.base.dtypes import COMPLEX64, DType, parse_dtype
from ascot.base.spelling import spelling
from ascot.record.attributes import READERS
from ascot.record.given import read_attribute
from ascot.record.shapes import UNKNOWN_RANK
from ascot.tools.new.prototype import Attribute, Prototype, Tensor, read_name

MAX_BYTES = 2**20
MAX_ENTRIES = 64

# The type of each, and the value that the tests of a required one start with.
_ATTRIBUTE_TYPES: dict[str, tuple[Any, Any]] = {
    "int": (int, 1),
    "float": (float, 1.0),
    "bool": (bool, False),
    "string": (str, ""),
    "list_int": (list[int], (1,)),
}
_TYPE_ALIASES = {"str": "string", "int64": "int", "float32": "float", "boolean": "bool"}
_NOTE_KEY = re.compile(
    r"[_/#$].*|.*(desc|description|comment|doc|note|remark|summary|title|author)s?(_?(zh|cn|en))?"
)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise ValueError(f"{place}: {error}") from None


def _plain(word: object) -> str:
    """Without case or separators, and with the full-width letters of a Chinese keyboard narrow."""
    return spelling(normalize("NFKC", str(word)))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    counts = Counter(_plain(key) for key, _ in pairs)
    for key, _ in pairs:
        if counts[_plain(key)] > 1 and not _NOTE_KEY.fullmatch(key.lower()):
            raise ValueError(f"an object has the key {key!r} twice")
    return dict(pairs)


def _fields(entry: Any, required: str, optional: str, notes: list[str]) -> dict[str, Any]:
    """An object's values under msopgen's spelling of their keys. Remarks go to `notes`."""
    if not isinstance(entry, dict):
        raise ValueError(
            f"it must be an object with {required.replace(' ', ', ')}, got {entry!r:.80}"
        )
    known = {spelling(key): key for key in f"{required} {optional}".split()}
    values, unknown = {}, []
    for key, value in entry.items():
        if _plain(key) in known:
            values[known[_plain(key)]] = value
        elif value is None:
            continue
        elif isinstance(value, str) and (
            _NOTE_KEY.fullmatch(key.strip().lower()) or not (key + value).isascii()
        ):
            notes.append(value)
        else:
            unknown.append(key)
    for key in required.split():
        if values.get(key) is None:
            close = get_close_matches(key, unknown, 1)
            raise ValueError(f'the key "{key}" is missing' + (f" ({close[0]!r}?)" if close else ""))
    if unknown:
        raise ValueError(
            f"the key {unknown[0]!r} is not supported, only {', '.join(known.values())}"
        )
    return {key: value for key, value in values.items() if value is not None}


def _words(value: Any, key: str) -> list[str]:
    """From ["a", "b"] or "a, b"."""
    words = normalize("NFKC", value).split(",") if isinstance(value, str) else value
    if not (isinstance(words, list) and words and all(isinstance(word, str) for word in words)):
        raise ValueError(f'"{key}" must be a list of strings, got {value!r:.80}')
    if len(words) > MAX_ENTRIES:
        raise ValueError(f'"{key}" has {len(words)} entries; the limit is {MAX_ENTRIES}')
    return [normalize("NFKC", word).strip() for word in words]


def _choice(fields: dict[str, Any], key: str, choices: list[str]) -> str:
    """The first is the default."""
    for choice in choices:
        if _plain(fields.get(key, choices[0])) == spelling(choice):
            return choice
    raise ValueError(f'"{key}" is {fields[key]!r}; supported: {", ".join(choices)}')


def _dtype(word: str) -> DType:
    if (dtype := parse_dtype(word)) == COMPLEX64:
        raise ValueError(f"the type {word!r} is not supported in a kernel")
    return dtype


def _shape(value: Any) -> tuple[int, ...] | None:
    """From [8, 2048] or "8, 2048". A size of -1, or a rank of -2, is unknown."""
    if value is None:
        return None
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    sizes = read_attribute('"shape"', text, list[float])
    if not all(size.is_integer() and size >= UNKNOWN_RANK for size in sizes):
        raise ValueError(f'"shape" must be a list of sizes, got {value!r:.80}')
    return tuple(map(int, sizes))


def _tensor(entry: Any, notes: list[str]) -> Tensor:
    fields = _fields(entry, "name type", "param_type format shape", notes)
    name = read_name(fields["name"], '"name"')
    with _at(name):
        optional = _choice(fields, "param_type", ["required", "optional"]) == "optional"
        dtypes = tuple(map(_dtype, _words(fields["type"], "type")))
        formats = _words(fields.get("format", "ND"), "format")
        for word in formats:
            if word.upper().removeprefix("FORMAT_") != "ND":
                raise ValueError(f"the format {word!r} is not supported, only ND")
        if len(formats) not in (1, len(dtypes)):
            raise ValueError(f'"format" has {len(formats)} entries, but "type" {len(dtypes)}')
        return Tensor(name, dtypes, optional, _shape(fields.get("shape")))


def _default(value: Any, kind: Any, name: str) -> Any:
    if isinstance(value, str) and kind is not str:
        # msopgen's own samples put numbers in quotes.
        with suppress(ValueError):
            value = json.loads(value.lower())
    if isinstance(value, bool) and kind is float:
        raise ValueError(f'{name}: "default_value" must be a number, got {value}')
    if kind is int and isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if kind is float and isinstance(value, int | float) and not abs(value) < 2.0**128:
        raise ValueError(f'{name}: "default_value" must be finite in float32, got {value}')
    return READERS[kind](value, name, '"default_value"')


def _attribute(entry: Any, notes: list[str]) -> Attribute:
    fields = _fields(entry, "name type", "param_type default_value", notes)
    name = read_name(fields["name"], '"name"')
    with _at(name):
        fields["type"] = _TYPE_ALIASES.get(_plain(fields["type"]), fields["type"])
        kind, value = _ATTRIBUTE_TYPES[_choice(fields, "type", list(_ATTRIBUTE_TYPES))]
        given = "default_value" in fields and (kind is str or fields["default_value"] != "")
        choices = ["optional", "required"] if given else ["required", "optional"]
        required = _choice(fields, "param_type", choices) == "required"
        if not (given or required):
            raise ValueError('it is optional, but the key "default_value" is missing')
    if given:
        value = _default(fields["default_value"], kind, name)
    return Attribute(name, kind, required, value)


def _entries(fields: dict[str, Any], key: str, read: Any, notes: list[str]) -> tuple[Any, ...]:
    entries = fields.get(key, [])
    if not isinstance(entries, list) or len(entries) > MAX_ENTRIES:
        raise ValueError(f'"{key}" must be a list of up to {MAX_ENTRIES} objects')
    found = []
    for index, entry in enumerate(entries):
        with _at(f"{key}[{index}]"):
            found.append(read(entry, notes))
    if not found and key != "attr":
        raise ValueError(f'"{key}" is empty, but a new project needs a tensor there')
    return tuple(found)


def _prototype(entry: Any) -> Prototype:
    notes: list[str] = []
    fields = _fields(entry, "op input_desc output_desc", "attr language", notes)
    prototype = Prototype(
        read_name(fields["op"], '"op"'),
        _entries(fields, "input_desc", _tensor, notes),
        _entries(fields, "output_desc", _tensor, notes),
        _entries(fields, "attr", _attribute, notes),
        _choice(fields, "language", ["python", "cpp"]),
        notes,
    )
    first, *others = prototype.tensors
    for each in (first, *prototype.outputs):
        if each.optional:
            raise ValueError(f"{each.name} is optional, but only an input after the first can be")
    for other in others:
        if len(other.dtypes) != len(first.dtypes):
            raise ValueError(
                f'{first.name} has {len(first.dtypes)} entries in "type", but {other.name} has '
                f"{len(other.dtypes)}; each position is one combination, so they must be as many"
            )
    return prototype


def _parse(file: Path) -> Any:
    with file.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is past the limit of {MAX_BYTES} bytes")
    try:
        return json.loads(data, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        found = error.doc[error.pos : error.pos + 20].partition("\n")[0].rstrip()
        at = f", at {found!r}" if found else ""
        raise ValueError(
            f"JSON syntax error at line {error.lineno}, column {error.colno}: {error.msg}{at}"
        ) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8; save the file as UTF-8") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def read_prototype(file: Path, name: str | None) -> Prototype:
    """The file's one operator, renamed if there is a `name`, or the one of several so named."""
    with _at(str(file)):
        parsed = _parse(file)
        entries = parsed if isinstance(parsed, list) else [parsed]
        if len(entries) > 1:
            names = [
                str(next((v for k, v in entry.items() if _plain(k) == "op"), "?"))
                for entry in entries
                if isinstance(entry, dict)
            ]
            places = [i for i, each in enumerate(names) if spelling(each) == spelling(name or "")]
            if len(places) != 1 or len(names) != len(entries):
                raise ValueError(f"it has {len(entries)} operators; name one of {', '.join(names)}")
            entries = [entries[places[0]]]
        if not entries:
            raise ValueError("it describes no operator")
        prototype = _prototype(entries[0])
    is_renamed = name and spelling(name) != spelling(prototype.name)
    return replace(prototype, name=name) if name and is_renamed else prototype

"""The reference pages: an entry for each call, record and enumeration."""

import dataclasses
import inspect
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ascot.asc.declare import Instruction, Int
from ascot.asc.declare.instructions import python_literal
from ascot.asc.registry import CLASSES, METHODS, DeclaredType, Entry
from ascot.sim.soc import ARCH_310P, ARCH_910B, ARCH_950
from ascot.tools.generate.families import NOTICE, Family, by_package
from ascot.tools.generate.headers import signatures

FOLDER = Path("docs/reference")
_CHIPS = {ARCH_910B: "910B", ARCH_310P: "310P", ARCH_950: "950"}
_TITLES = {
    "adv": "The library",
    "common": "Common calls and types",
    "memory": "Memory, copies and synchronisation",
    "vector": "Vector instructions",
}


def _summary(doc: str) -> str:
    paragraph = inspect.cleandoc(doc).partition("\n\n")[0].replace("\n", " ")
    return re.split(r"(?<=\.) ", paragraph)[0].replace("|", "\\|")


def _plain_signature(name: str, function: Any) -> str:
    """Show a signature without its annotations, and a method's without `self`."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):  # a compiled function may have none
        return f"{name}(...)"
    parameters = [
        each.replace(annotation=each.empty)
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    text = str(inspect.Signature(parameters))
    return name + re.sub(r"<(\w+\.\w+): -?\d+>", r"\1", text)


def _dtypes(entry: Entry) -> Iterator[str]:
    if entry.dtypes is None:
        return
    rows: dict[str, list[str]] = {}
    for chip, title in _CHIPS.items():
        listed = ", ".join(entry.dtypes[chip]) or "none"
        if chip in entry.partly:
            listed += " (the chip has more, which are not modelled)"
        rows.setdefault(listed, []).append(title)
    is_paired = any("/" in listed for listed in rows)
    yield from (f"| chip | dtypes{' (T/U)' if is_paired else ''} |", "|---|---|")
    yield from (f"| {', '.join(chips)} | {listed} |" for listed, chips in rows.items())
    yield ""


def _notes(entry: Entry) -> Iterator[str]:
    if entry.aliases:
        yield f"Ascend C also calls it {' or '.join(f'`{name}`' for name in entry.aliases)}."
    if isinstance(entry, Instruction):
        limited = {
            each.name: f"`{each.name}` is {each.low} to {each.high}."
            for form in entry.forms
            for each in form.parameters
            if isinstance(each, Int) and each.high < 2**31 - 1
        }
        yield from limited.values()
        if entry.cost:
            each_repeat, each_lane = entry.cost
            price = f"{each_repeat:.3g} a repeat" if each_repeat else f"{each_lane:.3g} a lane"
            yield f"Modelled cycles: {price}."


def _entry(entry: Entry) -> Iterator[str]:
    yield from (f"## {entry.name}", "", inspect.cleandoc(entry.doc), "", "```text")
    if isinstance(entry, Instruction):
        yield from dict.fromkeys(f"asc.{form}" for form in entry.python_forms())
        yield from ("```", "", "```cpp")
        yield from (re.sub(r"ascot::As<(\w+)>", r"\1", each) for each in signatures(entry))
        yield from ("```", "")
    else:
        yield from (_plain_signature(f"asc.{entry.name}", entry.function), "```", "")
        yield from (f"In Ascend C it is `{entry.c_name}`.", "")
    yield from _dtypes(entry)
    if notes := " ".join(_notes(entry)):
        yield from (notes, "")
    if isinstance(entry, Instruction) and entry.table:
        yield from (entry.table, "")


def _class(cls: type) -> Iterator[str]:
    yield from (f"## {cls.__name__}", "", inspect.cleandoc(cls.__doc__ or ""), "")
    yield from ("| method | in Ascend C | meaning |", "|---|---|---|")
    for name in CLASSES[cls][1]:
        method = getattr(cls, name)
        meaning = " ".join((method.__doc__ or "").split()).replace("|", "\\|")
        yield f"| `{_plain_signature(name, method)}` | `{METHODS[name]}` | {meaning} |"
    yield ""


def _type(declared: DeclaredType) -> Iterator[str]:
    cls = declared.cls
    yield from (f"## {cls.__name__}", "", inspect.cleandoc(cls.__doc__ or ""), "")
    if declared.c_name != cls.__name__:
        yield from (f"In Ascend C it is `{declared.c_name}`.", "")
    if declared.is_enumeration:
        yield from (f"Members: {', '.join(f'`{name}`' for name in cls.__members__)}.", "")
    elif dataclasses.is_dataclass(cls):
        limits = [*getattr(cls, "limits", ()), *[""] * len(declared.fields)]
        yield from ("| field | in Ascend C | default | at most |", "|---|---|---|---|")
        for each, limit in zip(declared.fields, limits, strict=False):
            default = "" if each.default is dataclasses.MISSING else python_literal(each.default)
            yield f"| `{each.name}` | `{each.c_name}` | {default} | {limit} |"
        yield ""


def _page(family: Family) -> str:
    title = family.stem.partition("_")[2].replace("_", " ").capitalize()
    lines = [f"<!-- {NOTICE} -->", f"# {title}", "", family.doc, ""]
    for entry in family.entries:
        lines += _entry(entry)
    for cls in family.classes:
        lines += _class(cls)
    for declared in family.types:
        lines += _type(declared)
    return "\n".join(lines)


def _page_name(family: Family) -> str:
    return f"{family.stem.replace('_', '-')}.md"


def _index(package: str, members: Sequence[Family]) -> str:
    lines = [f"<!-- {NOTICE} -->", f"# {_TITLES[package]}", ""]
    lines += ["| Python | Ascend C | meaning |", "|---|---|---|"]
    for family in members:
        rows = [(each.name, each.c_name, each.doc) for each in family.entries]
        rows += [(cls.__name__, cls.__name__, cls.__doc__ or "") for cls in family.classes]
        rows += [(each.cls.__name__, each.c_name, each.cls.__doc__ or "") for each in family.types]
        for name, c_name, doc in rows:
            link = f"{_page_name(family)}#{name.replace('.', '').lower()}"
            lines.append(f"| [`{name}`]({link}) | `{c_name}` | {_summary(doc)} |")
    return "\n".join([*lines, ""])


def files(families: Sequence[Family]) -> dict[Path, str]:
    """Return a page for each family, and an index for each package."""
    pages = {_page_name(family): _page(family) for family in families}
    indexes = {f"{name}.md": _index(name, each) for name, each in by_package(families).items()}
    return {FOLDER / name: text for name, text in (pages | indexes).items()}

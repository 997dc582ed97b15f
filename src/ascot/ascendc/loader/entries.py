"""Finding the `__global__` functions in preprocessed source, and making them callable."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ascot.ascendc.loader.marks import (
    ENTRY,
    LITERAL,
    Edit,
    apply_edits,
    bodies,
    cube_check,
    device_edits,
    is_in_c_library,
    launch_brackets,
    removal,
    set_apart,
)

UNNAMED = "(unnamed)"

_MARK = re.compile(rf"{ENTRY}\s*@([^@]*)@")
_TOKEN = re.compile(rf"{LITERAL} | [{{}};]", re.VERBOSE)
_NOISE = re.compile(
    r"^#.*|__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)|ascot_(device_code|cores)\s*@[^@]*@",
    re.MULTILINE,
)
_QUALIFIERS = re.compile(r"\b(const|volatile|struct|enum|typename|__restrict|__restrict__)\b")
_NAMED = re.compile(r".*[\s*&>](\w+)\s*(\[.*)?")
_TYPE_WORDS = "char", "short", "int", "long", "double"
_NAMESPACE = re.compile(r"\bnamespace\s+([\w:]+)\s*$")
_DEFINITION = re.compile(
    r"(?:template\s*<(?P<template>.+)>)?[^<>()]*?(?P<name>\w+)\s*\((?P<parameters>.*)\)[\w\s]*",
    re.DOTALL,
)


class Entry(NamedTuple):
    """The definition of an entry point. `template` has its template parameters, as written."""

    scope: str
    name: str
    parameters: list[str]
    template: list[str]
    instance: str  # its template arguments in brackets, or nothing

    def takes(self, template_args: Sequence[str]) -> bool:
        """Say whether this is no template, or one that so many arguments fit."""
        required = sum("=" not in parameter for parameter in self.template)
        return not self.template or required <= len(template_args) <= len(self.template)


def find_entries(text: str) -> Iterator[Entry]:
    """Yield the entry points that `text` defines."""
    scopes: list[str] = []
    start = 0
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            head = _NOISE.sub("", text[start : token.start()])
            mark = _MARK.search(head)
            if mark and (found := definition_of(head)):
                names = parameter_names(found["parameters"])
                template = _split(found["template"] or "")
                instance = f"<{mark[1]}>" if template else ""
                yield Entry("".join(scopes), found["name"], names, template, instance)
            namespace = _NAMESPACE.search(head)
            scopes.append(f"{namespace[1]}::" if namespace else "")
        elif token[0] == "}":
            del scopes[-1:]
        if token[0] in "{};":
            start = token.end()


def definition_of(head: str) -> re.Match[str] | None:
    """Read an entry point up to its body. The groups are "template", "name" and "parameters"."""
    return _DEFINITION.fullmatch(_MARK.sub("", _NOISE.sub("", head)).strip())


def _split(text: str) -> list[str]:
    """Split a parameter list at the commas that are outside brackets."""
    parts: list[str] = []
    for piece in text.split(","):
        if parts and sum(map(parts[-1].count, "(<")) > sum(map(parts[-1].count, ")>")):
            parts[-1] += f",{piece}"
        else:
            parts.append(piece)
    return [" ".join(part.split()) for part in parts if part.strip() not in ("", "void")]


def parameter_names(parameters: str) -> list[str]:
    """Return the names that a parameter list declares, with UNNAMED where it has none."""
    return [_declared_name(each) for each in _split(parameters)]


def _declared_name(parameter: str) -> str:
    found = _NAMED.fullmatch(_QUALIFIERS.sub(" ", parameter.partition("=")[0]).strip())
    return found[1] if found and found[1] not in _TYPE_WORDS and "..." not in parameter else UNNAMED


@dataclass(frozen=True)
class ExportEntries:
    """The rewrite that exports `ascot_parameters_N` and `ascot_run_N` for the Nth entry point.

    Only those that `template_args` fit are exported. The notes have the fields of all. A host
    function's `kernel<<<...>>>(...)` becomes a plain call, which nothing makes.
    """

    template_args: tuple[str, ...]

    def __call__(self, text: str, prelude: str) -> tuple[str, list[Entry]]:
        entries = list(find_entries(text))
        lines = ['# 1 "<entry points>"']
        export = 'extern "C" __attribute__((visibility("default")))'
        earlier, renamed = prelude + text.partition(ENTRY)[0], set()
        # A plain function of a template's name cannot be told from it by its address.
        templates = {each.name for each in entries if each.template}
        for number, entry in enumerate(entries):
            name = entry.name
            if is_in_c_library(name) or re.search(rf"{name}(?<!\w{name})\s*\(", earlier):
                renamed.add(name)
                name += "_entry_point"
            if entry.takes(self.template_args) and (entry.template or entry.name not in templates):
                function = f"&::{entry.scope}{name}{entry.instance}"
                lines += [
                    f"{export} const void* ascot_parameters_{number}() "
                    f"{{ return ::ascot::ParametersOf({function}); }}",
                    f"{export} bool ascot_run_{number}(const ::ascot::Block* block) "
                    f"{{ return ::ascot::RunEntry({function}, block); }}",
                ]
        for name in templates:
            # Huawei's build of an operator accepts this launch without the template's arguments.
            text = re.sub(rf"(?<![\w:]){name}(?=\s*<<<)", "[](auto&&...) {}", text)
        text = functools.reduce(set_apart, sorted(renamed), text)
        found = list(bodies(text))
        edits = device_edits(text, found)
        edits += [Edit(each.opens + 1, each.opens + 1, cube_check(text, each)) for each in found]
        edits += [removal(text, *each.span()) for each in launch_brackets(text)]
        return "\n".join([apply_edits(text, edits), *lines, ""]), entries

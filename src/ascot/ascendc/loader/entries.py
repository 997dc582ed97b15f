"""Finding the `__global__` functions in preprocessed source, and making them callable."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_MARKER = "ascot_entry_point"
_MARK = re.compile(rf"{_MARKER}\s*@([^@]*)@")

_LITERAL = r""" "(?:\\.|[^"\\\n])*" | '(?:\\[^'\n]+|\\'|[^'\\\n])' """
_TOKEN = re.compile(rf"{_LITERAL} | [{{}};]", re.VERBOSE)
_NOT_DEVICE_CODE = re.compile(rf"({_LITERAL}) | {_MARK.pattern} | <<<[^;{{}}]*?>>>", re.VERBOSE)
_NOISE = re.compile(r"^#.*|__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)", re.MULTILINE)
_NAMESPACE = re.compile(r"\bnamespace\s+([\w:]+)\s*$")
_DEFINITION = re.compile(
    r"(?:template\s*<(?P<template>.+)>)?[^<>()]*?(?P<name>\w+)\s*\((?P<parameters>.*)\)[\w\s]*",
    re.DOTALL,
)


def global_macro(template_args: Sequence[str]) -> dict[str, str]:
    """Define `__global__` as a mark that holds the arguments, so that their macros expand."""
    return {"__global__": f"{_MARKER} @{', '.join(template_args)}@"}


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
            if mark and (found := _DEFINITION.fullmatch(head.replace(mark[0], "").strip())):
                names = [_declared_name(each) for each in _split(found["parameters"])]
                template = _split(found["template"] or "")
                instance = f"<{mark[1]}>" if template else ""
                yield Entry("".join(scopes), found["name"], names, template, instance)
            namespace = _NAMESPACE.search(head)
            scopes.append(f"{namespace[1]}::" if namespace else "")
        elif token[0] == "}":
            del scopes[-1:]
        if token[0] in "{};":
            start = token.end()


def _split(text: str) -> list[str]:
    """Split a parameter list at the commas that are outside brackets."""
    parts: list[str] = []
    for piece in text.split(","):
        if parts and sum(map(parts[-1].count, "(<")) > sum(map(parts[-1].count, ")>")):
            parts[-1] += f",{piece}"
        else:
            parts.append(piece)
    return [" ".join(part.split()) for part in parts if part.strip() not in ("", "void")]


def _declared_name(parameter: str) -> str:
    found = re.search(r"[\s*&](\w+)\s*(\[.*)?$", parameter.partition("=")[0])
    return found[1] if found else "(unnamed)"


def _set_apart(text: str, name: str) -> tuple[str, str]:
    """Rename an entry point if an earlier function has its name, as the C library's `abs` has."""
    start = text.index(_MARKER)
    if not re.search(rf"{name}(?<!\w{name})\s*\(", text[:start]):
        return text, name
    declared = rf"{_MARK.pattern}[^;{{}}]*?\b{name}(?=\s*[(<])"
    launched = rf"\b{name}(?=\s*(<[^;{{}}]*>\s*)?<<<)"
    return text[:start] + re.sub(
        f"{declared}|{launched}", r"\g<0>_entry_point", text[start:]
    ), f"{name}_entry_point"


def callable_source(text: str, entries: Sequence[Entry]) -> str:
    """Return plain C++ that exports `ascot_parameters_N` and `ascot_run_N` for the Nth entry.

    A host function's `kernel<<<...>>>(...)` becomes a plain call, which nothing makes.
    """
    lines = ['# 1 "<entry points>"']
    export = 'extern "C" __attribute__((visibility("default")))'
    for number, entry in enumerate(entries):
        text, name = _set_apart(text, entry.name)
        function = f"&::{entry.scope}{name}{entry.instance}"
        lines += [
            f"{export} const void* ascot_parameters_{number}() "
            f"{{ return ::ascot::ParametersOf({function}); }}",
            f"{export} bool ascot_run_{number}(const ::ascot::Block* block) "
            f"{{ return ::ascot::Run({function}, block); }}",
        ]
    text = _NOT_DEVICE_CODE.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return "\n".join([text, *lines, ""])

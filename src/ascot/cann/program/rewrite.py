"""Turning a program's entry points and `<<<...>>>` launches into plain C++."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ascot.ascendc.loader.entries import definition_of, parameter_names
from ascot.ascendc.loader.marks import (
    ENTRY,
    Body,
    Edit,
    apply_edits,
    bodies,
    closing,
    cube_check,
    device_edits,
    is_in_c_library,
    launch_brackets,
    one_line,
    removal,
    set_apart,
    site_at,
)

_DECLARED = re.compile(rf"{ENTRY}\s*@[^@]*@[^;{{}}]*?\bvoid\s+(\w+)\s*\(")
ARCHITECTURE_SYMBOL = "ascot_compiled_for_"


def architecture_symbol(number: int) -> str:
    """Return the definition by whose name a binary tells which chip it is for."""
    attributes = '__attribute__((weak, visibility("default")))'
    return f'extern "C" {attributes} void {ARCHITECTURE_SYMBOL}{number}() {{}}\n'


@dataclass(frozen=True)
class HostLaunches:
    """The rewrite for a file of a program: see ascot::Kernel and ascot::Launch for the result."""

    architecture: int

    def __call__(self, text: str, prelude: str) -> tuple[str, None]:
        # A template only overloads the C library's function, so it can keep its name.
        names = {each[1] for each in _DECLARED.finditer(text) if not _is_template(text, each)}
        hidden = sorted(filter(is_in_c_library, names))
        text = functools.reduce(set_apart, hidden, text)
        found = list(bodies(text))
        edits = [
            edit for body in found if "entry_point" in body.marks for edit in _wrap(text, body)
        ]
        for launch in launch_brackets(text):
            after = closing(text, text.index("(", launch.end())) + 1
            call = (
                f", ::ascot::Launch({site_at(text, launch.start())}, {one_line(launch['shape'])})"
            )
            edits += removal(text, *launch.span()), Edit(after, after, call)
        text = apply_edits(text, [*edits, *device_edits(text, found)])
        return f'{text}\n# 1 "<architecture>"\n{architecture_symbol(self.architecture)}', None


def _is_template(text: str, declared: re.Match[str]) -> bool:
    start = max(text.rfind(end, 0, declared.start()) for end in ";}")
    return re.search(r"\btemplate\s*<", text[start + 1 : declared.end()]) is not None


def _wrap(text: str, body: Body) -> Iterator[Edit]:
    """Make an entry point's body a closure, which holds the arguments until the launch."""
    definition = definition_of(text[body.marks["entry_point"].start() : body.opens])
    name = definition["name"].removesuffix("_entry_point") if definition else "kernel"
    names = [
        *filter(str.isidentifier, parameter_names(definition["parameters"] if definition else ""))
    ]
    start = f'::ascot::Kernel("{name}", [=]() mutable {{ {cube_check(text, body)}'
    end = f'}}, "{" ".join(names)}"{"".join(f", {each}" for each in names)});'
    yield Edit(body.opens + 1, body.opens + 1, start)
    yield Edit(body.closes, body.closes, end)

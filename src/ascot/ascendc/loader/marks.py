"""Rewriting what Huawei's compiler adds to C++, by the marks that include/ascot/marks.h leaves.

Every edit keeps the lines where they are.
"""

import ctypes
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

HEADER = "ascot/marks.h"
ENTRY = "ascot_entry_point"

LITERAL = r"""(?:R"(?P<fence>\w*)\((?s:.*?)\)(?P=fence)" | "(?:\\.|[^"\\\n])*"
              | '(?:\\[^'\n]+|\\'|[^'\\\n])')"""
# A mark is its name, and then its argument between two @ signs.
_MARK = re.compile(
    r"ascot_(entry_point|device_code|cores|task_type|ub_pointer|vector_function|simt_code)"
    r"\s*@([^@]*)@"
)
_BRACKET = re.compile(rf"{LITERAL} | [(){{}};]", re.VERBOSE)
_PRINTF = re.compile(rf"{LITERAL} | (?<![\w.>])(?P<call>printf)(?=\s*\()", re.VERBOSE)
_QUALIFIED_PRINTF = re.compile(rf"{LITERAL} | (?P<call>AscendC\s*::\s*printf)\b", re.VERBOSE)
_LAUNCH = re.compile(rf"{LITERAL} | (?<!operator)<<<(?P<shape>[^;]*?)>>>(?=\s*\()", re.VERBOSE)
_FILE_MARKER = re.compile(r'\n# (\d+) (".*")')
_LINE_MARKER = re.compile(r"^#.*", re.MULTILINE)
_ASK_FOR_UB_POINTERS = "\nstatic const bool ascot_asks = ascot::uses_ub_pointers = true;\n"
_VECTOR_SCOPE = "const ::ascot::reg::Scope ascot_scope(::ascot::Site(), __func__);"


class Edit(NamedTuple):
    """Puts `text` in place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


class Body(NamedTuple):
    """A marked function's definition. Its braces are at `opens` and `closes`."""

    marks: dict[str, re.Match[str]]
    opens: int
    closes: int


def global_macro(template_args: Sequence[str] = ()) -> dict[str, str]:
    """Define `__global__` as a mark that holds the arguments, so that their macros expand."""
    return {"__global__": f"{ENTRY} @{', '.join(template_args)}@"}


def removal(text: str, start: int, end: int, replacement: str = " ") -> Edit:
    """Return the edit that replaces some text, but keeps its line ends and line markers."""
    lines = text[start:end].split("\n")[1:]
    kept = "".join(f"\n{line}" if re.match(r"# \d", line) else "\n" for line in lines)
    return Edit(start, end, replacement + kept)


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    """Make edits that do not overlap. Those at one place keep their order."""
    parts: list[str] = []
    done = 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        parts += text[done:start], replacement
        done = end
    return "".join([*parts, text[done:]])


def closing(text: str, opens: int) -> int:
    """Return the place of the bracket that closes the one at `opens`, or else the text's end."""
    depth = 0
    for token in _BRACKET.finditer(text, opens):
        depth += (token[0] in "({") - (token[0] in ")}")
        if not depth:
            return token.start()
    return len(text)


def bodies(text: str) -> Iterator[Body]:
    """Yield the marked functions that `text` defines, but for those inside another."""
    place = 0
    while mark := _MARK.search(text, place):
        place = mark.end()
        if mark[1] in ("task_type", "ub_pointer"):
            continue
        while (token := _BRACKET.search(text, place)) and token[0] not in "{};":
            place = closing(text, token.start()) if token[0] == "(" else token.end()
        if not token or token[0] != "{":
            continue
        marks = {each[1]: each for each in _MARK.finditer(text, mark.start(), token.start())}
        place = closing(text, token.start())
        # In a constructor, those braces may only have given a member its value.
        while (after := re.compile(r"\}\s*(,[^{;]*)?\{").match(text, place)) is not None:
            place = closing(text, after.end() - 1)
        yield Body(marks, token.start(), place)


def launch_brackets(text: str) -> list[re.Match[str]]:
    """Return each `<<<...>>>`. Its group "shape" is what the brackets hold."""
    return [each for each in _LAUNCH.finditer(text) if each["shape"]] if "<<<" in text else []


def one_line(text: str) -> str:
    """Return preprocessed text without its line ends and line markers."""
    return " ".join(_LINE_MARKER.sub("", text).split("\n"))


def site_at(text: str, place: int) -> str:
    """Return the file and line that a place in the text came from, as two C++ arguments."""
    start = place
    while not (marker := _FILE_MARKER.match(text, start)):
        start = text.rindex("\n# ", 0, start)
    lines = text.count("\n", marker.end(), place) - 1
    return f"{marker[2]}, {int(marker[1]) + lines}"


def _refusal(text: str, place: int, what: str) -> str:
    site = f"::ascot::Site({site_at(text, place)})"
    return f'::ascot::NotModelled({site}, "the cube unit, which a {what} kernel uses");'


def cube_check(text: str, body: Body) -> str:
    """Return the statement that stops a kernel which is declared to need the cube, or nothing."""
    mark = body.marks.get("cores")
    if mark is None:
        return ""
    cubes, _, vectors = (each.strip() for each in one_line(mark[2]).partition(","))
    what = f"__mix__({cubes}, {vectors})" if vectors else "__cube__"
    return f"if ({cubes}) {_refusal(text, mark.start(), what)}"


def _task_type_checks(text: str, body: Body) -> Iterator[tuple[int, str]]:
    """Yield the statement for each KERNEL_TASK_TYPE mark that names the cube, with its place."""
    marks = _MARK.finditer(text, body.opens, body.closes)
    types = {
        mark.start(): one_line(mark[2]).partition(",")[::2]
        for mark in marks
        if mark[1] == "task_type"
    }
    by_default = " && ".join(f"!({key})" for _, key in types.values() if key) or "true"
    for place, (name, key) in types.items():
        if "AIC_" in name:
            yield place, f"if ({key or by_default}) {_refusal(text, place, name.strip())}"


def device_edits(text: str, found: Sequence[Body]) -> list[Edit]:
    """Return the edits that remove the marks, and make `printf` in a kernel the simulator's.

    A vector function opens its scope, and a SIMT function loses its body.
    """
    checks: Mapping[int, str] = dict(
        check for body in found for check in _task_type_checks(text, body)
    )
    edits = {
        removal(text, *mark.span(), checks.get(mark.start(), " ")) for mark in _MARK.finditer(text)
    }
    if "ascot_ub_pointer" in text:
        edits.add(Edit(len(text), len(text), _ASK_FOR_UB_POINTERS))
    calls = [each for body in found for each in _PRINTF.finditer(text, body.opens, body.closes)]
    if "AscendC" in text:
        calls += _QUALIFIED_PRINTF.finditer(text)
    edits |= {
        Edit(call.end() - len("printf"), call.end(), "AscotPrintf")
        for call in calls
        if call["call"]
    }
    for marks, opens, closes in found:
        if "vector_function" in marks:
            edits.add(Edit(opens + 1, opens + 1, _VECTOR_SCOPE))
        elif "simt_code" in marks:
            edits = {each for each in edits if not opens < each.start < closes}
            edits.add(removal(text, opens + 1, closes, "::ascot::RefuseSimt();"))
    return list(edits)


def is_in_c_library(name: str) -> bool:
    """Say whether the C library has a symbol of this name, as it has `exp` and `select`."""
    return hasattr(ctypes.CDLL(None), name)


def set_apart(text: str, name: str) -> str:
    """Rename an entry point to NAME_entry_point, where it is declared and where it is launched."""
    declared = rf"{ENTRY}\s*@[^@]*@[^;{{}}]*?\b{name}(?=\s*[(<])"
    launched = rf"\b{name}(?=\s*(<[^;{{}}]*>\s*)?<<<)"
    tested = rf"\(\(\s*(::)?{name}(?=\s*\)\s*\()"  # by ICPU_RUN_KF
    return re.sub(f"{declared}|{launched}|{tested}", r"\g<0>_entry_point", text)

"""Findings in Ascend C's spelling, so that a report names the calls that its reader wrote."""

import re

from ascot.ascendc.names import ENTRIES, METHODS

_CALLS = {name.removeprefix("adv."): entry.c_name for name, entry in ENTRIES.items()} | METHODS
_C_NAMES = _CALLS | {
    **{f"adv.{name}": c_name for name, c_name in _CALLS.items()},
    "block_len": "blockLen",
    "block_count": "blockCount",
    "is_set_mask=False": "isSetMask = false",
    "dtype.sizeof()": "sizeof(T)",
}
# Names such as "copy" and "add" are English too, and count only where a call is meant.
_PLAIN_WORDS = {name for name in _C_NAMES if name.isalpha()} - {"enque", "deque"}
_WORD = "|".join(sorted(_PLAIN_WORDS))
_NAME = re.compile(
    rf"(?<![\w/-])(?:{'|'.join(map(re.escape, _C_NAMES.keys() - _PLAIN_WORDS))}"
    rf"|(?:{_WORD})(?= on (?:V|MTE)| touches| uses| works| for \w+\d|'s))"
    r"(?!\w|[\w.-]*:\d| \(\d+ bytes)"  # nor is it a file's name, or an argument's
)
_REWRITES = {
    re.compile(r"pipe_barrier\(PipeID\.(\w+)\)"): r"PipeBarrier<\1>()",
    re.compile(r"reinterpret_cast\((\w+\d)\)"): r"ReinterpretCast<\1_t>()",
    re.compile(r"\b(HardEvent|TPipe|TBuf)\.(?=\w+\b(?!:\d))"): r"\1::",
}


def in_ascend_c(text: str) -> str:
    """Respell the Python API's names in a finding's text."""
    if text.startswith("Assertion failed"):  # the rest is the kernel's own code
        return text
    for pattern, replacement in _REWRITES.items():
        text = pattern.sub(replacement, text)
    return _NAME.sub(lambda found: _C_NAMES[found[0]], text)

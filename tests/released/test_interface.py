"""What worked against a release still works. New names, arguments and flags may be added."""

import json
from pathlib import Path

import pytest
from helpers.interface import command_line, public_names, signature_of

RELEASES = sorted(Path(__file__).parent.glob("interface-*.json"))
BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
BY_NAME = ("POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY")


def broken_calls(old, new):
    """Yield the ways in which a call of the old signature fails, or means something else."""
    kinds = {kind for _, kind, *_ in new}
    positional = [each for each in new if each[1] in BY_POSITION]
    named = {each[0]: each for each in new if each[1] in BY_NAME}
    for place, (name, kind, *default) in enumerate(old):
        now = []
        if kind in BY_POSITION:
            now = positional[place : place + 1]
            if not now and "VAR_POSITIONAL" not in kinds:
                yield f"{name} cannot be given by position"
        if kind in BY_NAME:
            if name not in named and "VAR_KEYWORD" not in kinds:
                yield f"{name} cannot be given by name"
            elif now and name in named and now != [named[name]]:
                yield f"{name} has moved"
            now = [named[name]] if name in named else now
        if default and now and now[0][2:] != default and (default != ["..."] or not now[0][2:]):
            yield f"the default of {name} is not {default[0]}"
    if not any(kind.startswith("VAR") for _, kind, *_ in old):
        known = {each[0] for each in old} | {each[0] for each in positional[: len(old)]}
        for name, kind, *default in new:
            if not (default or name in known or kind.startswith("VAR")):
                yield f"{name} is now required"


def breaks(old, new):
    if new is None:
        return ["it is gone"]
    if old.get("signature") is not None:
        if "signature" not in new:
            return ["it cannot be called"]
        # A compiled function may have no signature to compare.
        return [*broken_calls(old["signature"], new["signature"] or old["signature"])]
    changed = [key for key in ("value", "takes_value") if old.get(key) != new.get(key)]
    changed += ["required"] * (new.get("required", False) > old.get("required", False))
    return [f"{key} is now {new.get(key)}" for key in changed if key in old]


@pytest.mark.parametrize("release", RELEASES, ids=lambda file: file.stem)
def test_nothing_that_was_released_is_broken(release):
    today, released = public_names() | command_line(), json.loads(release.read_text())
    assert {"ascot.sign", "ascot.asc.TQue.enque", "ascot verify --quick"} <= released.keys()
    found = {name: breaks(old, today.get(name)) for name, old in released.items()}
    assert {name: reasons for name, reasons in found.items() if reasons} == {}


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        (lambda x, scale=1, *, out=None, more=0: 0, None),
        (lambda x, scale=1, out=None: 0, None),
        (lambda *arguments, **named: 0, None),
        (lambda y, scale=1, *, out=None: 0, "x cannot be given by name"),
        (lambda x, *, scale=1, out=None: 0, "scale cannot be given by position"),
        (lambda x, more=1, scale=1, *, out=None: 0, "scale has moved"),
        (lambda x, scale=2, *, out=None: 0, "the default of scale is not 1"),
        (lambda x, scale=1, *, out: 0, "the default of out is not None"),
        (lambda x, scale=1, *, more, out=None: 0, "more is now required"),
    ],
)
def test_the_comparison_tells_an_addition_from_a_break(new, reason):
    old = signature_of(lambda x, scale=1, *, out=None: 0)
    assert list(broken_calls(old, signature_of(new))) == [reason] * bool(reason)

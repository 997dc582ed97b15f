"""Which findings a user has allowed. They are reported as warnings, and the launch goes on."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from ascot.base.source_lines import source_line
from ascot.sim.findings import Finding, KernelError, Site

# The `gm-race`s in which cores store the same bytes to the same place.
REDUNDANT_STORE = "redundant-store"
ALLOWABLE = (
    *("race", "gm-race", REDUNDANT_STORE, "uninitialized", "out-of-bounds"),
    *("truncated", "padded-access", "leak", "stale-cache"),
    "invalid-argument",  # only where it is a warning
)
# Working kernels do these routinely, so they are allowed in other people's code.
FOREIGN_CODE = frozenset({"padded-access", REDUNDANT_STORE})

_COMMENT = re.compile(r"(?:#|//|/\*).*?ascot\s*:\s*allow\s+([\w\s,-]+)", re.IGNORECASE)
_everywhere: list[frozenset[str]] = [frozenset()]


def _words(text: str) -> list[str]:
    return text.lower().replace("_", "-").replace(",", " ").split()


def read_allow(texts: str | Iterable[str], default: Iterable[str] = ()) -> frozenset[str]:
    """Add the kinds in texts such as "race,gm-race" to `default`. The word "none" clears it."""
    given = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
    if not all(isinstance(each, str) for each in given):
        raise TypeError(f"allow takes kinds of findings, such as ['gm-race'], got {texts!r}")
    words = _words(" ".join(given))
    for word in words:
        if word not in (*ALLOWABLE, "none"):
            raise ValueError(f"cannot allow {word!r}; choose from {', '.join(ALLOWABLE)} or none")
    return frozenset(words if "none" in words else (*default, *words)) - {"none"}


@contextmanager
def allowing(kinds: Iterable[str]) -> Iterator[None]:
    """Allow these kinds in every launch meanwhile, on any device and any thread."""
    _everywhere.append(_everywhere[-1] | frozenset(kinds))
    try:
        yield
    finally:
        _everywhere.pop()


def allowed_everywhere() -> frozenset[str]:
    """Return the kinds of all the `allowing` blocks that are open."""
    return _everywhere[-1]


def allowed_on_line(site: Site) -> list[str]:
    """Return the words after "ascot: allow" in a line's comment."""
    found = _COMMENT.search(source_line(*site))
    return _words(found[1]) if found else []


def with_way_to_allow(fix: str, name: str) -> str:
    """Add to a finding's remedy how to go on in spite of it."""
    way = f"To go on: --allow {name}, or a comment `ascot: allow {name}` on the line."
    return f"{fix}\n{way}".lstrip()


def as_error(warning: Finding) -> KernelError:
    """Return the error with which a command fails for a warning that is not allowed."""
    return KernelError(replace(warning, fix=with_way_to_allow(warning.fix, warning.kind)))

"""Operators that other packages install, through the entry-point group `ascot.operators`."""

import json
import re
import sys
from dataclasses import dataclass
from functools import cache
from importlib.metadata import Distribution, EntryPoint, distributions
from pathlib import Path

from ascot.base.blame import blame
from ascot.catalog.project import GROUP, check_entry
from ascot.record.variants import for_socs
from ascot.runtime.operator import Operator

# `ascot build --soc` leaves this file in the package.
SOCS_FILE = "ascot-socs.json"


@dataclass(frozen=True)
class Claim:
    """One package's entry. Its vendor is the package's name, unless the entry is "vendor.name"."""

    vendor: str
    name: str
    package: str
    # None if the package's list of them cannot be read.
    entry: EntryPoint | None

    def load(self) -> Operator:
        return _load(self)


@cache
def _load(claim: Claim) -> Operator:
    source = f"the installed package {claim.package}"
    if claim.entry is None:
        raise ValueError(f"{source} has an entry_points.txt that cannot be read")
    try:
        found = claim.entry.load()
    except (Exception, SystemExit) as error:
        raise ValueError(f"{claim.name}, from {source}, does not load: {blame(error)}") from error
    operator = check_entry(found, claim.name, source)
    package = sys.modules[claim.entry.module.partition(".")[0]]
    for folder in getattr(package, "__path__", ()):
        if (file := Path(folder, SOCS_FILE)).is_file():
            return for_socs(operator, json.loads(file.read_bytes()))
    return operator


def _claims_of(distribution: Distribution) -> list[Claim]:
    listed = distribution.read_text("entry_points.txt") or ""
    if f"[{GROUP}]" not in listed:
        return []
    package = re.sub(r"[-_.]+", "_", distribution.name or "unnamed").lower()
    try:
        entries = distribution.entry_points.select(group=GROUP)
    except (TypeError, ValueError):
        return [Claim(package, package, package, None)]
    parts = [(*entry.name.rpartition("."), entry) for entry in entries]
    return [Claim(vendor or package, name, package, entry) for vendor, _, name, entry in parts]


def claims() -> list[Claim]:
    """Loads none of them. Of a package that is on the path twice, the first counts."""
    by_package: dict[str, list[Claim]] = {}
    # Not `entry_points()`, which fails altogether on one package's unreadable list.
    for found in filter(None, map(_claims_of, distributions())):
        by_package.setdefault(found[0].package, found)
    every = (claim for found in by_package.values() for claim in found)
    return sorted(every, key=lambda claim: (claim.name, claim.vendor, claim.package))

"""Operators that other packages install, through the entry-point group `ascot.operators`."""

import json
import re
import sys
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from ascot.ops.blame import blame
from ascot.ops.operator import Operator
from ascot.ops.project import GROUP, check_entry
from ascot.ops.variants import for_socs

# `ascot build --soc` leaves this file in the package.
SOCS_FILE = "ascot-socs.json"


@dataclass(frozen=True)
class Claim:
    """One package's entry. Its vendor is the package's name, unless the entry is "vendor.name"."""

    vendor: str
    name: str
    package: str
    entry: EntryPoint

    def load(self) -> Operator:
        return _load(self)


@cache
def _load(claim: Claim) -> Operator:
    source = f"the installed package {claim.package}"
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


def claims() -> list[Claim]:
    """Loads none of them."""
    found = []
    for entry in entry_points(group=GROUP):
        package = re.sub(r"[-_.]+", "_", entry.dist.name if entry.dist else entry.module).lower()
        vendor, _, name = entry.name.rpartition(".")
        found.append(Claim(vendor or package, name, package, entry))
    return sorted(found, key=lambda claim: (claim.name, claim.vendor, claim.package))

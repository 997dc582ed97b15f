"""Finds and reads tables of cases."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ascot.base.spelling import spelling
from ascot.cann.cases.atk_table import read_atk
from ascot.cann.cases.csv_table import NoKernelTable, read_csv
from ascot.cann.cases.rows import Interface, Row, Unusable, as_sample
from ascot.cann.cases.sample import Sample

MAX_TABLE_BYTES = 2**25

_LISTED_NAMES = 8
_READERS = {".csv": read_csv, ".tsv": read_csv, ".json": read_atk}


def read_table(path: Path, name: str | None = None) -> list[Row]:
    """Read a CSV or ATK JSON table. Messages call it `name`, or else by its path."""
    name = name or str(path)
    if path.suffix.lower() not in _READERS:
        raise ValueError(f"{name}: a table of cases is a .csv or a .json file")
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise ValueError(f"{name} is past the limit of {MAX_TABLE_BYTES >> 20} MiB for a table")
    # Only remarks hold text that is not ASCII, so another encoding does no harm.
    return _READERS[path.suffix.lower()](path.read_text("utf-8-sig", "replace"), name)


def own_tables(folder: Path) -> tuple[list[Row], list[str]]:
    """The rows of the tables under a folder's tests/st, and why any of them cannot be read."""
    rows, problems = [], []
    for path in sorted((folder / "tests/st").rglob("*")):
        is_atk = path.suffix.lower() == ".json" and path.name.lower().startswith(("atk", "all_"))
        if is_atk or path.suffix.lower() == ".csv":
            try:
                rows += read_table(path, str(path.relative_to(folder)))
            except NoKernelTable:
                continue
            except (OSError, ValueError) as error:
                problems.append(str(error))
    return rows, problems


def as_samples(rows: Iterable[Row], interface: Interface) -> tuple[list[Sample], list[str]]:
    """The rows that describe a call of the operator, and for each other one the reason."""
    samples, reasons, seen = [], [], Counter[str]()
    for row in rows:
        seen[row.name] += 1
        name = row.name if seen[row.name] == 1 else f"{row.name}.{seen[row.name]}"
        try:
            samples.append(as_sample(replace(row, name=name), interface))
        except Unusable as reason:
            reasons.append(f"A row is left out: {reason}.")
    return samples, reasons


def named(samples: Sequence[Sample], name: str) -> Sample:
    """The sample that `--case` means."""
    alike = [each for each in samples if spelling(each.name) == spelling(name)]
    if not alike:
        known = ", ".join(each.name for each in samples[:_LISTED_NAMES])
        more = ", ..." * (len(samples) > _LISTED_NAMES)
        raise ValueError(f"--case: no case is named {name!r}; there are: {known or 'none'}{more}")
    return min(alike, key=lambda each: each.name != name)

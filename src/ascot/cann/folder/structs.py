"""The kernel's side of tiling data that the host defines with BEGIN_TILING_DATA_DEF."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ascot.base.dtypes import DType, parse_dtype

_PACKAGE = str(Path(__file__).parents[2])


def struct_definitions(layouts: Iterable[Any], already_defined: Iterable[str]) -> Iterator[str]:
    """Yield a C++ struct for each layout that driver.cc reports, inner ones first."""
    defined = set(already_defined)

    def define(layout: Any) -> Iterator[str]:
        # The library's own structs are in kernel_tiling.h.
        if layout["name"] in defined or layout["file"].startswith(_PACKAGE):
            return
        defined.add(layout["name"])
        members = []
        for field in layout["fields"]:
            if "struct" in field:
                yield from define(field["struct"])
            aligned = "alignas(8) " * ("struct" in field)
            extent = f"[{field['count']}]" * bool(field["count"])
            members.append(f"{aligned}{field['type']} {field['name']}{extent};")
        yield f"struct alignas(8) {layout['name']} {{ {' '.join(members)} }};"

    for layout in layouts:
        yield from define(layout)


def layout_dtype(layout: Any) -> DType:
    """Return the NumPy structure that has a layout's fields."""
    fields = layout["fields"]
    items = [layout_dtype(f["struct"]) if "struct" in f else parse_dtype(f["type"]) for f in fields]
    return np.dtype(
        {
            "names": [field["name"] for field in fields],
            "formats": [
                (t, (f["count"],)) if f["count"] else t for t, f in zip(items, fields, strict=True)
            ],
            "offsets": [field["offset"] for field in fields],
            "itemsize": layout["size"],
        }
    )

"""Writes `aclnnop/aclnn_NAME.h` for each installed operator that a C++ program includes.

Every program passes through here, so the catalog is loaded only when such a header is missing.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ascot.ascendc.loader.compiler import HOST_INCLUDE_DIR

_INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">\n]+)[">]', re.MULTILINE)


def include_dirs(sources: Sequence[Path], search_path: Sequence[Path] = ()) -> list[Path]:
    """Return the directory to add to the program's path, if it needs one."""
    missing = sorted(
        {each.name for each in _missing(sources, search_path) if each.match("aclnn_*.h")}
    )
    if not missing:
        return []
    from ascot.cann.aclnn.declarations import install
    from ascot.catalog.registry import is_installed

    names = {file: file.removeprefix("aclnn_").removesuffix(".h") for file in missing}
    return [install({file: _header(name) for file, name in names.items() if is_installed(name)})]


def _missing(sources: Sequence[Path], search_path: Sequence[Path]) -> Iterator[Path]:
    """Yield the includes, of these files and of their own headers, that are not on the path."""
    files = [each.resolve() for each in sources]
    for file in files:
        for name in _INCLUDE.findall(file.read_text("utf-8", "replace")):
            places = (directory / name for directory in (file.parent, *search_path))
            if found := next((each.resolve() for each in places if each.is_file()), None):
                files += [found] * (found not in files)
            elif not (HOST_INCLUDE_DIR / "aclnnop" / Path(name).name).is_file():
                yield Path(name)


def _header(name: str) -> str:
    from ascot.cann.aclnn import declarations
    from ascot.catalog.registry import installed_operator
    from ascot.record.attributes import type_of
    from ascot.record.record import cann_name

    operator = installed_operator(name)
    types = {
        key: "list[int]" if type_of(declared) == list[int] else type_of(declared).__name__
        for key, declared in operator.attributes.items()
    }
    if untyped := [key for key, kind in types.items() if kind not in declarations.ATTRIBUTE_TYPES]:
        raise ValueError(f"C++ cannot call {name}, because its attribute {untyped[0]} has no type")
    parameters = declarations.Parameters(
        [declarations.TENSOR] * len(operator.inputs),
        [declarations.ATTRIBUTE_TYPES[kind] for kind in types.values()],
        [declarations.TENSOR] * len(operator.outputs),
    )
    return declarations.header(f"aclnn{cann_name(operator)}", operator.name, {"": parameters})

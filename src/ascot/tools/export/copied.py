"""A kernel that is in Ascend C already."""

import re
from pathlib import Path

from ascot.runtime.operator import Operator

_LOCAL_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)
_GET_TILING_DATA = re.compile(r"^([ \t]*)(?=GET_TILING_DATA\s*\()", re.MULTILINE)


def kernel_source(operator: Operator) -> Path | None:
    """The kernel's file, if it is written in Ascend C."""
    kernel = operator.kernel
    return kernel if isinstance(kernel, Path) else getattr(kernel, "source", None)


def copy_of_kernel(source: Path, name: str, struct: str) -> dict[str, str]:
    """The file, and the headers that it includes from its own folder and below.

    On the simulator a kernel is given its tiling `struct`. In CANN it must include and register it.
    """
    folder, found = source.parent.resolve(), [source.resolve()]
    texts = []
    for path in found:
        texts.append(path.read_text(encoding="utf-8-sig"))
        for included in _LOCAL_INCLUDE.findall(texts[-1]):
            header = (path.parent / included).resolve()
            if header.is_file() and header not in found:
                if not header.is_relative_to(folder):
                    raise ValueError(f"{name}: {path} includes {header}; move that into {folder}")
                found.append(header)
    whole = "\n".join(texts)
    if not re.search(rf"\b(struct|class)\s+{struct}\s*[{{:]", whole):
        texts[0] = f'#include "{name}_tiling_data.h"\n{texts[0]}'
    if not re.search(r"^\s*REGISTER_TILING_DEFAULT", whole, re.MULTILINE):
        registration = rf"\1REGISTER_TILING_DEFAULT({struct});\n\1"
        texts = [_GET_TILING_DATA.sub(registration, text) for text in texts]
    paths = [f"{name}.cpp", *(path.relative_to(folder).as_posix() for path in found[1:])]
    return {f"op_kernel/{path}": text for path, text in zip(paths, texts, strict=True)}

"""Launches a record's kernel that is an Ascend C file, compiled as CANN would for each dtype."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from ascot import ascendc
from ascot.base.arrays import Array
from ascot.base.dtypes import DType
from ascot.kit.tiling import Tiling
from ascot.record.record import Record
from ascot.record.signatures import Signature
from ascot.runtime.macros import added_macros


@lru_cache(maxsize=64)
def _compile(path: Path, changed: int, defines: tuple[tuple[str, DType], ...], struct: Any) -> Any:
    """The module, or the error, so that the next of many cases does not wait for it again."""
    try:
        return ascendc.load(path, dict(defines), tiling=struct)
    except ascendc.CompileError as error:
        return error


def launch_file(
    operator: Record,
    path: Path,
    signature: Signature,
    tensors: Sequence[Array | None],
    workspace: Array,
    tiling: Tiling,
) -> None:
    dtypes = ((f"DTYPE_{name.upper()}", dtype) for name, dtype in signature.items())
    defines: Any = (*dtypes, *added_macros.get())
    struct: Any = type(tiling.data)
    module = _compile(path, path.stat().st_mtime_ns, defines, struct)
    if isinstance(module, Exception):
        raise module.with_traceback(None)
    entries = dir(module)
    entry = getattr(module, entries[0] if len(entries) == 1 else operator.name)
    entry[tiling.blocks](*tensors, workspace, tiling.data, tiling_key=tiling.key)

"""An export's entry point, and how a tiling key chooses what it does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ascot.base.dtypes import DType
from ascot.runtime.kernel_file import declared_arguments

# The key of an empty output, for a kernel that tests keys with TILING_KEY_IS.
EMPTY_KEY = 999_999_999


@dataclass(frozen=True)
class Entry:
    """`keys` says who gives the tiling keys their meaning.

    - "exported": the export declares them. The entry is a template whose last argument says that
      the output is empty. Before that may stand `mode`, which takes the Tiling's key.
    - "tested": the kernel tests them with TILING_KEY_IS, and the export adds EMPTY_KEY.
    - "own": the kernel is left as it is.
    """

    name: str
    keys: Literal["exported", "tested", "own"] = "exported"
    # The file in op_kernel/ that declares the export's keys.
    key_header: str = ""
    mode: str = ""
    mode_is_bool: bool = False
    # The keys that the tiling function was seen to give.
    known_keys: Sequence[int] = (0,)
    # The kernel's own file, if it has an ASCENDC_TPL_ARGS_DECL.
    declaration: Path | None = None
    synchronizes_cores: bool = False

    def template_arguments(self, key: int, defines: Mapping[str, DType]) -> list[str]:
        """Return those of a launch that has something to compute."""
        if self.declaration:
            return declared_arguments(self.declaration, defines, key)
        return [*[str(key)] * bool(self.mode), "false"] if self.keys == "exported" else []

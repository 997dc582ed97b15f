"""The library: calls that Ascend C builds from many instructions, and their host side.

The names here are everything that the modules of this package declare.
"""

from typing import Any

from ascot.asc.adv import (  # noqa: F401
    activations,
    filters,
    layouts,
    logic,
    mathematics,
    norms,
    quantization,
    reductions,
    sequences,
    softmaxes,
    sorting,
)
from ascot.asc.adv.host.declaration import HOST_FUNCTIONS
from ascot.asc.adv.tilings import TILINGS
from ascot.asc.registry import ENTRIES, TYPES

_PUBLIC: dict[str, Any] = {
    **{name[4:]: entry.function for name, entry in ENTRIES.items() if name.startswith("adv.")},
    **{each.function.__name__: each.function for each in HOST_FUNCTIONS},
    **{
        cls.__name__: cls
        for cls in (*TILINGS.values(), *(each.cls for each in TYPES.values()))
        if cls.__module__.startswith(__name__)
    },
}
globals().update(_PUBLIC)
__all__ = sorted(_PUBLIC)

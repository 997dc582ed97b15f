"""What an operator's tiling and kernel are written with, beside `ascot.asc`."""

from ascot.base.integers import ceil_div, round_up
from ascot.kit.elementwise import ElementwiseTilingData, core_start, elementwise_tiling
from ascot.kit.moves import copy_in, copy_out, order
from ascot.kit.tiling import Platform, TensorInfo, Tiling
from ascot.sim.soc import BLOCK_BYTES, REPEAT_BYTES

__all__ = [
    "BLOCK_BYTES",
    "REPEAT_BYTES",
    "ElementwiseTilingData",
    "Platform",
    "TensorInfo",
    "Tiling",
    "ceil_div",
    "copy_in",
    "copy_out",
    "core_start",
    "elementwise_tiling",
    "order",
    "round_up",
]

"""What an operator's tiling and kernel are written with, beside `ascot.asc`."""

from ascot.ops.elementwise import ElementwiseTilingData, core_start, elementwise_tiling
from ascot.ops.moves import copy_in, copy_out, order
from ascot.ops.tiling import Platform, TensorInfo, Tiling, ceil_div
from ascot.sim.soc import BLOCK_BYTES, REPEAT_BYTES, round_up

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

"""Library calls: routines that Ascend C builds from several instructions."""

from ascot.asc.adv._philox_random import philox_random
from ascot.asc.adv._select_with_bytes_mask import (
    SelectWithBytesMaskShapeInfo,
    get_select_with_bytes_mask_max_min_tmp_size,
    select_with_bytes_mask,
)
from ascot.asc.adv._sign import sign

__all__ = [
    "SelectWithBytesMaskShapeInfo",
    "get_select_with_bytes_mask_max_min_tmp_size",
    "philox_random",
    "select_with_bytes_mask",
    "sign",
]

"""Sign: 1 where x > 0, -1 where x < 0, else +0."""

from collections.abc import Sequence

import numpy as np

from ascot.base.arrays import Array
from ascot.base.dtypes import BFLOAT16, FLOAT16, FLOAT32, REAL_DTYPES, native
from ascot.record.shapes import ASCEND_MAX_RANK, is_dynamic

NAME = "sign"
CPU_DTYPES = REAL_DTYPES
ASCEND_DTYPES = (FLOAT16, FLOAT32, BFLOAT16, np.dtype(np.int32), np.dtype(np.int16))


def check_supported(x: Sequence[int]) -> bool | None:
    if len(x) > ASCEND_MAX_RANK:
        return False
    return None if is_dynamic(x) else True


def reference(x: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return np.where(x > 0, 1, np.where(x < 0, -1, 0)).astype(native(x.dtype))

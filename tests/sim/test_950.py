"""Where the 950's machine differs from the 910B's."""

import numpy as np
import pytest
from helpers.kernels import fence, filled, gm, kinds, ub

from ascot import asc


@pytest.mark.parametrize(("soc", "found"), [("ascend910b", ["race"]), ("ascend950", [])])
def test_only_a_950_orders_vector_instructions_itself(soc, found):
    def kernel():
        tile = filled(8)
        asc.adds(tile, tile, 1, 8)
        asc.adds(tile, tile, 1, 8)

    assert kinds(kernel, soc=soc, auto_sync=False) == found


@pytest.mark.parametrize(
    ("soc", "is_pad", "filler"),
    [("ascend910b", True, 5), ("ascend950", True, -9), ("ascend950", False, 5)],
)
def test_a_950_fills_a_blocks_end_with_the_padding_value(soc, is_pad, filler):
    def kernel(x):
        tile, padding = ub(8, 0, asc.int32), asc.DataCopyPadExtParams(asc.int32, is_pad, 0, 0, -9)
        asc.data_copy_pad(tile, gm(x), asc.DataCopyExtParams(1, 12, 0, 0, 0), padding)
        fence()
        asc.data_copy(gm(x), tile, 8)

    x = np.arange(5, 13, dtype=np.int32)
    assert kinds(kernel, x, soc=soc) == []
    assert x.tolist() == [5, 6, 7] + [filler] * 5


@pytest.mark.parametrize(
    ("size", "used", "found"),
    [(2056, 8, []), (2056, 9, ["out-of-bounds"]), (2057, 8, ["ub-overflow"])],
)
def test_a_placed_tensor_may_lie_in_the_reserved_bytes_but_not_use_them(size, used, found):
    def kernel():
        asc.duplicate(ub(size, 248 * 1024 - 32), 1, used)

    assert kinds(kernel, soc="ascend950") == found

"""Tensors that find their own place in UB."""

import numpy as np
import pytest
from helpers.kernels import VECIN, gm, kinds, ub

from ascot import asc


def test_an_allocator_starts_each_tensor_on_a_block():
    def kernel():
        allocator = asc.LocalMemAllocator()
        tensors = [allocator.alloc(VECIN, asc.float16, size) for size in (3, 16, 17)]
        assert [tensor.address for tensor in tensors] == [0, 32, 64]
        assert allocator.get_cur_addr() == 128

    assert kinds(kernel) == []
    assert kinds(lambda: asc.LocalMemAllocator(asc.Hardware.L1)) == ["unsupported"]


def test_each_place_in_a_kernel_has_one_automatic_buffer():
    addresses = []

    def helper():
        return asc.LocalTensorAuto(asc.float32, (4, 8)).address

    def kernel():
        for _ in range(100):
            addresses.append((helper(), helper()))

    assert kinds(kernel, blocks=2) == []
    assert addresses == [(0, 128)] * 200


@pytest.mark.parametrize(("is_automatic", "expected"), [(True, []), (False, ["race"])])
def test_an_automatic_tensor_brings_the_events_with_it(is_automatic, expected):
    def kernel(x):
        tile = asc.LocalTensorAuto(x.dtype, 8) if is_automatic else ub(8)
        asc.data_copy(tile, gm(x), 8)
        asc.adds(tile, tile, 1, 8)
        asc.data_copy(gm(x), tile, 8)

    x = np.zeros(8, np.float32)
    assert kinds(kernel, x) == expected
    assert x.tolist() == [is_automatic] * 8


def test_automatic_tensors_can_overflow_ub():
    assert kinds(lambda: asc.LocalTensorAuto(asc.float32, (256, 256))) == ["ub-overflow"]

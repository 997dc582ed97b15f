import numpy as np
import pytest
import torch
from helpers.bits import assert_same_bits

import ascot
from ascot.base.arrays import as_array, as_tensor

backends = pytest.mark.parametrize("backend", [None, "reference"])


@backends
def test_edge_values(backend):
    x = np.float32([np.nan, -0.0, -np.inf, 1e-40])
    assert_same_bits(ascot.sign(x, backend=backend), np.float32([0, 0, -1, 1]))
    assert_same_bits(ascot.sign(np.int16([-32768]), backend=backend), np.int16([-1]))


@backends
@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "int16"])
def test_every_16_bit_pattern_equals_torch(dtype, backend):
    x = np.arange(2**16, dtype=np.uint16).view(dtype)
    expected = as_array(torch.sign(as_tensor(x)), "test", "expected")
    assert_same_bits(ascot.sign(x, backend=backend), expected)


def test_subnormals_count_when_the_processor_flushes_them():
    x = np.uint32([1, 0x80000001] * 100).view(np.float32)
    torch.set_flush_denormal(True)
    try:
        result = ascot.sign(x)
    finally:
        torch.set_flush_denormal(False)
    assert result.tolist() == [1, -1] * 100


def test_the_result_keeps_the_memory_format():
    x = torch.randn(2, 3, 4, 5).contiguous(memory_format=torch.channels_last)
    assert ascot.sign(x).stride() == x.stride()

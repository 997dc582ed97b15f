"""Helpers for tests that run alike on a GPU and in Triton's interpreter."""

import numpy as np
import pytest
import torch
from helpers.bits import assert_same_bits

from ascot.base.arrays import view_tensor
from ascot.runtime.cuda.devices import default_device
from ascot.runtime.cuda.transfer import upload

DEVICE = default_device()
needs_gpu = pytest.mark.skipif(DEVICE != "cuda", reason="needs a CUDA device")


def there(values, dtype=None):
    return upload(np.asarray(values, dtype), DEVICE)


def here(tensor):
    return view_tensor(tensor.cpu(), "test", "a result").copy()


def assert_holds(tensor, expected):
    assert isinstance(tensor, torch.Tensor) and tensor.device.type == DEVICE
    assert_same_bits(here(tensor), expected)

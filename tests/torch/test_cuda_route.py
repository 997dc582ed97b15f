"""The route that CUDA tensors take, walked with CPU tensors in Triton's interpreter."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import torch
from ascot.torch import accelerate, crossover, kernels

kernels._on_host = lambda x: False
crossover.SCATTER = crossover.FILL = crossover.HALF_SIGN = crossover.Crossover(0, 0, 0)
crossover.SMALLEST_ON_CPU = 0
x, source = (torch.randn(6, 32).half().requires_grad_() for _ in range(2))
mask = (torch.arange(6) % 3 == 0)[:, None].expand_as(x)

def step():
    y = x.masked_scatter(mask, source).masked_fill_(~mask, 2.5)
    return y, x.sign(), *torch.autograd.grad(y.square().sum(), (x, source))

torch.testing.assert_close(accelerate()(step)(), step(), rtol=0, atol=0)
assert kernels._gpu.cache_info().currsize == 3
"""


def test_forward_and_backward_reach_the_triton_kernels():
    pytest.importorskip("triton")
    environment = os.environ | {"TRITON_INTERPRET": "1"}
    subprocess.run([sys.executable, "-c", PROGRAM], env=environment, check=True)

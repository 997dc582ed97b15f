"""The sizes from which a call is faster here than in PyTorch.

A call from Python has a fixed cost, and more of it when autograd records. The CPU figures come from
`benchmarks/pytorch.py crossover`. The CUDA figures are estimates from the cost of a Triton launch.
"""

import sys
from typing import NamedTuple

import torch
from torch import Tensor


class Crossover(NamedTuple):
    """In elements of x."""

    cpu: int
    cpu_recorded: int
    cuda: int

    def elements(self, x: Tensor, recorded: bool) -> int:
        if x.is_cuda:
            return self.cuda
        return self.cpu_recorded if recorded else self.cpu


# On CUDA always: PyTorch's backward waits for the device, and ours does not.
SCATTER = Crossover(2**15, 2**16, 1)
FILL = Crossover(2**15, 2**16, 2**22)
HALF_SIGN = Crossover(2**18, 2**19, 2**24)

# Lets a small call leave after one comparison.
SMALLEST_ON_CPU = 2**15
SHORTEST_RUN = 32

# glibc maps fresh pages for every allocation this large, and ascot asks for huge ones.
_FRESH_PAGES_BYTES = 32 << 20


def of_sign(dtype: torch.dtype, in_place: bool) -> Crossover:
    if dtype in (torch.float16, torch.bfloat16):
        return HALF_SIGN
    # PyTorch's loop for the other types runs at the speed of memory too.
    elements = sys.maxsize if in_place else _FRESH_PAGES_BYTES // dtype.itemsize
    return Crossover(elements, elements, HALF_SIGN.cuda)


def has_short_runs(x: Tensor, mask: Tensor) -> bool:
    """Whether the CPU kernels would spend their time stepping from row to row."""
    if x.is_cuda or not x.ndim or x.shape[-1] >= SHORTEST_RUN:
        return False
    return not (x.is_contiguous() and mask.is_contiguous() and mask.shape == x.shape)

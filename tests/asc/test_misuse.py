"""Mistakes that Python notices first are still findings, at the kernel's line."""

import math

import numpy as np
import pytest
from helpers.kernels import VECIN, findings, queue, ub

from ascot import asc

MISUSES = [
    (lambda t: asc.abs(t, t, cnt=3), "No form of abs takes (LocalTensor, LocalTensor, cnt=)"),
    (lambda t: asc.reduce_sum(t, t, t, n=3), "reduce_sum(dst, src, shared_tmp_buffer, count,"),
    (lambda t: asc.abs(t, t, 1, 2, 3, 4, 5), "No form of abs"),
    (lambda t: t.reinterpret_cast("flaot"), "flaot"),
    (lambda t: asc.LocalTensor(None), "None"),
    (lambda t: queue(asc.TPipe(), VECIN, 1, 32).alloc_tensor(32), "32 is not a dtype"),
    (lambda t: asc.number(math.nan, asc.int32), "int32 cannot hold nan"),
    (lambda t: asc.duplicate(t, 1, np.arange(3)), "Bad argument"),
    (lambda t: asc.dump_tensor(5, 0, 1), "got int"),
]


@pytest.mark.parametrize(("call", "text"), MISUSES)
def test_a_bad_argument_is_found_inside_a_helper(call, text):
    (finding,) = findings(lambda: asc.jit(call)(ub(64)))
    assert (finding.kind, finding.file) == ("invalid-argument", __file__)
    assert finding.line == call.__code__.co_firstlineno
    assert text in finding.message


def test_the_kernels_own_exception_names_its_core():
    with pytest.raises(ZeroDivisionError) as caught:
        findings(lambda: asc.jit(lambda: 1 // (2 - asc.get_block_idx()))(), blocks=3)
    assert caught.value.__notes__ == ["Raised in kernel <lambda>, on core 2."]

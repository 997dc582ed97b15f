"""CheckLocalMemoryIA stops at the chosen accesses to the blocks (start, end]."""

import numpy as np
import pytest
from helpers.kernels import filled, findings, gm, kinds

from ascot import asc

ACCESSES = {
    "is_scalar_read": lambda x, block, other: block.get_value(0),
    "is_scalar_write": lambda x, block, other: block.set_value(0, 1),
    "is_vector_read": lambda x, block, other: asc.abs(other, block, 8),
    "is_vector_write": lambda x, block, other: asc.abs(block, other, 8),
    "is_mte_read": lambda x, block, other: asc.data_copy(gm(x), block, 8),
    "is_mte_write": lambda x, block, other: asc.data_copy(block, gm(x), 8),
}


def watch(is_enable=True, **chosen):
    asc.check_local_memory_ia(asc.CheckLocalMemoryIAParam(2, 1, 3, is_enable=is_enable, **chosen))


def stops(chosen, access, block):
    def kernel(x):
        tensor = filled(64)
        watch(**{chosen: True})
        ACCESSES[access](x, tensor[8 * block :], tensor[56:])
        watch(False)
        tensor.get_value(16 if block != 2 else 24)

    found = findings(kernel, np.zeros(8, np.float32))
    assert all("check_local_memory_ia at test_watches.py" in each.message for each in found)
    return bool(found)


@pytest.mark.parametrize("chosen", ACCESSES)
def test_only_the_chosen_access_to_the_range_stops(chosen):
    assert [access for access in ACCESSES if stops(chosen, access, 2)] == [chosen]
    assert [block for block in range(6) if stops(chosen, chosen, block)] == [2, 3]


def test_a_watch_must_be_ended_and_a_950_has_none():
    assert kinds(lambda: watch()) == ["leak"]
    assert kinds(lambda: watch(), soc="ascend950") == ["unsupported"]

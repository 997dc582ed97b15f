"""A finding unwinds the C++, is the one reported, and leaves the next launch unharmed."""

import numpy as np
import pytest

from ascot import sim


def counts_after(kernels, name, blocks=1):
    counts = np.zeros(3, np.int32)
    with pytest.raises(sim.KernelError) as caught:
        getattr(kernels("unwinding.cpp"), name)[blocks](counts)
    assert caught.value.kind == "misaligned"
    return counts.tolist()


@pytest.mark.parametrize(
    ("name", "blocks", "counts"),
    [
        ("nested", 1, [1, 1, 0]),
        ("destructor_makes_calls", 1, [1, 0, 0]),
        ("others_wait_at_a_barrier", 3, [1, 1, 1]),
        ("kernel_catches_everything", 1, [1, 0, 0]),
    ],
)
def test_destructors_run_and_their_calls_do_nothing(kernels, name, blocks, counts):
    assert counts_after(kernels, name, blocks) == counts


@pytest.mark.parametrize(
    "name",
    [
        "fault_in_a_destructor",
        "fault_in_a_noexcept_function",
        "destructor_asserts",
        "destructor_loops_on_a_call",
    ],
)
def test_kernel_that_cannot_be_unwound_is_left(kernels, name):
    for _ in range(2):
        assert counts_after(kernels, name) == [0, 0, 0]
        assert counts_after(kernels, "nested") == [1, 1, 0]

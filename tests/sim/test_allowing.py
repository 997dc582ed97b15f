"""An allowed finding is a warning, the launch goes on, and nothing outside is touched."""

import numpy as np
import pytest
from helpers.kernels import fence, filled, findings, gm, kinds, ub

from ascot import asc, sim


def overrun(x):
    asc.data_copy(gm(x), filled(32), 32)


def test_an_error_says_how_to_allow_it():
    (finding,) = findings(overrun, np.zeros(8, np.float32))
    assert not finding.allowed
    assert "--allow out-of-bounds" in finding.fix
    assert "ascot: allow out-of-bounds" in finding.fix


def test_an_allowed_overrun_of_an_array_writes_only_inside_it():
    memory = np.zeros(32, np.float32)
    (finding,) = findings(overrun, memory[:8], allow=["out-of-bounds"])
    assert (finding.kind, finding.allowed) == ("out-of-bounds", True)
    assert memory.tolist() == [1] * 8 + [0] * 24


def test_an_allowed_overrun_of_a_buffer_leaves_its_neighbour_alone():
    def kernel():
        small, neighbour = ub(8), filled(8, 32)
        asc.duplicate(small, 5, 16)
        small.set_value(9, 5)
        fence()
        assert [neighbour.get_value(i) for i in range(8)] == [1] * 8
        assert small.get_value(7) == 5

    assert kinds(kernel, allow=["out-of-bounds"]) == ["out-of-bounds"] * 2


def test_what_an_allowed_overrun_reads_is_never_written():
    def kernel(x):
        local = ub(16)
        asc.data_copy(local, gm(x), 16)
        assert local.get_value(7) == 3
        local.get_value(8)

    x = np.full(16, 3, np.float32)[:8]
    assert kinds(kernel, x, allow=["out-of-bounds"]) == ["uninitialized"]


def test_a_comment_allows_only_its_own_line_and_kind():
    def kernel(also):
        ub(8).get_value(0)  # ascot: allow uninitialized
        if also:
            ub(8).get_value(1)  # ascot: allow race

    assert [each.allowed for each in findings(kernel, False)] == [True]
    assert [each.allowed for each in findings(kernel, True)] == [False]


@pytest.mark.parametrize("kind", ["deadlock", "no-such-kind"])
def test_other_kinds_cannot_be_allowed(kind):
    with pytest.raises(ValueError, match=kind):
        sim.Device(allow=[kind])


@pytest.mark.parametrize(
    ("size", "copied", "expected"),
    [
        (64, 64, []),
        (63, 64, ["padded-access"]),
        (64, 65, ["out-of-bounds"]),
        (33, 65, ["out-of-bounds"]),
    ],
)
def test_the_end_of_an_array_is_exact_to_the_byte(size, copied, expected):
    def kernel(x):
        asc.data_copy_pad(ub(128, 0, asc.uint8), gm(x), asc.DataCopyExtParams(1, copied))

    assert kinds(kernel, np.zeros(size, np.uint8)) == expected


@pytest.mark.parametrize("allow", [None, [1]])
def test_only_texts_can_be_allowed(allow):
    with pytest.raises(TypeError, match="allow takes kinds of findings"):
        sim.Device(allow=allow)

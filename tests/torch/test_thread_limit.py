from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
import torch

import ascot
import ascot.torch as at
from ascot import _native
from ascot.torch.threads import within_thread_limit


@pytest.fixture(autouse=True)
def restored():
    ours, theirs = ascot.get_num_threads(), torch.get_num_threads()
    ascot.set_num_threads(4)
    if ascot.get_num_threads() == 1:
        pytest.skip("this build has one thread")
    yield
    ascot.set_num_threads(ours)
    torch.set_num_threads(theirs)


@pytest.mark.parametrize(("ours", "theirs"), [(4, 1), (1, 4), (4, 2), (2, 2)])
def test_every_kernel_gets_the_lower_count(served, monkeypatch, ours, theirs):
    seen = {}
    for name in "masked_scatter", "masked_compact", "select", "sign":

        def spy(*args, name=name, kernel=getattr(_native, name)):  # noqa: B008
            seen[name] = ascot.get_num_threads()
            return kernel(*args)

        monkeypatch.setattr(_native, name, spy)
    ascot.set_num_threads(ours)
    torch.set_num_threads(theirs)
    x, mask = torch.ones(4, requires_grad=True), torch.ones(4, dtype=torch.bool)
    (at.masked_scatter(x, mask, x) + at.sign(x)).sum().backward()
    with pytest.raises(RuntimeError):
        at.masked_scatter(x, mask, x[:1])
    assert list(seen.values()) == [min(ours, theirs)] * 4
    assert ascot.get_num_threads() == ours


def test_overlapping_calls_leave_the_setting():
    torch.set_num_threads(1)
    together, seen = Barrier(4, timeout=30), []

    def kernel():
        together.wait()
        seen.append(ascot.get_num_threads())

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(within_thread_limit, [kernel] * 4))
    assert (seen, ascot.get_num_threads()) == ([1] * 4, 4)

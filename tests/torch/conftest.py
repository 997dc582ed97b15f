from collections import Counter

import pytest

from ascot.torch import crossover, kernels


@pytest.fixture
def calls(monkeypatch):
    """Counts the calls that reach each CPU kernel."""
    counts = Counter()

    def count(module, name):
        kernel = getattr(module, name)

        def counted(*args, **kwargs):
            counts[name] += 1
            return kernel(*args, **kwargs)

        monkeypatch.setattr(module, name, counted)

    count(kernels.scatter_cpu, "masked_scatter")
    count(kernels.scatter_cpu, "masked_compact")
    count(kernels.select_cpu, "select_with_bytes_mask")
    count(kernels.sign_cpu, "sign")
    return counts


@pytest.fixture
def served(monkeypatch, calls):
    """The same, with small calls served too."""
    always = crossover.Crossover(0, 0, 0)
    monkeypatch.setattr(crossover, "SCATTER", always)
    monkeypatch.setattr(crossover, "FILL", always)
    monkeypatch.setattr(crossover, "of_sign", lambda dtype, in_place: always)
    monkeypatch.setattr(crossover, "SMALLEST_ON_CPU", 0)
    monkeypatch.setattr(crossover, "SHORTEST_RUN", 0)
    return calls

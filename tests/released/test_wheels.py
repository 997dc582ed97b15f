"""The wheels here were built by ascot 0.1.0, from the projects in tests/catalog/format_1."""

import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import ascot
from ascot.catalog import installed

X = np.float16([1, -2, 3])


@pytest.fixture(autouse=True)
def _installed(tmp_path, monkeypatch):
    for wheel in Path(__file__).parent.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(tmp_path / "site")
    monkeypatch.syspath_prepend(tmp_path / "site")
    yield
    installed._load.cache_clear()
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__file__", "")).startswith(str(tmp_path)):
            del sys.modules[name]


def test_a_vendors_wheel_with_a_python_kernel(cli):
    total, kept = np.zeros_like(X), np.zeros(3, np.int64)
    vendor = ascot.aclnn.acme
    size, executor = vendor.scaled_sum_get_workspace_size(X, X, np.arange(3), 0, 0.5, total, kept)
    vendor.scaled_sum(None, size, executor)
    assert (total.tolist(), kept.tolist()) == ([2, -4, 6], [0, 1, 2])
    assert "passed" in cli("verify", "acme.scaled_sum", "--quick").out


def test_a_wheel_with_a_cpp_kernel(cli):
    assert ascot.get_operator("Doubled")(X).tolist() == [2, -4, 6]
    assert "BROKEN" not in cli("info").out

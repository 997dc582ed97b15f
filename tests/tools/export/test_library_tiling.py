"""A Python tiling that uses the library's host side, exported as calls of CANN's own functions."""

from pathlib import Path

import numpy as np
import pytest
from helpers.both_ways import import_text

import ascot
from ascot import sim
from ascot.tools.export.compiled import exported
from ascot.tools.export.folder import write_folder
from ascot.tools.export.sources import export_sources

X = np.random.default_rng(0).random((4, 64), np.float32)
EXPECTED = np.exp(X) / np.exp(X).sum(-1, keepdims=True)


@pytest.fixture(scope="module")
def operator(tmp_path_factory):
    text = Path(__file__).with_name("row_softmax.py").read_text()
    return import_text(tmp_path_factory.mktemp("export") / "row_softmax.py", text).OPERATOR


@pytest.mark.parametrize("soc", ["ascend910b", pytest.param("ascend950", marks=pytest.mark.slow)])
def test_both_tilings_agree_and_the_kernel_uses_them(operator, soc):
    with sim.Device(soc):
        np.testing.assert_allclose(exported(operator)(X), EXPECTED, rtol=1e-6)


@pytest.mark.slow
def test_the_folder_runs_and_refuses_what_the_library_refuses(operator, tmp_path):
    write_folder(tmp_path / "row_softmax", export_sources(operator, ["910b"]).files)
    folder = ascot.get_operator(tmp_path / "row_softmax")
    np.testing.assert_allclose(folder(X), EXPECTED, rtol=1e-6)
    with pytest.raises(ValueError, match="GetRmsNormTilingInfo refuses"):
        folder(np.zeros((1, 512), np.float32))

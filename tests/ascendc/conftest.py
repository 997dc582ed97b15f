import functools
import shutil
from pathlib import Path

import pytest

from ascot import ascendc

KERNELS = Path(__file__).with_name("kernels")


@pytest.fixture(scope="module", params=["g++", "clang++"])
def kernels(request):
    """Loads a file of kernels/, with each compiler in turn."""
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CXX", request.param)
        yield functools.cache(lambda name, **options: ascendc.load(KERNELS / name, **options))


@pytest.fixture
def load_text(tmp_path):
    """Loads source text from a file of its own."""

    def load(text, name="kernel.cpp", **options):
        (tmp_path / name).write_text(f'#include "kernel_operator.h"\n{text}\n')
        return ascendc.load(tmp_path / name, **options)

    return load

"""Gives each module that has a table of `CASES` its kernels, and their export."""

import pytest


def pytest_generate_tests(metafunc):
    if "number" in metafunc.fixturenames:
        ids = metafunc.module.CASES.ids
        metafunc.parametrize("number", range(len(ids)), ids=ids)


@pytest.fixture(scope="module")
def kernels(request, tmp_path_factory):
    return request.module.CASES.kernels(tmp_path_factory.mktemp("library"))


@pytest.fixture(scope="module")
def exported(kernels, tmp_path_factory):
    return kernels.compile(tmp_path_factory.mktemp("library") / "exported.cpp")

"""Each chip takes exactly the dtypes and the casts that Huawei's pages list."""

import itertools

import pytest
from helpers.documented import CASTS, DTYPES, UNLISTED_NONE_ON_A_950
from helpers.kernels import filled, findings, ub

from ascot import asc
from ascot.asc.registry import ENTRIES
from ascot.asc.vector import casts
from ascot.sim.soc import find_soc

SOCS = "ascend910b", "ascend310p", "ascend950"


@pytest.mark.parametrize("soc", SOCS)
def test_every_vector_call_has_its_pages_dtypes(soc):
    chip = find_soc(soc).architecture
    declared = {
        name: set(entry.dtypes[chip])
        for name, entry in ENTRIES.items()
        if ".vector." in entry.module and entry.dtypes and ("any",) not in entry.dtypes.values()
    }
    listed = {name: set(row) for name, row in DTYPES[chip].items() if "data_copy" not in name}
    assert declared == listed


@pytest.mark.parametrize("soc", SOCS)
def test_every_cast_has_its_pages_modes(soc):
    chip = find_soc(soc).architecture
    expected = {pair: set(modes) for pair, modes in CASTS[chip].items()}
    for pair in UNLISTED_NONE_ON_A_950 if soc == "ascend950" else ():
        expected[pair].add("CAST_NONE")
    assert {pair: set(modes) for pair, modes in casts.CASTS[chip].items()} == expected


@pytest.mark.parametrize(
    ("soc", "name"), list(itertools.product(SOCS, ["abs", "relu", "bitwise_not"]))
)
def test_a_call_refuses_the_dtypes_that_it_lacks(soc, name):
    def kernel(dtype):
        getattr(asc, name)(ub(32, 256, dtype), filled(64).reinterpret_cast(dtype), 32)

    everything = DTYPES[find_soc("ascend950").architecture]["add"]
    taken = {dtype for dtype in everything if not findings(lambda: kernel(dtype), soc=soc)}  # noqa: B023
    assert taken == set(DTYPES[find_soc(soc).architecture][name])

"""Every operator, instruction set and dtype against the reference."""

from contextlib import nullcontext

import pytest
from helpers.bits import small_thresholds

import ascot
from ascot.base.cpu import INSTRUCTION_SETS
from ascot.tools.verify.check import check_case
from ascot.tools.verify.targets import find_targets

NAMES = ["masked_scatter", "select_with_bytes_mask", "stateless_random_uniform", "sign"]
PAIRS = [(name, dtype) for name in NAMES for dtype in ascot.get_operator(name).dtypes["cpu"]]
SETTINGS = {
    "default": nullcontext,
    "streaming": lambda: small_thresholds(1),
    "threads": lambda: small_thresholds(3, interleaves=False),
}


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("isa", INSTRUCTION_SETS)
@pytest.mark.parametrize(("name", "dtype"), PAIRS, ids=str)
def test_matches_the_reference(name, dtype, isa, setting):
    operator = ascot.get_operator(name)
    (target,) = find_targets(operator, f"cpu:{isa}")
    cases = [case for case in target.cases if case.dtype == dtype]
    assert {len(case.shape) for case in cases} == set(range(9))
    with SETTINGS[setting]():
        for case in cases:
            assert check_case(operator, target, case) is None

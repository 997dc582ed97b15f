"""The cases of `ascot verify`, through the Triton kernels."""

import math

import pytest

import ascot
from ascot.runtime.cuda.transfer import on_arrays
from ascot.tools.generated_cases import generate_cases
from ascot.tools.verify.check import check_case
from ascot.tools.verify.targets import Target

NAMES = ["masked_scatter", "select_with_bytes_mask", "stateless_random_uniform", "sign"]
PAIRS = [(name, dtype) for name in NAMES for dtype in ascot.get_operator(name).dtypes["cpu"]]


def check(name, choose):
    operator = ascot.get_operator(name)
    cases = choose(generate_cases(operator.dtypes["cpu"], streaming=False))
    target = Target("cuda", cases, on_arrays(operator))
    assert len(cases) > 30
    for case in cases:
        assert check_case(operator, target, case) is None


@pytest.mark.parametrize("name", NAMES)
def test_a_sample_matches_the_reference(name):
    def sample(cases):
        small = [case for case in cases if math.prod(case.shape) < 20_000]
        return small[:: len(small) // 50]

    check(name, sample)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "dtype"), PAIRS, ids=str)
def test_every_case_matches_the_reference(name, dtype):
    check(name, lambda cases: [case for case in cases if case.dtype == dtype])

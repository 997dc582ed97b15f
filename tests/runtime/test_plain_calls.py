"""The compiled path for plain arguments, against the reference behind the checks in Python."""

import math

import numpy as np
import pytest
import torch
from helpers.bits import assert_same_bits

import ascot
from ascot import _native
from ascot.base.arrays import as_array, as_tensor
from ascot.base.dtypes import REAL_DTYPES
from ascot.runtime.inputs import eager_torch

EDGES = [
    sign * 2**bits + step
    for bits in (0, 7, 8, 15, 16, 31, 32, 63, 64)
    for sign in (1, -1)
    for step in (-1, 0)
]
FLOATS = [0.5, -0.0, 2.0, 65504.0, 65519.0, 65520.0, 3.39e38, 3.4e38, 1e39, math.inf, math.nan]


def outcome(function, *arguments, **options):
    try:
        result = as_array(function(*arguments, **options), "test", "the result")
    except (TypeError, ValueError) as error:
        return type(error), str(error)
    return result.dtype, result.shape, result.tobytes()


def assert_as_checked(function, *arguments):
    assert outcome(function, *arguments) == outcome(function, *arguments, backend="reference")


@pytest.mark.parametrize("dtype", REAL_DTYPES, ids=str)
@pytest.mark.parametrize("wrap", [np.asarray, as_tensor])
def test_results_and_errors_are_those_of_the_checked_path(dtype, wrap):
    x = wrap(np.arange(-3, 3).reshape(2, 3).astype(dtype))
    mask = wrap(np.array([1, 0, 2], np.int16))
    assert _native.plain_sign(x, None, eager_torch) is not None
    assert _native.plain_select(1, x, mask, None, eager_torch) is not None
    assert _native.plain_scatter(x, mask, x, None, eager_torch) is not None
    assert_as_checked(ascot.sign, x)
    for scalar in EDGES + FLOATS:
        assert_as_checked(ascot.select_with_bytes_mask, x, scalar, mask)
        assert_as_checked(ascot.select_with_bytes_mask, scalar, x, mask)
    for flags in (mask, mask[:2], mask[:1], mask[None, None], mask * 1.0, x):
        for updates in (x, x[0], x[:0], mask):
            assert_as_checked(ascot.masked_scatter, x, flags, updates)


@pytest.mark.parametrize("shape", [5, (), (2, 3), (0, 3), -1, (2, -1), True, (2**40, 2**40), 2.0])
def test_uniform_is_that_of_the_checked_path(shape):
    for seed, offset in [
        (1, 2),
        (2**64 - 1, 2**64 - 1),
        (2**64, 0),
        (-1, 0),
        (True, 0),
        (0, 2**64),
    ]:
        assert_as_checked(ascot.stateless_random_uniform, shape, seed, offset)


def test_a_write_to_a_tensor_is_counted_and_a_refused_one_is_not():
    x, mask = torch.zeros(2, 32), torch.tensor([[False], [True]]).expand(2, 32)
    assert _native.plain_scatter(x, mask, torch.ones(31), x, eager_torch) is None
    assert (x._version, x.sum()) == (0, 0)
    assert _native.plain_scatter(x, mask, torch.ones(32), x, eager_torch) is x
    assert (x._version, x.sum(1).tolist()) == (1, [0, 32])


@pytest.mark.parametrize("kept_bytes", [0, 16, 4 * 4096 - 1])
@pytest.mark.parametrize("view", [lambda t: t, lambda t: t[8:], lambda t: t.view(64, 64).T])
def test_a_shrunk_storage_is_refused_in_every_place(kept_bytes, view):
    short = view(torch.ones(4096, dtype=torch.int32))
    whole = torch.ones_like(short)
    short.untyped_storage().resize_(kept_bytes)
    for call in (
        lambda: ascot.sign(short),
        lambda: ascot.sign(whole, out=short),
        lambda: ascot.masked_scatter(whole, short, whole),
        lambda: ascot.masked_scatter(whole, whole, short),
        lambda: ascot.select_with_bytes_mask(0, short, whole),
        lambda: ascot.get_operator("sign")(short),
    ):
        with pytest.raises(ValueError, match="storage that was freed or shrunk"):
            call()


@pytest.mark.parametrize("backend", [None, "reference", "sim"])
@pytest.mark.parametrize("source", [torch.tensor(2.5), np.array(2.5, np.float32)])
@pytest.mark.parametrize(("flag", "expected"), [(False, 5), (True, 2.5)])
def test_a_python_number_is_the_scalar_beside_an_array_with_no_axes(
    backend, source, flag, expected
):
    result = ascot.select_with_bytes_mask(5, source, np.array(flag), backend=backend)
    assert (type(result), result.dtype, result.shape) == (type(source), source.dtype, ())
    assert result == expected


@pytest.mark.parametrize("size", [0, 1, 5, 12, 13, 36])
def test_strided_updates_of_33_dimensions(size):
    updates = np.arange(72.0).reshape(3, *[1] * 30, 4, 6)[..., ::2]
    result = ascot.masked_scatter(np.zeros(size), np.ones(size, bool), updates)
    assert_same_bits(result, np.arange(size) * 2.0)

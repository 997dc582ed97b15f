"""Arrays that touch a page which may not be accessed. A stray access kills the test run."""

import ctypes
import mmap

import numpy as np
import pytest
from helpers.bits import assert_same_bits

import ascot
from ascot.base.cpu import INSTRUCTION_SETS, instruction_set
from ascot.ops.masked_scatter.cpu import masked_compact

PAGE = mmap.PAGESIZE
SIZES = [*range(1, 131), 255, 257, 2047, 2049, 4100]
mprotect = ctypes.CDLL(None).mprotect
mprotect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


def pages(count):
    return np.frombuffer(mmap.mmap(-1, count * PAGE), np.uint8)


def forbid(memory):
    assert mprotect(memory.ctypes.data, memory.nbytes, 0) == 0


@pytest.fixture(params=["end", "start"])
def guarded(request):
    def place(array):
        memory = pages(array.nbytes // PAGE + 3)
        forbid(memory[:PAGE])
        forbid(memory[-PAGE:])
        start = PAGE if request.param == "start" else len(memory) - PAGE - array.nbytes
        copy = memory[start : start + array.nbytes].view(array.dtype)
        copy[...] = array
        return copy

    return place


@pytest.fixture(autouse=True, params=INSTRUCTION_SETS)
def isa(request):
    with instruction_set(request.param):
        yield


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8"])
def test_masked_operators_and_sign_stay_inside(dtype, guarded):
    rng = np.random.default_rng(0)
    for size in SIZES:
        truth = rng.random(size) < rng.choice([0.1, 0.5, 1])
        x, out = guarded(rng.integers(-99, 99, size, dtype)), guarded(np.zeros(size, dtype))
        mask = guarded(truth.astype(rng.choice(["?", "?", "i4"])))
        updates = guarded(rng.integers(-99, 99, truth.sum(), dtype))
        expected = x.copy()
        expected[truth] = updates
        assert_same_bits(ascot.masked_scatter(x, mask, updates, out=out), expected)
        assert_same_bits(ascot.select_with_bytes_mask(x, 5, mask, out=out), np.where(truth, 5, x))
        assert_same_bits(ascot.sign(x, out=out), np.sign(x))
        masked_compact(x, mask, updates)
        assert_same_bits(updates, x[truth])


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_uniform_stays_inside(dtype, guarded):
    expected = ascot.stateless_random_uniform(max(SIZES), 1, dtype=dtype, backend="reference")
    for size in SIZES:
        out = ascot.stateless_random_uniform(size, 1, out=guarded(np.zeros(size, dtype)))
        assert_same_bits(out, expected[:size])


@pytest.mark.parametrize("columns", [PAGE, PAGE - 100])
def test_in_place_a_row_mask_touches_only_its_rows(columns):
    x = pages(600).reshape(600, PAGE)
    mask = np.arange(600)[:, None] % 3 == 1
    for row in x[0::3], x[2::3]:
        for page in row:
            forbid(page)
    x = x[:, :columns]
    ascot.masked_scatter(x, mask, np.full((200, columns), 7, np.uint8), out=x)
    assert (x[1::3] == 7).all()
    ascot.select_with_bytes_mask(x, 9, mask, out=x)
    assert (x[1::3] == 9).all()

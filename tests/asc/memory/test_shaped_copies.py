"""The copies that change a layout, and the calls that fill GM, against NumPy's indexing."""

import numpy as np
import pytest
from helpers.kernels import Event, fence, gm, kinds, order, queue, ub

from ascot import asc


def loaded(copy, x, size, soc="ascend910b"):
    """Return `size` elements of UB, which start as -1, after `copy(ub, gm)`."""

    def kernel(x, y):
        tile = ub(size, 0, x.dtype)
        asc.duplicate(tile, -1, size)
        fence()
        copy(tile, gm(x))
        fence()
        asc.data_copy(gm(y), tile, size)

    y = np.zeros(size, x.dtype)
    assert kinds(kernel, x, y, soc=soc) == []
    return y


def stored(copy, x, size):
    """Return `size` elements of GM, which start as -1, after `copy(gm, ub)`."""

    def kernel(x, y):
        tile = ub(len(values), 0, x.dtype)
        asc.data_copy(tile, gm(x), len(values))
        fence()
        copy(gm(y), tile)

    values, y = x.ravel(), np.full(size, -1, x.dtype)
    assert kinds(kernel, values, y) == []
    return y


def test_a_slice_goes_in_and_out():
    x = np.arange(3 * 87, dtype=np.float32).reshape(3, 87)
    columns = [*range(16, 40), *range(47, 71)]
    in_gm = [asc.SliceInfo(16, 70, 7, 3, 87), asc.SliceInfo(0, 2, 1, 1, 3)]
    in_ub = [asc.SliceInfo(0, 47, 0, 3, 48), asc.SliceInfo(0, 1, 0, 1, 2)]
    tile = loaded(lambda dst, src: asc.data_copy(dst, src, in_ub, in_gm, 2), x, 96)
    assert np.array_equal(tile.reshape(2, 48), x[::2, columns])

    expected = np.full_like(x, -1)
    expected[::2, columns] = x[::2, columns]
    y = stored(lambda dst, src: asc.data_copy(dst, src, in_gm, in_ub, 2), tile, x.size)
    assert np.array_equal(y, expected.ravel())


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_nd_to_nz_makes_columns_of_one_block_and_pads_them_with_zeros(dtype):
    lanes, x = 32 // np.dtype(dtype).itemsize, np.arange(1, 241, dtype=dtype).reshape(2, 4, 30)
    columns = -(-20 // lanes)
    params = asc.Nd2NzParams(2, 4, 20, 120, 30, 4, 1, 4 * columns * lanes)
    padded = np.pad(x[..., :20], [(0, 0), (0, 0), (0, columns * lanes - 20)])
    expected = padded.reshape(2, 4, columns, lanes).transpose(0, 2, 1, 3).ravel()
    tile = loaded(lambda dst, src: asc.data_copy(dst, src, params), x, expected.size)
    assert np.array_equal(tile, expected)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_nz_to_nd_reads_columns_of_16(dtype):
    x = np.arange(512, dtype=dtype).reshape(2, 2, 8, 16)
    params = asc.Nz2NdParamsFull(2, 8, 32, 1, 8, 32, 256)
    y = stored(lambda dst, src: asc.data_copy(dst, src, intri_params=params), x, 512)
    assert np.array_equal(y, x.transpose(0, 2, 1, 3).ravel())


def test_loop_mode_repeats_a_copy_until_it_is_reset():
    def copy(dst, src):
        path = asc.DataCopyMVType.OUT_TO_UB
        asc.set_loop_mode_para(asc.LoopModeParams(2, 3, 40, 32, 120, 64), path)
        asc.data_copy_pad(dst, src, asc.DataCopyExtParams(1, 32))
        asc.reset_loop_mode_para(path)
        asc.data_copy_pad(dst[48:], src, asc.DataCopyExtParams(1, 32))

    x = np.arange(90, dtype=np.int32).reshape(3, 3, 10)
    expected = [*x[:, :2, :8].ravel(), *range(8), *[-1] * 8]
    assert loaded(copy, x, 64, "ascend950").tolist() == expected


@pytest.mark.parametrize("fill", [asc.init_global_memory, asc.init_output])
@pytest.mark.parametrize("size", [0, 5, 40_003])
def test_filling_gm_sets_exactly_its_elements(fill, size):
    x = np.zeros(size + 2, np.float32)
    assert kinds(lambda x: fill(gm(x)[1:], size, 2.5), x) == []
    assert x.tolist() == [0, *[2.5] * size, 0]


@pytest.mark.parametrize(("second", "expected"), [(1, []), (2, ["race"])])
def test_a_second_fill_needs_an_event_only_for_another_value(second, expected):
    def kernel(x):
        asc.init_global_memory(gm(x), 8, 1)
        asc.init_global_memory(gm(x)[8:], 8, second)

    assert kinds(kernel, np.zeros(16, np.int32)) == expected


@pytest.mark.parametrize(("waits", "expected"), [(True, []), (False, ["race"])])
def test_a_fill_works_in_the_bytes_of_later_buffers(waits, expected):
    def kernel(x, y):
        pipe = asc.TPipe()
        asc.init_global_memory(gm(y), 8, 0)
        if waits:
            order(Event.MTE3_MTE2)
        que = queue(pipe, asc.TPosition.VECIN, 1, 32)
        asc.data_copy(tile := que.alloc_tensor(asc.int32), gm(x), 8)
        que.free_tensor(tile)

    assert kinds(kernel, np.zeros(8, np.int32), np.ones(8, np.int32)) == expected

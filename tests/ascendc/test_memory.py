"""The memory calls whose C++ is more than a message to Python."""

import numpy as np
import pytest

from ascot import sim

X = np.arange(32, dtype=np.int32)
MATRIX = X[:12].reshape(3, 4)
CASES = {
    "pad_from_the_register": [-7, 0, 1, -7, -7, -7, -7, -7],
    "compact_rows": X[:15].reshape(3, 5)[:, :3],
    "compact_rows_in_a_loop": [0, 1, 2, 5, 6, 7, -1, -1, 16, 17, 18, 21, 22, 23, -1, -1],
    "transposed_and_padded": np.pad(MATRIX.T, [(0, 1), (1, 2)], constant_values=-1),
    "edges_repeated": np.pad(MATRIX, 1, "edge"),
    "slice_by_shape_info": X[:30].reshape(3, 10)[1:, 1:9],
    "atomic_sum": 100 + X.reshape(4, 8).sum(axis=0),
    "wait_for_the_last_core": X[:8],
    "spill_and_fetch": X[:8],
    "store_config": [2, 0],
    "tensors_of_a_trait": X[8:16] + 9,
    "indices_of_coordinates": [33, 129],
    "addresses_in_pools": [0, 96, 160, 256, 512],
}
BLOCKS = {"atomic_sum": 4, "wait_for_the_last_core": 3}


@pytest.mark.parametrize("name", CASES)
def test_result(kernels, name):
    y, expected = np.zeros(32, np.int32), np.ravel(CASES[name])
    with sim.Device("ascend950"):
        launch = getattr(kernels("memory.cpp"), name)[BLOCKS.get(name, 1)](X, y)
    assert launch.warnings == []
    assert y[: expected.size].tolist() == expected.tolist()


def test_only_the_ext_record_converts_its_padding(kernels):
    x, y = np.full(4, 5, np.float16), np.zeros(32, np.float16)
    kernels("memory.cpp").pad_with_bits[1](x, y)
    assert y.tolist() == [5] * 4 + [1] * 12 + [5] * 4 + [3] * 12


@pytest.mark.parametrize("tags", [(2, 2), (0, 1)], ids=["counts", "indices"])
def test_a_list_of_tensors(kernels, tags):
    shapes = [2 | tags[0] << 32, 3, 4, 2 | tags[1] << 32, 4, 5]
    words = np.array([56, *shapes, X.ctypes.data, X[12:].ctypes.data], np.uint64)
    read, y = kernels("memory.cpp").read_a_list[1], np.zeros(5, np.int32)
    read(words, X, y, 1)
    assert y.tolist() == [2, 2, 4, 5, 12]
    with pytest.raises(sim.KernelError, match="no tensor of this index"):
        read(words, X, y, 2)


def test_a_tensor_is_saved_to_a_file(kernels, tmp_path, monkeypatch):
    module, y = kernels("memory.cpp"), np.ones(2, np.int32)
    monkeypatch.chdir(tmp_path)
    module.save_a_tensor[1](X, y)
    assert y.tolist() == [0, -1]
    assert np.fromfile("tile.bin", np.int32).tolist() == X[:8].tolist()

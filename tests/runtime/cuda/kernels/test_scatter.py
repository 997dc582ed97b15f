"""Each path of scatter and of its compaction, against NumPy's boolean indexing."""

import numpy as np
import pytest
import torch
from helpers.gpu import DEVICE, assert_holds, there

import ascot
from ascot.ops.masked_scatter import gpu

# x's shape and dtype, the mask's shape and dtype, and the share of it that is true.
LAYOUTS = {
    "one tile": ((100,), "f4", (100,), "?", 0.5),
    "several count programs": ((17_001,), "f2", (17_001,), "?", 0.5),
    "empty tiles": ((9000,), "i8", (9000,), "i4", 0.0004),
    "rows": ((9, 264), "f4", (9, 1), "?", 0.5),
    "odd rows": ((7, 1027), "i1", (7, 1), "i8", 0.5),
    "rows of several tiles": ((2, 2, 2100), "i8", (2, 2, 1), "u2", 0.7),
    "short rows": ((700, 6), "f4", (700, 1), "?", 0.5),
    "columns": ((3, 2500), "f2", (2500,), "u1", 0.5),
    "middle axis": ((3, 5, 300), "f4", (1, 5, 1), "?", 0.5),
    "one value": ((3000,), "i2", (), "?", 1),
}


def draw(layout):
    shape, dtype, mask_shape, mask_dtype, density = layout
    rng = np.random.default_rng(1)
    mask = np.asarray(rng.random(mask_shape) < density).astype(mask_dtype)
    places = np.flatnonzero(np.broadcast_to(mask, shape))
    assert len(places) > 1
    return rng.integers(-100, 0, shape).astype(dtype), mask, places


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("share", [1, 0.6])
@pytest.mark.parametrize("name", LAYOUTS)
def test_scatter(name, share, in_place):
    x, mask, places = draw(LAYOUTS[name])
    places = places[: int(share * len(places))]
    updates = (np.arange(len(places)) % 101).astype(x.dtype)
    tensor = there(x)
    result = ascot.masked_scatter(
        tensor,
        there(mask),
        there(updates),
        check="exact" if share == 1 else "none",
        out=tensor if in_place else None,
        backend="cuda",
    )
    x.reshape(-1)[places] = updates
    assert_holds(result, x)


@pytest.mark.parametrize("share", [0.6, 3])
@pytest.mark.parametrize("name", LAYOUTS)
def test_compaction_fills_its_output_and_no_more(name, share):
    x, mask, places = draw(LAYOUTS[name])
    capacity = int(share * len(places))
    memory = there(np.ones(capacity + 32, x.dtype))
    gpu.masked_compact(there(x), there(mask), memory[16:-16])
    selected = np.pad(x.reshape(-1)[places], (0, capacity))[:capacity]
    assert_holds(memory, np.pad(selected, 16, constant_values=1))


def test_compaction_of_nothing_gives_zeros():
    out = there([1, 1], "f4")
    gpu.masked_compact(there([], "f4"), there([], "?"), out)
    assert_holds(out, np.zeros(2, "f4"))


def test_rows_in_several_counted_tiles(monkeypatch):
    monkeypatch.setattr(gpu, "_COUNTED_ROWS", 4)
    monkeypatch.setattr(gpu, "_COUNT_SPAN_BYTES", 16)
    monkeypatch.setattr(gpu, "_plan", gpu._plan.__wrapped__)
    x, mask, places = draw(((37, 256), "f4", (37, 1), "?", 0.5))
    updates = np.arange(len(places), dtype="f4")
    result = ascot.masked_scatter(*map(there, (x, mask, updates)), check="exact", backend="cuda")
    x.reshape(-1)[places] = updates
    assert_holds(result, x)


@pytest.mark.parametrize("tiles", [2, 1025, 70_001])
def test_the_scan_passes_32_bits(tiles):
    counts = np.random.default_rng(0).integers(0, 2**17, tiles)
    ends = there(np.zeros(tiles, np.int64))
    gpu._plan_scan(tiles)(ends.device, (there(counts), ends))
    assert_holds(ends, np.cumsum(counts))


@pytest.mark.parametrize(
    ("check", "rows", "counts"), [("enough", 2, "768 .* 512"), ("exact", 4, "768 .* 1024")]
)
def test_a_wrong_count_is_refused_and_nothing_written(check, rows, counts):
    x, mask = there(np.zeros((4, 256), "f4")), there([[1], [0], [1], [1]], "?")
    updates = torch.ones(rows, 256, device=DEVICE)
    with pytest.raises(ValueError, match=counts):
        ascot.masked_scatter(x, mask, updates, check=check, out=x, backend="cuda")
    assert not x.any()
    assert x._version == 0


def test_the_device_side_check_passes_exactly_enough():
    x = there([0, 0, 0], "f4")
    gpu.masked_scatter(x, there([1, 0, 1], "?"), there([1, 2], "f4"), x, check="assert")
    assert_holds(x, np.float32([1, 0, 2]))


@pytest.mark.skipif(
    DEVICE == "cuda", reason="a failed assert on a GPU ends the process's use of it"
)
def test_the_device_side_check_fails_one_short():
    x = there([0, 0, 0], "f4")
    with pytest.raises(RuntimeError, match="selects more elements"):
        gpu.masked_scatter(x, there([1, 0, 1], "?"), there([1], "f4"), x, check="assert")

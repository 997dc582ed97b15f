"""`asc.adv.select_with_bytes_mask`, and the specification's sample kernel around it."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers.kernels import VECIN, VECOUT, findings, gm, in_ub, marked_line, queue, ub

from ascot import asc

select = asc.adv.select_with_bytes_mask
Info = asc.adv.SelectWithBytesMaskShapeInfo
tmp_size = asc.adv.get_select_with_bytes_mask_max_min_tmp_size
EXAMPLE = json.loads((Path(__file__).parents[2] / "ops/vectors/select.json").read_text())
SCRATCH_ADDRESS = 131_072


@pytest.mark.parametrize("soc", ["ascend910b", "ascend310p"])
@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("mask_dtype", ["bool", "u1", "i1", "u2", "i2", "u4", "i4"])
@pytest.mark.parametrize(
    ("rows", "columns", "mask_columns"), [(2, 16, 32), (3, 1504, 1504), (3, 1488, 1536)]
)
@pytest.mark.parametrize("reuse", [True, False])
def test_any_scratch_in_either_order(soc, dtype, mask_dtype, rows, columns, mask_columns, reuse):
    rng = np.random.default_rng(0)
    x = rng.random((rows, columns)).astype(dtype)
    size = np.dtype(mask_dtype).itemsize
    bit = rng.integers(0, min(8 * size, 31), (rows, mask_columns))
    mask = (rng.integers(0, 2, bit.shape) << bit).astype(mask_dtype)
    truth = mask[:, :columns] != 0
    greatest, least = tmp_size(x.shape, mask.shape, size, reuse)
    for scalar_first, scratch in [
        (False, least),
        (True, (least + greatest) // 2),
        (False, greatest),
    ]:

        def compute(values, mask, scalar_first=scalar_first, scratch=scratch):
            sources = (np.nan, values) if scalar_first else (values, np.nan)
            tmp = ub(scratch, SCRATCH_ADDRESS, asc.uint8)
            select(values, *sources, mask, tmp, Info(rows, columns, mask_columns), reuse)

        y, mask_after = in_ub(compute, x, mask, soc=soc)
        np.testing.assert_array_equal(y, np.where(truth != scalar_first, np.nan, x))
        if not reuse or columns == mask_columns or soc == "ascend310p":
            np.testing.assert_array_equal(mask_after, mask)


@pytest.mark.parametrize(
    ("arguments", "sizes"),
    [
        (((2, 32), (2, 32), 1), (1024, 1024)),
        (((2, 16), (2, 32), 1, False), (1056, 1056)),
        (((10, 1000), (10, 1008), 4), (20544, 8704)),
        (((10, 1000), (10, 1008), 4, False), (60544, 48704)),
    ],
)
def test_scratch_sizes(arguments, sizes):
    assert tmp_size(*arguments) == sizes


@pytest.mark.parametrize(
    ("values", "masks", "scratch", "info", "message"),
    [
        (64, 64, 1024, (3, 32, 32), "the source's size"),
        (64, 96, 1024, (2, 32, 32), "the mask's size"),
        (128, 64, 1024, (2, 64, 32), "at least src_last_axis"),
        (16, 64, 1024, (2, 8, 32), "float16 source must be a multiple of 32 bytes"),
        (32, 32, 1024, (2, 16, 16), "uint8 mask must be a multiple of 32 bytes"),
        (64, 64, 992, (2, 32, 32), "needs 1024 bytes"),
    ],
)
def test_a_broken_rule_is_reported_at_the_call(values, masks, scratch, info, message):
    def kernel():
        x, mask = ub(values, 0, asc.float16), ub(masks, 1024, asc.uint8)
        select(x, x, 0, mask, ub(scratch, 2048, asc.uint8), Info(*info))  # here

    (finding,) = findings(kernel)
    assert (finding.kind, finding.line) == ("invalid-argument", marked_line(kernel))
    assert message in finding.message


def sample_kernel(x, mask, y, in_place):
    pipe = asc.TPipe()
    x_queue, mask_queue = queue(pipe, VECIN, 1, 128), queue(pipe, VECIN, 1, 64)
    y_queue = queue(pipe, VECOUT, 1, 128)
    for que, pointer in ((x_queue, x), (mask_queue, mask)):
        tile = que.alloc_tensor(pointer.dtype)
        asc.data_copy(tile, gm(pointer), 64)
        que.enque(tile)
    x_tile, mask_tile = x_queue.deque(x.dtype), mask_queue.deque(mask.dtype)
    y_tile = x_tile if in_place else y_queue.alloc_tensor(y.dtype)
    select(y_tile, x_tile, EXAMPLE["src1"], mask_tile, ub(1024, 4096, asc.uint8), Info(2, 32, 32))
    if not in_place:
        y_queue.enque(y_tile)
        y_tile = y_queue.deque(y.dtype)
    asc.data_copy(gm(y), y_tile, 64)  # here
    if not in_place:
        y_queue.free_tensor(y_tile)
    x_queue.free_tensor(x_tile)
    mask_queue.free_tensor(mask_tile)


def test_the_sample_kernel_races_until_it_uses_its_output_queue():
    x, mask = np.float16(EXAMPLE["src0"]), np.bool_(EXAMPLE["mask"])
    y = np.zeros_like(x)
    (race,) = findings(sample_kernel, x, mask, y, True)
    assert (race.kind, race.line) == ("race", marked_line(sample_kernel))
    assert findings(sample_kernel, x, mask, y, False) == []
    np.testing.assert_array_equal(y, np.float16(EXAMPLE["dst"]))

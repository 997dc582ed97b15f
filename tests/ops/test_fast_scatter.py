"""MaskedScatter's fast kernel: its bits, its tiling, its export and its modelled speed."""

import numpy as np
import pytest
from helpers.bits import assert_same_bits
from hypothesis import given, settings
from hypothesis import strategies as st

import ascot
from ascot import asc, sim
from ascot.record.signatures import leading_dtypes
from ascot.record.variants import with_variant
from ascot.runtime.simulated import run_on_device
from ascot.tools.export.compiled import exported
from ascot.tools.tiling import plan_first_launch

SPEC = ascot.get_operator("masked_scatter")
FAST = with_variant(SPEC, "fast")
DTYPES = leading_dtypes(FAST, "ascend910b")
WIDTHS = ["int8", "bfloat16", "float32", "int64"]
# Room for tiles of 256 lanes.
SMALL_UB = 13_312


def any_bits(count, dtype, seed):
    dtype = np.dtype(dtype)
    rng = np.random.default_rng(seed)
    return (
        rng.integers(2 if dtype.kind == "b" else 256, size=count * dtype.itemsize)
        .astype(np.uint8)
        .view(dtype)
    )


def scatter(mask, dtype, updates=None, operator=FAST, **device_options):
    """Checks the bits and that there is no finding, and returns the launch."""
    places = np.flatnonzero(mask)
    x = any_bits(mask.size, dtype, 1)
    source = any_bits(places.size if updates is None else updates, dtype, 2)
    expected, out = x.copy(), np.zeros_like(x)
    expected[places[: source.size]] = source[: places.size]
    run_on_device(operator, device := sim.Device(**device_options), x, mask, source, out)
    assert_same_bits(out, expected)
    (launch,) = device.launches
    assert launch.warnings == []
    return launch


def random_mask(size, density=0.5):
    """True is any non-zero byte."""
    rng = np.random.default_rng(size)
    return ((rng.random(size) < density) * rng.integers(1, 256, size)).astype(np.uint8)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_full_tiles_of_every_dtype_without_auto_sync(dtype):
    scatter(random_mask(20_011), dtype, cores=2, auto_sync=False)


@pytest.mark.parametrize("dtype", WIDTHS)
def test_the_greatest_offset_fits(dtype):
    scatter(np.arange(4096) > 0, dtype, cores=1)


@settings(max_examples=80)
@given(
    runs=st.lists(
        st.tuples(st.integers(1, 700), st.sampled_from([0, 0.05, 0.5, 1])), min_size=1, max_size=5
    ),
    dtype=st.sampled_from(WIDTHS),
    supplied=st.sampled_from([0, 0.3, 0.99, 1, 1.5]),
    cores=st.integers(1, 4),
)
def test_any_mix_of_tiles_and_any_number_of_updates(runs, dtype, supplied, cores):
    mask = np.concatenate([random_mask(*run) for run in runs])
    updates = int(np.count_nonzero(mask) * supplied)
    scatter(mask, dtype, updates, cores=cores, ub_bytes=SMALL_UB, auto_sync=False)


@pytest.mark.parametrize("size", [1, 2, 3, 16, 17, 513])
def test_short_tensors(size):
    scatter(np.arange(size) % 3 == 0, "float16")


def test_all_cores():
    assert scatter(random_mask(48 * 512 - 5), "float32", 9000).blocks == 48


@pytest.mark.parametrize(
    ("size", "dtype", "per_core", "tile", "blocks"),
    [
        # ceil(2^22 / 48) is 87,382, which rounds up to 171 times 512.
        (2**22, "float32", 87_552, 4096, 48),
        (2**22, "int64", 87_552, 2048, 48),
        (1025, "int8", 512, 4096, 3),
    ],
)
def test_tiling_worked_out_by_hand(size, dtype, per_core, tile, blocks):
    tiling = plan_first_launch(FAST, sim.Device(), (size,), np.dtype(dtype)).tiling
    assert (tiling.data.per_core, tiling.data.tile, tiling.blocks) == (per_core, tile, blocks)
    assert tiling.workspace_bytes == 32 * (blocks - 1)


@pytest.mark.parametrize("dtype", WIDTHS)
def test_the_budget_shown_is_what_the_kernel_lays_out(dtype, monkeypatch):
    sizes, init_buffer = [], asc.TPipe.init_buffer

    def spy(pipe, user, *counts):
        sizes.append(np.prod(counts))
        init_buffer(pipe, user, *counts)

    monkeypatch.setattr(asc.TPipe, "init_buffer", spy)
    scatter(random_mask(100), dtype)
    buffers = plan_first_launch(FAST, sim.Device(), (100,), np.dtype(dtype)).layout.buffers
    assert sum(sizes) == sum(buffers.values())


@pytest.fixture(scope="module")
def in_cpp(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCOT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield exported(FAST, "ascend910b")


@pytest.mark.parametrize(
    "dtype",
    [pytest.param(d, marks=[] if str(d) in WIDTHS else pytest.mark.slow) for d in DTYPES],
    ids=str,
)
def test_the_export_has_the_same_bits_and_cycles(in_cpp, dtype):
    mask = np.concatenate([random_mask(9001), np.ones(9000, np.uint8), random_mask(9002)])
    cpp, python = (
        scatter(mask, dtype, 17_000, operator, cores=3, auto_sync=False)
        for operator in (in_cpp, FAST)
    )
    assert cpp.cycles == python.cycles


@pytest.mark.parametrize("size", [2**18, pytest.param(2**22, marks=pytest.mark.slow)])
def test_float32_takes_a_fifteenth_of_the_specified_kernels_modelled_cycles(size):
    mask = random_mask(size)
    assert 15 * scatter(mask, "float32").cycles <= scatter(mask, "float32", None, SPEC).cycles

"""The four Ascend kernels, through the public functions."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from helpers.bits import assert_same_bits

import ascot
from ascot import asc, sim
from ascot.catalog.registry import operator_names
from ascot.ops.masked_scatter import kernel as scatter_kernel
from ascot.ops.stateless_random_uniform import tiling as uniform_tiling
from ascot.record.case import Case
from ascot.record.signatures import leading_dtypes
from ascot.tools.tiling import plan_first_launch
from ascot.tools.verify.check import check_case
from ascot.tools.verify.targets import find_targets

VECTORS = Path(__file__).parent / "vectors"
OPERATORS = [ascot.get_operator(name) for name in operator_names()]
ON_SOCS = [pytest.param(op, soc, id=f"{op.name}-{soc}") for op in OPERATORS for soc in op.socs]


def assert_clean(operator, device, case):
    (target,) = find_targets(operator, soc=device.soc.name, quick=True)
    arguments = operator.cases(case)
    arguments.pop("out", None)
    expected = operator.reference(**arguments)
    out = np.zeros_like(expected)
    with device:
        target.run(**arguments, out=out)
    assert_same_bits(out, expected)
    assert device.launches


@pytest.mark.parametrize(("operator", "soc"), ON_SOCS)
def test_the_smaller_verify_cases_pass(operator, soc):
    (target,) = find_targets(operator, soc=soc)
    assert len(target.cases) == 200
    assert {case.dtype for case in target.cases} == set(leading_dtypes(operator, soc))
    for case in target.cases:
        if np.prod(case.shape) <= 20_000:
            assert check_case(operator, target, case) is None


@pytest.mark.slow
@pytest.mark.parametrize(("operator", "soc"), ON_SOCS)
def test_every_verify_case_passes(operator, soc):
    (target,) = find_targets(operator, soc=soc)
    assert not any(check_case(operator, target, case) for case in target.cases)


@pytest.mark.parametrize(("operator", "soc"), ON_SOCS)
def test_every_core_count(operator, soc):
    dtypes = leading_dtypes(operator, soc)
    for cores in range(1, sim.Device(soc).cores + 1):
        case = Case((7, 331), dtypes[cores % len(dtypes)], seed=cores)
        assert_clean(operator, sim.Device(soc, cores=cores), case)


@pytest.mark.parametrize(("operator", "soc"), ON_SOCS)
def test_many_tiles_in_a_small_ub_without_auto_sync(operator, soc):
    for dtype in leading_dtypes(operator, soc):
        ub_bytes = 120_032 if operator.name == "masked_scatter" else 20_064
        device = sim.Device(soc, cores=2, ub_bytes=ub_bytes, auto_sync=False)
        assert_clean(operator, device, Case((20_001,), dtype))


@pytest.mark.parametrize(("operator", "soc"), ON_SOCS)
def test_the_budget_shown_is_what_the_kernel_lays_out(operator, soc, monkeypatch):
    sizes, init_buffer = [], asc.TPipe.init_buffer

    def spy(pipe, user, *counts):
        sizes.append(np.prod(counts))
        init_buffer(pipe, user, *counts)

    monkeypatch.setattr(asc.TPipe, "init_buffer", spy)
    for dtype in leading_dtypes(operator, soc):
        sizes.clear()
        device = sim.Device(soc, cores=1)
        assert_clean(operator, device, Case((100,), dtype))
        buffers = plan_first_launch(operator, device, (100,), dtype).layout.buffers
        assert sum(sizes) == sum(buffers.values()) - buffers.get("left free for Select", 0)


def test_empty_input_launches_nothing():
    empty = np.empty((3, 0), np.float32)
    with sim.Device("ascend910b") as a2:
        ascot.sign(empty, backend="sim")
        ascot.masked_scatter(empty, True, empty, backend="sim")
        ascot.select_with_bytes_mask(empty, 0, True, backend="sim")
    with sim.Device("ascend950") as a5:
        assert ascot.stateless_random_uniform((3, 0), 1, backend="sim").shape == (3, 0)
    assert a2.launches == a5.launches == []


def test_a_missing_dtype_or_soc_is_refused_by_naming_the_others():
    with pytest.raises(TypeError, match=r"^sign: .*float64.*float16, float32, bfloat16, int32"):
        ascot.sign([1.0], backend="sim")
    with pytest.raises(ValueError, match=r"^sign: .*ascend950.*ascend910b, ascend910_93"):
        ascot.sign(np.float32([1]), backend="sim:ascend950")
    with sim.Device("ascend910b"), pytest.raises(ValueError, match="runs on ascend950"):
        ascot.stateless_random_uniform(4, 0, backend="sim")
    with pytest.raises(ValueError, match=r"^sign: unknown SoC"):
        ascot.sign(np.float32([1]), backend="sim:abacus")


def test_a_named_soc_uses_the_active_device_only_if_it_is_that_one():
    with sim.Device("Ascend910B4", cores=3) as device:
        for backend in ("sim", " SIM: Ascend910B ", "sim:ascend910b4", "sim:Ascend910B1"):
            ascot.sign(np.ones(800, np.float32), backend=backend)
    assert [launch.blocks for launch in device.launches] == [3, 3, 3]


def test_other_byte_orders_and_wide_masks():
    x = np.arange(6, dtype=">f4").reshape(2, 3).T
    mask = np.array([[1 << 40], [0], [256]], ">i8")
    ascot.masked_scatter(x, mask, np.array([6, 7, 8, 9], ">f4"), out=x, backend="sim")
    assert x.tolist() == [[6, 7], [1, 4], [8, 9]]
    for truth in (mask, np.array([[65536], [0], [-(2**31)]], ">i4")):
        selected = ascot.select_with_bytes_mask(-1, x, truth, backend="sim")
        assert selected.tolist() == [[6, 7], [-1, -1], [8, 9]]


def test_a_refused_or_failed_call_writes_nothing():
    x = np.zeros(8, np.float32)
    with pytest.raises(ValueError, match="selects 8 elements, but updates holds only 3"):
        ascot.masked_scatter(x, True, x[:3] + 1, out=x, backend="sim")
    with sim.Device(ub_bytes=1024), pytest.raises(sim.KernelError, match="ub-overflow"):
        ascot.masked_scatter(x, True, x + 1, out=x, backend="sim")
    assert not x.any()


def test_each_scatter_core_starts_at_its_prefix_count(monkeypatch):
    firsts, place_updates = {}, scatter_kernel.place_updates

    def spy(y, mask, updates, count, back_offset, available):
        firsts.setdefault(asc.get_block_idx(), updates.get_value(back_offset))
        return place_updates(y, mask, updates, count, back_offset, available)

    monkeypatch.setattr(scatter_kernel, "place_updates", spy)
    mask = np.random.default_rng(0).choice(np.uint8([0, 0, 1, 2, 255]), 30_000)
    updates = np.arange(np.count_nonzero(mask), dtype=np.int32)
    with sim.Device(cores=3):
        ascot.masked_scatter(np.zeros(30_000, np.int32), mask, updates, backend="sim")
    # Eight tasks of 4096: three, three and two.
    assert list(firsts.values()) == [np.count_nonzero(mask[:end]) for end in (0, 12288, 24576)]


@pytest.mark.parametrize("updates", [0, 1, 7, 8, 9, 63, 65, 130, 200])
def test_scatter_reads_nothing_outside_updates(updates):
    with sim.Device(cores=3) as device:
        source = np.arange(1, updates + 1, dtype=np.int32)
        y = ascot.masked_scatter(np.zeros(150, np.int32), 1, source, check="none", backend="sim")
    assert y.tolist() == [i + 1 if i < updates else 0 for i in range(150)]
    assert device.launches[0].warnings == []


@pytest.mark.parametrize("soc", ["ascend910b", "ascend310p"])
@pytest.mark.parametrize(
    ("rows", "columns", "mask_columns"),
    [(2, 16, 32), (5000, 3, 4), (700, 32, 96), (2, 150_001, 150_004), (3, 32, 2**21 + 64)],
)
def test_select_with_longer_mask_rows(soc, rows, columns, mask_columns):
    x = np.random.default_rng(0).random((rows, columns)).astype(np.float16)
    mask = np.random.default_rng(1).integers(0, 2, (rows, mask_columns), bool)
    with sim.Device(soc, cores=2) as device:
        y = ascot.select_with_bytes_mask(x, -np.inf, mask, backend="sim")
    assert_same_bits(y, np.where(mask[:, :columns], np.float16(-np.inf), x))
    assert device.launches[0].warnings == []


@pytest.mark.parametrize("cores", [1, 64])
def test_uniform_has_tensorflows_bits(cores):
    for case in json.loads((VECTORS / "uniform.json").read_text())["cases"]:
        with sim.Device("ascend950", cores=cores):
            values = ascot.stateless_random_uniform(
                case["n"], case["seed"], case["offset"], dtype=case["dtype"], backend="sim"
            )
        assert hashlib.sha256(values.tobytes()).hexdigest() == case["sha256"]


def test_a_draw_past_the_launch_limit_is_split(monkeypatch):
    monkeypatch.setattr(uniform_tiling, "MAX_LAUNCH", 1000)
    with sim.Device("ascend950") as device:
        values = ascot.stateless_random_uniform((3, 1001), 5, 2**64 - 9, backend="sim")
    assert len(device.launches) == 6
    assert_same_bits(values, ascot.stateless_random_uniform((3, 1001), 5, 2**64 - 9))


def test_a_region_of_a_huge_draw_costs_only_the_region():
    call = {"shape": (2**20, 2**40), "seed": 1, "region": (slice(9, 12), slice(5, 40))}
    with sim.Device("ascend950") as device:
        values = ascot.stateless_random_uniform(**call, backend="sim")
    assert [launch.blocks for launch in device.launches] == [1, 1, 1]
    assert_same_bits(values, ascot.stateless_random_uniform(**call))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_sign_of_every_16_bit_pattern(dtype):
    bits = np.arange(2**16, dtype=np.uint16)
    one, infinity = (0x3C00, 0x7C00) if dtype == "float16" else (0x3F80, 0x7F80)
    magnitude = bits & 0x7FFF
    expected = np.where((magnitude > 0) & (magnitude <= infinity), bits & 0x8000 | one, 0)
    assert_same_bits(ascot.sign(bits.view(dtype), backend="sim").view(np.uint16), expected)

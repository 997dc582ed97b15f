"""`ascot tiling`, against values worked out from the specification, and `ascot verify` on SoCs."""

import json
import shlex
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

import ascot
from ascot import asc
from ascot.cli.app import app
from ascot.cli.common import parse_shape
from ascot.kit import moves
from ascot.ops.sign import kernel as sign_kernel
from ascot.ops.stateless_random_uniform import record as uniform_record
from ascot.ops.stateless_random_uniform.acceptance import kolmogorov_smirnov


def run(command):
    result = CliRunner().invoke(app, [*shlex.split(command), "--json"], catch_exceptions=False)
    return result.exit_code, json.loads(result.stdout)


def tiling(arguments):
    report = run(f"tiling {arguments}")[1]
    counts = [core["count"] for core in report["cores"]]
    assert [core["start"] for core in report["cores"]] == np.cumsum([0, *counts])[:-1].tolist()
    return report["tiling_data"], report["blocks"], counts


@pytest.mark.parametrize(
    ("size", "cores", "counts"),
    [
        (64, 48, [64]),
        (65, 72, [64, 1]),
        (1000, 48, [64] * 15 + [40]),
        (3100, 48, [128] + [64] * 46 + [28]),
        (10_000, 48, [256] * 39 + [16]),
        (196_608, 48, [4096] * 48),
        (200_000, 48, [8192] + [4096] * 46 + [3392]),
    ],
)
def test_scatter_tasks(size, cores, counts):
    data = {"numElemX": size, "numElemMask": size, "numElemUpdates": size, "tilingCoreNum": cores}
    assert tiling(f"MaskedScatter --shape {size} --cores {cores}") == (data, cores, counts)


@pytest.mark.parametrize(
    ("arguments", "key", "blocks", "share", "last", "tile"),
    [
        ("1 --dtype float32", 101, 1, 256, 1, 15872),
        ("100003 --dtype float32", 101, 61, 1664, 163, 15872),
        ("100003 --dtype half", 102, 56, 1792, 1443, 31744),
        ("100003 --dtype BF16 --cores 1", 103, 1, 100096, 100003, 31744),
    ],
)
def test_uniform_split(arguments, key, blocks, share, last, tile):
    data, *rest = tiling(f"stateless_random_uniform_v2 --shape {arguments}")
    fields = ["tilingKey", "blockNum", "blockTilingSize", "tailBlockTilingSize", "ubTilingSize"]
    assert list(data) == [*fields, "alg", "key", "counter"]
    assert [data[field] for field in fields] == [key, blocks, share, last, tile]
    assert rest == [blocks, [share] * (blocks - 1) + [last]]


def test_sign_has_big_and_small_cores():
    # 125,001 blocks are 48 * 2604 + 9. A tile is (196,352 - 8192) / 20 = 9408 elements.
    data, blocks, counts = tiling("sign --shape 1000003 --dtype float32")
    assert data == {
        "smallCoreDataNum": 20832,
        "bigCoreDataNum": 20840,
        "finalSmallTileNum": 3,
        "finalBigTileNum": 3,
        "tileDataNum": 9408,
        "smallTailDataNum": 2016,
        "bigTailDataNum": 2024,
        "tailBlockNum": 9,
        "totalDataNum": 1000003,
    }
    assert (blocks, counts) == (48, [20840] * 9 + [20832] * 38 + [20827])
    assert tiling("sign --shape 33 --dtype int16")[1:] == (3, [16, 16, 1])


def test_select_pads_on_the_310p_and_huge_or_empty_shapes_need_no_data():
    data, blocks, counts = tiling("select_with_bytes_mask --shape 3,335 --soc Ascend310P")
    assert (data["srcLastAxis"], blocks, counts) == (1024, 4, [256, 256, 256, 237])
    assert sum(tiling("masked_scatter --shape 2^40")[2]) == 2**40
    assert tiling("sign --shape 4,0") == ({}, 0, [])


@pytest.mark.parametrize("text", ["6,8", " (6, 8) ", "[6,8,]", "6X8", "6 8", "6,2^3", "6*2**3"])
def test_shapes_as_people_type_them(text):
    assert parse_shape(text, 48) == (6, 8)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("tiling sign --shape 4,096", "not thousands"),
        ("tiling sign --shape 4,-1", "cannot read"),
        ("tiling sign --shape 2^99", "past the limit"),
        ("tiling sign --shape 4 --dtype int8", "it takes float16"),
        ("tiling sign --shape 4 --cores 0", "cores must be"),
        ("verify sign --soc ascend950", "runs on ascend910b"),
        ("verify sign --backend cpu --soc ascend910b", "needs a simulated"),
        ("verify --seed 3", "need --shape"),
    ],
)
def test_wrong_calls(command, message):
    with pytest.raises((TypeError, ValueError), match=message):
        run(command)


def test_a_soc_picks_the_operators_that_run_on_it():
    status, report = run("verify --soc Ascend310P1 --quick")
    found = [(result["operator"], result["backend"]) for result in report["results"]]
    assert (status, found) == (0, [("select_with_bytes_mask", "sim:Ascend310P1")])


def drops_a_long_tail(dst, src, count):
    moves.copy_out(dst, src, count - (count > 100))


def ignores_the_tail(dst, src, count):
    asc.data_copy(dst, src, count)


@pytest.mark.parametrize(
    ("copy_out", "shape", "problem"),
    [(drops_a_long_tail, "101", "1 of 101 elements"), (ignores_the_tail, "1", "truncated")],
)
def test_a_failure_shrinks_and_its_command_repeats_it(copy_out, shape, problem, monkeypatch):
    monkeypatch.setattr(sign_kernel, "copy_out", copy_out)
    status, report = run("verify sign --soc ascend910b --dtype int32 --quick")
    failure = report["results"][0]["failures"][0]
    assert status == 1
    assert f"--shape {shape} --dtype int32" in failure["command"]
    assert problem in failure["problem"][0]
    assert run(failure["command"].removeprefix("ascot "))[1]["results"][0]["failures"] == [failure]


def test_the_specifications_byte_counted_tiling_is_caught(monkeypatch):
    operator = uniform_record.OPERATOR

    def counts_bytes(*arguments):
        *others, out = arguments
        return operator.tiling(*others, replace(out, shape=(out.size * out.dtype.sizeof(),)))

    monkeypatch.setattr(uniform_record, "OPERATOR", replace(operator, tiling=counts_bytes))
    with pytest.raises(ascot.sim.KernelError) as caught:
        ascot.stateless_random_uniform(1024, 0, backend="sim")
    assert caught.value.kind == "out-of-bounds"


@pytest.mark.parametrize("dtype", uniform_record.OPERATOR.dtypes["ascend950"], ids=str)
def test_kolmogorov_smirnov_passes_the_kernel_and_fails_a_skewed_one(dtype):
    def draw(**arguments):
        with ascot.sim.Device("ascend950", cores=2):
            ascot.stateless_random_uniform(**arguments, backend="sim")

    def skewed(**arguments):
        draw(**arguments)
        arguments["out"][:, ::25] = 0

    assert kolmogorov_smirnov(draw, dtype) is None
    assert "and 96 must" in kolmogorov_smirnov(skewed, dtype)

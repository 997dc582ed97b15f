"""`ascot verify`, `bench` and `info` as a user runs them, and that their checks can fail."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

import ascot
from ascot.cli.app import app
from ascot.ops.sign import record
from ascot.record.workload import Workload
from ascot.tools.bench import timing


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "ascot", *arguments], capture_output=True, text=True
    )


def invoke(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.fixture
def change_sign(monkeypatch):
    return lambda **fields: monkeypatch.setattr(
        record, "OPERATOR", replace(record.OPERATOR, **fields)
    )


@pytest.fixture(autouse=True)
def brief_timing(monkeypatch):
    monkeypatch.setattr(timing, "TURN_SECONDS", 1e-4)


def test_info_names_the_operators_and_threads():
    output = command("info").stdout
    assert "stateless_random_uniform" in output
    assert f"{ascot.get_num_threads()} thread" in output


def test_verify_takes_canns_spelling_and_prints_json():
    done = command("verify", "StatelessRandomUniformV2", "--backend", "CPU:Scalar", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["passed"]) == (0, True)
    assert [result["backend"] for result in report["results"]] == ["cpu:scalar"]


def skips_the_last(x, out):
    out.flat[:-1] = ascot.sign(x).flat[:-1]


def keeps_nan(x, out):
    out[...] = np.where(x != x, x, ascot.sign(x))


def scribbles_on_x(x, out):
    ascot.sign(x, out=out)
    x[...] = out


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(
    ("kernel", "shown"),
    [(skips_the_last, "1 of 1 elements"), (keeps_nan, "got nan"), (scribbles_on_x, "input x")],
)
def test_verify_shows_a_wrong_kernels_case_and_elements(kernel, shown, change_sign):
    change_sign(cpu=kernel, dtypes={"cpu": ["float16"]}, kernel=None, tiling=None)
    result = invoke("verify", "sign", "--backend", "cpu:scalar")
    assert result.exit_code == 1
    assert all(text in result.stdout for text in (shown, "float16", "shape (", "at [", "expected"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["verify", "[red]sine"], "unknown operator '[red]sine'"),
        (["verify", "--backend", "abacus"], "abacus"),
        (["bench", "--only", "no such row"], "nothing to time"),
        (["bench", "--threads", "0"], "from 1 to 1024"),
        (["bench", "--plot", "missing/speed.png"], "no folder missing"),
    ],
)
def test_a_wrong_call_gets_one_line_and_status_2(arguments, message):
    done = command(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_bench_finds_that_every_peer_agrees(tmp_path):
    result = invoke("bench", "--only", "2^18", "--json", "--plot", str(tmp_path / "speed.png"))
    rows = json.loads(result.stdout)["rows"]
    assert result.exit_code == 0
    assert len({row["operator"] for row in rows}) == 4
    assert all(len(row["peer_seconds"]) >= 2 and not row["disagreeing"] for row in rows)
    assert (tmp_path / "speed.png").read_bytes().startswith(b"\x89PNG")


def test_bench_fails_on_a_peer_that_computes_something_else(change_sign):
    workload = Workload(
        title="small",
        inputs=lambda: (np.float32([-2, 3]),),
        ours=ascot.sign,
        peers={"numpy.abs": lambda np, x: np.abs(x), "numpy.sign": lambda np, x: np.sign(x)},
        moved_bytes=16,
    )
    change_sign(workloads=lambda: [workload])
    result = invoke("bench", "sign")
    assert result.exit_code == 1
    assert "numpy.abs and ascot give different results" in result.stdout
    assert "numpy.sign and" not in result.stdout
    assert "Fastest copy" in result.stdout

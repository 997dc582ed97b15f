"""`ascot profile`, and the kernels' modelled speed beside their baselines."""

import json
import runpy
import shlex
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import ascot
from ascot import sim
from ascot.cli.app import app

ROOT = Path(__file__).parents[2]
BASELINES = runpy.run_path(str(ROOT / "benchmarks" / "ascend_baselines.py"))
SCRIPT = """
import sys
import numpy as np
from ascot import asc

@asc.jit
def fill(repeats):
    tile = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 6400)
    asc.duplicate(tile, 0, 64 * repeats * (1 + asc.get_block_idx()))  # [bold]
    tile.set_value(0, 1)

print("the script's own output")
for repeats in sys.argv[1:]:
    fill[2](int(repeats))
sys.exit(0)
"""


def invoke(command):
    return CliRunner().invoke(app, ["profile", *shlex.split(command)], catch_exceptions=False)


def report(command):
    return json.loads(invoke(f"--json {command}").stdout)


def in_a_process(*arguments, cwd=ROOT):
    command = [sys.executable, "-m", "ascot", "profile", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


@pytest.fixture
def script(tmp_path):
    (path := tmp_path / "fill.py").write_text(SCRIPT)
    return path


def test_the_report_names_a_line_that_loses_time_to_bank_conflicts(script):
    script.write_text(SCRIPT.replace("64 * repeats * (1 + asc.get_block_idx())", "64, 6, 16, 1"))
    (launch,) = report(f"{script} -- 1")["launches"]
    (line,) = [each for each in launch["lines"] if each["conflict"]]
    assert (line["line"], line["conflict"], line["conflict_cycles"]) == (
        9,
        "write-write",
        2 * 6 * 7,
    )
    assert "write-write: make the destination's block stride odd" in invoke(f"{script} -- 1").stdout


def test_an_operators_cycles_are_its_launchs():
    with sim.Device("Ascend910B4", cores=3) as device:
        ascot.sign(np.ones((100, 1000), "bfloat16"), backend="sim")
    found = report("Sign --shape 100,1000 --dtype bf16 --soc ascend910b4 --cores 3")
    assert found["cycles"] == device.launches[0].cycles
    assert found["microseconds"] == pytest.approx(found["cycles"] / 1500, abs=0.001)
    (launch,) = found["launches"]
    # At 1000 bytes a cycle, where three quarters of the stored bytes count.
    assert (launch["gm_bytes"], launch["bandwidth_cycles"]) == (400_000, 350)
    # Six instructions at 64 elements a cycle are slower than a load at 16.
    assert (launch["limiting_pipe"], len(launch["cores"])) == ("V", 3)


def test_a_helpers_time_is_its_callers():
    (launch,) = report("sign --shape 1000")["launches"]
    sources = {line["pipe"]: line["source"] for line in launch["lines"]}
    assert sources["MTE2"].startswith("copy_in(") and sources["MTE3"].startswith("copy_out(")


def test_a_scripts_launches_by_hand(script):
    done = in_a_process(script, "--json", "--cores", 4, "--", 8, 28)
    found = json.loads(done.stdout)
    assert "the script's own output" in done.stderr
    short, long = found["launches"]
    assert (short["cycles"], long["cycles"], found["cycles"]) == (49, 89, 138)
    assert long["balance"] == round((61 + 89) / 2 / 89, 4)
    assert long["pipes"]["V"] == round((50 + 78) / 2 / 89, 4)
    lines = [(line["line"], line["pipe"], line["cycles"]) for line in long["lines"]]
    assert lines == [(9, "V", 128), (10, "S", 23)]


def test_the_text_ranks_launches_and_quotes_lines(script):
    text = in_a_process(script, 8, 28).stdout
    assert "2 launches take 138 modelled cycles" in text
    assert "89 modelled cycles" in text and "fill.py:9" in text


def test_a_fault_in_a_kernel_is_a_failed_check(script):
    done = in_a_process(script, 51)
    assert done.returncode == 1 and "fill.py:9: out-of-bounds on core 1" in done.stderr


def profile_source(folder, source, *arguments):
    """Of `source`, after the script's kernel."""
    (folder / "s.py").write_text(SCRIPT.partition("print(")[0] + source)
    done = in_a_process("s.py", *arguments, cwd=folder)
    assert done.returncode == 0, done.stderr
    return done


def test_waiting_at_a_barrier_is_imbalance(tmp_path):
    source = """
@asc.jit
def twice():
    for _ in range(2):
        fill(20)
        asc.sync_all()
twice[2]()
"""
    # Each time, core 0 waits for core 1's 20 more repeats.
    cycles = 2 * (22 + 40 + 34 / 3 + 380)
    (launch,) = json.loads(profile_source(tmp_path, source, "--json").stdout)["launches"]
    assert launch["balance"] == pytest.approx(1 - 20 / cycles, abs=0.001)
    text = profile_source(tmp_path, source).stdout
    assert "98%, on 2 of 48 cores; the average core waits 20 cycles for other cores" in text


def test_a_script_cannot_move_the_files_or_spoil_the_json(tmp_path):
    source = """
import ctypes, os
fill[1](1)
os.mkdir("elsewhere")
os.chdir("elsewhere")
os.system("echo from a child")
ctypes.CDLL(None).puts(b"from C")
"""
    done = profile_source(tmp_path, source, "--json", "--trace", "t.json")
    (launch,) = json.loads(done.stdout)["launches"]
    assert launch["lines"][0]["source"].startswith("asc.duplicate(")
    assert "from a child" in done.stderr and "from C" in done.stderr
    assert (tmp_path / "t.json").exists()


def test_the_device_applies_to_all_that_do_not_choose_their_own(tmp_path):
    source = """
import ascot
from ascot import sim
fill[2](1)
ascot.sign(np.ones(999, np.int32), backend="sim")
if sys.argv[1:]:
    with sim.Device():
        fill[2](1)
"""
    options = "--json", "--soc", "Ascend910B4", "--cores", 3
    done = profile_source(tmp_path, source, *options)
    devices = [(each["soc"], each["device_cores"]) for each in json.loads(done.stdout)["launches"]]
    assert (devices, done.stderr) == ([("Ascend910B4", 3)] * 2, "")
    warned = profile_source(tmp_path, source, *options, "own").stderr
    assert "--soc Ascend910B4 does not apply" in warned and "--cores 3 does not apply" in warned


def test_a_device_overrides_pyascs_platform_aloud():
    done = in_a_process("examples/pyasc_scale.py", "--soc", "910b4")
    assert "scale[4] on Ascend910B4" in done.stdout
    assert "sets the platform Ascend910B1, but ran on Ascend910B4" in done.stderr


def test_a_short_launchs_warning_is_shown_once(tmp_path):
    source = """
leak = asc.jit(lambda: asc.set_flag(asc.HardEvent.V_MTE2, 0))
for _ in range(2):
    leak[1]()
fill[1](9)
"""
    assert profile_source(tmp_path, source).stdout.count("warning: ") == 1


def test_cpp_lines(tmp_path, monkeypatch):
    monkeypatch.setenv("ASCOT_CACHE_DIR", str(tmp_path))
    (launch,) = json.loads(in_a_process("examples/find_race.py", "--json").stdout)["launches"]
    (add,) = [line for line in launch["lines"] if line["pipe"] == "V"]
    assert add["file"].endswith("add.cpp") and add["source"] == "Add(z, x, y, TILE);"
    # Its two sources start in one group of banks, so each of the two repeats takes two cycles.
    assert add["cycles"] == add["instructions"] * (22 + 2 * 2)


@pytest.mark.parametrize(
    ("option", "density"),
    [
        ("", 0.5),
        ("--mask 0.1", 0.1),
        ("--mask '25 %'", 0.25),
        ("--mask Full", 1),
        ("--mask 1", 1),
        ("--mask Half", 0.5),
    ],
)
def test_the_masks_density(option, density):
    (launch,) = report(f"masked_scatter --shape 8192 --cores 1 {option}")["launches"]
    (placing,) = [line for line in launch["lines"] if "set_value" in line["source"]]
    assert placing["instructions"] / 2 == pytest.approx(8192 * density, rel=0.1)


def test_the_default_variant_is_the_specified_one():
    kernels = [
        report(f"masked_scatter --shape 999 {option}")["launches"][0]["kernel"]
        for option in ("", "--variant spec", "--variant FAST")
    ]
    assert kernels == ["masked_scatter", "masked_scatter", "masked_scatter_fast"]


def test_the_trace_agrees_with_the_report(tmp_path):
    path = tmp_path / "trace.json"
    found = report(f"masked_scatter --variant fast --shape 30000 --cores 2 --trace {path}")
    events = json.loads(path.read_text())["traceEvents"]
    spans = [event for event in events if event["ph"] == "X"]
    assert max(e["ts"] + e["dur"] for e in spans) == pytest.approx(found["microseconds"], abs=0.002)
    (launch,) = found["launches"]
    assert sum(e["args"].get("bytes", 0) for e in spans) == launch["gm_bytes"]
    for pid, core in enumerate(launch["cores"], 1):
        for pipe, busy in core["busy"].items():
            own = [e for e in spans if (e["pid"], e["cat"]) == (pid, pipe)]
            assert all(a["ts"] + a["dur"] <= b["ts"] + 1e-9 for a, b in pairwise(own))
            assert sum(e["dur"] for e in own) * 1800 == pytest.approx(busy, rel=0.01)
    calls = sum(line["instructions"] for line in launch["lines"])
    assert sum(e["args"].get("calls", 1) for e in spans) == calls
    named = {e["args"]["name"] for e in events if e["ph"] == "M"}
    assert {"core 0", "core 1", "MTE2 (load)", "V (vector)"} <= named


def test_the_picture_shows_the_pipes_that_work(tmp_path):
    image = pytest.importorskip("matplotlib.image")
    invoke(f"stateless_random_uniform --shape 2^16 --cores 2 --plot {tmp_path / 'p.png'}")
    pixels = (image.imread(tmp_path / "p.png")[..., :3] * 255).round()
    vector, loads = (
        (abs(pixels - colour) < 4).all(axis=-1).mean() for colour in ((230, 159, 0), (0, 114, 178))
    )
    assert vector > 0.05 and loads == 0


def test_an_empty_tensor_launches_nothing():
    assert report("sign --shape 0,3")["cycles"] == 0
    assert "launches no kernel" in invoke("sign --shape 0").stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sign", "--shape"),
        ("sign sign --shape 8", "one operator"),
        ("sign --shape 2^28", "past the limit"),
        ("sign --shape 8 --dtype int8", "float16"),
        ("sign --shape 8 --soc 950", "runs on ascend910b"),
        ("sign --shape 8 --variant fast", "no variant"),
        ("sign --shape 8 --mask 0.1", "has no mask"),
        ("sign --shape 8 --trace nowhere/t.json", "folder"),
        ("sign --shape 8 --plot t.txt", "must end in"),
        ("sign --shape 0 --trace t.json", "no timeline"),
        ("masked_scatter --shape 8 --mask 50", "from 0 to 1"),
        ("masked_scatter --shape 8 --mask nan", "from 0 to 1"),
        (shlex.quote(str(ROOT / "examples" / "add.cpp")), "load it from Python"),
        ("missing.py", "no file"),
        ("missing.py --shape 8", "after --"),
    ],
)
def test_wrong_calls(command, message):
    with pytest.raises((ValueError, TypeError, OSError), match=message):
        invoke(command)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "int32"])
def test_sign_keeps_up_with_tbe_and_a_copy(dtype):
    x = np.resize(np.array([-3, 0, 2], dtype), 2**22)
    out = np.zeros_like(x)
    with sim.Device() as device:
        signs = ascot.sign(x, backend="sim")
        BASELINES["copy_only"][48](x, None, out, x.size, 16384)
        BASELINES["tbe_sign"][48](x, out, x.size, 6144)
    ours, copy, tbe = (launch.cycles for launch in device.launches)
    assert out.tobytes() == signs.tobytes()
    assert ours <= tbe and ours <= 1.1 * copy


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_select_keeps_up_with_a_copy(dtype):
    x, mask = np.ones(2**22, dtype), np.zeros(2**22, bool)
    with sim.Device() as device:
        out = ascot.select_with_bytes_mask(x, 0, mask, backend="sim")
        BASELINES["copy_only"][48](x, mask, out, x.size, 16384)
    ours, copy = (launch.cycles for launch in device.launches)
    assert ours <= 1.1 * copy

"""`ascot run`, as a user calls it."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
ASCOT = Path(sys.executable).with_name("ascot")


def run(*args, cwd=None, typed=None):
    return subprocess.run(
        [ASCOT, "run", *args], capture_output=True, text=True, cwd=cwd, input=typed
    )


@pytest.mark.parametrize("example", ["first_kernel.py", "pyasc_scale.py"])
def test_examples(example):
    result = run(EXAMPLES / example)
    assert (result.returncode, result.stderr) == (0, "")
    assert "are right" in result.stdout


def test_the_script_gets_its_arguments_its_folder_and_its_exit_status(tmp_path):
    (tmp_path / "sibling.py").write_text("STATUS = 5")
    script = tmp_path / "script.py"
    script.write_text("import sys, sibling\nprint(sys.argv[1:])\nsys.exit(sibling.STATUS)")
    result = run(script, "-m", "--help", "a b")
    assert (result.returncode, result.stdout) == (5, "['-m', '--help', 'a b']\n")


@pytest.mark.parametrize(
    ("source", "text", "traceback"),
    [
        ("raise ValueError('mine')", "ValueError: mine", True),
        ("import asc.lib.host as h\nh.MatmulApiTiling()", "MatmulApiTiling needs the cube", True),
        ("import asc\nasc.jit(lambda: asc.AippParams())[1]()", "needs the image unit", False),
        ("import asc\nasc.jit(lambda: asc.mmad())[1]()", "script.py:2: unsupported", False),
    ],
)
def test_a_failing_script_exits_with_1(tmp_path, source, text, traceback):
    (tmp_path / "script.py").write_text(source)
    result = run("script.py", cwd=tmp_path)
    assert result.returncode == 1
    assert text in result.stderr
    assert ("Traceback" in result.stderr) == traceback


@pytest.mark.parametrize("args", [["absent.py"], ["-m", "absent"]])
def test_a_wrong_call_exits_with_2(tmp_path, args):
    result = run(*args, cwd=tmp_path)
    assert result.returncode == 2
    assert "absent" in result.stderr
    assert "Traceback" not in result.stderr


def test_pytest_runs_pyasc_tests(tmp_path):
    (tmp_path / "test_kernel.py").write_text(
        "import asc\n"
        "def test_good(): asc.jit(lambda: asc.pipe_barrier(asc.PipeID.PIPE_V))[1]()\n"
        "def test_bad(): asc.jit(lambda: asc.wait_flag(asc.HardEvent.V_S))[1]()\n"
    )
    result = run("-m", "pytest", "-q", "-m", "not slow", "-p", "no:hypothesispytest", cwd=tmp_path)
    assert result.returncode == 1
    assert "1 failed, 1 passed" in result.stdout
    assert "deadlock" in result.stdout


def test_pyascs_own_names_and_the_npu_device():
    result = run(Path(__file__).with_name("pyasc_program.py"))
    assert result.stdout == "[2.0, 4.0, 6.0] cpu\n[0, 16, 32]\n", result.stderr
    assert result.stderr == "ascot: Backend.NPU is simulated on the CPU; nothing runs on an NPU\n"


def test_the_debugger_looks_into_every_core_and_forgives_a_slip(tmp_path):
    (tmp_path / "script.py").write_text(
        "import asc\n"
        "@asc.jit\n"
        "def kernel():\n"
        "    asc.static_assert(asc.ceildiv(9, 8) == len(asc.range(2)))\n"
        "    t = asc.LocalTensor(asc.int32, asc.TPosition.VECIN, 0, 2)\n"
        "    t.set_value(0, 40 + asc.get_block_idx())\n"
        "    asc.sync_all()\n"
        "    breakpoint()\n"
        "    print('went on', t)\n"
        "kernel[2]()\n"
    )
    result = run("script.py", cwd=tmp_path, typed="p t.get_value(1)\nc\nt.get_value(1)\np t\nc\n")
    assert result.returncode == 0
    assert result.stdout.count("uninitialized on core") == 2
    assert "(Pdb) LocalTensor([41 --], int32)" in result.stdout
    assert "went on LocalTensor([40 --], int32)" in result.stdout


def test_a_library_that_probes_for_an_npu_finds_none(tmp_path):
    (tmp_path / "script.py").write_text(
        "from transformers.utils import is_torch_npu_available\nprint(is_torch_npu_available())\n"
    )
    assert run(tmp_path / "script.py").stdout == "False\n"

"""`ascot run` and `ascot profile` on whole programs."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers.in_worker import FAULTS, line_of

HOST = Path(__file__).with_name("host.asc")
KERNEL_TEST = Path(__file__).with_name("kernel_test.cpp")
EXAMPLE = sorted((Path(__file__).parents[3] / "examples/program").glob("*.cpp"))
slow = pytest.mark.slow


@pytest.fixture(params=["clang++", pytest.param("g++", marks=slow)])
def compiler(request, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    monkeypatch.setenv("CXX", request.param)


def at(comment, file=HOST):
    return f"{file}:{line_of(file, f'// {comment}')}"


@pytest.mark.usefixtures("compiler")
def test_the_runtime_serves_a_correct_program(cli_fd):
    done = cli_fd("run", HOST, "--soc", "910B4", "--", "right", "-I", "a b", status=5)
    assert done.out.splitlines() == [
        "tripled: 3 21",
        "pinned: -42",
        "timed: 1",
        "block 0 of 7",
        "block 1 of 7",
        "chip: Ascend910B4 40 2201",
        "own printf:  1.50 2",
        "printed: 20",
        "half: be00 1",
        # These are the codes in the runtime's own headers.
        "no bytes: 100000",
        "too many: 207001",
        "null free: 100000",
        "device 1: 107001",
        "second init: 100002",
        "no room: 107000",
        "argument 2: -I",
        "argument 3: a b",
        "at exit: yes",
    ]
    assert "ACL_ERROR_RT_PARAM_INVALID: the count, 8, is more" in done.err
    assert "warning" not in done.err


def test_exit_gives_the_status(cli_fd):
    assert cli_fd("run", HOST, "--", "exit", status=7).err == ""


@pytest.mark.parametrize(
    ("scene", "kind", "comment", "words"),
    [
        ("long copy", "out-of-bounds", "long copy", "writes bytes 0 to 31 of device memory (31"),
        ("short vector", "out-of-bounds", "own block", "writes bytes 0 to 31 of host memory (28"),
        ("host pointer", "invalid-argument", "launch", "argument x is a host pointer"),
        ("device pointer", "invalid-argument", "device pointer", "the host cannot reach"),
        ("freed argument", "invalid-argument", "launch", "which was freed at host.asc"),
        ("freed host", "invalid-argument", "freed host", "which was freed at host.asc"),
        ("same again", "race", "fetch", "aclrtSynchronizeStream"),
        ("early read", "race", "early read", "aclrtMemcpyAsync (host.asc"),
        ("two streams", "race", "launch", "aclrtStreamWaitEvent"),
        ("no launch", "invalid-argument", "no launch", "like a host function"),
        ("null", "crash", "null", "SIGSEGV"),
        *(
            pytest.param(*row, marks=slow)
            for row in [
                ("long fill", "out-of-bounds", "long fill", "bytes 4 to 35"),
                ("short array", "out-of-bounds", "own block", "bytes 4 to 35 of host memory (32"),
                ("short malloc", "out-of-bounds", "short malloc", "reads bytes 0 to 31"),
                ("host overrun", "out-of-bounds", "host overrun", "bytes 32 to 35 of host memory"),
                ("pinned pointer", "invalid-argument", "launch", "argument y is a host pointer"),
                ("freed source", "invalid-argument", "fetch", "which was freed"),
                ("freed twice", "invalid-argument", "freed twice", "which was freed"),
                ("wrong free", "invalid-argument", "wrong free", "aclrtFreeHost"),
                ("wrong stream", "race", "fetch", "may still be writing"),
                ("early free", "race", "early free", "may still be reading"),
                ("dead stream", "invalid-argument", "launch", "was destroyed at"),
                ("recursion", "crash", "recursion", "stack overflowed"),
            ]
        ),
    ],
)
@pytest.mark.usefixtures("compiler")
def test_a_host_mistake_is_a_finding_at_its_line(cli_fd, scene, kind, comment, words):
    err = cli_fd("run", HOST, "--", scene, status=1).err
    assert err.startswith(f"{at(comment)}: {kind} in host code\n")
    assert words in err
    assert (f"--allow {kind}" in err) == (kind in ("race", "out-of-bounds"))


def test_streams_may_share_an_input_and_write_parts_of_one_allocation(cli_fd):
    assert cli_fd("run", HOST, "--", "halves").err == ""


@pytest.mark.usefixtures("compiler")
def test_copies_may_fill_the_programs_own_blocks(cli_fd):
    assert cli_fd("run", HOST, "--", "own blocks").err == ""


def test_the_programs_own_threads_can_launch(cli_fd):
    done = cli_fd("run", HOST, "--", "threads")
    assert (done.out, done.err) == ("first: 3 21\nsecond: 3 21\n", "")


def test_a_host_pointer_in_a_struct_is_suspected(cli_fd):
    err = cli_fd("run", HOST, "--", "pointer in struct", status=1).err
    assert err.startswith(f"{at('indirect')}: out-of-bounds on core 0\n")
    assert "a host pointer in a struct" in err


def test_a_program_ends_quietly_when_its_reader_has_gone():
    words = [sys.executable, "-m", "ascot", "run", HOST, "--timeout", "30", "--", "chatter"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as command:
        assert command.stdout.readline() == b"more\n"
        command.stdout.close()
        assert command.stderr.read() == b""
    assert command.returncode == 128 + signal.SIGPIPE


def test_a_kernels_finding_has_its_line_and_core(cli_fd):
    err = cli_fd("run", HOST, "--", "kernel overrun", status=1).err
    assert err.startswith(f"{at('load')}: out-of-bounds on core 0\n")


def test_what_working_kernels_do_is_allowed_by_default(cli_fd):
    err = cli_fd("run", HOST, "--", "routine").err
    assert f"warning: {at('store')}: gm-race" in err
    assert f"warning: {at('load')}: padded-access" in err
    err = cli_fd("run", HOST, "--allow", "none", "--", "routine", status=1).err
    assert err.startswith(f"{at('store')}: gm-race")


def test_an_allowed_host_mistake_is_a_warning(cli_fd):
    done = cli_fd("run", HOST, "--allow", "race", "--", "early copy")
    assert done.out == "early: 3 21\n"
    assert done.err.startswith(f"warning: {at('fetch')}: race")


def test_an_endless_program_times_out(cli_fd):
    err = cli_fd("run", HOST, "--timeout", "1.5", "--", "spin", status=1).err
    assert err.startswith(f"{at('spin')}: timeout")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_the_command(number):
    with subprocess.Popen(
        [sys.executable, "-m", "ascot", "run", HOST, "--", "spin"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        worker = int(command.stdout.readline())
        time.sleep(0.1)
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if number == signal.SIGINT else os.kill)(command.pid, number)
        try:
            _, err = command.communicate(timeout=30)  # the worker holds these pipes too
        except subprocess.TimeoutExpired:
            os.kill(worker, signal.SIGKILL)
            raise
    assert command.returncode
    assert (f"interrupted at {at('spin')}" in err) == (number == signal.SIGINT)


@pytest.mark.usefixtures("compiler")
def test_a_kernel_file_with_a_test_program_beside_it(cli_fd):
    done = cli_fd("run", *EXAMPLE, "-l", "ascendcl", "--", 100001)
    assert (done.out, done.err) == ("100001 of 100001 results are right\n", "")


def test_profile_of_a_program(cli_fd):
    done = cli_fd("profile", *EXAMPLE, "--json", "--cores", 2, "--trace", "t.json", "--", 4096)
    (launch,) = json.loads(done.out)["launches"]
    assert (launch["kernel"], launch["blocks"], launch["gm_bytes"]) == ("leaky_relu", 2, 2 * 16384)
    assert done.err == "4096 of 4096 results are right\n"
    assert json.loads(Path("t.json").read_text())["traceEvents"]


@pytest.mark.skipif(not shutil.which("clang++"), reason="g++ has __fp16 only for ARM")
def test_a_program_may_use_arms_half(cli_fd, monkeypatch):
    monkeypatch.setenv("CXX", "clang++")
    Path("half.cpp").write_text("""
        #include <cstdio>
        int main(int one, char**) {
          __fp16 of_float = 0.1f * one, of_double = 2049.0000001 * one;
          printf("%g %g", of_float, of_double);
        }""")
    assert cli_fd("run", "half.cpp").out == "0.0999756 2050"


def test_a_kernel_in_a_header_of_a_file_in_gbk(cli_fd):
    Path("k.h").write_bytes(
        "// 核函数\n__global__ __aicore__ void k() { AscendC::Trap(); }  // 错误\n"
        "inline void Go() { aclrtSetDevice(0); k<<<1, nullptr>>>(); }\n".encode("gbk")
    )
    Path("main.cpp").write_text('#include "k.h"\nint main() { Go(); }\n')
    assert "AscendC::Trap(); }  // 错误" in cli_fd("run", "main.cpp", status=1).err


@pytest.mark.skipif(not Path("/usr/include/gtest").exists(), reason="gtest is not installed")
@pytest.mark.usefixtures("compiler")
def test_a_finding_fails_only_its_own_gtest(cli_fd):
    Path("tiling.h").write_text("struct Tiling { int stride; };\n")
    options = "-include", "tiling.h", "-l", "gtest_main", "-l", "gtest"
    done = cli_fd("run", KERNEL_TEST, *options, status=1)
    assert done.err.startswith(f"{at('store', KERNEL_TEST)}: out-of-bounds on core 2")
    assert "[  PASSED  ] 3 tests." in done.out
    assert "[  FAILED  ] Marks.TooManyBlocks" in done.out


@pytest.mark.parametrize(
    ("text", "arguments", "words"),
    [
        ("int main() { return unknown; }", [], "p.cpp:1:"),
        ("int helper() { return 0; }", [], "has no main()"),
        ("void Absent(); int main() { Absent(); }", [], "Absent()"),
        ("", ["input.bin"], "after --"),
        ("", ["absent.asc"], "no file 'absent.asc'"),
        ("", ["--soc", "dav-1"], "unknown SoC"),
    ],
)
def test_a_program_that_cannot_be_built_exits_with_2(cli_fd, text, arguments, words):
    Path("p.cpp").write_text(text)
    assert words in cli_fd("run", "p.cpp", *arguments, status=2).err


@pytest.mark.parametrize(
    ("file", "variables", "words"),
    [
        ("p.h", {}, "p.h is not a program's source"),
        (sys.executable, {}, "was not built for the simulator"),
        ("p.cpp", {"ASCOT_DEBUGGER": "absent -q"}, "names 'absent', which is not installed"),
        ("p.cpp", {"ASCOT_DEBUGGER": "gdb '"}, "ASCOT_DEBUGGER is not a command"),
        ("p.cpp", {"CXX": "false"}, "false ended with status 1"),
    ],
    ids=["header", "binary", "no debugger", "open quote", "silent compiler"],
)
def test_what_cannot_be_started_is_named(file, variables, words):
    for name in ("p.h", "p.cpp"):
        Path(name).write_text("int main() {}")
    command = [sys.executable, "-m", "ascot", "run", file]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize(
    "command",
    [
        ("run", "script.py"),
        ("run", "-m", "script"),
        pytest.param(("profile", "script.py"), marks=slow),
    ],
)
def test_a_script_that_loads_cpp_survives_its_crash(cli_fd, command):
    Path("script.py").write_text(
        "import numpy; from ascot import ascendc\n"
        f"ascendc.load({str(FAULTS)!r}).store[1](numpy.zeros(1, 'f'), 1 << 34)\n"
    )
    assert f"{at('store', FAULTS)}: crash" in cli_fd(*command, status=1).err

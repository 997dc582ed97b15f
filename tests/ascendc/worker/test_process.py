"""A worker outlives no command, and no kernel takes its caller down."""

import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from helpers import in_worker
from helpers.in_worker import FAULTS, launch, line_of

from ascot.ascendc.worker.process import Worker
from ascot.sim import KernelError


@pytest.fixture(scope="module")
def shared_worker():
    with Worker() as worker:
        yield worker


@pytest.fixture(params=["clang++", pytest.param("g++", marks=pytest.mark.slow)])
def worker(request, shared_worker, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    monkeypatch.setenv("CXX", request.param)
    return shared_worker


def finding(worker, *call, timeout=None):
    with pytest.raises(KernelError) as caught:
        worker.call(*call, timeout=timeout)
    return caught.value.finding


def place(finding):
    return finding.kind, finding.file, finding.line


def at(kind, comment):
    return kind, str(FAULTS), line_of(FAULTS, f"// {comment}")


def test_worker_is_kept_and_follows_its_caller(shared_worker, tmp_path, monkeypatch):
    first = shared_worker.call(os.getpid)
    with pytest.raises(ValueError, match="invalid literal"):
        shared_worker.call(int, "x")
    monkeypatch.setenv("ASCOT_TEST_WORD", "later")
    assert shared_worker.call(os.getenv, "ASCOT_TEST_WORD") == "later"
    assert shared_worker.call(os.getcwd) == str(tmp_path)
    assert shared_worker.call(os.getpid) == first != os.getpid()


def test_raw_access_is_checked_to_the_element(worker):
    out = np.zeros(3, np.float32)
    assert worker.call(launch, "store", 1, out, 2)[0][0].tolist() == [0, 0, 1]
    process = worker.call(os.getpid)
    for index, words in {3: "writes bytes 12 to 15 of argument out", -1: "bytes -4 to -1"}.items():
        found = finding(worker, launch, "store", 1, out, index)
        assert place(found) == at("out-of-bounds", "store")
        assert words in found.message
    found = finding(worker, launch, "copy", 1, np.zeros(4, np.float32), out, 4)
    assert place(found) == at("out-of-bounds", "copy")
    assert worker.call(os.getpid) == process


def test_arguments_that_overlap_stay_one_memory(worker):
    assert worker.call(in_worker.copy_within, np.float32([1, 2, 3])).tolist() == [2, 3, 3]


def test_unset_bool(worker):
    found = finding(worker, launch, "unset", 1, np.zeros(1, np.float32))
    assert place(found) == at("uninitialized", "unset")


def test_crashes_are_findings_and_the_next_call_runs(worker):
    found = finding(worker, launch, "store", 1, np.zeros(3, np.float32), 1 << 34)
    assert (*place(found), found.core) == (*at("crash", "store"), 0)
    assert "SIGSEGV" in found.message
    found = finding(worker, launch, "recurse", 2)
    assert place(found) == at("crash", "recursion")
    assert "stack overflowed" in found.message
    assert "status 3" in finding(worker, launch, "leave", 1).message
    assert worker.call(abs, -2) == 2


def test_endless_loop_times_out_at_its_line(worker):
    worker.call(launch, "spin", 1)
    assert place(finding(worker, launch, "spin", 2, timeout=0.5)) == at("timeout", "spin")


def test_endless_python_kernel_times_out_at_its_line(shared_worker):
    found = finding(shared_worker, in_worker.spin_in_python, timeout=0.3)
    assert place(found) == ("timeout", in_worker.__file__, line_of(in_worker.__file__, "E701"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_worker_ends_with_its_parent(number):
    script = (
        f"import sys; sys.path[:] = {sys.path!r}\n"
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from ascot.ascendc.worker.process import Worker\n"
        "from helpers.in_worker import announce_and_spin\n"
        "Worker().call(announce_and_spin)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        worker = int(parent.stdout.readline())
        parent.send_signal(number)
        try:
            # The worker holds these pipes too, so they close only when it has ended.
            _, err = parent.communicate(timeout=30)
        except subprocess.TimeoutExpired:
            os.kill(worker, signal.SIGKILL)
            raise
    assert ("interrupted at" in err) == (number == signal.SIGINT)

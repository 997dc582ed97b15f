"""Threads, forks, the environment and what `import ascot` loads."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers.bits import assert_same_bits

import ascot

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs OpenMP and CPU affinity")


def python(code, **environment):
    inherited = {k: v for k, v in os.environ.items() if k not in ("OMP_NUM_THREADS", "ASCOT_ISA")}
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=inherited | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    return done.stdout.strip() if done.returncode == 0 else done.stderr


def test_import_is_light():
    heavy = {"torch", "triton", "typer", "rich", "jinja2", "ascot.sim", "ascot.asc"}
    assert python(f"import ascot, sys; print(sorted({heavy} & set(sys.modules)))") == "[]"


@linux
def test_threads_follow_the_environment_then_affinity():
    report = "import ascot; print(ascot.get_num_threads())"
    pin = "import os; os.sched_setaffinity(0, {min(os.sched_getaffinity(0))}); "
    assert python(report, OMP_NUM_THREADS="3") == "3"
    assert python(report) == str(len(os.sched_getaffinity(0)))
    assert python(pin + report) == "1"


@pytest.mark.parametrize(("n", "error"), [(0, ValueError), (1025, ValueError), (2.0, TypeError)])
def test_a_wrong_thread_count_is_refused(n, error):
    with pytest.raises(error, match=r"^set_num_threads: n must be"):
        ascot.set_num_threads(n)


def test_the_environment_caps_the_instruction_set():
    report = "import ascot; print(ascot._native.get_instruction_set())"
    assert python(report, ASCOT_ISA=" Scalar") == "scalar"
    assert python(report, ASCOT_ISA="AVX-512") == python(report)
    assert "ASCOT_ISA is 'sse9'; it must be one of" in python(report, ASCOT_ISA="sse9")


CHURN = """
import os, numpy, ascot
x, seen = numpy.ones(2**18, "f4"), set()
for size in [2**18, 2**16] * 10:
    ascot.masked_scatter(x[:size], x[:size] > 0, x)
    seen.update(os.listdir("/proc/self/task"))
print(len(seen))
"""


@linux
def test_threads_are_kept_between_calls_of_different_sizes():
    assert python(CHURN, OMP_NUM_THREADS="8", OPENBLAS_NUM_THREADS="1") == "8"


FORK = """
import os, signal
{before}
if os.fork() == 0:
    signal.alarm(60)
    import ascot, numpy, torch
    result = ascot.sign(numpy.full(2**22, -3.0))
    print({check}, flush=True)
    os._exit(0)
os.wait()
"""


@pytest.mark.parametrize(
    ("before", "check"),
    [
        # PyTorch, too, must not hang on the pool that ascot started.
        (
            "import ascot; ascot.stateless_random_uniform(2**22, 0)",
            "torch.from_numpy(result).sum().item()",
        ),
        ("import torch; torch.ones(2**22).sum()", "result.sum()"),
    ],
    ids=["ascot first", "imported in the child"],
)
def test_a_forked_child_does_not_hang(before, check):
    assert float(python(FORK.format(before=before, check=check), OMP_NUM_THREADS="2")) == -(2**22)


WORKER = """
import torch, ascot
from torch.utils.data import DataLoader
ascot.set_num_threads(4)
(threads,) = DataLoader([0], num_workers=1, collate_fn=lambda _: ascot.get_num_threads())
print(threads, ascot.get_num_threads())
"""


@linux
def test_a_dataloader_worker_follows_pytorchs_one_thread():
    assert python(WORKER, OMP_NUM_THREADS="4") == "1 4"


# The worker thread's count of context switches shows whether calls still wake it.
CROWDED = """
import os, time, numpy, ascot
x, cpus = numpy.ones(2**18, "f4"), os.sched_getaffinity(0)
def wakings(calls):
    def total():
        lines = [l for t in team for l in open(f"/proc/self/task/{t}/status") if "ctxt" in l]
        return sum(int(line.split()[1]) for line in lines)
    before = total()
    for _ in range(calls):
        ascot.sign(x)
    time.sleep(0.1)
    return total() - before
ascot.sign(x)
threads = set(map(int, os.listdir("/proc/self/task")))
team = threads - {os.getpid()}
for thread in threads:
    os.sched_setaffinity(thread, {min(cpus)})
crowded = wakings(300)
for thread in threads:
    os.sched_setaffinity(thread, cpus)
time.sleep(0.5)
print(crowded < 150, wakings(1) > 0)
"""


@linux
@pytest.mark.skipif(ascot.get_num_threads() < 2, reason="needs two cores")
def test_a_team_on_one_core_rests_and_comes_back():
    environment = {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    assert python(CROWDED, **environment) == "True True"


def test_concurrent_callers_get_their_own_results():
    def work(seed):
        rng = np.random.default_rng(seed)
        x, mask = rng.random(300_000), rng.random(300_000) < 0.5
        expected = x.copy()
        expected[mask] = x[: mask.sum()]
        for _ in range(5):
            assert_same_bits(ascot.masked_scatter(x, mask, x), expected)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


def test_the_gil_is_released():
    out, seen = np.full(2**24, 2, np.float32), []
    go = threading.Event()
    # With no forced switches, the watcher can only run while the call has let go of the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        watcher = threading.Thread(target=lambda: seen.append(go.wait()))
        watcher.start()
        go.set()
        for _ in range(100):
            if not seen:
                ascot.stateless_random_uniform(out.shape, 0, out=out)
        assert seen
    finally:
        sys.setswitchinterval(interval)
        watcher.join()


@pytest.mark.slow
def test_more_than_two_to_the_31_elements():
    size = 2**31 + 1000
    x, mask = np.zeros(size, np.int8), np.ones(size, bool)
    mask[-2] = False
    updates = np.zeros(size - 1, np.int8)
    updates[-2:] = [-5, 7]
    assert ascot.masked_scatter(x, mask, updates, check="exact", out=x)[-3:].tolist() == [-5, 0, 7]
    assert ascot.sign(x, out=x)[-3:].tolist() == [-1, 0, 1]
    assert ascot.select_with_bytes_mask(9, x, mask, out=x)[-3:].tolist() == [-1, 9, 1]
    del x, mask, updates
    tail = ascot.stateless_random_uniform(size, 1, dtype="f16")[-1000:]
    expected = ascot.stateless_random_uniform(1000, 1, 2**29, dtype="f16", backend="reference")
    assert_same_bits(tail, expected)

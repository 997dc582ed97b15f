"""The parent's side of a worker: starting it, calling it, and explaining its death."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any, TypeVar

from ascot.ascendc.worker.report import Report, crash, read_report
from ascot.sim.debugging import PDB, debugger
from ascot.sim.findings import KernelError

T = TypeVar("T")

_START = (
    "import gc, sys; gc.disable(); sys.path[:] = sys.argv[4:]; "
    "from ascot.ascendc.worker.child import main; main(*map(int, sys.argv[1:4]))"
)
_REPORT_SECONDS = 5
_POLL_SECONDS = 0.5
_SIGNAL_STATUS = 128  # a shell adds the number of the signal that ended a program


class WorkerExit(KernelError):
    """The code in a worker called `exit`. That is how a program ends, and a crash for the rest."""

    status = 0


def _under(debugger: list[str]) -> list[str]:
    """Return the words that start a worker under a debugger. pdb runs inside the worker."""
    if debugger and Path(debugger[0]).name.endswith("gdb"):
        script = Path(__file__).with_name("in_gdb.py")
        return [debugger[0], "-q", "-x", str(script), "-ex", "run", *debugger[1:], "--args"]
    return [] if debugger == PDB else debugger


class _Child:
    """One process. It is given one end of a pipe that nobody writes to, to learn of our death."""

    def __init__(self) -> None:
        self.debugger = debugger()
        self.connection, theirs = Pipe()
        watched, lifeline = os.pipe()
        self._lifeline = os.fdopen(lifeline, "wb", buffering=0)
        self._report = tempfile.TemporaryFile()  # noqa: SIM115
        self._stopping = threading.Lock()
        self._found: Report | None = None
        descriptors = theirs.fileno(), watched, self._report.fileno()
        command = [sys.executable, "-P", "-c", _START, *map(str, descriptors), *sys.path]
        # The child inherits this mask, so Ctrl-C cannot break into it before it is ready.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [] if self.debugger else [signal.SIGINT])
        try:
            self.process = subprocess.Popen(
                [*_under(self.debugger), *command], pass_fds=descriptors
            )
        finally:
            theirs.close()
            os.close(watched)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def stop(self, ask_where: bool) -> Report:
        """End the process if it has not ended, and return its report."""
        with self._stopping:
            if self._found is None:
                try:
                    with suppress(OSError, subprocess.TimeoutExpired):
                        if self.debugger:
                            self._lifeline.close()
                            self.process.wait()
                        elif ask_where:
                            self._lifeline.write(b"?")
                            self.process.wait(_REPORT_SECONDS)
                finally:
                    self.process.kill()
                    self.process.wait()
                self._lifeline.close()
                with self._report:
                    self._report.seek(0)
                    self._found = read_report(self._report.read())
            return self._found


class Worker:
    """A fresh Python process that runs functions, one at a time. It is replaced if it dies.

    Calls share its modules' state. Each sees the caller's folder, environment and `sys.path`.
    """

    def __init__(self) -> None:
        self._child: _Child | None = None
        self._busy = False

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self) -> None:
        """Start the process ahead of the first call, so that it loads while the caller works."""
        self._child = self._child or _Child()

    def close(self) -> None:
        """End the process. If a call is under way, as after Ctrl-C, print where it was."""
        child, self._child = self._child, None
        busy, self._busy = self._busy, False
        if child:
            file, line = child.stop(ask_where=busy).site
            if busy and line:
                print(f"ascot: interrupted at {file}:{line}", file=sys.stderr)

    def call(self, function: Callable[..., T], *args: Any, timeout: float | None = None) -> T:
        """Return `function(*args)`, or raise what it raises. All three must be picklable.

        A signal, an `exit` and more than `timeout` seconds raise KernelError. The time that the
        worker spends starting or compiling does not count.
        """
        call = pickle.dumps((function, args))
        self.start()
        child = self._child
        assert child is not None
        sys.stdout.flush()
        self._busy = True
        try:
            with suppress(OSError):  # if it has died, the answer says how
                child.connection.send((os.getcwd(), dict(os.environ), sys.path, call))
            word, value = _answer(child, None if child.debugger else timeout)
        except BaseException:
            self.close()
            raise
        self._busy = False
        if word == "result":
            return value  # type: ignore[no-any-return]
        if word != "error":
            self._child = None
            report = child.stop(ask_where=word != "fatal")
            child.connection.close()
            if not value and _under(child.debugger) and report.address is None:
                message = "The code ended under the debugger."
                value = _exit(report, child.process.returncode, message)
            value = value or _explain(word, report, child.process.returncode, timeout)
        raise value


# A command that is sure to need a worker starts this one before it loads anything else.
early_worker = Worker()


def _answer(child: _Child, timeout: float | None) -> tuple[str, Any]:
    """Wait for the message that ends a call, or make one up for a "timeout" or a "death"."""
    left, pauses = timeout or float("inf"), 1
    while left > 0:
        started = time.monotonic()
        try:
            # A process that the worker forked may hold the connection open after it has gone.
            gone = child.process.poll() is not None
            ready = child.connection.poll(0 if gone else min(left, _POLL_SECONDS))
            word, value = child.connection.recv() if ready else ("", None)
        except (EOFError, OSError):
            return "death", None
        except KeyboardInterrupt:
            if child.debugger:  # the key was meant for it
                continue
            raise
        if gone and not ready:
            return "death", None
        if word not in ("", "pause", "resume"):
            return word, value
        left -= 0 if pauses else time.monotonic() - started
        pauses += (word == "pause") - (word == "resume")
    return "timeout", None


def _explain(word: str, report: Report, status: int, timeout: float | None) -> KernelError:
    if word == "timeout":
        message = f"The code was still running here after {timeout:g} seconds."
        fix = "look for a loop that cannot end, or allow more time with --timeout."
        return KernelError(report.finding("timeout", message, fix))
    if status == -signal.SIGPIPE:  # nobody reads its output any more, as after `| head`
        status = _SIGNAL_STATUS + signal.SIGPIPE
    if status < 0:
        return KernelError(crash(report, -status))
    return _exit(report, status, f"The code ended its process, with status {status}.")


def _exit(report: Report, status: int, message: str) -> WorkerExit:
    error = WorkerExit(report.finding("crash", message))
    error.status = status
    return error

"""The worker's own side: it runs what its parent sends, and ends when its parent does."""

import ctypes
import faulthandler
import gc
import os
import pickle
import resource
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import NoReturn

from ascot.ascendc.loader import host, launching, support, toolchain
from ascot.sim.findings import KernelError

_SAMPLE_SECONDS, _IDLE_SECONDS = 0.001, 0.5


def flush_output() -> None:
    """Write out what Python and C hold back."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    ctypes.CDLL(None).fflush(None)


def _watch(lifeline: int) -> NoReturn:
    """Wait until the parent has gone, or asks where the work is. Either ends the process."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPROF])
    if os.read(lifeline, 1):
        # This timer's signal goes to the thread that is using the CPU, if any is.
        signal.setitimer(signal.ITIMER_PROF, _SAMPLE_SECONDS)
        time.sleep(_IDLE_SECONDS)
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGPROF)
        os.read(lifeline, 1)
    os._exit(1)


def _sendable(error: BaseException) -> BaseException:
    """Return the error with its traceback as a note, or a stand-in if it cannot be pickled."""
    trace = "".join(traceback.format_exception(error))
    try:
        copy: BaseException = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    if not isinstance(copy, KernelError):
        copy.add_note(f"In the worker process:\n{trace}")
    return copy


class _Server:
    """Answers calls. A message to the parent is a word and a value."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._sending = threading.Lock()

    def _send(self, word: str, value: object = None) -> None:
        with self._sending:
            self._connection.send((word, value))

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        self._send("pause")
        try:
            yield
        finally:
            self._send("resume")

    def give_up(self, error: BaseException) -> NoReturn:
        """End the call, and the process with it, from beneath C++ frames."""
        flush_output()
        support.support().ascot_finding()
        self._send("fatal", _sendable(error))
        os._exit(1)

    def serve(self) -> NoReturn:
        while True:
            try:
                folder, environment, sys.path[:], call = self._connection.recv()
            except (EOFError, OSError):
                os._exit(0)
            try:
                os.chdir(folder)
                os.environ.clear()
                os.environ.update(environment)
                function, args = pickle.loads(call)
                self._send("resume")
                try:
                    result = function(*args)
                finally:
                    flush_output()
                self._send("result", result)
            except BaseException as error:
                self._send("error", _sendable(error))


def main(connection: int, lifeline: int, report: int) -> NoReturn:
    """Serve the parent, which holds the other ends of these file descriptors."""
    for descriptor in (connection, lifeline, report):
        os.set_inheritable(descriptor, False)
    threading.Thread(target=_watch, args=(lifeline,), daemon=True).start()
    # Ctrl-C reaches the parent too, which then asks where the work was.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.siginterrupt(signal.SIGINT, False)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable(report, all_threads=False)
    for number in (signal.SIGPROF, signal.SIGTRAP):
        faulthandler.register(number, report, all_threads=False, chain=True)
    server = _Server(Connection(connection))
    support.crash_report = report
    host.give_up = server.give_up
    toolchain.while_compiling = server.clock_stopped
    launching.guards_arrays = True
    gc.freeze()  # collection was off while the modules loaded, and none of them is garbage
    gc.enable()
    server.serve()

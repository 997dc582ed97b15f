"""Functions for a worker to run. It must be able to import them by name."""

import os
from pathlib import Path

from ascot import asc, ascendc, sim

FAULTS = Path(__file__).parents[1] / "ascendc/kernels/faults.cpp"


def line_of(path, comment):
    lines = Path(path).read_text().splitlines()
    return 1 + next(index for index, line in enumerate(lines) if line.endswith(comment))


def launch(name, blocks, *args, allow=()):
    with sim.Device(allow=allow):
        warnings = getattr(ascendc.load(FAULTS), name)[blocks](*args).warnings
    return args, warnings


def launch_allowing(kind, *args):
    return launch(*args, allow=[kind])


def copy_within(array):
    return launch("copy", 1, array[:2], array[1:], 2) and array


def announce_and_spin():
    module = ascendc.load(FAULTS)
    print(os.getpid(), flush=True)
    module.spin[2]()


@asc.jit
def _endless():
    while True: pass  # endless  # fmt: skip # noqa: E701


def spin_in_python():
    _endless[1]()

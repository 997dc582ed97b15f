"""The simulated device that kernels launch on."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ascot.base.scalars import as_integer
from ascot.sim.allowing import allowed_everywhere, read_allow
from ascot.sim.core import Body, run_blocks, running
from ascot.sim.findings import Finding, KernelError, KernelWarning, Site
from ascot.sim.grid import Grid
from ascot.sim.launch import Launch
from ascot.sim.soc import BLOCK_BYTES, MAX_BLOCKS, find_soc

_MAX_CORES = 1024
_MAX_UB_BYTES = 1 << 24

_entered: ContextVar[tuple[Device, ...]] = ContextVar("ascot.sim.devices", default=())
_recorders: list[list[Launch]] = []


class Device:
    """A simulated chip. Kernels launched inside `with device:` run on it.

    `cores` and `ub_bytes` default to the SoC's. With `auto_sync=False` the kernel must also
    supply the events that the compiler inserts by default. `launches` records each launch.
    Findings of the kinds in `allow` become warnings, and the launch goes on.
    """

    def __init__(
        self,
        soc: str = "ascend910b",
        *,
        cores: int | None = None,
        ub_bytes: int | None = None,
        auto_sync: bool = True,
        allow: Iterable[str] = (),
    ) -> None:
        self.soc = find_soc(soc)
        ub_bytes = self.soc.architecture.ub_bytes if ub_bytes is None else ub_bytes
        self.cores = as_integer(self.soc.cores if cores is None else cores, "Device", "cores")
        self.ub_bytes = as_integer(ub_bytes, "Device", "ub_bytes")
        self.auto_sync = auto_sync
        self.allow = read_allow(allow)
        self.launches: list[Launch] = []
        if not 1 <= self.cores <= _MAX_CORES:
            raise ValueError(f"Device: cores must be 1 to {_MAX_CORES}, got {cores}")
        if not 0 < self.ub_bytes <= _MAX_UB_BYTES or self.ub_bytes % BLOCK_BYTES:
            raise ValueError(
                f"Device: ub_bytes must be a positive multiple of {BLOCK_BYTES}, "
                f"at most {_MAX_UB_BYTES}, got {ub_bytes}"
            )

    @property
    def usable_ub_bytes(self) -> int:
        """The UB size that CANN reports to tiling code: 196,352 of a 910B's 196,608 bytes."""
        return max(self.ub_bytes - self.soc.architecture.unreported_ub_bytes, 0)

    def __enter__(self) -> Device:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *exception: object) -> None:
        _entered.set(_entered.get()[:-1])

    def __repr__(self) -> str:
        return (
            f"Device({self.soc.name!r}, cores={self.cores}, ub_bytes={self.ub_bytes}, "
            f"auto_sync={self.auto_sync}{f', allow={sorted(self.allow)}' if self.allow else ''})"
        )


_default = [Device()]


def active_device() -> Device | None:
    """Return the device of the innermost `with` block, if there is one."""
    entered = _entered.get()
    return entered[-1] if entered else None


def default_device() -> Device:
    """Return the device that launches outside any `with` block run on."""
    return _default[0]


def set_default_device(device: Device) -> None:
    """Choose the device that launches outside any `with` block run on."""
    _default[0] = device


@contextmanager
def recording() -> Iterator[list[Launch]]:
    """Collect the launches that finish meanwhile, on any device and any thread."""
    _recorders.append([])
    try:
        yield _recorders[-1]
    finally:
        _recorders.pop()


def run_kernel(name: str, body: Body, blocks: int, site: Site, auto_sync: bool = True) -> Launch:
    """Call `body(core)` for each block on the active device. `site` is the launching line."""
    if running.core is not None:
        raise RuntimeError(f"{name}: a kernel cannot launch another; call it without [blocks]")
    active = active_device()
    device = active or default_device()
    blocks = as_integer(blocks, name, "the block count")
    launch = Launch(name, blocks, device.soc, device_cores=device.cores)
    if active:
        active.launches.append(launch)
    try:
        if not 1 <= blocks <= MAX_BLOCKS:
            message = f"A launch has 1 to {MAX_BLOCKS} blocks, not {blocks}."
            fix = "launch a block for each core, and loop over tiles inside it."
            raise KernelError(Finding("invalid-argument", *site, 0, message, fix))
        allowed = device.allow | allowed_everywhere()
        run_blocks(
            Grid(launch, device.ub_bytes, auto_sync and device.auto_sync, allowed), body, site
        )
    finally:
        if not active:  # nobody will look at the record, so speak up
            for finding in launch.warnings:
                text = f"{finding.kind} on core {finding.core}: {finding.message}"
                text += finding.fix and f"\nFix: {finding.fix}"
                warnings.warn_explicit(text, KernelWarning, finding.file, finding.line)
    for launches in _recorders:
        launches.append(launch)
    return launch

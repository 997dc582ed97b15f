"""A simulator of the Ascend vector core that checks every kernel it runs."""

from ascot.sim.device import Device
from ascot.sim.findings import Finding, KernelError, KernelWarning
from ascot.sim.launch import Launch

__all__ = ["Device", "Finding", "KernelError", "KernelWarning", "Launch"]

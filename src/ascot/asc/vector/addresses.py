"""Tensors from the raw UB addresses that a few instructions take."""

from ascot.asc.dtypes import DataType
from ascot.asc.enums import TPosition
from ascot.asc.memory.tensors import LocalTensor
from ascot.sim.core import Core
from ascot.sim.memory import Buffer


def tensor_at(core: Core, address: int, dtype: DataType) -> LocalTensor:
    """Return a tensor that starts at `address`, which `get_phy_addr` gave."""
    size = max(core.ub_bytes - address, 0) // dtype.size
    return LocalTensor.over(Buffer("UB", 0, core.ub_bytes), TPosition.VECCALC, dtype, address, size)

"""The data cache, which `get_value` and `set_value` on GM pass through. Nothing keeps it coherent.

To wait for a flag in GM, loop on a flush and `get_value`, on `read_gm_by_pass_dcache`, or on a
copy. The other core stores the flag and flushes, or stores it past the cache, or copies it out.
"""

from typing import Any

from ascot import _machine
from ascot.asc.context import current, instance, member
from ascot.asc.enums import CacheLine, DcciDst, MemDsbT
from ascot.asc.memory.tensors import GlobalAddress, GlobalTensor, LocalTensor
from ascot.asc.registry import ENTRIES, INTEGERS, by_chip, handwritten


def tensor_of(address: object) -> GlobalTensor:
    """Return the tensor that starts at a pointer. A compiled kernel sends one as a tensor."""
    if isinstance(address, GlobalTensor):
        return address
    tensor = GlobalTensor()
    tensor.set_global_buffer(instance(current(), "address", address, GlobalAddress))
    return tensor


@handwritten("DataCacheCleanAndInvalid")
def data_cache_clean_and_invalid(
    entire_type: CacheLine, *args: object, dst: object = None, dcci_dst: object = None
) -> None:
    """Write this core's scalar stores back to GM, and forget what it has read.

    The arguments are `(entire_type, [dcci_dst,] dst)`. A single line is the 64 bytes around `dst`.
    """
    core = current()
    for argument in args:
        if isinstance(argument, int):
            dcci_dst = argument
        else:
            dst = argument
    whole = member(core, "entire_type", entire_type, CacheLine) is CacheLine.ENTIRE_DATA_CACHE
    memory = member(
        core, "dcci_dst", DcciDst.CACHELINE_OUT if dcci_dst is None else dcci_dst, DcciDst
    )
    if memory is DcciDst.CACHELINE_UB or (isinstance(dst, LocalTensor) and not whole):
        return  # The simulator keeps no lines of UB.
    if whole:
        _machine.flush_all()
    else:
        _machine.flush_line(instance(core, "dst", dst, GlobalTensor))


_PAST_THE_CACHE = by_chip(INTEGERS, "")


@handwritten("ReadGmByPassDCache", dtypes=_PAST_THE_CACHE)
def read_gm_by_pass_dcache(address: GlobalAddress) -> Any:
    """Read one integer from GM itself."""
    tensor = tensor_of(address)
    ENTRIES["read_gm_by_pass_dcache"].require(current(), tensor.dtype)
    return tensor._load(0, False)


@handwritten("WriteGmByPassDCache", dtypes=_PAST_THE_CACHE)
def write_gm_by_pass_dcache(address: GlobalAddress, value: int) -> None:
    """Write one integer to GM itself, and no other byte of its line."""
    tensor = tensor_of(address)
    ENTRIES["write_gm_by_pass_dcache"].require(current(), tensor.dtype)
    tensor._store(0, value, False)


@handwritten("DataSyncBarrier", template=("arg0",))
def data_sync_barrier(arg0: MemDsbT) -> None:
    """Finish the scalar accesses so far. The simulator never reorders those anyway."""
    member(current(), "arg0", arg0, MemDsbT)

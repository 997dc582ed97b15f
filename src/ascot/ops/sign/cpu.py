from ascot import _native
from ascot.base.arrays import Array
from ascot.runtime.staging import memory_order, through_scratch


def sign(x: Array, out: Array) -> None:
    if _native.sign(x, out):
        return
    axes = memory_order(out)
    x, out = x.transpose(axes), out.transpose(axes)
    if not _native.sign(x, out):
        through_scratch(lambda scratch: _native.sign(scratch, scratch), x, out)

"""Shorthand for the small kernels that test the simulator."""

import inspect

import numpy as np

from ascot import asc, sim

VECIN, VECOUT = asc.TPosition.VECIN, asc.TPosition.VECOUT
Event = asc.HardEvent


def gm(pointer):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(pointer)
    return tensor


def ub(size, address=0, dtype=asc.float32):
    return asc.LocalTensor(dtype, asc.TPosition.VECCALC, address, size)


def filled(size, address=0, dtype=asc.float32):
    tensor = ub(size, address, dtype)
    asc.duplicate(tensor, 1, size)
    fence()
    return tensor


def queue(pipe, position, buffers, size, depth=1):
    que = asc.TQue(position, depth)
    pipe.init_buffer(que, buffers, size)
    return que


def order(event):
    asc.set_flag(event, 0)
    asc.wait_flag(event, 0)


def fence():
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def findings(kernel, *args, blocks=1, soc="ascend910b", **options):
    """Launch, and return the error if there is one, else the warnings."""
    with sim.Device(soc, **options):
        try:
            return asc.jit(kernel)[blocks](*args).warnings
        except sim.KernelError as error:
            return [error.finding]


def kinds(kernel, *args, **options):
    return [finding.kind for finding in findings(kernel, *args, **options)]


def marked_line(function):
    """The number of the line of `function` that ends in `# here`."""
    lines, first = inspect.getsourcelines(function)
    (offset,) = [i for i, line in enumerate(lines) if line.rstrip().endswith("# here")]
    return first + offset


def in_ub(compute, *arrays, soc="ascend910b"):
    """Copy the arrays to UB, call `compute` on them, and return what they then hold."""
    arrays = [np.array(array) for array in arrays]

    def kernel(*pointers):
        tensors, address = [], 0
        for pointer, array in zip(pointers, arrays, strict=True):
            tensors.append(ub(array.size, address, pointer.dtype))
            asc.data_copy(tensors[-1], gm(pointer), array.size)
            address += array.nbytes
        fence()
        compute(*tensors)
        fence()
        for pointer, tensor in zip(pointers, tensors, strict=True):
            asc.data_copy(gm(pointer), tensor, tensor.get_size())

    with sim.Device(soc, auto_sync=False):
        assert asc.jit(kernel)[1](*arrays).warnings == []
    return arrays


def assert_same(actual, expected):
    """Equal bit for bit, except that any NaN stands for any other."""
    expected = np.asarray(expected, actual.dtype)
    bits = f"u{actual.itemsize}"
    with np.errstate(invalid="ignore"):
        same = (actual.view(bits) == expected.view(bits)) | (actual != actual) & (
            expected != expected
        )
    assert same.all(), (np.flatnonzero(~same)[:5], actual[~same][:5], expected[~same][:5])

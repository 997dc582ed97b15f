"""Copies between GM and UB, and within UB."""

from typing import Any, NamedTuple

import numpy as np

from ascot.asc.context import current, instance, integer, not_modelled, scalar_of
from ascot.asc.dtypes import DataType
from ascot.asc.memory.tensors import (
    UNWRITTEN_FIX,
    GlobalAddress,
    GlobalTensor,
    LocalTensor,
    check_aligned,
)
from ascot.asc.params import (
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
    checked,
)
from ascot.base.arrays import Array
from ascot.base.integers import round_up
from ascot.sim.checks.spans import Runs
from ascot.sim.core import Core
from ascot.sim.memory import NEVER_WRITTEN
from ascot.sim.pipes import MTE2, MTE3
from ascot.sim.soc import BLOCK_BYTES, REPEAT_BYTES
from ascot.sim.timing.costs import VECTOR_START_CYCLES

Tensor = GlobalTensor | LocalTensor


class _Bursts(NamedTuple):
    """`number` ranges of `length` bytes, whose starts are `step` bytes apart."""

    number: int
    length: int
    step: int

    def runs(self, start: int) -> Runs:
        if self.number == 1 or self.step == self.length:
            return ((start, start + self.number * self.length),)
        starts = range(start, start + self.number * self.step, self.step)
        return [(first, first + self.length) for first in starts]

    def rows(self, memory: Array, start: int) -> Array:
        """View the bursts in `memory`, one to a row."""
        return np.ndarray((self.number, self.length), np.uint8, memory, start, (self.step, 1))

    def offsets(self, start: int) -> Array:
        offsets: Array = (
            start + np.arange(self.number)[:, None] * self.step + np.arange(self.length)
        )
        return offsets


def _in_ub(core: Core, tensor: LocalTensor, bursts: _Bursts, writes: bool) -> tuple[Array, Array]:
    """Check an access to UB, and return views of its bytes and their marks."""
    check_aligned(core, tensor)
    core.touch_ub(tensor.buffer, bursts.runs(tensor.address), writes)
    return bursts.rows(core.ub.data, tensor.address), bursts.rows(core.ub.marks, tensor.address)


def _touch_gm(core: Core, pointer: GlobalAddress, bursts: _Bursts, writes: bool) -> Array | None:
    """Check an access to GM. If it runs into the array's padding, say which bytes are real."""
    array = pointer.array
    runs = bursts.runs(array.start + pointer.offset)
    core.touch_gm(array, runs, writes)
    return bursts.offsets(pointer.offset) < array.data.size if runs[-1][1] > array.end else None


def _read_gm(core: Core, pointer: GlobalAddress, bursts: _Bursts) -> tuple[Array, Any]:
    real = _touch_gm(core, pointer, bursts, False)
    if real is None:
        return bursts.rows(pointer.array.data, pointer.offset), 0
    data = np.zeros(real.shape, np.uint8)
    data[real] = pointer.array.data[bursts.offsets(pointer.offset)[real]]
    return data, np.where(real, 0, NEVER_WRITTEN)


def _copy_out(
    core: Core, name: str, dst: GlobalTensor, to: _Bursts, src: LocalTensor, source: _Bursts
) -> None:
    core.issue(MTE3, name, to.number, to.length)
    pointer = dst.get_phy_addr()
    data, marks = _in_ub(core, src, source, False)
    real = _touch_gm(core, pointer, to, True)
    if real is not None:
        marks = marks * real
    if np.count_nonzero(marks):
        stale = source.offsets(src.address - src.buffer.start)[marks != 0]
        core.fail(
            "uninitialized",
            f"{name} copies {stale.size} bytes to {pointer.array.label} that were never written, "
            f"or were computed from bytes that were not: within [{stale[0]}, {stale[-1] + 1}) of "
            f"{src.buffer.label}.",
            UNWRITTEN_FIX,
        )
    if real is None:
        to.rows(pointer.array.data, pointer.offset)[...] = data
    else:
        pointer.array.data[to.offsets(pointer.offset)[real]] = data[real]


def _shared_dtype(core: Core, name: str, dst: object, src: object) -> DataType:
    if not isinstance(dst, Tensor) or not isinstance(src, Tensor):
        got = f"{type(dst).__name__} and {type(src).__name__}"
        fix = "wrap a pointer in a GlobalTensor with set_global_buffer."
        core.fail("invalid-argument", f"{name} copies between tensors, got {got}.", fix)
    if isinstance(dst, GlobalTensor) and isinstance(src, GlobalTensor):
        core.fail("invalid-argument", f"{name} cannot copy from GM to GM.", "go through UB.")
    dtype = dst.dtype
    if dtype is not src.dtype:
        message = f"{name} does not convert, but dst is {dtype} and src is {src.dtype}."
        core.fail("invalid-argument", message, "view the local tensor with reinterpret_cast.")
    core.require(name, dtype.name)
    return dtype


def _whole_blocks(core: Core, count: int, dtype: DataType) -> int:
    size = count * dtype.size
    if size % BLOCK_BYTES:
        core.warn(
            "truncated",
            f"data_copy moves whole {BLOCK_BYTES}-byte blocks, so of {count} {dtype} ({size} "
            f"bytes) it drops the last {size % BLOCK_BYTES // dtype.size}.",
            "use data_copy_pad, which counts bytes.",
        )
    return size - size % BLOCK_BYTES


def data_copy(
    dst: Tensor,
    src: Tensor,
    count: int | DataCopyParams | None = None,
    *args: Any,
    repeat_params: DataCopyParams | None = None,
    **kwargs: Any,
) -> None:
    """Copy `count` elements, rounded down to whole blocks, or the bursts of a DataCopyParams."""
    core = current()
    if args or kwargs:
        not_modelled(core, "data_copy's enhanced, slice and format-converting forms")
    dtype = _shared_dtype(core, "data_copy", dst, src)
    if repeat_params is None and not isinstance(count, DataCopyParams):
        length = _whole_blocks(core, integer(core, "count", count), dtype)
        to = source = _Bursts(1, length, length)
    else:
        params = instance(core, "repeat_params", repeat_params or count, DataCopyParams)
        number, blocks, src_gap, dst_gap = checked(core, params)
        source = _Bursts(number, blocks * BLOCK_BYTES, (blocks + src_gap) * BLOCK_BYTES)
        to = _Bursts(number, blocks * BLOCK_BYTES, (blocks + dst_gap) * BLOCK_BYTES)
    if not to.number * to.length:
        return
    if isinstance(dst, GlobalTensor):
        assert isinstance(src, LocalTensor)
        _copy_out(core, "data_copy", dst, to, src, source)
        return
    if isinstance(src, GlobalTensor):
        core.issue(MTE2, "data_copy", to.number, to.length)
        new_data, new_marks = _read_gm(core, src.get_phy_addr(), source)
    else:
        core.issue_vector(
            "data_copy", VECTOR_START_CYCLES + to.number * -(-to.length // REPEAT_BYTES)
        )
        new_data, new_marks = _in_ub(core, src, source, False)
    data, marks = _in_ub(core, dst, to, True)
    moves = isinstance(src, LocalTensor) and (dst.address, to) != (src.address, source)
    if moves and np.shares_memory(data, new_data):
        core.fail("invalid-argument", "data_copy's dst partly overlaps its src.")
    data[...], marks[...] = new_data, new_marks


def _padding(core: Core, params: object, dtype: DataType) -> tuple[int, int, Array | None]:
    """Return the bytes to add on the left and the right, and the value's bytes if it is used."""
    if params is None:
        return 0, 0, None
    if not isinstance(params, DataCopyPadParams):
        params = instance(core, "pad_params", params, DataCopyPadExtParams)
        if DataType(params.dtype) is not dtype:
            message = f"pad_params is for {params.dtype}, but the tensors are {dtype}."
            core.fail("invalid-argument", message)
    most = BLOCK_BYTES // dtype.size
    left = integer(core, "left_padding", params.left_padding, 0, most) * dtype.size
    right = integer(core, "right_padding", params.right_padding, 0, most) * dtype.size
    if dtype.size == 8 and params.padding_value != 0:
        core.fail("invalid-argument", "padding_value must be 0 for 64-bit elements.")
    if not (params.is_pad and left + right):
        return left, right, None
    return left, right, np.array([scalar_of(core, params.padding_value, dtype)]).view(np.uint8)


def data_copy_pad(
    dst: Tensor,
    src: Tensor,
    data_copy_params: DataCopyExtParams | DataCopyParams,
    pad_params: DataCopyPadExtParams | DataCopyPadParams | None = None,
) -> None:
    """Copy bursts of any byte length between GM and UB, where each takes whole blocks.

    Into UB, what fills a burst's last block is `padding_value` only if `is_pad` is set and there
    is some left or right padding. Otherwise it counts as never written.
    """
    core = current()
    dtype = _shared_dtype(core, "data_copy_pad", dst, src)
    if not isinstance(data_copy_params, DataCopyParams):
        instance(core, "data_copy_params", data_copy_params, DataCopyExtParams)
    number, length, src_gap, dst_gap = checked(core, data_copy_params)
    if length % dtype.size:
        message = f"block_len counts bytes, and {length} is not a whole number of {dtype}."
        core.fail("invalid-argument", message, "multiply the count by dtype.sizeof().")
    if isinstance(src, LocalTensor):
        if not isinstance(dst, GlobalTensor):
            not_modelled(core, "data_copy_pad from UB to anywhere but GM")
        if pad_params is not None:
            core.fail("invalid-argument", "data_copy_pad takes pad_params only on the way into UB.")
        source = _Bursts(number, length, round_up(length, BLOCK_BYTES) + src_gap * BLOCK_BYTES)
        if number * length:
            _copy_out(
                core, "data_copy_pad", dst, _Bursts(number, length, length + dst_gap), src, source
            )
        return
    assert isinstance(dst, LocalTensor)
    left, right, value = _padding(core, pad_params, dtype)
    if not number * length:
        return
    core.issue(MTE2, "data_copy_pad", number, length)
    new_data, new_marks = _read_gm(
        core, src.get_phy_addr(), _Bursts(number, length, length + src_gap)
    )
    padded = round_up(left + length + right, BLOCK_BYTES)
    data, marks = _in_ub(core, dst, _Bursts(number, padded, padded + dst_gap * BLOCK_BYTES), True)
    if padded != length:
        filler = new_data[:, : dtype.size] if value is None else value
        data[...] = np.tile(filler, padded // dtype.size)
        marks[...] = NEVER_WRITTEN if value is None else 0
    data[:, left : left + length], marks[:, left : left + length] = new_data, new_marks

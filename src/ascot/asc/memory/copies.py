"""Copies between GM and UB, and within UB."""

from collections.abc import Sequence
from typing import Any

from ascot import _machine
from ascot.asc.context import MAX_OFFSET, current, instance, integer, not_modelled, offset_of
from ascot.asc.dtypes import DataType
from ascot.asc.enums import TPosition
from ascot.asc.memory.shaped_copies import (
    Nd2NzParams,
    Nz2NdParamsFull,
    SliceInfo,
    Tensor,
    copy_nd_to_nz,
    copy_nz_to_nd,
    copy_slices,
)
from ascot.asc.memory.tensors import GlobalTensor, LocalTensor
from ascot.asc.params import (
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
)
from ascot.asc.registry import ALL, ENTRIES, FLOATS, INTEGERS, by_chip, handwritten
from ascot.sim.core import Core
from ascot.sim.findings import api

Slices = Sequence[SliceInfo]

# The machine's CopyForm.
_COUNT, _BLOCKS, _BYTES, _MANY_BYTES = range(4)
_OTHER_PARAMETERS = "intri_params", "slice_list1", "slice_list2", "dim_value"
_NO_PADDING = False, 0, 0, 0
_EVERY_DTYPE = f"{ALL} float64 int4"


def dtype_named(core: Core, name: str) -> DataType:
    """Return the dtype that a compiled kernel names. It has no name for a type of its own."""
    if not name:
        not_modelled(core, "tensors whose elements are not plain numbers")
    return DataType(name)


def _require(core: Core, call: str, dtype: str) -> None:
    ENTRIES[call].require(core, dtype_named(core, dtype))


_machine.registry["require"] = _require


def shared_dtype(core: Core, name: str, dst: object, src: object) -> DataType:
    """Return the dtype of a copy's two tensors."""
    if not isinstance(dst, Tensor) or not isinstance(src, Tensor):
        got = f"{type(dst).__name__} and {type(src).__name__}"
        fix = f"wrap a pointer in a GlobalTensor with {api('set_global_buffer')}."
        core.fail("invalid-argument", f"{api(name)} copies between tensors, got {got}.", fix)
    if isinstance(dst, GlobalTensor) and isinstance(src, GlobalTensor):
        core.fail("invalid-argument", f"{api(name)} cannot copy from GM to GM.", "go through UB.")
    dtype = dst.dtype
    if dtype is not src.dtype:
        message = f"{api(name)} does not convert, but dst is {dtype} and src is {src.dtype}."
        fix = f"view the local tensor with {api('reinterpret_cast')}."
        core.fail("invalid-argument", message, fix)
    return dtype


def _integers(core: Core, record: object, *names: str) -> list[int]:
    """Return fields that a kernel may have set to anything. The machine checks their ranges."""
    return [
        value
        if type(value := getattr(record, name)) is int and 0 <= value < MAX_OFFSET
        else offset_of(core, api(name), value)
        for name in names
    ]


def _bursts(core: Core, params: object) -> tuple[int, int, int, int]:
    count, length, src, dst = _integers(
        core, params, "block_count", "block_len", "src_stride", "dst_stride"
    )
    return count, length, src, dst


@handwritten("DataCopy", dtypes=by_chip(_EVERY_DTYPE, f"{FLOATS} {INTEGERS} float64 int4"))
def data_copy(
    dst: Tensor,
    src: Tensor,
    count: int | DataCopyParams | Nd2NzParams | Nz2NdParamsFull | Slices | None = None,
    *args: Any,
    repeat_params: DataCopyParams | None = None,
    **kwargs: Any,
) -> None:
    """Copy `count` elements, rounded down to whole blocks, or the bursts of a DataCopyParams.

    An address in UB must be a multiple of 32 bytes. One in GM need not be. For the forms that
    change the layout, see the shaped copies. They take `intri_params`, or else `slice_list1`,
    `slice_list2` and `dim_value`, by position or by name.
    """
    is_plain = not (args or kwargs or repeat_params)
    if (
        is_plain
        and type(count) is int
        and 0 <= count < MAX_OFFSET
        and _machine.copy_count(dst, src, count)
    ):
        return
    core = current()
    dtype = shared_dtype(core, "data_copy", dst, src)
    named = [kwargs.pop(name, None) for name in _OTHER_PARAMETERS]
    given: list[Any] = [each for each in (count, *args, repeat_params, *named) if each is not None]
    if kwargs:
        not_modelled(core, f"{api('data_copy')} with {', '.join(map(api, kwargs))}")
    ENTRIES["data_copy"].require(core, dtype)
    match given:
        case [DataCopyParams() as params]:
            _machine.copy(dst, src, dtype, _BLOCKS, *_bursts(core, params), *_NO_PADDING)
        case [Nd2NzParams() as params]:
            copy_nd_to_nz(core, dst, src, params)
        case [Nz2NdParamsFull() as params]:
            copy_nz_to_nd(core, dst, src, params)
        case [[*dst_slices], [*src_slices], *axes] if len(axes) <= 1:
            copy_slices(core, dst, src, dst_slices, src_slices, axes[0] if axes else 1)
        case [_] | []:
            length = integer(core, "count", given[0] if given else None)
            _machine.copy(dst, src, dtype, _COUNT, 1, length, 0, 0, *_NO_PADDING)
        case _:
            not_modelled(core, f"the enhanced forms of {api('data_copy')}, which are the cube's")


def _padding(core: Core, params: object, dtype: DataType) -> tuple[bool, int, int, int]:
    if not isinstance(params, DataCopyPadParams):
        params = instance(core, api("pad_params"), params, DataCopyPadExtParams)
        if params.dtype is not dtype and DataType(params.dtype) is not dtype:
            message = f"{api('pad_params')} is for {params.dtype}, but the tensors are {dtype}."
            core.fail("invalid-argument", message)
    left, right = _integers(core, params, "left_padding", "right_padding")
    if not params.is_pad:
        return False, left, right, 0
    return True, left, right, _machine.bits_of(params.padding_value, dtype)


@handwritten("DataCopyPad", dtypes=by_chip(_EVERY_DTYPE, ""))
def data_copy_pad(
    dst: Tensor,
    src: Tensor,
    data_copy_params: DataCopyExtParams | DataCopyParams,
    pad_params: DataCopyPadExtParams | DataCopyPadParams | None = None,
) -> None:
    """Copy bursts of any byte length between GM and UB, where each takes whole blocks.

    Into UB with no left or right padding, the rest of a burst's last block repeats its first
    element. With some, the padding and that rest are `padding_value` if `is_pad` is set, else the
    value from `set_pad_value`, else never written.

    In Ascend C, the `paddingValue` of a DataCopyPadParams is the element's bits, and only a
    DataCopyPadExtParams converts it. In Python both convert.
    """
    core = current()
    dtype = shared_dtype(core, "data_copy_pad", dst, src)
    form = _BYTES if isinstance(data_copy_params, DataCopyParams) else _MANY_BYTES
    if form == _MANY_BYTES:
        instance(core, api("data_copy_params"), data_copy_params, DataCopyExtParams)
    if isinstance(src, LocalTensor):
        if not isinstance(dst, GlobalTensor):
            not_modelled(core, f"{api('data_copy_pad')} from UB to anywhere but GM")
        if pad_params is not None:
            message = f"{api('data_copy_pad')} takes {api('pad_params')} only on the way into UB."
            core.fail("invalid-argument", message)
    padding = _NO_PADDING if pad_params is None else _padding(core, pad_params, dtype)
    _machine.copy(dst, src, dtype, form, *_bursts(core, data_copy_params), *padding)


@handwritten("SetPadValue")
def set_pad_value(padding_value: Any, pos: TPosition | None = None) -> None:
    """Set what `data_copy_pad` pads with when `is_pad` is false.

    A NumPy scalar keeps its dtype. A Python int is taken as int32, and a Python float as float32.
    """
    core = current()
    plain = "int32" if isinstance(padding_value, int) else "float32"
    dtype = DataType(getattr(padding_value, "dtype", plain))
    core.pad_register = _machine.bits_of(padding_value, dtype)

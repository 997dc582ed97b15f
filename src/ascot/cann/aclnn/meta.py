"""The calls of aclnn/acl_meta.h, which make, read and destroy a program's objects."""

import ctypes
from ctypes import Structure, c_int32, c_int64, c_size_t

import numpy as np

from ascot.ascendc.loader.host import host_function, store
from ascot.base.arrays import Shape
from ascot.base.errors import AclError
from ascot.cann.aclnn.executor import Executor
from ascot.cann.aclnn.objects import (
    DEVICE,
    Items,
    ObjectList,
    Scalar,
    Sizes,
    Storage,
    Tensor,
    drop,
    dtype_of,
    find,
    keep,
    values_at,
)
from ascot.cann.aclnn.status import PARAM_INVALID, PARAM_NULLPTR, returns_object, returns_status


def _sizes_at(address: int, count: int) -> Shape:
    return tuple(values_at(address, count, np.dtype(np.int64)).tolist())


def answer(address: int, value: object) -> None:
    """Write an out-parameter."""
    if not address:
        raise AclError(PARAM_NULLPTR, "the pointer for the result is null")
    store(address, value)


@host_function
@returns_object
def aclCreateTensor(
    dims: int,
    rank: int,
    dtype: int,
    strides: int,
    offset: int,
    layout: int,
    storage_dims: int,
    storage_rank: int,
    data: int,
) -> int:
    shape = _sizes_at(dims, rank)
    if any(size < 0 for size in shape):
        raise AclError(PARAM_INVALID, f"aclCreateTensor: the shape {shape} has a negative size")
    tensor = Tensor.over(Storage(DEVICE, data), shape, dtype, layout)
    tensor.offset = offset
    tensor.storage_shape = tensor.original_shape = Sizes.of(_sizes_at(storage_dims, storage_rank))
    if strides:
        tensor.strides = Sizes.of(_sizes_at(strides, rank))
    return keep(tensor)


@host_function
@returns_status
def aclnnMoveTensor(tensor: int, fresh: int) -> None:
    """Give a tensor the description of a new one, which is then gone. A null address is no move."""
    target, source = find(tensor, Tensor, "the tensor"), find(fresh, Tensor, "the new description")
    target.storage.address = source.storage.address or target.storage.address
    source.storage_address = target.storage_address
    ctypes.memmove(tensor, fresh, ctypes.sizeof(Tensor))
    drop(fresh)


@host_function
@returns_object
def aclCreateScalar(value: int, dtype: int) -> int:
    scalar, data = Scalar(dtype=dtype), values_at(value, 1, dtype_of(dtype)).tobytes()
    ctypes.memmove(scalar.bytes, data, len(data))
    return keep(scalar)


def _creates(name: str, kind: type[Items], item: type) -> None:
    def create(values: int, count: int) -> int:
        return keep(kind.of(values_at(values, count, np.dtype(item))))

    create.__name__ = f"aclCreate{name}"
    host_function(returns_object(create))


_creates("IntArray", Items, np.int64)
_creates("FloatArray", Items, np.float32)
_creates("BoolArray", Items, np.bool_)
_creates("TensorList", ObjectList, np.uintp)
_creates("ScalarList", ObjectList, np.uintp)


@host_function
def aclnnDestroy(address: int) -> None:
    if address:
        found = find(address, Structure, "the object to destroy")
        for each in [address, *(found.values.tolist() if isinstance(found, ObjectList) else ())]:
            drop(each)


@host_function
def aclnnGetSizes(tensor: int, field: str, sizes: int) -> int:
    found: Sizes = getattr(find(tensor, Tensor, "the tensor"), field)
    store(sizes, found.sizes)
    return int(found.rank)


@host_function
@returns_status
def aclnnGetLength(array: int, length: int) -> None:
    answer(length, c_size_t(find(array, Items, "the array").count))


@host_function
@returns_status
def aclGetViewOffset(tensor: int, offset: int) -> None:
    answer(offset, c_int64(find(tensor, Tensor, "the tensor").offset))


@host_function
@returns_status
def aclGetFormat(tensor: int, layout: int) -> None:
    answer(layout, c_int32(find(tensor, Tensor, "the tensor").view_format))


@host_function
@returns_status
def aclGetDataType(tensor: int, dtype: int) -> None:
    answer(dtype, c_int32(find(tensor, Tensor, "the tensor").dtype))


@host_function
@returns_status
def aclGetRawTensorAddr(tensor: int, address: int) -> None:
    answer(address, c_size_t(find(tensor, Tensor, "the tensor").storage.address))


@host_function
@returns_status
def aclSetRawTensorAddr(tensor: int, address: int) -> None:
    find(tensor, Tensor, "the tensor").storage.address = address


@host_function
@returns_status
def aclnnSetItemAddress(tensors: int, index: int, address: int) -> None:
    items = find(tensors, ObjectList, "the list").values.tolist()
    if not 0 <= index < len(items):
        raise AclError(PARAM_INVALID, f"there is no tensor {index} in a list of {len(items)}")
    find(items[index], Tensor, "the tensor").storage.address = address


@host_function
@returns_status
def aclSetAclOpExecutorRepeatable(executor: int) -> None:
    find(executor, Executor, "the executor").is_repeatable = True


@host_function
@returns_status
def aclDestroyAclOpExecutor(executor: int) -> None:
    if not executor:
        raise AclError(PARAM_NULLPTR, "the executor is null")
    if not isinstance(found := drop(executor), Executor):
        raise AclError(PARAM_INVALID, "the executor to destroy was used up by its phase two")
    found.release()

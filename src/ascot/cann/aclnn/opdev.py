"""What the opdev/ headers ask for on behalf of a hand-written aclnn."""

import os
import warnings
from ctypes import Structure
from typing import NoReturn

import ml_dtypes
import numpy as np

from ascot.ascendc.loader.ge import UNDEFINED
from ascot.ascendc.loader.heap import bytes_at
from ascot.ascendc.loader.host import host_fail, host_function, lasting, store
from ascot.base.arrays import Array
from ascot.base.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, DType
from ascot.cann.aclnn.executor import Executor
from ascot.cann.aclnn.objects import (
    DTYPE_CODES,
    DTYPES,
    Items,
    Scalar,
    Sizes,
    Tensor,
    dtype_of,
    find,
    keep,
    values_at,
)
from ascot.cann.aclnn.status import log_error, returns_object
from ascot.cann.aclnn.views import View, is_private_format
from ascot.sim.device import default_device

# op::SocVersion.
_SOC_VERSIONS = {"ascend910b": 1, "ascend910_93": 2, "ascend950": 3, "ascend310p": 6}


def converted(values: Array, dtype: DType) -> Array:
    """Convert as C does, with no word about what is lost."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return values.astype(dtype)


def promoted(a: DType, b: DType) -> DType | None:
    """PyTorch's rule: a float wins over any integer. Wide unsigned integers mix with nothing."""
    a, b = sorted((a, b), key=lambda dtype: "buifVc".index(dtype.kind))
    if a == b:
        return a
    if b.kind != "c" and any(each.kind == "u" and each.itemsize > 1 for each in (a, b)):
        return None
    if a == BOOL or (a.kind in "ui" and b.kind not in "ui"):
        return b
    if BFLOAT16 in (a, b):
        a, b = (FLOAT32 if each in (BFLOAT16, FLOAT16) else each for each in (a, b))
    return np.promote_types(a, b)


def _executor(address: int) -> Executor:
    return find(address, Executor, "the executor")


@host_function
def aclnnLogError(file: str, line: int, status: int, text: str) -> None:
    log_error(
        f"{os.path.basename(file)}:{line}: {text.strip()}" + f" (status {status})" * bool(status)
    )


@host_function
def aclnnNotModelled(what: str) -> NoReturn:
    host_fail("unsupported", f"{what} is not modelled.")


@host_function
def aclnnCreateExecutor() -> int:
    return keep(Executor())


@host_function
def aclnnWorkspaceSize(executor: int) -> int:
    return _executor(executor).workspace_bytes


@host_function
@returns_object
def aclnnOwn(executor: int, made: int) -> int:
    return _executor(executor).own(find(made, Structure, "the new object"))


@host_function
def aclnnAllocTensor(executor: int, shape: int, dtype: int, layout: int) -> int:
    owner = _executor(executor)
    return owner.own(owner.allocate(Sizes.from_address(shape).value, dtype, layout))


@host_function
def aclnnAllocHostTensor(executor: int, shape: int, dtype: int) -> int:
    zeros = np.zeros(Sizes.from_address(shape).value, dtype_of(dtype))
    return _executor(executor).own(Tensor.on_host(zeros))


@host_function
@returns_object
def aclnnValuesToTensor(executor: int, values: int, count: int, given: int, dtype: int) -> int:
    data = converted(values_at(values, count, dtype_of(given)), dtype_of(dtype))
    return _executor(executor).own(Tensor.on_host(data))


@host_function
@returns_object
def aclnnScalarToTensor(executor: int, scalar: int, dtype: int) -> int:
    value = converted(find(scalar, Scalar, "the scalar").value, dtype_of(dtype))
    return _executor(executor).own(Tensor.on_host(value))


@host_function
@returns_object
def aclnnCreateView(executor: int, tensor: int, shape: int, offset: int) -> int:
    view = find(tensor, Tensor, "the tensor").alias(Sizes.from_address(shape).value)
    view.offset = offset
    return _executor(executor).own(view)


@host_function
def aclnnConvert(source: int, given: int, result: int, dtype: int) -> None:
    value = converted(values_at(source, 1, dtype_of(given)), dtype_of(dtype))
    bytes_at(result, value.nbytes)[:] = value.view(np.uint8)


@host_function
def aclnnScalarOverflows(scalar: int, code: int) -> bool:
    value, dtype = find(scalar, Scalar, "the scalar").value.item(), dtype_of(code)
    if dtype == BOOL:
        return False
    if value.imag and dtype.kind != "c":
        return True
    if dtype.kind in "ui":
        # As in PyTorch, a negative number may wrap around into an unsigned type.
        limits = np.iinfo(dtype)
        return not (limits.min or -limits.max) <= value.real <= limits.max
    largest = float(ml_dtypes.finfo(dtype).max)
    return any(largest < abs(part) < np.inf for part in (value.real, value.imag))


@host_function
def aclnnPromoteType(a: int, b: int) -> int:
    if a == b or a not in DTYPES or b not in DTYPES:
        return a if a == b else UNDEFINED
    dtype = promoted(DTYPES[a], DTYPES[b])
    return UNDEFINED if dtype is None else DTYPE_CODES[dtype]


@host_function
def aclnnBroadcastShapes(a: int, b: int, result: int) -> bool:
    try:
        shape = np.broadcast_shapes(Sizes.from_address(a).value, Sizes.from_address(b).value)
    except ValueError:
        return False
    store(result, Sizes.of(shape))
    return True


@host_function
def aclnnIsPrivateFormat(layout: int) -> bool:
    return is_private_format(layout)


@host_function
def aclnnIsContiguous(tensor: int) -> bool:
    return not tensor or View.of(find(tensor, Tensor, "the tensor")).is_contiguous


@host_function
def aclnnFitsStorage(tensor: int) -> bool:
    found = find(tensor, Tensor, "the tensor")
    elements = View.of(found).elements
    return bool(elements.start >= 0 and elements.stop <= np.prod(found.storage_shape.value))


@host_function
def aclnnSocVersion() -> int:
    return _SOC_VERSIONS[default_device().soc.family]


@host_function
def aclnnVectorCores() -> int:
    return default_device().cores


@host_function
def aclnnDescribeSoc(version: int) -> int:
    families = {number: family.capitalize() for family, number in _SOC_VERSIONS.items()}
    return lasting(families.get(version, f"SoC version {version}"))


@host_function
def aclnnDescribeShape(shape: int) -> int:
    return lasting(str(list(Sizes.from_address(shape).value)))


@host_function
def aclnnDescribe(address: int) -> int:
    found = find(address, Structure, "the object")
    if isinstance(found, Tensor):
        return lasting(f"{dtype_of(found.dtype)} tensor of shape {list(found.view_shape.value)}")
    return lasting(str((found.values if isinstance(found, Items) else found.value).tolist()))

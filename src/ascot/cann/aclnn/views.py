"""A tensor as it was when a step of an executor took it."""

import math
from dataclasses import dataclass

import numpy as np

from ascot.ascendc.loader.ge import FORMATS
from ascot.ascendc.loader.heap import Allocation, bytes_at
from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import DType
from ascot.cann.acl.memory import device_span
from ascot.cann.aclnn.objects import DEVICE, Storage, Tensor, contiguous_strides, dtype_of

# A real workspace is not zeroed.
_STALE_BYTE = 0xA5
# The other formats are the chip's own blocked layouts, which CANN calls private.
_PLAIN_FORMATS = {"ND", "NC", "NCL", "NCHW", "NHWC", "HWCN", "CHWN", "NCDHW", "NDHWC", "DHWCN"}


def is_private_format(code: int) -> bool:
    return FORMATS.get(code) not in _PLAIN_FORMATS


@dataclass(frozen=True)
class View:
    """Only `storage` can still change: ViewCopy and aclSetTensorAddr move it."""

    storage: Storage
    shape: Shape
    strides: Shape
    offset: int
    dtype: DType
    format: str
    # How a finding names it.
    label: str

    @classmethod
    def of(cls, tensor: Tensor, label: str = "a tensor") -> "View":
        shape, strides = tensor.view_shape.value, tensor.strides.value
        if is_private_format(tensor.storage_format):
            shape = tensor.storage_shape.value
            strides = contiguous_strides(shape)
        layout = FORMATS.get(tensor.storage_format, str(tensor.storage_format))
        dtype = dtype_of(tensor.dtype)
        return cls(tensor.storage, shape, strides, tensor.offset, dtype, layout, label)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_contiguous(self) -> bool:
        steps = zip(self.shape, self.strides, contiguous_strides(self.shape), strict=False)
        return not self.size or all(size == 1 or stride == dense for size, stride, dense in steps)

    @property
    def elements(self) -> range:
        """The places in its storage, from the lowest that it reaches to the highest."""
        if not self.size:
            return range(0)
        first = self.storage.offset + self.offset
        reaches = [(size - 1) * step for size, step in zip(self.shape, self.strides, strict=True)]
        low, high = sum(min(0, each) for each in reaches), sum(max(0, each) for each in reaches)
        return range(first + low, first + high + 1)

    def allocation(self) -> Allocation | None:
        """Return the program's device memory under it. Memory of any other sort is a finding."""
        if self.storage.place != DEVICE or not self.size:
            return None
        width, elements = self.dtype.itemsize, self.elements
        start = self.storage.address + elements.start * width
        return device_span(start, len(elements) * width, self.label)

    def array(self) -> Array:
        """Return its memory, to read or to write."""
        if not self.size:
            return np.empty(self.shape, self.dtype)
        storage, width = self.storage, self.dtype.itemsize
        start, stop = self.elements.start * width, self.elements.stop * width
        if self.allocation():
            memory = bytes_at(storage.address + start, stop - start)
        else:
            held = np.empty(0, np.uint8) if storage.data is None else storage.data
            if len(held) < stop:
                held = np.append(held, np.full(stop - len(held), _STALE_BYTE, np.uint8))
            storage.data, memory = held, held[start:stop]
        first = (storage.offset + self.offset) * width - start
        return np.ndarray(self.shape, self.dtype, memory, first, [s * width for s in self.strides])

"""Lists of tensors, which is how an operator's dynamic inputs and outputs arrive.

Give the launch a Python list of arrays. The kernel gets one pointer, to a table of their shapes and
addresses, and reads it with a `ListTensorDesc`.
"""

import math

from ascot.asc.context import current, instance, integer
from ascot.asc.dtypes import DataType, float32
from ascot.asc.memory.tensors import GlobalAddress, GlobalTensor
from ascot.asc.params import UINT32
from ascot.asc.registry import methods
from ascot.sim.findings import api
from ascot.sim.memory import TensorList


class TensorDesc:
    """One tensor of a list, seen as `dtype`. `ListTensorDesc.get_desc` fills it in."""

    def __init__(self, dtype: DataType = float32) -> None:
        self.dtype = DataType(dtype)
        self._index = 0
        self._shape: tuple[int, ...] = ()
        self._pointer: GlobalAddress | None = None

    def set_shape_addr(self, shape_ptr: int) -> None:
        """Do nothing. A TensorDesc has its own room for a shape, here and when it is exported."""

    def get_dim(self) -> int:
        """Return the number of axes."""
        return len(self._shape)

    def get_index(self) -> int:
        """Return the tensor's place in its list."""
        return self._index

    def get_shape(self, offset: int) -> int:
        """Return the size of one axis."""
        axis = integer(current(), "offset", offset)
        if axis >= len(self._shape):
            current().fail("out-of-bounds", f"A tensor of shape {self._shape} has no axis {axis}.")
        return self._shape[axis]

    def get_data_ptr(self) -> GlobalAddress:
        """Return the pointer to the first element."""
        if self._pointer is None:
            fix = f"fill it in with {api('get_desc')}."
            current().fail("invalid-argument", "This TensorDesc describes no tensor yet.", fix)
        return self._pointer

    def get_data_obj(self) -> GlobalTensor:
        """Return the tensor. As in CANN, its `get_size` counts bytes."""
        tensor = GlobalTensor()
        tensor.set_global_buffer(self.get_data_ptr(), math.prod(self._shape) * self.dtype.size)
        return tensor


class ListTensorDesc:
    """Reads the list that `data` points to. `length` and `shape_size` are not used."""

    def __init__(
        self, data: GlobalAddress | None = None, length: int = UINT32, shape_size: int = UINT32
    ) -> None:
        self._list: TensorList | None = None
        if data is not None:
            self.init(data)

    def init(self, data: GlobalAddress, length: int = UINT32, shape_size: int = UINT32) -> None:
        """Read another list from now on."""
        core = current()
        table = instance(core, "data", data, GlobalAddress).array
        if not isinstance(table, TensorList) or data.offset:
            message = f"{data} does not point to a list of tensors."
            core.fail("invalid-argument", message, "give the launch a Python list of arrays.")
        self._list = table

    def get_size(self) -> int:
        """Return the number of tensors."""
        return len(self._opened().items)

    def get_data_ptr(self, index: int, dtype: DataType) -> GlobalAddress:
        """Return the pointer to one tensor."""
        items, place = self._opened().items, integer(current(), "index", index)
        if place >= len(items):
            current().fail("out-of-bounds", f"A list of {len(items)} has no tensor {place}.")
        return GlobalAddress(items[place], 0, DataType(dtype))

    def get_desc(self, desc: TensorDesc, index: int) -> None:
        """Describe one tensor in `desc`. CANN can do so only if all have the same rank."""
        core, shapes = current(), self._opened().shapes
        instance(core, "desc", desc, TensorDesc)._pointer = self.get_data_ptr(index, desc.dtype)
        desc._index = int(index)
        if any(len(shape) != len(shapes[0]) for shape in shapes[: desc._index + 1]):
            message = f"{api('get_desc')} takes every tensor to have the first one's rank."
            core.fail("invalid-argument", message, "put the shapes in the tiling data.")
        desc._shape = shapes[desc._index]

    def _opened(self) -> TensorList:
        if self._list is None:
            message = "This ListTensorDesc has no list yet."
            current().fail("invalid-argument", message, f"call {api('init')} first.")
        return self._list


methods(TensorDesc, "set_shape_addr get_dim get_index get_shape get_data_ptr get_data_obj")
methods(ListTensorDesc, "init get_size get_data_ptr get_desc")

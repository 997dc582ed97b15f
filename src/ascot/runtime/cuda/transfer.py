"""Runs a GPU back end on NumPy arrays, by copying them there and the results back."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ascot.base.arrays import Array, as_tensor, view_tensor
from ascot.base.dtypes import native
from ascot.record.record import Record
from ascot.runtime.cuda.devices import default_device

if TYPE_CHECKING:
    import torch


def upload(array: Array, device: "torch.device | str") -> "torch.Tensor":
    """A copy with the same strides, where torch can have them."""
    size = array.itemsize
    if not array.size or not array.dtype.isnative or any(s < 0 or s % size for s in array.strides):
        return as_tensor(np.array(array, native(array.dtype), order="C")).to(device)
    strides = [stride // size for stride in array.strides]
    extent = 1 + sum((n - 1) * stride for n, stride in zip(array.shape, strides, strict=True))
    memory = as_strided(array.view(f"u{size}"), (extent,), (size,)).copy().view(array.dtype)
    return as_tensor(memory).to(device).as_strided(array.shape, strides)


def on_arrays(operator: Record) -> Callable[..., None]:
    """Its GPU back end, as a function that takes arrays by position or by name."""
    gpu, device = operator.gpu, default_device()
    if gpu is None or device is None:
        raise ValueError(
            f"{operator.name}: backend 'cuda' needs torch, Triton (pip install 'ascot[gpu]'), and "
            "either a CUDA device or TRITON_INTERPRET=1"
        )

    def run(*positional: Any, **named: Any) -> None:
        arguments = dict(zip(operator.parameters, positional, strict=False)) | named
        # By identity, so that a call in place stays in place.
        arrays = {id(x): x for x in arguments.values() if isinstance(x, np.ndarray)}
        tensors = {key: upload(array, device) for key, array in arrays.items()}
        gpu(**{name: tensors.get(id(value), value) for name, value in arguments.items()})
        for name in operator.outputs:
            result = tensors[id(arguments[name])].cpu()
            arguments[name][...] = view_tensor(result, operator.name, name)

    return run

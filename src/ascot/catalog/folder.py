"""A CANN operator folder, as an object that is used like an `Operator`."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ascot.base.scalars import as_scalar
from ascot.cann.folder import Call, Folder, Tensor, TensorSpec
from ascot.cann.folder.calls import fitting_signatures, items_of, operand_of, signatures_for
from ascot.runtime.checked_call import bind
from ascot.runtime.inputs import read
from ascot.sim.allowing import FOREIGN_CODE, allowing
from ascot.sim.device import Device, active_device
from ascot.sim.findings import KernelWarning

# This is NaN in a float, so an output element that the kernel skips shows.
_UNWRITTEN_BYTE = 0xFF


class FolderOperator:
    """Calling it runs the folder's shape inference, tiling and kernel on the simulator.

    An optional input that is absent is None, and a dynamic one is a list.
    """

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._prototype = prototype = folder.prototype
        self.name = prototype.name
        self.inputs = tuple(each.name for each in prototype.inputs)
        self.outputs = tuple(each.name for each in prototype.outputs)
        self.socs = prototype.socs
        # A type for an attribute that has no default, and else its default.
        self.attributes: Mapping[str, Any] = {
            each.name: each.python_type if each.default is None else each.default
            for each in prototype.attributes
        }
        self.optional_inputs = tuple(t.name for t in prototype.inputs if t.kind == "optional")
        # The arguments that a call may leave out, each with the value that it then has.
        self.omissible = dict.fromkeys(self.optional_inputs) | {
            each.name: each.default
            for each in prototype.attributes
            if not each.required or each.default is not None
        }

    def __repr__(self) -> str:
        return f"<operator {self.name} of {self.folder.path}>"

    def infer_shape(self, /, *shapes: Any, **attributes: Any) -> Any:
        """Take the inputs' shapes, and return the output's shape or a list of the outputs' shapes.

        For an input whose values decide a shape, pass the array.
        """
        given = self._bind(*shapes, **attributes)
        family = self.device().soc.family
        signature = signatures_for(self._prototype, family)[0]
        inputs = {}
        for tensor, dtype in zip(self._prototype.inputs, signature.dtypes, strict=False):
            items = self._items(tensor, given[tensor.name])
            inputs[tensor.name] = [
                each.astype(dtype)
                if isinstance(each, np.ndarray)
                else TensorSpec(tuple(each), dtype)
                for each in items
            ]
        call = self.folder.infer(Call(inputs, self._attributes(given), signature=0), family)
        inferred = [
            operand_of(tensor, [each.shape for each in items_of(call.outputs[tensor.name])])
            for tensor in self._prototype.outputs
        ]
        return inferred if len(inferred) > 1 else inferred[0]

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """Take the inputs and attributes, and return a new array, or a tuple of several."""
        given, device = self._bind(*arguments, **named), self.device()
        inputs = self._arrays(given, device.soc.family)
        plan = self.folder.plan(Call(inputs, self._attributes(given)), device)
        outputs = {
            tensor.name: inputs[tensor.name]
            if tensor.in_place
            else operand_of(tensor, [*map(_unwritten, items_of(plan.call.outputs[tensor.name]))])
            for tensor in self._prototype.outputs
        }
        with allowing(FOREIGN_CODE):
            results = tuple(self.folder.launch(plan, device, inputs, outputs).values())
        for launch in device.launches if device is not active_device() else ():
            for finding in launch.warnings:
                warnings.warn(str(finding), KernelWarning, stacklevel=2)
        return results if len(results) > 1 else results[0]

    def device(self) -> Device:
        """Return the active device, or else a new one of the operator's first SoC."""
        return active_device() or Device(*self.socs[:1])

    def _bind(self, /, *arguments: Any, **named: Any) -> dict[str, Any]:
        names = [*self.inputs, *self.attributes]
        return bind(self.name, names, self.omissible, *arguments, **named)

    def _attributes(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return {name: given[name] for name in self.attributes}

    @staticmethod
    def _items(tensor: Tensor, value: Any) -> Sequence[Any]:
        return [] if value is None else value if tensor.kind == "dynamic" else [value]

    def _arrays(self, given: Mapping[str, Any], family: str) -> dict[str, Any]:
        """The kernel gets copies, so that an in-place output is a new array too.

        A Python number takes the dtype that the other inputs leave it.
        """
        prototype = self._prototype
        numbers = [each for each in self.inputs if isinstance(given[each], int | float)]
        arrays = {
            tensor.name: operand_of(
                tensor,
                [
                    np.array(read(each, self.name, tensor.name), order="C")
                    for each in self._items(tensor, given[tensor.name])
                ],
            )
            for tensor in prototype.inputs
            if tensor.name not in numbers
        }
        for name in numbers:
            specs = {each: [*map(TensorSpec.of, items_of(arrays[each]))] for each in arrays}
            number = fitting_signatures(prototype, Call(specs), family)[0]
            dtype = prototype.signatures(family)[number].dtypes[self.inputs.index(name)]
            arrays[name] = as_scalar(given[name], dtype, self.name, name)
        return arrays


def _unwritten(spec: TensorSpec) -> Any:
    array = np.zeros(spec.shape, spec.dtype)
    if spec.dtype != np.bool_:
        array.reshape(-1).view(np.uint8).fill(_UNWRITTEN_BYTE)
    return array

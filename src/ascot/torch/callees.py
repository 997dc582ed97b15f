"""What PyTorch needs to know of an operator, whether it has a record or is a CANN folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ascot.base.dtypes import DType
from ascot.cann.folder import Call, TensorSpec
from ascot.cann.folder.calls import items_of, operand_of
from ascot.catalog.folder import FolderOperator
from ascot.record.attributes import type_of
from ascot.record.record import omissible
from ascot.runtime.checked_call import choose_signature, read_call
from ascot.runtime.operator import Operator
from ascot.runtime.simulated import choose_device

_TENSOR_TYPES = {"required": "Tensor", "optional": "Tensor", "dynamic": "Tensor[]"}
_ATTRIBUTE_TYPES: dict[Any, str] = {
    **{kind: kind.__name__ for kind in (bool, int, float, str)},
    list[bool]: "bool[]",
    list[int]: "int[]",
    list[float]: "float[]",
    list[list[int]]: "int[][]",
}


@dataclass(frozen=True)
class Described:
    """A tensor without its data. A size may be symbolic, or None if the data decides it."""

    shape: tuple[Any, ...]
    dtype: DType


class Callee(Protocol):
    @property
    def types(self) -> dict[str, str]:
        """Each input's and attribute's type in a schema."""

    @property
    def returns(self) -> list[str]:
        """Each output's type in a schema."""

    @property
    def defaults(self) -> dict[str, Any]:
        """The arguments that may be left out."""

    def run(self, arguments: Mapping[str, Any]) -> Any:
        """Take arrays, and return the output or a tuple of several."""

    def infer(self, arguments: Mapping[str, Any]) -> list[Any]:
        """Take a `Described` for each tensor, and return one for each output."""


@dataclass(frozen=True)
class RecordCallee:
    operator: Operator

    @property
    def types(self) -> dict[str, str]:
        inputs = dict.fromkeys(self.operator.inputs, "Tensor")
        return inputs | {name: self._attribute_type(name) for name in self.operator.attributes}

    @property
    def returns(self) -> list[str]:
        return ["Tensor"] * len(self.operator.outputs)

    @property
    def defaults(self) -> dict[str, Any]:
        return omissible(self.operator)

    def run(self, arguments: Mapping[str, Any]) -> Any:
        operator = self.operator
        if operator.kernel or not operator.cpu:
            return operator(**arguments)
        checked = read_call(operator, "cpu", arguments)
        operator.cpu(**checked)
        outputs = tuple(checked[name] for name in operator.outputs)
        return outputs if len(outputs) > 1 else outputs[0]

    def infer(self, arguments: Mapping[str, Any]) -> list[Any]:
        operator = self.operator
        backend = choose_device(operator).soc.family if operator.kernel else "cpu"
        dtypes = {n: arguments[n].dtype for n in operator.inputs if arguments[n] is not None}
        signature = choose_signature(operator, backend, dtypes, arguments)
        shapes = zip(operator.outputs, operator.output_shapes(arguments), strict=True)
        return [Described(shape, signature[name]) for name, shape in shapes]

    def _attribute_type(self, name: str) -> str:
        """A built-in operator may declare no type, and then its example shows one."""
        operator = self.operator
        kind = type_of(operator.attributes[name])
        if kind is object and operator.example:
            kind = type_of(operator.example().get(name))
        if isinstance(kind, type) and issubclass(kind, np.dtype):
            return "ScalarType"
        if kind not in _ATTRIBUTE_TYPES:
            raise TypeError(f"{operator.name}: PyTorch needs a type for the attribute {name}")
        return _ATTRIBUTE_TYPES[kind]


@dataclass(frozen=True)
class FolderCallee:
    operator: FolderOperator

    @property
    def types(self) -> dict[str, str]:
        prototype = self.operator.folder.prototype
        inputs = {each.name: _TENSOR_TYPES[each.kind] for each in prototype.inputs}
        return inputs | {a.name: _ATTRIBUTE_TYPES[a.python_type] for a in prototype.attributes}

    @property
    def returns(self) -> list[str]:
        return [_TENSOR_TYPES[each.kind] for each in self.operator.folder.prototype.outputs]

    @property
    def defaults(self) -> dict[str, Any]:
        return self.operator.omissible

    def run(self, arguments: Mapping[str, Any]) -> Any:
        return self.operator(**arguments)

    def infer(self, arguments: Mapping[str, Any]) -> list[Any]:
        """The folder's C++ needs plain sizes, so a traced graph is for these sizes alone."""
        folder = self.operator.folder
        prototype = folder.prototype
        inputs = {
            tensor.name: [
                _with_ones(each) if tensor.value_dependent else _plain(each)
                for each in items_of(arguments[tensor.name])
            ]
            for tensor in prototype.inputs
        }
        reads_values = any(each.value_dependent and inputs[each.name] for each in prototype.inputs)
        attributes = {each.name: arguments[each.name] for each in prototype.attributes}
        call = folder.infer(Call(inputs, attributes), self.operator.device().soc.family)
        return [
            operand_of(
                tensor,
                [
                    Described((None,) * len(each.shape), each.dtype)
                    if reads_values or tensor.shape_from_data
                    else Described(each.shape, each.dtype)
                    for each in items_of(call.outputs[tensor.name])
                ],
            )
            for tensor in prototype.outputs
        ]


def _plain(tensor: Described) -> TensorSpec:
    return TensorSpec(tuple(map(int, tensor.shape)), tensor.dtype)


def _with_ones(tensor: Described) -> TensorSpec:
    """Ones stand in for values that are not known yet. They serve to find the outputs' ranks."""
    return TensorSpec.of(np.ones(_plain(tensor).shape, tensor.dtype))

"""One call of a folder's operator, and checking it against the definition."""

import math
import numbers
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, get_args

import numpy as np

from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import DType
from ascot.cann.folder.errors import Refused, Unsupported
from ascot.cann.folder.prototype import Prototype, Signature, Tensor
from ascot.record.attributes import READERS
from ascot.sim.soc import SoC

MAX_RANK = 25  # of gert::Shape


@dataclass(frozen=True)
class TensorSpec:
    """A tensor as host code sees it. `data` is read only if the input is value-dependent."""

    shape: Shape
    dtype: DType
    format: str = "ND"
    data: Array | None = field(default=None, compare=False, repr=False)

    @classmethod
    def of(cls, array: Array, format: str = "ND") -> "TensorSpec":
        return cls(array.shape, array.dtype, format, array)

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class Call:
    """Each tensor is a TensorSpec or an array, a list of them if it is dynamic, or None if absent.

    Outputs that are given are taken as they are, as aclnn does. The others are inferred.
    """

    inputs: Mapping[str, Any]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    outputs: Mapping[str, Any] = field(default_factory=dict)
    # An index into the family's signatures, for when the dtypes given fit several.
    signature: int | None = None


@dataclass(frozen=True)
class Plan:
    """What tiling chose for a complete call. With no blocks, there is nothing to launch."""

    call: Call
    soc: SoC
    blocks: int
    key: int = 0
    # This includes the part that CANN reserves for itself.
    workspace_bytes: int = 0
    data: bytes = b""
    # The name of the tiling data's struct, if the tiling asked for the data by its type.
    data_type: str = ""


def items_of(operand: Any) -> list[Any]:
    """Return the tensors that one input or output stands for: none, one or several."""
    if operand is None:
        return []
    return list(operand) if isinstance(operand, list | tuple) else [operand]


def operand_of(tensor: Tensor, items: Sequence[Any]) -> Any:
    """Undo `items_of`."""
    return list(items) if tensor.kind == "dynamic" else items[0] if items else None


def specs_of(prototype: Prototype, call: Call) -> Iterator[list[TensorSpec]]:
    """Yield the tensors for each of the definition's inputs, then for each of its outputs."""
    for tensors, given in ((prototype.inputs, call.inputs), (prototype.outputs, call.outputs)):
        for tensor in tensors:
            yield items_of(given.get(tensor.name))


def checked(prototype: Prototype, call: Call) -> Call:
    """Return the call with a TensorSpec for every array, and a value for every attribute."""
    name = prototype.name
    for noun, given, known in (
        ("input", call.inputs, prototype.inputs),
        ("attribute", call.attributes, prototype.attributes),
        ("output", call.outputs, prototype.outputs),
    ):
        names = [each.name for each in known]
        if unknown := [each for each in given if each not in names]:
            has = ", ".join(names) or "none"
            raise TypeError(f"{name} has no {noun} {unknown[0]!r}; it has {has}")
    attributes = {}
    for attribute in prototype.attributes:
        value = call.attributes.get(attribute.name)
        if value is None and (value := attribute.default) is None:
            if attribute.required:
                raise Refused(f"{name}: no value for {attribute.name}, which has no default")
            value = attribute.python_type()
        attributes[attribute.name] = _attribute(value, attribute.python_type, name, attribute.name)
    return Call(
        {t.name: _operand(name, t, call.inputs.get(t.name)) for t in prototype.inputs},
        attributes,
        {
            t.name: _operand(name, t, call.outputs[t.name])
            for t in prototype.outputs
            if t.name in call.outputs and (t.kind == "optional" or call.outputs[t.name] is not None)
        },
        call.signature,
    )


def _attribute(value: Any, kind: Any, operator: str, name: str) -> Any:
    if not get_args(kind):
        is_flag = kind is bool and isinstance(value, numbers.Integral) and value in (0, 1)
        return READERS[kind](bool(value) if is_flag else value, operator, name)
    if not isinstance(value, list | tuple | np.ndarray):
        raise TypeError(f"{operator}: {name} must be a {kind}, got {value!r}")
    return tuple(_attribute(v, get_args(kind)[0], operator, f"an item of {name}") for v in value)


def _operand(operator: str, tensor: Tensor, operand: Any) -> Any:
    items = [e if isinstance(e, TensorSpec) else TensorSpec.of(e) for e in items_of(operand)]
    if tensor.kind == "required" and not items:
        raise Refused(f"{operator}: {tensor.name} is required")
    if tensor.kind != "dynamic" and len(items) > 1:
        raise Refused(f"{operator}: {tensor.name} is one tensor, not a list of {len(items)}")
    if any(len(each.shape) > MAX_RANK for each in items):
        raise Refused(f"{operator}: {tensor.name} has more than {MAX_RANK} dimensions")
    return operand_of(tensor, items)


def signatures_for(prototype: Prototype, family: str) -> tuple[Signature, ...]:
    """Return a family's signatures, or say why there are none."""
    name, chips = prototype.name, ", ".join(prototype.chips) or "no chip"
    if not prototype.socs:
        raise Unsupported(f"{name} is registered only for {chips}, which is not simulated")
    if family not in prototype.socs:
        raise Refused(f"{name} is not registered for {family}, only for {chips}")
    if not prototype.signatures(family):
        raise Unsupported(f"{name} takes only dtypes that are not modelled")
    return prototype.signatures(family)


def fitting_signatures(prototype: Prototype, call: Call, family: str) -> list[int]:
    """Return the signatures that have the call's dtypes. Those with its formats come first."""
    signatures = signatures_for(prototype, family)
    given = [(i, spec) for i, specs in enumerate(specs_of(prototype, call)) for spec in specs]
    fitting = [
        number
        for number, signature in enumerate(signatures)
        if call.signature in (None, number)
        and all(spec.dtype == signature.dtypes[i] for i, spec in given)
    ]
    if not fitting:
        places = dict.fromkeys(i for i, _ in given)
        names = ", ".join(prototype.tensors[i].name for i in places)
        got = ", ".join(spec.dtype.name for _, spec in given)
        rows = dict.fromkeys(", ".join(each.dtypes[i].name for i in places) for each in signatures)
        raise Refused(
            f"{prototype.name}: on {family} the dtypes of ({names}) cannot be ({got}); "
            f"they can be ({'), ('.join(rows)})"
        )
    return sorted(
        fitting, key=lambda n: sum(s.format != signatures[n].formats[i] for i, s in given)
    )


def in_formats_of(prototype: Prototype, call: Call, signature: Signature) -> Call:
    """Give each tensor that has the plain format the one that the signature has for it."""
    operands = [
        operand_of(t, [replace(s, format=wanted) if s.format == "ND" else s for s in specs])
        for t, specs, wanted in zip(
            prototype.tensors, specs_of(prototype, call), signature.formats, strict=True
        )
    ]
    named = list(zip((t.name for t in prototype.tensors), operands, strict=True))
    split = len(prototype.inputs)
    outputs = {name: operand for name, operand in named[split:] if name in call.outputs}
    return replace(call, inputs=dict(named[:split]), outputs=outputs)

"""Completing a call: choosing its signature, and finding the outputs that it does not give."""

from dataclasses import replace
from typing import Any

from ascot.ascendc.loader import ge
from ascot.cann.folder.calls import (
    Call,
    TensorSpec,
    checked,
    fitting_signatures,
    in_formats_of,
    items_of,
    operand_of,
)
from ascot.cann.folder.errors import Refused
from ascot.cann.folder.host import HostCode
from ascot.cann.folder.prototype import Prototype, Signature, Tensor

_MAX_LIST_LENGTH = 2048


def complete(host: HostCode, call: Call, family: str) -> Call:
    prototype = host.prototype
    call = checked(prototype, call)
    signatures = prototype.signatures(family)
    fitting = fitting_signatures(prototype, call, family)
    missing = [each for each in prototype.outputs if each.name not in call.outputs]
    split = len(prototype.inputs)
    if missing and len({signatures[n].dtypes[split:] for n in fitting}) > 1:
        # An operator may keep its InferDataType with the graph's code, which is not compiled.
        named = [v for n, v in call.attributes.items() if n.lower().endswith("type")]
        fitting.sort(key=lambda n: ge.DTYPE_NUMBERS[signatures[n].dtypes[split]] not in named)
        blank = _with_blank_outputs(prototype, call, signatures[fitting[0]])
        inferred = _by_output(prototype, blank, host.output_dtypes(blank))
        fitting.sort(
            key=lambda n: sum(
                ge.DTYPE_NUMBERS[dtype] not in inferred[tensor.name]
                for tensor, dtype in zip(
                    prototype.outputs, signatures[n].dtypes[split:], strict=True
                )
            )
        )
    signature = signatures[fitting[0]]
    call = in_formats_of(prototype, _with_blank_outputs(prototype, call, signature), signature)
    outputs = dict(call.outputs)
    # As in a graph, an output's size may stay unknown where an input's is.
    given = (each.shape for operand in call.inputs.values() for each in items_of(operand))
    is_dynamic = any(size < 0 for shape in given for size in shape)
    for tensor, shapes in _shapes(host, call, missing).items():
        if not is_dynamic and any(size < 0 for shape in shapes for size in shape):
            raise Refused(
                f"{prototype.name}: InferShape leaves the shape of {tensor.name} open, "
                f"as {shapes[0]}; give one"
            )
        blanks = items_of(outputs[tensor.name])
        sized = [replace(each, shape=shape) for each, shape in zip(blanks, shapes, strict=False)]
        outputs[tensor.name] = operand_of(tensor, sized)
    return replace(call, outputs=outputs, signature=fitting[0])


def _shapes(host: HostCode, call: Call, missing: list[Tensor]) -> dict[Tensor, list[Any]]:
    prototype = host.prototype
    shapes = {
        tensor: [each.shape for each in items_of(call.inputs[tensor.shape_of])]
        for tensor in missing
        if tensor.shape_of
        and tensor.shape_of in call.inputs
        and (tensor.in_place or not host.infers_shapes)
    }
    if unknown := [each for each in missing if each not in shapes]:
        if not host.infers_shapes:
            raise Refused(f"{prototype.name} has no InferShape; give a shape for {unknown[0].name}")
        # InferShape starts from outputs with no dimensions, even those that were given.
        blank = {
            t.name: operand_of(
                t, [replace(each, shape=()) for each in items_of(call.outputs[t.name])]
            )
            for t in prototype.outputs
        }
        inferred = _by_output(prototype, call, host.output_shapes(replace(call, outputs=blank)))
        shapes |= {tensor: inferred[tensor.name] for tensor in unknown}
    return shapes


def _by_output(prototype: Prototype, call: Call, flat: list[Any]) -> dict[str, list[Any]]:
    values = iter(flat)
    return {
        t.name: [next(values) for _ in items_of(call.outputs[t.name])] for t in prototype.outputs
    }


def _with_blank_outputs(prototype: Prototype, call: Call, signature: Signature) -> Call:
    dtypes = signature.dtypes[len(prototype.inputs) :]
    blank = {
        tensor.name: operand_of(tensor, [TensorSpec((), dtype)] * _count(prototype, call, tensor))
        for tensor, dtype in zip(prototype.outputs, dtypes, strict=True)
    }
    return replace(call, outputs=blank | {**call.outputs})


def _count(prototype: Prototype, call: Call, output: Tensor) -> int:
    """A definition does not say how long a dynamic output is, so this goes by convention."""
    if output.in_place:
        return len(items_of(call.inputs[output.name]))
    lengths = [len(call.inputs[each.name]) for each in prototype.inputs if each.kind == "dynamic"]
    lengths += [
        call.attributes[each.name]
        for each in prototype.attributes
        if each.type == "int" and each.name.lower().startswith("num")
    ]
    plausible = (each for each in lengths if 0 < each <= _MAX_LIST_LENGTH)
    return next(plausible, 1) if output.kind == "dynamic" else 1

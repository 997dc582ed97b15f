"""The cases that `--shape`, `--dtype`, `--attr` and `--case` describe."""

from dataclasses import replace

import numpy as np

from ascot.base.arrays import Shape
from ascot.cann.cases.case import NAMES_A_DTYPE, FolderCase, Typing, followed, with_dtypes
from ascot.cann.cases.rows import Interface, with_values
from ascot.cann.cases.sample import Operand, Sample
from ascot.cann.folder import Prototype, Refused, Tensor
from ascot.record.given import Given


def interface(prototype: Prototype) -> Interface:
    return Interface(
        [tensor.name for tensor in prototype.inputs],
        [tensor.name for tensor in prototype.outputs],
        {attribute.name: attribute.python_type for attribute in prototype.attributes},
    )


def read_for(prototype: Prototype, given: Given) -> Given:
    """As in a table, the values of an input that the host code reads are given as an attribute."""
    inputs, outputs, types = interface(prototype)
    constants = {tensor.name: object for tensor in prototype.inputs if tensor.value_dependent}
    tensors = list(dict.fromkeys([*inputs, *outputs]))
    given = given.for_operator(prototype.name, tensors, {**constants, **types})
    for tensor in (*prototype.inputs, *prototype.outputs):
        count = len(given.shapes.get(tensor.name, [()]))
        if count != 1 and tensor.kind != "dynamic" and (count or tensor.kind == "required"):
            raise ValueError(f"--shape: {tensor.name} is one tensor, so give it one shape")
    return given


def asked_typings(choices: list[Typing], given: Given) -> list[Typing]:
    bare = {} if given.dtype is None else dict.fromkeys([*choices[0].dtypes][:1], given.dtype)
    try:
        return with_dtypes(choices, bare | dict(given.dtypes))
    except Refused as refusal:
        raise ValueError(f"--dtype: {refusal}") from None


def with_given(sample: Sample, given: Given) -> Sample:
    """The sample, with the values that `--attr` gives to attributes and inputs."""
    if not given.attributes:
        return sample
    inputs, attributes = dict(sample.inputs), dict(sample.attributes)
    for name, value in given.attributes.items():
        if name in inputs:
            like = next(iter(inputs[name]), Operand((), np.dtype(np.int64)))
            inputs[name] = (with_values(name, like, value),)
        else:
            attributes[name] = value
    return replace(sample, inputs=inputs, attributes=attributes)


def with_default_attributes(sample: Sample, prototype: Prototype) -> Sample:
    """A call that the user describes takes from the sample only what has no default."""
    kept = {
        each.name: sample.attributes[each.name]
        for each in prototype.attributes
        if each.name in sample.attributes
        and (each.default is None or NAMES_A_DTYPE.search(each.name))
    }
    outputs = {} if sample.is_inferable else sample.outputs
    origin = f"the options, with values like those of {sample.origin}"
    return replace(sample, attributes=kept, outputs=outputs, origin=origin)


def as_asked(case: FolderCase, prototype: Prototype, given: Given) -> FolderCase:
    """The case with the user's shapes and attributes."""
    before = case.sample.input_shapes
    named = {name: tuple(shapes) for name, shapes in given.shapes.items()}

    def shapes(tensor: Tensor) -> tuple[Shape, ...]:
        own = before[tensor.name]
        if tensor.name in named:
            return named[tensor.name]
        if tensor.scalar or tensor.value_dependent or not given.has_shape:
            return own if given.has_shape else case.shapes[tensor.name]
        if given.shape is not None:
            return (given.shape,) * len(own)
        return tuple(followed(shape, before, {**before, **named}) for shape in own)

    return replace(
        case,
        shapes={tensor.name: shapes(tensor) for tensor in prototype.inputs},
        output_shapes={name: group for name, group in named.items() if name not in before},
        given_attributes=given.attributes,
    )

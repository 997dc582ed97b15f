"""An operator's interface as CANN sees it: tensors, attributes and combinations of dtypes."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ascot import asc
from ascot.ascendc.translate.constants import literal
from ascot.ascendc.translate.spelling import identifier, string_literal
from ascot.base.dtypes import BOOL, DType
from ascot.record.attributes import defaults, type_of
from ascot.record.case import Case
from ascot.record.draw import draw
from ascot.record.extras import extras
from ascot.record.record import cann_name
from ascot.record.signatures import signatures
from ascot.runtime.operator import Operator

# The attribute that gives the output's dtype, where no input has it.
DTYPE_ATTRIBUTE = "dtype"
# Local variables of the generated code.
_TAKEN = """
    attributes chip context data executor expected host info infer inferred kernel outputs plan
    platform status stream tiling workspace wrong
"""
_ATTRIBUTE_KINDS = {"b": "Bool", "i": "Int", "u": "Int", "f": "Float"}
_DECLARED_KINDS = {bool: "Bool", int: "Int", float: "Float", str: "String", list[int]: "ListInt"}
_JSON_KINDS = {
    "Bool": "bool",
    "Int": "int",
    "Float": "float",
    "String": "string",
    "ListInt": "list_int",
}
_CANN_DTYPES = {"float32": "float", "float64": "double"}


class Tensor(NamedTuple):
    name: str  # in CANN's definition
    variable: str  # in C++
    key: str  # in the record
    side: str  # "Input" or "Output"
    position: int
    # One for each combination.
    dtypes: list[DType]
    # The name of the tensor that decides this one's dtype.
    typed_by: str
    is_optional: bool

    @property
    def macro(self) -> str:
        """CANN defines this as the tensor's C type."""
        return f"DTYPE_{self.name.upper()}"


class Attribute(NamedTuple):
    name: str
    variable: str  # in C++
    kind: str  # as in CANN: "Int", "Float", "Bool", "String" or "ListInt"
    position: int
    # None if it is required.
    default: Any = None

    def c_default(self) -> str:
        if self.kind == "ListInt":
            return f"{{{', '.join(literal(item).text for item in self.default)}}}"
        return string_literal(self.default) if self.kind == "String" else literal(self.default).text

    def description(self) -> dict[str, Any]:
        """Its entry in msopgen's JSON."""
        entry = {"name": self.name, "param_type": "required", "type": _JSON_KINDS[self.kind]}
        optional = {"param_type": "optional", "default_value": self.default}
        return entry if self.default is None else entry | optional


def kernel_dtype(dtype: DType) -> asc.DataType:
    return asc.uint8 if dtype == BOOL else asc.DataType(dtype)


def cann_dtype(dtype: DType) -> str:
    return _CANN_DTYPES.get(dtype.name, dtype.name)


def ge_dtype(dtype: DType) -> str:
    return f"DT_{cann_dtype(dtype).upper().replace('BFLOAT', 'BF')}"


@dataclass(frozen=True)
class Prototype:
    name: str
    op_type: str
    # For each SoC family, the numbers of its combinations.
    socs: Mapping[str, list[int]]
    inputs: list[Tensor]
    outputs: list[Tensor]
    attributes: list[Attribute]
    # What the tiling function takes after the platform, and what shape inference takes.
    tiling_arguments: list[Tensor | Attribute]
    shape_arguments: list[Tensor | Attribute]

    @property
    def tensors(self) -> list[Tensor]:
        return self.inputs + self.outputs

    @property
    def combinations(self) -> list[tuple[DType, ...]]:
        """Each has a dtype for every tensor."""
        return list(zip(*(tensor.dtypes for tensor in self.tensors), strict=True))

    @property
    def dtype_attribute(self) -> Attribute | None:
        """With no input, an attribute gives the output's dtype as a ge::DataType."""
        named = (a for a in self.attributes if (a.name, a.kind) == (DTYPE_ATTRIBUTE, "Int"))
        return None if self.inputs else next(named, None)

    def as_json(self) -> str:
        """The definition in msopgen's format."""

        def tensor(each: Tensor) -> dict[str, Any]:
            types = [cann_dtype(dtype) for dtype in each.dtypes]
            return {
                "name": each.name,
                "param_type": "optional" if each.is_optional else "required",
                "format": ["ND"] * len(types),
                "type": types,
            }

        definition = {
            "op": self.op_type,
            "language": "cpp",
            "input_desc": list(map(tensor, self.inputs)),
            "output_desc": list(map(tensor, self.outputs)),
            "attr": [each.description() for each in self.attributes],
        }
        return json.dumps([definition], indent=4) + "\n"


def _named_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    parameters = inspect.signature(function).parameters.values()
    return [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def _attribute_kind(operator: Operator, name: str, annotation: object, dtype: DType) -> str:
    """As declared. For a built-in's, from the annotation or the value in one of its cases."""
    if declared := _DECLARED_KINDS.get(type_of(operator.attributes.get(name, object))):
        return declared
    written = getattr(annotation, "__name__", annotation)
    if written in ("int", "float", "bool"):
        return str(written).capitalize()
    drawn = draw(operator, next(iter(operator.dtypes)), Case((2, 32), dtype))
    example = np.asarray(drawn.arguments.get(name))
    kind = _ATTRIBUTE_KINDS.get(example.dtype.kind, "")
    if example.ndim == 0 and kind:
        return kind
    if example.ndim == 1 and kind == "Int":
        return "ListInt"
    raise ValueError(
        f"{operator.name}: cannot export the attribute {name}: "
        "it must be an int, a float, a bool, a string or a list of ints"
    )


def read_prototype(operator: Operator, families: Sequence[str]) -> Prototype:
    assert operator.tiling
    taken = set(_TAKEN.split())

    def c_name(name: str) -> str:
        taken.add(spelled := identifier(name.lower(), taken))
        return spelled

    rows = {family: signatures(operator, family) for family in families}
    combinations = list({tuple(r.values()): r for own in rows.values() for r in own}.values())
    columns = {name: [each[name] for each in combinations] for name in operator.tensors}
    names = {name: extras(operator).cann_names.get(name, name) for name in operator.tensors}
    leaders = sorted(columns, key=lambda name: name in operator.optional_inputs)

    def tensor(side: str, position: int, key: str) -> Tensor:
        alike = next(other for other in leaders if columns[other] == columns[key])
        name, is_optional = names[key], key in operator.optional_inputs
        return Tensor(
            name, c_name(name), key, side, position, columns[key], names[alike], is_optional
        )

    inputs = [tensor("Input", *each) for each in enumerate(operator.inputs)]
    outputs = [tensor("Output", *each) for each in enumerate(operator.outputs)]

    # Where host code prepares a launch, the launch's attributes are the tiling function's.
    after_inputs = _named_parameters(operator.tiling)[1 + len(inputs) :]
    launched = (
        [p.name for p in after_inputs[: -len(outputs)]]
        if extras(operator).host
        else operator.attributes
    )
    annotations = dict(zip(launched, (p.annotation for p in after_inputs), strict=False))
    for_shape = [
        p for p in _named_parameters(operator.infer_shape) if p.name in operator.attributes
    ]
    annotations = dict.fromkeys(launched) | {p.name: p.annotation for p in for_shape} | annotations
    if not inputs:
        annotations.setdefault(DTYPE_ATTRIBUTE, int)
    attributes = {
        name: Attribute(
            name,
            c_name(name),
            _attribute_kind(operator, name, hint, (inputs + outputs)[0].dtypes[0]),
            at,
            defaults(operator.attributes).get(name),
        )
        for at, (name, hint) in enumerate(annotations.items())
    }
    return Prototype(
        identifier(operator.name),
        cann_name(operator),
        {family: list(map(combinations.index, own)) for family, own in rows.items()},
        inputs,
        outputs,
        list(attributes.values()),
        [*inputs, *(attributes[name] for name in launched), *outputs],
        [*inputs, *(attributes[p.name] for p in for_shape)],
    )

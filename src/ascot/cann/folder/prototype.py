"""An operator's definition, worked out from the calls that its `OpDef` class made."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from ascot.ascendc.loader import ge
from ascot.base.dtypes import DType
from ascot.sim.soc import FAMILIES

Notes = Mapping[str, Any]
Kind = Literal["required", "optional", "dynamic"]

_KINDS: dict[int, Kind] = {1: "optional", 2: "required", 3: "dynamic"}
_OPTIONAL = 1
_ATTRIBUTE_TYPES: dict[str, tuple[str, Any]] = {
    "Bool": ("bool", bool),
    "Int": ("int", int),
    "Float": ("float", float),
    "String": ("str", str),
    "ListBool": ("list[bool]", list[bool]),
    "ListInt": ("list[int]", list[int]),
    "ListFloat": ("list[float]", list[float]),
    "ListListInt": ("list[list[int]]", list[list[int]]),
}
_PYTHON_TYPES = dict(_ATTRIBUTE_TYPES.values())
# The values of FollowType under which a tensor takes each of these from another.
_FOLLOWS = {"DataType": (0, 1), "Format": (0, 2), "Shape": (0, 3)}
_FORMER_CHIP_NAMES = {"ascend910_95": "ascend950"}
_MAX_SIGNATURES = 4096


@dataclass(frozen=True)
class Tensor:
    """One input or output."""

    name: str
    kind: Kind = "required"
    # Shape inference or tiling reads this input's values.
    value_dependent: bool = False
    # The definition itself says so, and then a generated aclnn takes an array of numbers for it.
    passed_by_value: bool = False
    # aclnn takes a number, or a list of them, and converts it to a dtype or to an input's dtype.
    scalar: Literal["", "scalar", "list"] = ""
    scalar_dtype: DType | str | None = None
    # This output has an input's name, and is that input.
    in_place: bool = False
    # CANN fills this output with the value before the launch.
    initial_value: float | None = None
    # The kernel reports this output's shape.
    shape_from_data: bool = False
    # The input whose shape this output has by definition.
    shape_of: str | None = None


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str
    required: bool
    default: Any = None

    @property
    def python_type(self) -> Any:
        return _PYTHON_TYPES[self.type]


class Signature(NamedTuple):
    """One column of a definition: a dtype and a format for each input, then for each output."""

    dtypes: tuple[DType, ...]
    formats: tuple[str, ...]


@dataclass(frozen=True)
class Prototype:
    name: str
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    attributes: tuple[Attribute, ...]
    # By every chip that the operator registers, simulated or not.
    columns: Mapping[str, tuple[Signature, ...]] = field(repr=False, hash=False)
    settings: Mapping[str, Mapping[str, str]] = field(repr=False, hash=False)
    launches_when_empty: bool = False

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        return self.inputs + self.outputs

    @property
    def chips(self) -> tuple[str, ...]:
        return tuple(self.columns)

    @property
    def socs(self) -> tuple[str, ...]:
        """The simulated families among its chips. The first is the default."""
        return tuple(family for family in FAMILIES if family in self.columns)

    def signatures(self, soc: str) -> tuple[Signature, ...]:
        """Return a family's columns, without those that have a dtype which NumPy lacks."""
        return self.columns.get(soc, ())


def chip_name(registered: str) -> str:
    return _FORMER_CHIP_NAMES.get(registered.lower(), registered.lower())


def read_prototype(name: str, described: Notes) -> Prototype:
    """Make the prototype from what driver.cc says about one definition."""
    notes, core = described["notes"], described["core"]
    chips = {chip_name(chip): config for chip, config in core.get("chips", {}).items()}
    merged = {chip: _merged(notes, config) for chip, config in chips.items()}
    inputs, outputs = next((merged[f] for f in FAMILIES if f in merged), _merged(notes, {}))
    return Prototype(
        name,
        tuple(
            _tensor(each, inputs[each], value_dependent=described["value_dependent"] >> i & 1)
            for i, each in enumerate(inputs)
        ),
        tuple(
            _tensor(
                each,
                outputs[each],
                in_place=each in inputs,
                shape_from_data=described["shape_from_data"] >> i & 1,
            )
            for i, each in enumerate(outputs)
        ),
        tuple(_attribute(name, *each) for each in notes.get("attributes", {}).items()),
        {chip: _signatures(name, *sides) for chip, sides in merged.items()},
        {
            chip: {key: value for key, value in config.items() if isinstance(value, str)}
            for chip, config in chips.items()
        },
        core.get("LaunchWithZeroEleOutputTensors", False),
    )


def _merged(notes: Notes, config: Notes) -> tuple[Notes, Notes]:
    """Return the inputs and the outputs, with what one chip's configuration says instead."""

    def side(kind: str) -> Notes:
        common, own = notes.get(kind, {}), config.get(kind, {})
        return {name: common.get(name, {}) | own.get(name, {}) for name in common | own}

    return side("inputs"), side("outputs")


def _tensor(
    name: str,
    notes: Notes,
    value_dependent: int = 0,
    in_place: bool = False,
    shape_from_data: int = 0,
) -> Tensor:
    target, initial = notes.get("To"), notes.get("InitValue")
    return Tensor(
        name,
        _KINDS.get(notes.get("ParamType", 0), "required"),
        value_dependent=bool(value_dependent) or "ValueDepend" in notes,
        passed_by_value="ValueDepend" in notes,
        scalar="scalar" if "Scalar" in notes else "list" if "ScalarList" in notes else "",
        scalar_dtype=ge.DTYPES.get(target) if isinstance(target, int) else target,
        in_place=in_place,
        initial_value=initial[0] if isinstance(initial, list) else initial,
        shape_from_data=bool(shape_from_data) or "OutputShapeDependOnCompute" in notes,
        shape_of=name if in_place else _followed(notes, "Shape"),
    )


def _followed(notes: Notes, what: str) -> str | None:
    return notes["Follow"] if notes.get("FollowType") in _FOLLOWS[what] else None


def _attribute(operator: str, name: str, notes: Notes) -> Attribute:
    if "type" not in notes:
        raise ValueError(f"{operator}: the definition gives attribute {name} no type, as in .Int()")
    kind = _ATTRIBUTE_TYPES[notes["type"]][0]
    return Attribute(name, kind, notes.get("AttrType") != _OPTIONAL, _plain(notes.get("default")))


def _plain(value: Any) -> Any:
    """Make lists tuples, and write a float32 with the fewest digits that mean it."""
    if isinstance(value, list):
        return tuple(map(_plain, value))
    return float(str(np.float32(value))) if isinstance(value, float) else value


def _signatures(operator: str, inputs: Notes, outputs: Notes) -> tuple[Signature, ...]:
    tensors = [*inputs.values(), *outputs.values()]
    signatures = (
        Signature(tuple(ge.DTYPES[n] for n in dtypes), tuple(ge.FORMATS[n] for n in formats))
        for dtypes, formats in itertools.islice(
            _columns(operator, tensors, list(inputs)), _MAX_SIGNATURES
        )
        if ge.DTYPES.keys() >= set(dtypes)
    )
    return tuple(dict.fromkeys(signatures))


def _columns(
    operator: str, tensors: list[Notes], input_names: list[str]
) -> Iterator[tuple[list[int], list[int]]]:
    """`DataType` and `Format` go column by column, and a `...List` combines with every column."""
    lengths = {len(each["DataType"]) for each in tensors if "DataType" in each}
    if len(lengths - {1}) > 1:
        shown = " and ".join(map(str, sorted(lengths)))
        raise ValueError(f"{operator}: the definition's DataType lists have lengths {shown}")

    def choices(what: str, column: int, default: int) -> Iterator[list[int]]:
        leaders = [_followed(each, what) for each in tensors]
        options = [
            [default]
            if leader
            else each.get(f"{what}List") or [_at(each.get(what) or [default], column)]
            for each, leader in zip(tensors, leaders, strict=True)
        ]
        for chosen in itertools.product(*options):
            yield [
                chosen[input_names.index(leader)] if leader in input_names else own
                for own, leader in zip(chosen, leaders, strict=True)
            ]

    for column in range(max(lengths, default=1)):
        for dtypes in choices("DataType", column, ge.UNDEFINED):
            for formats in choices("Format", column, ge.FORMAT_NUMBERS["ND"]):
                yield dtypes, formats


def _at(values: list[int], column: int) -> int:
    return values[min(column, len(values) - 1)]

"""Calls that an exported operator takes, for its example, its table and its unit test."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascot.ascendc.loader.ge import DTYPE_NUMBERS
from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import FLOATS, DType, native
from ascot.kit.tiling import Tiling
from ascot.record.attributes import read_attributes
from ascot.record.case import Case
from ascot.record.draw import draw
from ascot.record.extras import extras
from ascot.record.given import Given
from ascot.record.shapes import ASCEND_MAX_RANK
from ascot.runtime.operator import Operator
from ascot.runtime.simulated import describe, platform_of
from ascot.sim import Device
from ascot.tools.export.prototype import Attribute, Prototype
from ascot.tools.generated_cases import generate_simulated_cases

# The values of an example and of a unit test are written out in their source.
_MOST_WRITTEN_ELEMENTS = 4096
# Each list ends with whole blocks, which some chips and operators insist on.
_EXAMPLE_SHAPES = ((2, 4), (8,), (2, 32), (32,), (2, 2, 32), (1, 2, 2, 32))
_UNIT_TEST_SHAPES = ((3, 37), (111,), (4, 32), (128,), (2, 2, 32), (1, 2, 2, 32))
_TABLE_SHAPES = (
    *((1,), (33,), (37, 33), (3, 4099), (5, 3, 257), (40_003,)),
    *((4, 64), (2, 3, 8, 32), (70, 96), (2, 32_768)),
)
_Quantifier = Callable[[Iterable[bool]], bool]


@dataclass(frozen=True)
class Sample:
    """One launch, as the exported definition describes it."""

    # The number of its combination of dtypes.
    row: int
    # By the record's names. An absent input is None, and the outputs hold zeros.
    tensors: dict[str, Any]
    attributes: dict[str, Any]
    # The call's inputs and attributes, as the record's reference takes them.
    arguments: dict[str, Any]


class Sampler:
    def __init__(self, operator: Operator, prototype: Prototype) -> None:
        self._operator, self._prototype = operator, prototype

    def families(self, row: int) -> list[str]:
        return [family for family, rows in self._prototype.socs.items() if row in rows]

    def tiling(self, sample: Sample, device: Device) -> Tiling:
        assert self._operator.tiling
        arguments = [
            sample.attributes[each.name]
            if isinstance(each, Attribute)
            else sample.tensors[each.key]
            for each in self._prototype.tiling_arguments
        ]
        with device:
            return self._operator.tiling(platform_of(device), *describe(arguments))

    def expected(self, sample: Sample) -> dict[str, Array]:
        """Return the reference's results, in the outputs' dtypes."""
        with np.errstate(all="ignore"):  # inf and NaN are results, not faults.
            results = self._operator.reference(**sample.arguments)
            results = results if isinstance(results, tuple) else (results,)
            return {
                name: np.array(result, sample.tensors[name].dtype)
                for name, result in zip(self._operator.outputs, results, strict=True)
            }

    def example(self, call: dict[str, Any] | None) -> Sample | None:
        """Return the record's example call if it can be written out, and else a small case."""
        rows = self._rows_by_reach()
        own = (self._of_call(row, call) for row in rows if call and self._fits(row, call))
        drawn = (self._drawn(row, shape) for row in rows for shape in _EXAMPLE_SHAPES)
        return _first_writable(itertools.chain(own, drawn))

    def unit_test(self, example: Sample) -> Sample:
        """Return a call in the example's dtypes that has a tail, and work for several cores."""
        drawn = (self._drawn(example.row, shape) for shape in _UNIT_TEST_SHAPES)
        return _first_writable(drawn) or example

    def table(self) -> Iterator[Sample]:
        """Yield a call for each combination of dtypes, and at least one for each of the shapes."""
        rows, count = len(self._prototype.combinations), len(_TABLE_SHAPES)
        for number in range(max(rows, count)):
            shapes = (_TABLE_SHAPES[(number + step) % count] for step in range(count))
            drawn = (self._drawn(number % rows, shape, number, any) for shape in shapes)
            yield from itertools.islice(filter(None, drawn), 1)

    def keys(self) -> list[int]:
        """Return the tiling keys that the cases of `ascot verify` lead to."""
        found, rows = set(), itertools.cycle(range(len(self._prototype.combinations)))
        cores = Device(next(iter(self._prototype.socs))).cores
        cases = generate_simulated_cases(self._prototype.tensors[0].dtypes, cores, {})
        for case, row in zip(cases, rows, strict=False):
            if sample := self._drawn(row, case.shape, case.seed, any):
                for family in self.families(row):
                    with suppress(ValueError):
                        count = min(case.cores or cores, Device(family).cores)
                        found.add(self.tiling(sample, Device(family, cores=count)).key)
        return sorted(found) or [0]

    def _rows_by_reach(self) -> list[int]:
        """An example should run on as many of the chips as it can."""
        rows = range(len(self._prototype.combinations))
        most = max(len(self.families(row)) for row in rows)
        widest = [row for row in rows if len(self.families(row)) == most]
        return sorted(widest, key=lambda row: "ascend910b" not in self.families(row))

    def _dtypes(self, row: int) -> dict[str, DType]:
        return {tensor.key: tensor.dtypes[row] for tensor in self._prototype.tensors}

    def _fits(self, row: int, arguments: dict[str, Any]) -> bool:
        return all(
            arguments[name] is None or native(arguments[name].dtype) == dtype
            for name, dtype in self._dtypes(row).items()
        )

    def _drawn(
        self, row: int, shape: Shape, seed: int = 0, chips: _Quantifier = all
    ) -> Sample | None:
        dtypes = self._dtypes(row)
        case = Case(shape, next(iter(dtypes.values())), seed=seed, given=Given(dtypes=dtypes))
        try:
            arguments, outputs = draw(self._operator, self.families(row)[0], case)
        except ValueError:
            return None
        return self._of_call(row, arguments | {n: np.zeros(*o) for n, o in outputs.items()}, chips)

    def _of_call(self, row: int, call: dict[str, Any], chips: _Quantifier = all) -> Sample | None:
        """Return None unless the call is one launch, which all or any of its chips take."""
        operator, prototype, dtypes = self._operator, self._prototype, self._dtypes(row)
        if call.keys() - set(operator.parameters):  # A built-in's option is not exported.
            return None
        call = call | read_attributes(operator.name, operator.attributes, call)
        launch: Sequence[Any] = [call[name] for name in operator.parameters]
        if host := extras(operator).host:
            launch, *more = host(platform_of(Device(self.families(row)[0])), *launch)
            if more:
                return None
        tensors, attributes = {}, {a.name: call.get(a.name) for a in prototype.attributes}
        for each, value in zip(prototype.tiling_arguments, launch, strict=True):
            if isinstance(each, Attribute):
                attributes[each.name] = value
            else:
                tensors[each.key] = None if value is None else _plain(value, dtypes[each.key])
        if (named := prototype.dtype_attribute) and type(attributes[named.name]) is not int:
            attributes[named.name] = DTYPE_NUMBERS[prototype.outputs[0].dtypes[row]]
        arguments = {n: tensors.get(n, call[n]) for n in (*operator.inputs, *operator.attributes)}
        sample = Sample(row, tensors, attributes, arguments)
        return (
            sample if chips(self._is_taken(sample, each) for each in self.families(row)) else None
        )

    def _is_taken(self, sample: Sample, family: str) -> bool:
        present = {name: array for name, array in sample.tensors.items() if array is not None}
        if not all(array.size and array.ndim <= ASCEND_MAX_RANK for array in present.values()):
            return False
        try:
            pad_to = self.tiling(sample, Device(family)).pad_to
        except ValueError:
            return False
        padded = (a for name, a in present.items() if a.ndim or name in self._operator.outputs)
        return all(array.size % pad_to == 0 for array in padded)


def _plain(value: Array, dtype: DType) -> Array:
    """Return a contiguous copy, with only the NaN that C++ can spell."""
    with np.errstate(all="ignore"):
        array = np.array(value, dtype, order="C")
        if dtype in FLOATS:
            array[np.isnan(array)] = math.nan
    return array


def _first_writable(samples: Iterable[Sample | None]) -> Sample | None:
    def is_small(sample: Sample) -> bool:
        return all(np.size(each) <= _MOST_WRITTEN_ELEMENTS for each in sample.tensors.values())

    return next(filter(is_small, filter(None, samples)), None)

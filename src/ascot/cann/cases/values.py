"""Draws a case's inputs, with values like those of its sample."""

import math
from collections.abc import Mapping

import ml_dtypes
import numpy as np

from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import BOOL, FLOATS, INTEGERS, DType
from ascot.cann.cases.case import FolderCase
from ascot.cann.cases.roles import Roles
from ascot.cann.cases.sample import Operand, Sample, Span

# Where nothing is known. The first input takes both signs. The others may be divisors or rates.
_FIRST_SPAN = Span(-5.0, 5.0, (0.0,))
_OTHER_SPAN = Span(0.5, 5.0)
# A table's open bound lies this far from the other one.
_OPEN_REACH = 100.0
_ONE_EXTRA_IN = 16


def draw_inputs(case: FolderCase, roles: Roles) -> dict[str, list[Array]]:
    """Each input's arrays. The same case always gives the same values."""
    rng = np.random.default_rng(case.seed)
    first = _first_data(case, roles)
    inputs: dict[str, list[Array]] = {}
    for name, shapes in case.shapes.items():
        dtype, known = case.typing.dtypes[name], case.sample.inputs[name]
        inputs[name] = []
        for number, shape in enumerate(shapes):
            like = known[min(number, len(known) - 1)] if known else Operand(shape, dtype)
            if name in roles.indices and name not in roles.constants:
                values = _indices(rng, case, like, shape)
            elif name in roles.constants and like.values is None:
                values = np.ones(shape)
            else:
                is_wide = name == first and may_leave_domain(case)
                values = _data(rng, like, shape, dtype, name == first, is_wide)
            inputs[name].append(_converted(values, dtype).reshape(shape))
    return inputs


def prefill(sample: Sample, name: str, output: Array, inputs: Mapping[str, list[Array]]) -> None:
    """Put in an output what the sample's caller did: a copy of an input, or the same numbers."""
    known = sample.outputs[name][0].values
    assert isinstance(known, np.ndarray)
    copied = (
        inputs[source][0]
        for source, group in sample.inputs.items()
        if group and np.array_equal(group[0].values, known)  # type: ignore[arg-type]
    )
    values = next((each for each in copied if each.shape == output.shape), known)
    output[...] = np.resize(_converted(values, output.dtype), output.shape)


def may_leave_domain(case: FolderCase) -> bool:
    """Whether the first input takes values of both signs, which its sample does not vouch for."""
    groups = case.sample.inputs.values()
    is_open = any(each.values is None for group in groups for each in group)
    is_varied = case.seed > 0 or case.shapes != case.sample.input_shapes
    return is_open or (is_varied and not case.sample.has_fixed_ranges)


def _first_data(case: FolderCase, roles: Roles) -> str | None:
    data = (name for name in case.shapes if name not in roles.indices | roles.constants)
    return next((name for name in data if any(math.prod(s) > 1 for s in case.shapes[name])), None)


def _indices(rng: np.random.Generator, case: FolderCase, like: Operand, shape: Shape) -> Array:
    """Indices stay below every size that the sample's indices were below."""
    count = math.prod(shape)
    if isinstance(like.values, Span):
        return _in_span(rng, like.values, count, np.dtype(np.int64))
    if like.values is None or not like.values.size:
        sizes = [size for group in case.shapes.values() for each in group for size in each]
        return np.resize(rng.permutation(min((s for s in sizes if s > 1), default=1)), count)
    highest = int(like.values.max())
    limits = [
        new
        for name, before in case.sample.input_shapes.items()
        for old_shape, new_shape in zip(before, case.shapes[name], strict=False)
        if case.sample.inputs[name][0] is not like
        for old, new in zip(old_shape[::-1], new_shape[::-1], strict=False)
        if new <= highest < old
    ]
    values = like.values if like.shape == shape else rng.choice(like.values.ravel(), count)
    return np.fmod(values, max(min(limits), 1)) if limits else values


def _data(
    rng: np.random.Generator,
    like: Operand,
    shape: Shape,
    dtype: DType,
    is_first: bool,
    is_wide: bool,
) -> Array:
    count, known = math.prod(shape), like.values
    if isinstance(known, Span):
        return _in_span(rng, known, count, dtype)
    if known is None or not known.size:
        return _in_span(rng, _FIRST_SPAN if is_first else _OTHER_SPAN, count, dtype)
    is_float = dtype not in (*INTEGERS, BOOL)
    if like.shape == shape and not (is_wide and is_float):
        return known
    # A mask keeps its share of true values, since another input's size may depend on that.
    if not is_float and (dtype == BOOL or np.isin(known, (0, 1)).all()):
        return rng.permutation(np.resize(known, count))
    with np.errstate(invalid="ignore"):  # a signalling NaN
        numbers = np.real(known).astype(np.float64).ravel()
    finite = numbers[np.isfinite(numbers)]
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 1.0)
    if low == high:
        low, high = min(low / 2, low), max(low / 2, low or 1.0)
    extras = tuple(np.unique(numbers[~np.isfinite(numbers)])) if is_float else ()
    if is_wide and (is_float or like.dtype in FLOATS):
        high = max(abs(low), abs(high), 1)
        low, extras = -high, (*extras, 0.0)
    values = _in_span(rng, Span(low, high, extras), count, dtype)
    # Where the sample has no zero, the input may be a divisor.
    return values if is_first or not numbers.all() else np.where(values == 0, 1, values)


def _in_span(rng: np.random.Generator, span: Span, count: int, dtype: DType) -> Array:
    low, high = span.low, span.high
    if low is None:
        low = -_OPEN_REACH if high is None else high - _OPEN_REACH
    high = max(low, 0) + _OPEN_REACH if high is None else high
    values: Array
    if dtype == BOOL:
        values = rng.integers(0, 2, count) if low != high else np.full(count, low != 0)
    elif dtype in INTEGERS:
        limits = np.iinfo(dtype)
        bounds = [
            int(min(max(np.rint(bound).item(), limits.min), limits.max))
            for bound in np.nan_to_num([low, high])
        ]
        values = rng.integers(min(bounds), max(bounds), count, dtype, endpoint=True)
    elif low == high or math.isnan(low) or math.isnan(high):
        values = np.full(count, low, np.float64)
    else:
        largest = float(ml_dtypes.finfo(dtype).max)
        low, high = np.clip([low, high], -largest, largest)
        share = rng.random((2 if dtype.kind == "c" else 1, count))
        parts = low * (1 - share) + high * share
        values = parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0]
    if span.extras and count:
        places = rng.integers(0, count, -(-count // _ONE_EXTRA_IN))
        values[places] = _converted(rng.choice(span.extras, len(places)), values.dtype)
    return values


def _converted(values: Array, dtype: DType) -> Array:
    """A new array. A number that is not zero stays so, and a finite one stays finite."""
    if values.dtype == dtype or dtype == BOOL or dtype.kind == "c":
        return np.array(values, dtype, order="C")
    numbers = np.real(values).ravel()
    if dtype in INTEGERS:
        if numbers.dtype not in INTEGERS:
            numbers = np.nan_to_num(numbers.astype(np.float64), nan=1).clip(-(2**62), 2**62)
            numbers = np.sign(numbers) * np.maximum(np.rint(np.abs(numbers)), 1)
        limits = np.iinfo(dtype)
        whole = numbers.astype(np.int64)
        whole = whole if limits.min else np.abs(whole)
        return whole.clip(limits.min, min(limits.max, 2**63 - 1)).astype(dtype)
    numbers, largest = numbers.astype(np.float64), float(ml_dtypes.finfo(dtype).max)
    return np.where(np.isfinite(numbers), numbers.clip(-largest, largest), numbers).astype(dtype)

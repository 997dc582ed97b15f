"""Checks a record when it is made, so that a slip in it is named there and not at a launch."""

import keyword
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ascot.base.dtypes import parse_dtype
from ascot.record.attributes import READERS, defaults, is_required, read_attributes, type_of
from ascot.record.extras import extras
from ascot.record.parameters import check_parameters
from ascot.record.record import Record, cann_name
from ascot.record.shapes import common_shape
from ascot.record.variants import DEFAULT_VARIANT, with_variant
from ascot.sim.soc import find_soc

_FUNCTIONS = ("infer_shape", "reference", "cases", "example", "tiling", "cpu", "gpu")


def is_name(text: object) -> bool:
    """Whether it can name something in Python, in C++ and in a package's metadata."""
    return (
        isinstance(text, str)
        and text.isascii()
        and text.isidentifier()
        and text[0].isalpha()
        and not keyword.iskeyword(text)
    )


def _require(operator: Record, field: str, kind: Any, example: str) -> Any:
    value = getattr(operator, field)
    if isinstance(value, str) or not isinstance(value, kind):
        raise TypeError(f"{operator.name}: {field} must be like {example}, got {value!r}")
    return value


def _rows(operator: Record, backend: str, rows: Any) -> tuple[Any, ...]:
    where = f"{operator.name}: dtypes[{backend!r}]"
    if isinstance(rows, str) or not isinstance(rows, Sequence) or not rows:
        raise TypeError(f"{where} must be a list such as ['float16', 'float32'], got {rows!r}")
    for row in rows:
        if isinstance(row, list | tuple) and len(row) != len(operator.tensors):
            raise ValueError(
                f"{where} has {row}, but needs a dtype for each of {', '.join(operator.tensors)}"
            )
    try:
        return tuple(
            tuple(map(parse_dtype, row)) if isinstance(row, list | tuple) else parse_dtype(row)
            for row in rows
        )
    except TypeError as error:
        raise TypeError(f"{where}: {error}") from None


def _backend(operator: Record, name: str) -> str:
    try:
        return "cpu" if str(name).strip().lower() == "cpu" else find_soc(name).family
    except ValueError as error:
        raise ValueError(f"{operator.name}: dtypes: {error}") from None


def normal_fields(operator: Record) -> dict[str, Any]:
    """Lists as tuples, dtypes for their names, and SoCs by family."""
    normal = {
        "inputs": tuple(_require(operator, "inputs", Sequence, '["x", "y"]')),
        "optional_inputs": tuple(_require(operator, "optional_inputs", Sequence, '["bias"]')),
        "outputs": tuple(_require(operator, "outputs", Sequence, '["out"]')),
        "attributes": dict(
            _require(operator, "attributes", Mapping, '{"axis": int, "scale": 1.0}')
        ),
        "variants": dict(_require(operator, "variants", Mapping, '{"fast": {"kernel": fast}}')),
    }
    given = _require(operator, "dtypes", Mapping, '{"ascend910b": ["float16"]}')
    dtypes = {_backend(operator, key): _rows(operator, key, rows) for key, rows in given.items()}
    if len(dtypes) < len(given):
        raise ValueError(f"{operator.name}: dtypes names one SoC family twice: {', '.join(given)}")
    return normal | {"dtypes": dtypes}


def _check_names(operator: Record) -> None:
    for name in (operator.name, cann_name(operator), *operator.parameters, *operator.variants):
        if not is_name(name):
            raise ValueError(
                f"{operator.name}: {name!r} cannot be a name; use ASCII letters, digits and _, "
                "a letter first, and no Python keyword"
            )
        if operator.parameters.count(name) > 1:
            raise ValueError(f"{operator.name}: two of its arguments are named {name}")
    if "workspace" in operator.parameters:
        raise ValueError(f"{operator.name}: the name workspace is the kernel's scratch memory's")
    if not operator.outputs:
        raise ValueError(f"{operator.name}: outputs is empty")


def _check_optional_inputs(operator: Record) -> None:
    for name in operator.optional_inputs:
        if name not in operator.inputs:
            raise ValueError(
                f"{operator.name}: optional_inputs has {name!r}, which must be in inputs too"
            )
        if name == operator.inputs[0]:
            raise ValueError(
                f"{operator.name}: the first input, {name}, cannot be optional, "
                "because it gives a call its dtype"
            )


def _check_attributes(operator: Record) -> None:
    for name, declared in operator.attributes.items():
        if type_of(declared) not in READERS:
            raise TypeError(
                f"{operator.name}: attribute {name} is {declared!r}; give int, float, bool, str "
                "or list[int], or a default of one of those types"
            )
        if is_required(declared) and not operator.cases:
            raise ValueError(f"{operator.name}: {name} has no default, so `cases` must give it")
    read_attributes(operator.name, defaults(operator.attributes), {})


def _check_implementations(operator: Record) -> None:
    name, kernel = operator.name, operator.kernel
    for field in _FUNCTIONS:
        function = getattr(operator, field)
        if not callable(function) and (function is not None or field in _FUNCTIONS[:2]):
            raise TypeError(f"{name}: {field} must be a function, got {function!r}")
    if not operator.inputs and operator.infer_shape is common_shape:
        raise ValueError(f"{name}: an operator with no inputs needs infer_shape")
    if (kernel is None) != (operator.tiling is None):
        raise ValueError(f"{name}: kernel and tiling go together, but it has only one")
    if isinstance(kernel, Path):
        if not kernel.is_file():
            raise FileNotFoundError(f"{name}: kernel is {kernel}, but there is no such file")
    elif kernel is not None and (isinstance(kernel, str) or not hasattr(kernel, "__getitem__")):
        raise TypeError(
            f"{name}: kernel must be an @asc.jit function or a .cpp file's Path, got {kernel!r}"
        )
    if kernel and not operator.socs:
        raise ValueError(f"{name}: it has a kernel, so dtypes must name a SoC")
    if (operator.cpu or operator.gpu) and "cpu" not in operator.dtypes:
        raise ValueError(f'{name}: it has a CPU or GPU back end, so dtypes must have "cpu"')


def _check_variants(operator: Record) -> None:
    allowed = extras(operator).variant_fields
    for name, changes in operator.variants.items():
        if name == DEFAULT_VARIANT or not name.islower():
            raise ValueError(
                f"{operator.name}: a variant's name is in lower case and is not "
                f"{DEFAULT_VARIANT!r}, which means the record's own kernel; got {name!r}"
            )
        if not isinstance(changes, Mapping) or not changes or changes.keys() - set(allowed):
            raise TypeError(
                f"{operator.name}: variant {name} must be a dict with any of "
                f"{', '.join(allowed)}, got {changes!r}"
            )
        with_variant(operator, name)


def check_record(operator: Record) -> None:
    _check_names(operator)
    _check_optional_inputs(operator)
    _check_attributes(operator)
    _check_implementations(operator)
    _check_variants(operator)
    tolerance = operator.tolerance
    if tolerance is not None and not (
        isinstance(tolerance, int | float) and 0 <= tolerance < math.inf
    ):
        raise ValueError(
            f"{operator.name}: tolerance must be None, or 0 or more, got {tolerance!r}"
        )
    if not extras(operator).host:  # Host code gives a launch other arguments than the call's.
        check_parameters(operator)

"""Reads a table of cases in the JSON of ATK, CANN's test kit for aclnn calls."""

import json
from typing import Any

from ascot.base.dtypes import parse_dtype
from ascot.cann.cases.cells import read_shape
from ascot.cann.cases.rows import Row, Unusable
from ascot.cann.cases.sample import Operand, Span

# A normal distribution stands for the range that is this many deviations around its mean.
_DEVIATIONS = 2


def read_atk(text: str, name: str) -> list[Row]:
    """The cases that are meant to succeed. `name` is the file's, for messages."""
    try:
        cases = json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"{name}: this is not JSON in UTF-8: {error}") from None
    rows = []
    for number, case in enumerate(cases if isinstance(cases, list) else [cases]):
        if not (isinstance(case, dict) and isinstance(case.get("inputs"), list)):
            raise ValueError(f'{name}: case {number + 1} has no list "inputs", as ATK writes it')
        if case.get("expected_error_msg"):
            continue
        title = str(case.get("id", number))
        origin = f"case {title} of {name}"
        try:
            rows.append(_row(title, origin, case["inputs"]))
        except Unusable as obstacle:
            rows.append(Row(title, origin, obstacle=str(obstacle)))
        except KeyError as error:
            raise ValueError(f"{name}: an input of case {title} has no {error}") from None
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise ValueError(f"{name}: cannot read case {title}: {error}") from None
    return rows


def _row(title: str, origin: str, parameters: list[Any]) -> Row:
    inputs, attributes = [], {}
    for parameter in parameters:
        group = parameter if isinstance(parameter, list) else [parameter]
        if group[0]["type"].strip().lower().startswith("tensor"):
            inputs.append(tuple(_operand(each) for each in group if not _is_absent(each)))
        elif group[0].get("dtype") != "non_param":
            values = [_constant(each["range_values"]) for each in group]
            attributes[str(group[0]["name"])] = values if group is parameter else values[0]
    return Row(title, origin, inputs, attributes=attributes, is_aclnn=True)


def _is_absent(tensor: dict[str, Any]) -> bool:
    return tensor["shape"] is None or tensor.get("range_values") in ("null", ["null"])


def _constant(value: Any) -> Any:
    """Of a range, any value will do."""
    return value[0] if isinstance(value, list) else value


def _operand(tensor: dict[str, Any]) -> Operand:
    shape = read_shape(tensor["shape"])
    try:
        dtype = parse_dtype(str(tensor["dtype"]))
    except TypeError:
        raise Unusable(f"the dtype {tensor['dtype']} is unknown") from None
    return Operand(shape, dtype, values=_span(tensor.get("range_values")))


def _span(values: Any) -> Span | None:
    if values is None or values == "default":
        return None
    if isinstance(values, dict):
        mean, deviation = _span(values["mean"]), _span(values["std"])
        assert mean and deviation
        reach = _DEVIATIONS * (deviation.high or 0)
        return Span((mean.low or 0) - reach, (mean.high or 0) + reach)
    bounds = values if isinstance(values, list) else [values]
    low, high = (None if bound is None else float(bound) for bound in (bounds[0], bounds[-1]))
    return Span(low, high)

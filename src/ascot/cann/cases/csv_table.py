"""Reads a CSV table of kernel cases, in the columns of CANN's test toolkit."""

import csv
import io
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ascot.base.arrays import Shape
from ascot.base.dtypes import parse_dtype
from ascot.base.spelling import spelling
from ascot.cann.cases.cells import read_cell, read_shape
from ascot.cann.cases.rows import Row, Unusable
from ascot.cann.cases.sample import Operand, Span

_DELIMITERS = ",;\t|"
_OLDER_COLUMNS = {
    "stcinputs": "inputshapes",
    "stcoutputs": "outputshapes",
    "stcinputdtypes": "inputdtypes",
    "stcinputformats": "inputformats",
    "othercompilationparams": "attributes",
}
# In any other format, a tensor's shape in memory is not its own shape.
_PLAIN_FORMATS = ("ND", "NCL", "NCHW", "NHWC", "HWCN", "NCDHW", "NDHWC", "DHWCN")


class NoKernelTable(ValueError):
    """A CSV file that lacks the columns of a table of kernel cases."""


def _column(heading: str) -> str:
    return _OLDER_COLUMNS.get(spelling(heading), spelling(heading))


def _records(text: str, name: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each line below the header, which may itself stand below a title."""
    for delimiter in _DELIMITERS:
        lines = io.StringIO(text, newline=None)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        headers = ([_column(cell) for cell in cells] for cells in reader)
        if not (header := next((each for each in headers if "inputshapes" in each), None)):
            continue
        if twice := [column for column in header if column and header.count(column) > 1]:
            raise ValueError(f"{name}:{reader.line_num}: the column {twice[0]} is there twice")
        for cells in reader:
            is_comment = "".join(cells).lstrip().startswith("#")
            if "".join(cells).strip() and not is_comment and list(map(_column, cells)) != header:
                if any(cell.strip() for cell in cells[len(header) :]):
                    raise ValueError(
                        f"{name}:{reader.line_num}: the row has more cells than the header; "
                        f"put quotes around a cell that holds {delimiter!r}"
                    )
                yield reader.line_num, dict(zip(header, cells, strict=False))
        return
    hint = "; it describes aclnn calls" if "tensor_view_shapes" in text else ""
    raise NoKernelTable(f"{name}: a table is a UTF-8 file with the column input_shapes{hint}")


def read_csv(text: str, name: str) -> list[Row]:
    """The rows that are enabled. `name` is the file's, for messages."""
    try:
        records = list(_records(text, name))
    except csv.Error as error:
        raise ValueError(f"{name}: {error}") from None
    rows = []
    for line, cells in records:
        if cells.get("isenabled", "").strip().lower() in ("false", "0", "no", "n"):
            continue
        title = cells.get("testcasename", "").strip() or f"line{line}"
        origin = f"row {title} of {name}:{line}"
        try:
            rows.append(_row(title, origin, cells))
        except Unusable as obstacle:
            rows.append(Row(title, origin, obstacle=str(obstacle)))
        except ValueError as error:
            raise ValueError(f"{name}:{line}: {error}") from None
    return rows


def _row(title: str, origin: str, cells: Mapping[str, str]) -> Row:
    def read(column: str, convert: Callable[[Any], Any]) -> Any:
        try:
            return convert(read_cell(cells.get(spelling(column), "")))
        except (TypeError, ValueError) as error:
            raise ValueError(f"{column}: {error}") from None

    def operands(side: str, spans: Sequence[Span | None]) -> list[tuple[Operand, ...]]:
        groups = read(f"{side}_shapes", _shape_groups)
        dtypes, formats = read(f"{side}_dtypes", _items), read(f"{side}_formats", _items)
        if groups and not dtypes:
            if side == "output":
                return []
            raise ValueError("input_dtypes is empty")
        return [
            tuple(
                _operand(shape, _at(dtypes, i, j), _at(formats, i, j), _at(spans, i, j))
                for j, shape in enumerate(group)
            )
            for i, group in enumerate(groups)
        ]

    if not cells.get("inputshapes", "").strip():
        raise ValueError("input_shapes is empty")
    inputs = operands("input", read("input_data_ranges", _spans))
    # The older columns list a dynamic input's tensors one by one, and say how many there are.
    if lengths := read("stc_input_as_list_distribution", _integers):
        ends = list(itertools.accumulate(max(length, 1) for length in lengths))
        inputs = [sum(inputs[a:b], ()) for a, b in itertools.pairwise([0, *ends])]
    # They also leave constant inputs out, and give their values apart.
    dtypes = read("dyn_input_dtypes", _items)
    for index in sorted(read("const_input_indexes", _integers)):
        if len(inputs) < len(dtypes):
            inputs.insert(index, (_operand((1,), _at(dtypes, index), None, None),))
    attributes = read("attributes", _attributes) | read("other_runtime_params", _attributes)
    return Row(title, origin, inputs, operands("output", []), attributes)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) and not isinstance(value, Span)


def _items(value: Any) -> list[Any]:
    """A tuple of one is often typed without its comma."""
    return [] if value is None else list(value) if _is_sequence(value) else [value]


def _integers(value: Any) -> list[int]:
    return list(map(int, _items(value)))


def _at(items: Sequence[Any], *indices: int) -> Any:
    """A list that is too short goes on with its last item."""
    found: Any = items
    for index in indices:
        if _is_sequence(found):
            found = found[min(index, len(found) - 1)] if found else None
    return found


def _shape_groups(value: Any) -> list[tuple[Shape, ...]]:
    # The word ELEWISE, or the like, leaves the outputs to shape inference.
    items = [] if isinstance(value, str) and value.isupper() else _items(value)
    if items and all(isinstance(item, int) for item in items):
        items = [items]
    return [
        ()
        if item is None
        else tuple(map(read_shape, item if any(map(_is_sequence, _items(item))) else [item]))
        for item in items
    ]


def _spans(value: Any) -> Any:
    items = _items(value)
    if any(map(_is_sequence, items)):
        return [_spans(item) for item in items]
    numbers = [None if item is None else float(item) for item in items]
    if not numbers:
        return None
    low, high, *extras = numbers if len(numbers) > 1 else numbers * 2
    return Span(low, high, tuple(each for each in extras if each is not None))


def _attributes(value: Any) -> dict[str, Any]:
    if value and not isinstance(value, dict):
        raise ValueError(f"write them as {{'axis': 1}}, got {value!r}")
    return {str(key): each for key, each in (value or {}).items()}


def _operand(shape: Shape, dtype: Any, layout: Any, span: Span | None) -> Operand:
    layout = str(layout or "ND").strip().upper()
    if layout not in _PLAIN_FORMATS:
        raise Unusable(f"it needs the format {layout}")
    try:
        return Operand(shape, parse_dtype(str(dtype)), layout, span)
    except TypeError:
        raise Unusable(f"the dtype {dtype} is unknown") from None

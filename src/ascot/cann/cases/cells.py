"""Reads a table's cell: a Python literal, as people and spreadsheets write it."""

import ast
import math
import unicodedata
from typing import Any

from ascot.base.arrays import Shape

_MAX_CELL_CHARACTERS = 100_000
_WORDS = {"inf": math.inf, "nan": math.nan, "none": None, "null": None}
_WORDS |= {"true": True, "false": False}
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d\u2212", "''\"\"-")


class _Words(ast.NodeTransformer):
    """Turns `inf`, `float("nan")`, `TRUE` and a dtype without its quotes into constants."""

    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant(_WORDS.get(node.id.lower(), node.id))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        match node:
            case ast.Call(ast.Name("float"), [ast.Constant(str() as text)]):
                return ast.Constant(float(text))
        return node


def read_cell(text: str) -> Any:
    """The cell's value, or None if it is empty. Nothing in it is ever run."""
    if len(text) > _MAX_CELL_CHARACTERS:
        raise ValueError(f"it is longer than {_MAX_CELL_CHARACTERS} characters")
    plain = unicodedata.normalize("NFKC", text).translate(_STRAIGHT_QUOTES).strip()
    try:
        return ast.literal_eval(_Words().visit(ast.parse(plain or "None", mode="eval")))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise ValueError(f"cannot read {text[:80]!r}") from None


def read_shape(value: Any) -> Shape:
    """A shape of one axis may lack its comma, and a size may be written as 128.0 or "128"."""
    items = value if isinstance(value, list | tuple) else [value]
    sizes = [int(each) if isinstance(each, str) and each.isdecimal() else each for each in items]
    if not all(type(size) in (int, float) and size >= 0 and size % 1 == 0 for size in sizes):
        raise ValueError(f"{value!r} is not a shape")
    return tuple(map(int, sizes))

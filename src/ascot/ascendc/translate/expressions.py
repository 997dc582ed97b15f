"""Expressions, evaluated in Python's order."""

import ast
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from enum import EnumType
from functools import reduce
from types import ModuleType
from typing import Any

from ascot import asc
from ascot.asc.adv.host.declaration import Factors, Sizes
from ascot.ascendc.translate import calls, operators, records, tuples, values
from ascot.ascendc.translate.arguments import Arguments
from ascot.ascendc.translate.constants import from_python, literal, type_name
from ascot.ascendc.translate.conversions import integer, is_integer, truth
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.values import Binding, Effect, Value, call, derived

_SPLIT_IT = "C++ cannot keep this order of evaluation; compute the part in a statement before"
_ROUNDED_QUOTIENTS = {int: "quotient", math.floor: "floor_div", math.ceil: "quotient_up"}
_LONGEST_REPEATED_LIST = 1024


def evaluate(frame: Frame, node: ast.expr) -> Value:
    """Translate an expression. Statements that must come before it go to `frame.lines`."""
    with frame.source.at(node):
        if type(node) not in _EXPRESSIONS:
            raise Refusal(f"`{frame.source.spelling(node)}` is outside the subset")
        value = _EXPRESSIONS[type(node)](frame, node)
        if value.type == values.WIDE_INT and not value.text and not _is_a_step(frame, node):
            raise Refusal("this number does not fit 64 bits")
    frame.effect = max(frame.effect, value.effect)
    return value


def _is_a_step(frame: Frame, node: ast.expr) -> bool:
    outer = (each for each in ast.walk(frame.source.node) if isinstance(each, ast.BinOp))
    return any(node in (each.left, each.right) for each in outer)


def operands(frame: Frame, nodes: Iterable[ast.expr]) -> list[Value]:
    """Evaluate from left to right, for a place where C++ leaves the order open."""
    evaluated = []
    for node in nodes:
        with frame.capture() as lines:
            evaluated.append((lines, evaluate(frame, node)))
    return frame.in_order(evaluated)


def _lazily(frame: Frame, translate: Callable[[Frame, ast.expr], Value], node: ast.expr) -> Value:
    """Translate an operand that may not be evaluated at all."""
    with frame.capture() as lines:
        value = translate(frame, node)
    if lines:
        raise Refusal(_SPLIT_IT)
    return value


def condition(frame: Frame, node: ast.expr) -> Value:
    """Translate an expression of which only the truth matters."""
    with frame.source.at(node):
        if isinstance(node, ast.BoolOp):
            first = condition(frame, node.values[0])
            others = [_lazily(frame, condition, each) for each in node.values[1:]]
            return operators.connect(isinstance(node.op, ast.And), [first, *others])
        return truth(frame, evaluate(frame, node))


def _reusable(frame: Frame, value: Value) -> Value:
    return frame.spill(value) if value.effect is Effect.WRITES else value


def _bool_op(frame: Frame, node: ast.BoolOp) -> Value:
    is_and = isinstance(node.op, ast.And)
    found = [evaluate(frame, node.values[0])]
    found += [_lazily(frame, evaluate, each) for each in node.values[1:]]
    if all(value.type.kind == "scalar" and value.type.element == "bool" for value in found):
        return operators.connect(is_and, found)
    # The result is one of the operands, so all but the last are evaluated twice.
    found[0] = _reusable(frame, found[0])
    if any(value.effect is Effect.WRITES for value in found[:-1]):
        raise Refusal(_SPLIT_IT)

    def pick(rest: Value, value: Value) -> Value:
        chosen = (rest, value) if is_and else (value, rest)
        return operators.choose(frame, truth(frame, value), *chosen)

    return reduce(pick, reversed(found))


def _divisibility(frame: Frame, node: ast.Compare) -> Value | None:
    """Python's % and C++'s agree on what is zero."""
    match node:
        case ast.Compare(
            ast.BinOp(left, ast.Mod() as mod, right),
            [ast.Eq() | ast.NotEq() as relation],
            [ast.Constant(0)],
        ):
            a, b = operands(frame, [left, right])
            remainder = operators.binary(frame, mod, a, b, signs_matter=False)
            return operators.compare(frame, relation, remainder, literal(0))
    return None


def _compare(frame: Frame, node: ast.Compare) -> Value:
    if test := _divisibility(frame, node):
        return test
    found = operands(frame, [node.left, node.comparators[0]])
    found += [_lazily(frame, evaluate, each) for each in node.comparators[1:]]
    if len(found) > 2 and any(value.effect is Effect.WRITES for value in found):
        if len(found) > 3:
            raise Refusal(_SPLIT_IT)
        found[:2] = [frame.spill(value) if value.effect else value for value in found[:2]]
    links = zip(node.ops, found, found[1:], strict=False)
    return operators.connect(True, [_link(frame, *link) for link in links])


def _link(frame: Frame, relation: ast.cmpop, a: Value, b: Value) -> Value:
    if not isinstance(relation, ast.In | ast.NotIn):
        return operators.compare(frame, relation, a, b)
    if not b.items or Effect.WRITES in (a.effect, b.effect):
        raise Refusal("`in` is exported only for a plain value and a tuple that is written out")
    found = operators.connect(False, [operators.compare(frame, ast.Eq(), a, v) for v in b.items])
    return found if isinstance(relation, ast.In) else operators.negation(found)


def _if_exp(frame: Frame, node: ast.IfExp) -> Value:
    test = condition(frame, node.test)
    if frame.drops_dead_branches and test.constant and test.known is not None:
        return evaluate(frame, node.body if test.known else node.orelse)
    a, b = (_shaped(frame, _lazily(frame, evaluate, each)) for each in (node.body, node.orelse))
    return operators.choose(frame, test, a, b)


def _shaped(frame: Frame, value: Value) -> Value:
    """On the host, a tuple of ints is a shape."""
    is_tuple = value.items is not None and value.type.cls is not list
    return calls.as_shape(frame, value) if frame.on_host and is_tuple else value


def storable(frame: Frame, value: Value) -> Value:
    """Return a value with a list that is written out as a shape or an array."""
    if frame.on_host and value.items and value.items[0].type.kind != "scalar":
        return records.shape_list([calls.as_shape(frame, item) for item in value.items])
    value = _shaped(frame, value)
    return value if value.items is None else records.array_of(frame, value)


def _bin_op(frame: Frame, node: ast.BinOp) -> Value:
    a, b = (_shaped(frame, each) for each in operands(frame, [node.left, node.right]))
    if isinstance(node.op, ast.Mult) and a.type.cls is list and a.items and type(b.known) is int:
        if a.effect is Effect.WRITES or len(a.items) * b.known > _LONGEST_REPEATED_LIST:
            raise Refusal(f"a list is repeated only from plain values, to {_LONGEST_REPEATED_LIST}")
        return replace(a, items=a.items * b.known)
    return operators.binary(frame, node.op, a, b)


def _unary_op(frame: Frame, node: ast.UnaryOp) -> Value:
    translate = condition if isinstance(node.op, ast.Not) else evaluate
    return operators.unary(frame, node.op, translate(frame, node.operand))


def _constant(frame: Frame, node: ast.Constant) -> Value:
    value = from_python(frame, node.value)
    # C++ makes some hexadecimal literals unsigned.
    if value.type == values.SMALL_INT and frame.source.spelling(node)[:2].lower() == "0x":
        return replace(value, text=f"0x{value.known:X}")
    return value


def read(frame: Frame, node: ast.Name) -> Value:
    if node.id not in frame.source.locals:
        return from_python(frame, frame.source.lookup(node.id), node.id)
    variable = frame.flow.variable.get(node)
    if variable in frame.fixed:
        value = frame.fixed[variable]
        return type_name(frame, value.text) if value.type.kind == "dtype" else value
    if variable is None or variable not in frame.facts.types:
        raise Refusal(f"{node.id} has no value above this line that can be exported")
    kind = frame.facts.types[variable]
    if kind.kind == "optional":
        whole = Value(frame.slots[variable].name, kind)
        return replace(frame.fallible("present", kind.fields[0][2], whole), optional=whole)
    shared = frozenset([variable] if kind.is_mutable else [])
    return Value(frame.slots[variable].name, kind, root=variable, shared=shared)


def _attribute_of(frame: Frame, owner: Value, name: str) -> Value:
    if owner.type == values.PYTHON_OBJECT and isinstance(owner.known, ModuleType | EnumType):
        if not hasattr(owner.known, name):
            raise Refusal(f"{owner.known.__name__} has no {name}")
        return from_python(frame, getattr(owner.known, name), name)
    if isinstance(owner.known, asc.Struct) and name in owner.known.struct_fields:
        return from_python(frame, getattr(owner.known, name), name)
    if owner.type.kind == "record" or owner.type.cls in (Sizes, Factors):
        return records.field_of(frame, owner, name)
    if name == "dtype" and owner.type.element and owner.type.kind in ("tensor", "pointer"):
        if owner.effect is Effect.WRITES:
            frame.spill(owner)
        return type_name(frame, owner.type.element)
    raise Refusal(f"the attribute {name} of a {owner.description} is outside the subset")


def _subscript(frame: Frame, node: ast.Subscript) -> Value:
    key = node.slice
    if not isinstance(key, ast.Slice):
        return index(frame, *operands(frame, [node.value, key]))
    whole, *bounds = operands(frame, [node.value, *filter(None, (key.lower, key.upper))])
    start = bounds.pop(0) if key.lower else literal(0)
    if whole.type.kind == "Shape" and not key.step:
        stop = bounds[0] if bounds else Value("INT64_MAX", values.INT)
        limits = integer(frame, start), integer(frame, stop)
        return replace(call(frame.support("sliced"), whole.type, whole, *limits), constant=False)
    if whole.type.kind != "tensor" or key.upper or key.step:
        raise Refusal("only a tensor can be sliced, and only as t[offset:]")
    return index(frame, whole, start)


def index(frame: Frame, whole: Value, key: Value) -> Value:
    if whole.type.kind == "tuple":
        if key.known is None:
            raise Refusal("a tuple takes only a constant index")
        parts = Value("", values.PYTHON_OBJECT, items=tuples.items_of(frame, whole))
        return records.element_of(frame, parts, key)
    if whole.type.kind == "array" or whole.items is not None:
        return records.element_of(frame, whole, key)
    if whole.type.kind == "Shape":
        return frame.fallible("dimension", values.INT, whole, integer(frame, key))
    if whole.type.kind != "tensor" or not whole.type.element:
        raise Refusal(f"this {whole.type} cannot be indexed")
    text = f"{whole.within(Binding.ATOM)}[{integer(frame, key).text}]"
    view = derived(text, whole.type, whole, key)
    return replace(view, effect=max(view.effect, Effect.READS))


def _sequence(frame: Frame, node: ast.Tuple | ast.List) -> Value:
    stars = [isinstance(each, ast.Starred) for each in node.elts]
    items = operands(frame, [e.value if isinstance(e, ast.Starred) else e for e in node.elts])
    if any(stars):
        return _joined_shape(frame, items, stars)
    cls = list if isinstance(node, ast.List) else tuple
    result = derived("", replace(values.PYTHON_OBJECT, cls=cls), *items)
    return replace(result, items=tuple(items), constant=False)


def _joined_shape(frame: Frame, items: Sequence[Value], stars: Sequence[bool]) -> Value:
    if not frame.on_host:
        raise Refusal("* is outside the subset")
    parts = [
        calls.as_shape(frame, item) if star else records.shape_of(frame, [item])
        for item, star in zip(items, stars, strict=True)
    ]
    return reduce(lambda a, b: operators.binary(frame, ast.Add(), a, b), parts)


def _rounded_quotient(frame: Frame, node: ast.Call) -> Value | None:
    """Compute int(a / b) and the like from ints, since float32 is not exact past 2^24."""
    match node:
        case ast.Call(
            ast.Name() | ast.Attribute(ast.Name(), "floor" | "ceil") as callee,
            [ast.BinOp(left, ast.Div() as divide, right)],
            [],
        ):
            function = evaluate(frame, callee).known
            if not any(function is each for each in _ROUNDED_QUOTIENTS):
                return None
            a, b = operands(frame, [left, right])
            ratio = operators.binary(frame, divide, a, b)
            if ratio.known is None and is_integer(frame, a) and is_integer(frame, b):
                b = operators.divisor(frame, b)
                return call(frame.support(_ROUNDED_QUOTIENTS[function]), values.INT, a, b)
            return calls.call_object(frame, function, Arguments([ratio], {}))
    return None


def _call(frame: Frame, node: ast.Call) -> Value:
    if quotient := _rounded_quotient(frame, node):
        return quotient
    names = [keyword.arg for keyword in node.keywords if keyword.arg]
    if len(names) < len(node.keywords):
        raise Refusal("** in a call is outside the subset")
    is_member = isinstance(node.func, ast.Attribute)
    head = node.func.value if isinstance(node.func, ast.Attribute) else node.func
    target, *found = operands(frame, [head, *node.args, *(each.value for each in node.keywords)])
    given = Arguments(
        found[: len(node.args)], dict(zip(names, found[len(node.args) :], strict=True))
    )
    if is_member:
        assert isinstance(node.func, ast.Attribute)
        if target.type != values.PYTHON_OBJECT:
            return calls.call_method(frame, target, node.func.attr, given)
        target = _attribute_of(frame, target, node.func.attr)
    if target.type != values.PYTHON_OBJECT:
        raise Refusal(f"a {target.type} cannot be called")
    return calls.call_object(frame, target.known, given)


_EXPRESSIONS: dict[type, Callable[[Frame, Any], Value]] = {
    ast.Constant: _constant,
    ast.Name: read,
    ast.Attribute: lambda frame, node: _attribute_of(frame, evaluate(frame, node.value), node.attr),
    ast.Subscript: _subscript,
    ast.Tuple: _sequence,
    ast.List: _sequence,
    ast.BinOp: _bin_op,
    ast.UnaryOp: _unary_op,
    ast.BoolOp: _bool_op,
    ast.Compare: _compare,
    ast.IfExp: _if_exp,
    ast.Call: _call,
}

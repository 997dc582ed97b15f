"""Python's operators on scalars, pointers and shapes."""

import ast
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

from ascot.ascendc.translate import values
from ascot.ascendc.translate.constants import literal, number
from ascot.ascendc.translate.conversions import (
    as_float,
    as_int64,
    coerce,
    convert,
    int_type,
    integer,
    is_integer,
    is_natural,
    join,
    stored_type,
    truth,
)
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.mathematics import power
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.spelling import string_literal
from ascot.ascendc.translate.values import Binding, Type, Value, call, derived


class Operator(NamedTuple):
    symbol: str
    binding: Binding
    evaluate: Callable[[Any, Any], Any]
    # Whether the result is never negative, given the same of the operands.
    is_natural: Callable[[bool, bool], bool] = operator.and_
    # The support function for operands on which C++'s operator differs.
    general_form: str = ""


BINARY: dict[type[ast.operator], Operator] = {
    ast.Add: Operator("+", Binding.SUM, operator.add),
    ast.Sub: Operator("-", Binding.SUM, operator.sub, lambda a, b: False),
    ast.Mult: Operator("*", Binding.PRODUCT, operator.mul),
    ast.Div: Operator("/", Binding.PRODUCT, operator.truediv),
    ast.FloorDiv: Operator("/", Binding.PRODUCT, operator.floordiv, general_form="floor_div"),
    ast.Mod: Operator("%", Binding.PRODUCT, operator.mod, lambda a, b: b, "floor_mod"),
    ast.LShift: Operator("<<", Binding.BITS, operator.lshift, lambda a, b: a, "shifted_left"),
    ast.RShift: Operator(">>", Binding.BITS, operator.rshift, lambda a, b: a, "shifted_right"),
    ast.BitAnd: Operator("&", Binding.BITS, operator.and_, operator.or_),
    ast.BitOr: Operator("|", Binding.BITS, operator.or_),
    ast.BitXor: Operator("^", Binding.BITS, operator.xor),
    ast.Pow: Operator("**", Binding.PRODUCT, operator.pow),
}
_COMPARISONS: dict[type[ast.cmpop], tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Eq: ("==", operator.eq),
    ast.NotEq: ("!=", operator.ne),
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
}
_UNARY: dict[type[ast.unaryop], tuple[str, Callable[[Any], Any]]] = {
    ast.USub: ("-", operator.neg),
    ast.UAdd: ("+", operator.pos),
    ast.Invert: ("~", operator.invert),
}
_LARGEST_SHIFT = 63
_LARGEST_EXPONENT = 4096


def _infix(a: Value, symbol: str, b: Value, kind: Type, binding: Binding) -> Value:
    left, right = binding, Binding(binding - 1)
    if binding is Binding.BITS:  # whose precedence few remember
        left = right = Binding.UNARY
    elif binding is Binding.COMPARISON:
        left = right = Binding.SUM
    elif binding is Binding.OR:
        left = Binding.OR if a.binding is Binding.OR else Binding.COMPARISON
        right = Binding.COMPARISON
    return derived(f"{a.within(left)} {symbol} {b.within(right)}", kind, a, b, binding=binding)


def _known(evaluate: Callable[..., Any], *operands: Value) -> Any:
    if any(operand.known is None for operand in operands):
        return None
    try:
        return evaluate(*(operand.known for operand in operands))
    except (ArithmeticError, ValueError, TypeError) as error:
        raise Refusal(f"Python fails here: {error}") from None


def binary(
    frame: Frame, node: ast.operator, a: Value, b: Value, signs_matter: bool = True
) -> Value:
    rule, kinds = BINARY.get(type(node)), (a.type.kind, b.type.kind)
    if rule and rule.binding is Binding.SUM and kinds == ("pointer", "scalar"):
        return _infix(a, rule.symbol, integer(frame, b), a.type, Binding.SUM)
    if isinstance(node, ast.Add) and kinds == ("scalar", "pointer"):
        return _infix(integer(frame, a), "+", b, b.type, Binding.SUM)
    if isinstance(node, ast.Add) and kinds == ("Shape", "Shape"):
        return replace(call(frame.support("joined"), a.type, a, b), constant=False)
    if rule is None or kinds != ("scalar", "scalar"):
        raise Refusal(f"this operator is not exported for {a.description} and {b.description}")
    if isinstance(node, ast.Pow | ast.LShift) and abs(b.known or 0) > _LARGEST_EXPONENT:
        raise Refusal("this number does not fit 64 bits")
    known = _known(rule.evaluate, a, b)
    if type(known) is int and not -(2**63) <= known < 2**63:
        return _huge(known)
    if known is not None and (
        not isinstance(known, int) or isinstance(node, ast.Pow) or "wide" in _flavors(a, b)
    ):
        return number(known) or _refuse(f"{known!r} is not a real number")
    if isinstance(node, ast.Pow):
        return power(frame, a, b)
    if isinstance(node, ast.Div | ast.FloorDiv | ast.Mod):
        b = divisor(frame, b)
    whole = is_integer(frame, a), is_integer(frame, b)
    if all(whole) and not isinstance(node, ast.Div):
        rule = rule if signs_matter else rule._replace(general_form="")
        return replace(_of_integers(frame, rule, a, b, known), known=known)
    if not isinstance(node, ast.Add | ast.Sub | ast.Mult | ast.Div):
        raise Refusal("floats have only + - * / here")
    kind = _float_type(frame, a, b)
    if "bfloat16_t" in frame.choices(kind.element):
        raise Refusal("there is no scalar arithmetic in bfloat16; use asc.number(x, asc.float32)")
    a, b = (_float_operand(frame, each, kind) for each in (a, b))
    return _rounded(frame, _infix(a, rule.symbol, b, values.FLOAT32, rule.binding), kind)


def divisor(frame: Frame, value: Value) -> Value:
    """On the host, a division by zero fails the call and does not crash the process."""
    if not frame.on_host or value.known is not None:
        return value
    value = as_int64(value) if is_integer(frame, value) else value
    return frame.fallible("nonzero", value.type, value)


def _refuse(message: str) -> Value:
    raise Refusal(message)


def _flavors(*operands: Value) -> set[str]:
    return {operand.type.flavor for operand in operands}


def _huge(known: int) -> Value:
    """A constant past int64 may be a step to one that fits, as in 2**64 - 1."""
    text = literal(known).text if 0 < known < 2**64 else ""
    return Value(text, values.WIDE_INT, known=known, constant=True)


def _of_integers(frame: Frame, rule: Operator, a: Value, b: Value, known: int | None) -> Value:
    if a.type.element == b.type.element == "bool":
        numpy = "numpy" in _flavors(a, b)
        if rule.symbol in "&|^":
            kind = values.NUMPY_BOOL if numpy else values.BOOL
            return call("static_cast<bool>", kind, _infix(a, rule.symbol, b, kind, rule.binding))
        if numpy:
            raise Refusal("NumPy's bools do not count as 0 and 1 here; put int() around each")
    naturals = is_natural(a), is_natural(b)
    kind, is_shift = int_type(rule.is_natural(*naturals)), rule.symbol in ("<<", ">>")
    is_plain = all(naturals)
    if is_shift:
        is_plain = b.known is not None and 0 <= b.known <= _LARGEST_SHIFT
        is_plain &= rule.symbol == ">>" or naturals[0]
    if rule.general_form and not is_plain:
        return call(frame.support(rule.general_form), kind, a, b)
    if known is not None and a.type == b.type == values.SMALL_INT:
        if abs(known) >= 2**31 or (is_shift and b.known >= 31):
            return literal(known)
        return _infix(a, rule.symbol, b, values.SMALL_INT, rule.binding)
    a, b = _widened(frame, a, b)
    return _infix(as_int64(a) if is_shift else a, rule.symbol, b, kind, rule.binding)


def _widened(frame: Frame, a: Value, b: Value) -> tuple[Value, Value]:
    """Cast as little as makes C++ compute in int64_t."""
    a, b = (
        as_int64(each) if each.type.element in ("uint64_t", *frame.options) else each
        for each in (a, b)
    )
    if "int64_t" in (a.type.element, b.type.element):
        return a, b
    return (a, as_int64(b)) if a.type == values.SMALL_INT else (as_int64(a), b)


def _float_type(frame: Frame, a: Value, b: Value) -> Type:
    """As in NumPy, a Python number takes the type of the other operand."""
    own = [v.type for v in (a, b) if not is_integer(frame, v) and v.type.flavor != "weak"]
    if not own:
        return values.FLOAT
    return own[0] if frame.is_same(own[0].element, own[-1].element) else _wider(frame, *own)


def _wider(frame: Frame, a: Type, b: Type) -> Type:
    if {"float"} in (frame.choices(a.element), frame.choices(b.element)):
        return values.FLOAT32
    return join(frame, a, b)


def _float_operand(frame: Frame, value: Value, kind: Type) -> Value:
    is_exact = value.known is not None and value.known in range(-256, 257)
    return as_float(frame, value if is_exact else convert(frame, value, kind.element))


def _rounded(frame: Frame, value: Value, kind: Type) -> Value:
    return replace(convert(frame, value, kind.element), type=kind)


def unary(frame: Frame, node: ast.unaryop, value: Value) -> Value:
    if isinstance(node, ast.Not):
        return negation(truth(frame, value))
    symbol, evaluate = _UNARY[type(node)]
    known = _known(evaluate, value) if value.type.kind == "scalar" else None
    if known is not None and value.type in (values.SMALL_INT, values.WIDE_INT, values.FLOAT):
        return literal(known)
    if value.type == values.NUMPY_BOOL:
        raise Refusal("NumPy's bools do not count as 0 and 1 here; use `not`, or int()")
    whole = is_integer(frame, value)
    if symbol == "~":
        integer(frame, value)
    operand = as_int64(value) if whole else as_float(frame, value)
    kind = values.INT if whole else values.FLOAT32
    result = derived(symbol + operand.within(Binding.ATOM), kind, operand, binding=Binding.UNARY)
    return replace(result if whole else _rounded(frame, result, value.type), known=known)


def negation(value: Value) -> Value:
    result = derived(f"!{value.within(Binding.ATOM)}", values.BOOL, value, binding=Binding.UNARY)
    return replace(result, known=_known(operator.not_, value))


def connect(is_and: bool, conditions: Sequence[Value]) -> Value:
    """Join bools with && or ||."""
    symbol, binding = ("&&", Binding.AND) if is_and else ("||", Binding.OR)
    kind = values.NUMPY_BOOL if "numpy" in _flavors(*conditions) else values.BOOL
    result = reduce(lambda a, b: _infix(a, symbol, b, kind, binding), conditions)
    knowns = {condition.known for condition in conditions}
    decisive = not is_and
    return replace(
        result, known=decisive if decisive in knowns else None if None in knowns else is_and
    )


def compare(frame: Frame, node: ast.cmpop, a: Value, b: Value) -> Value:
    by_identity = isinstance(node, ast.Is | ast.IsNot)
    if by_identity:
        node = ast.Eq() if isinstance(node, ast.Is) else ast.NotEq()
    symbol, evaluate = _COMPARISONS[type(node)]
    kind, is_equality = a.type.kind, symbol in ("==", "!=")
    if is_equality and values.NOTHING in (a.type, b.type):
        return _compare_with_none(b if a.type == values.NOTHING else a, symbol)
    frame.program.reads_sizes |= kind == "Shape"
    if kind == b.type.kind == "scalar" and not by_identity:
        known = _known(evaluate, a, b)
        if known is not None and "weak" in _flavors(a, b):
            return literal(bool(known))
        return replace(_compare_numbers(frame, symbol, a, b), known=known)
    if is_equality and kind == b.type.kind == "dtype":
        same = derived(f"AscendC::Std::is_same<{a.text}, {b.text}>::value", values.BOOL)
        same = replace(same, known=_known(operator.eq, a, b))
        return same if symbol == "==" else negation(same)
    if is_equality and not by_identity and a.type == values.STRING and isinstance(b.known, str):
        text = Value(string_literal(b.known), values.STRING)
        return _infix(a, symbol, text, values.BOOL, Binding.COMPARISON)
    comparable = ("enum", "DataType") if by_identity else ("enum", "DataType", "Shape")
    if is_equality and a.type == b.type and kind in comparable:
        result = _infix(a, symbol, b, values.BOOL, Binding.COMPARISON)
        return replace(result, known=_known(evaluate, a, b))
    raise Refusal(f"this comparison is not exported for {a.description} and {b.description}")


def _compare_with_none(value: Value, symbol: str) -> Value:
    """Only an optional input can be None: a null pointer, or on the host an empty std::optional."""
    if value.optional or value.type.kind == "pointer":
        none = Value("std::nullopt" if value.optional else "nullptr", values.NOTHING)
        return _infix(value.optional or value, symbol, none, values.BOOL, Binding.COMPARISON)
    if value.effect is values.Effect.WRITES:
        raise Refusal("assign this to a variable before comparing it with None")
    return literal((value.type == values.NOTHING) == (symbol == "=="))


def _compare_numbers(frame: Frame, symbol: str, a: Value, b: Value) -> Value:
    result = values.BOOL
    if all([is_integer(frame, a), is_integer(frame, b)]):
        unsigned = any(frame.choices(v.type.element) & {"uint32_t", "uint64_t"} for v in (a, b))
        if unsigned and not any(v.type == values.SMALL_INT and is_natural(v) for v in (a, b)):
            a, b = _widened(frame, a, b)
        return _infix(a, symbol, b, result, Binding.COMPARISON)
    kind = _float_type(frame, a, b)
    for each in (a, b):
        is_plain = frame.is_same(each.type.element, kind.element) or each.known in range(-256, 257)
        if "bfloat16_t" in frame.choices(kind.element) and not is_plain:
            raise Refusal("compare a bfloat16 as asc.number(x, asc.float32)")
    a, b = (_float_operand(frame, each, kind) for each in (a, b))
    result = values.BOOL if kind == values.FLOAT else values.NUMPY_BOOL
    return _infix(a, symbol, b, result, Binding.COMPARISON)


def unify(frame: Frame, a: Value, b: Value) -> tuple[Value, Value, Type]:
    """Bring two values, either of which may be the result, to one type."""
    kind = join(frame, stored_type(frame, a), stored_type(frame, b))
    return coerce(frame, a, kind), coerce(frame, b, kind), kind


def choose(frame: Frame, condition: Value, a: Value, b: Value) -> Value:
    """Return `a if condition else b`."""
    if a.type.kind == b.type.kind == "dtype" and condition.constant:
        text = f"typename AscendC::Std::conditional<({condition.text}), {a.text}, {b.text}>::type"
        chosen = [(a, b)[not known] for known in (True, False) if condition.known in (known, None)]
        frame.options[text] = frozenset().union(*(frame.choices(each.text) for each in chosen))
        return Value(text, values.TYPE_NAME.of(text), constant=True)
    if a.type.kind in ("dtype", "array", "None", "Python object"):
        raise Refusal(f"C++ cannot choose a {a.type} at run time")
    a, b, kind = unify(frame, a, b)
    if kind.element == "int64_t" and kind.kind == "scalar":
        a, b = _widened(frame, a, b)
    parts = [each.within(Binding.COMPARISON) for each in (condition, a, b)]
    result = derived("{} ? {} : {}".format(*parts), kind, condition, a, b, binding=Binding.CHOICE)
    return replace(result, shared=a.shared | b.shared)


def extreme(frame: Frame, name: str, a: Value, b: Value) -> Value:
    """Return Python's min(a, b) for "minimum", or max(a, b) for "maximum"."""
    known = _known(min if name == "minimum" else max, a, b)
    if all([is_integer(frame, a), is_integer(frame, b)]):
        natural = (all if name == "minimum" else any)(map(is_natural, (a, b)))
        return replace(call(frame.support(name), int_type(natural), a, b), known=known)
    a, b, kind = unify(frame, a, b)
    function = frame.support(f"float_{name}")
    result = call(function, values.FLOAT32, as_float(frame, a), as_float(frame, b))
    return _rounded(frame, result, kind)


def absolute(frame: Frame, value: Value) -> Value:
    if is_integer(frame, value):
        return call(frame.support("absolute"), values.NATURAL, value)
    result = call(frame.support("float_absolute"), values.FLOAT32, as_float(frame, value))
    return _rounded(frame, result, value.type)

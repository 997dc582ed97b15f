"""Assignments, and the declarations that they need."""

import ast
from dataclasses import replace

from ascot.ascendc.translate import operators, records, tuples, values
from ascot.ascendc.translate.conversions import INTEGERS, coerce, join, require, stored_type
from ascot.ascendc.translate.expressions import evaluate, operands, read, storable
from ascot.ascendc.translate.flow import Variable
from ascot.ascendc.translate.frame import Copy, Frame, Slot
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.values import Binding, Effect, Type, Value

_COMPILE_TIME_ONLY = ("dtype", "Python object")


def declare_early(frame: Frame) -> None:
    """Declare the variables that outlive the blocks of the current statement."""
    for slot in {slot.name: slot for slot in frame.slots.values() if _starts(frame, slot)}.values():
        kind = next(filter(None, map(frame.facts.types.get, slot.variables)), None)
        if kind:
            start = (
                " = 0" if kind.c in ("int64_t", "float") else "" if kind.kind == "tensor" else "{}"
            )
            frame.lines.append(f"{records.declarator(kind, slot.name)}{start};")


def _starts(frame: Frame, slot: Slot) -> bool:
    return slot.declaration == (frame.place, None)


def learn(frame: Frame, variable: Variable, kind: Type) -> Type:
    earlier = frame.facts.types.get(variable)
    if earlier and earlier.kind != "resource":
        try:
            kind = join(frame, earlier, kind)
        except Refusal:
            raise Refusal(
                f"{variable.name} is {frame.describe(earlier)} on one path and "
                f"{frame.describe(kind)} on another, and C++ needs one type"
            ) from None
    frame.facts.types[variable] = kind
    return kind


def assign_name(frame: Frame, node: ast.Name, value: Value) -> None:
    variable = frame.flow.variable[node]
    slot = frame.slots[variable]
    declares = slot.declaration.initializer is node
    value = storable(frame, value.optional or value)
    if value.type.kind in _COMPILE_TIME_ONLY:
        if not variable.assigned_once:
            raise Refusal(f"{node.id} holds a {value.type}, so it can have only one assignment")
        frame.fixed[variable] = value
        return
    if not value.type.pattern and value.type.kind != "resource":
        raise Refusal(f"a {value.type} cannot be stored")
    if value.type == values.NOTHING:
        raise Refusal("None cannot be stored")
    kind = learn(frame, variable, stored_type(frame, value))
    if kind.is_mutable and value.text and _becomes_reference(frame, variable, value):
        frame.lines.append(f"auto& {slot.name} = {value.text};")
        return
    if kind.kind in ("resource", "array") and not (declares and slot.assigned_once):
        raise Refusal(f"C++ cannot reassign a {kind}; set {node.id} once, above the if or loop")
    if value.shared:
        frame.copies.append(Copy(value.shared | {variable}, frame.place, node))
        if kind.kind == "array":
            value = records.array_of(frame, value)
            kind = frame.facts.types[variable] = value.type
    value = coerce(frame, value, kind)
    if not declares:
        frame.lines.append(f"{slot.name} = {value.text or kind.c + '()'};")
        return
    qualifier = ""
    if slot.assigned_once and not kind.is_mutable and kind.kind != "pointer":
        is_fixed = value.constant and kind.element in ("int64_t", "uint64_t", "bool", "float", "")
        qualifier = "constexpr " if is_fixed else "const "
        if is_fixed:
            frame.fixed[variable] = replace(value, text=slot.name, type=kind, binding=Binding.ATOM)
    is_construction = kind.kind == "record" and value.text.startswith((f"{kind.c}(", f"{kind.c}{{"))
    start = f" = {value.text}"
    if not value.text or (is_construction and value.text[-1] in ")}"):
        start = value.text.removeprefix(kind.c)
    frame.lines.append(f"{qualifier}{records.declarator(kind, slot.name)}{start};")


def _becomes_reference(frame: Frame, variable: Variable, value: Value) -> bool:
    """Decide whether a second name for an object is a C++ reference. Neither may be rebound."""

    def is_fixed(each: Variable) -> bool:
        return each.assigned_once and frame.flow.declaration([each]).initializer is not None

    if value.type.kind == "resource":
        return is_fixed(variable)
    if value.root is None or not (is_fixed(variable) and is_fixed(value.root)):
        return False
    frame.facts.references[variable] = frame.owner(value.root)
    return True


def _list_item(frame: Frame, kind: Type, value: Value) -> Value:
    """A Struct's field converts what it is given, but a list keeps it as it is."""
    given = stored_type(frame, require(value, "scalar", "a number"))
    if frame.choices(kind.element) <= INTEGERS:
        return value
    joined = join(frame, kind, given)
    if not frame.is_same(joined.element, kind.element):
        held, new = frame.describe(kind), frame.describe(given)
        raise Refusal(f"this list of {held} cannot hold a {new}; convert with asc.number")
    return coerce(frame, value, kind)


def _assign_part(frame: Frame, target: Value, value: Value, is_in_list: bool) -> str:
    if target.root and frame.facts.types[target.root].kind == "tuple":
        raise Refusal("a tuple cannot be changed")
    frame.change(target)
    if target.type.kind != "scalar":
        raise Refusal(f"a {target.type} cannot be replaced here; set its parts one by one")
    if is_in_list:
        value = _list_item(frame, target.type, value)
    return f"{target.text} = {records.initializer(frame, value, target.type).text};"


def _store(frame: Frame, node: ast.expr, value: Value) -> None:
    if isinstance(node, ast.Name):
        assign_name(frame, node, value)
        return
    if not isinstance(node, ast.Attribute | ast.Subscript):
        raise Refusal("nested, chained and starred unpacking are outside the subset")
    with frame.capture() as lines:
        target = evaluate(frame, node)
    value, target = frame.in_order([([], value), (lines, target)])
    if target.type.kind == "tensor":
        raise Refusal("a tensor has no item assignment; use set_value")
    frame.lines.append(_assign_part(frame, target, value, isinstance(node, ast.Subscript)))


def assign(frame: Frame, node: ast.Assign) -> None:
    first, *others = node.targets
    if isinstance(first, ast.Tuple | ast.List) and not others:
        _assign_together(frame, first.elts, node.value)
        return
    value = evaluate(frame, node.value)
    if others and not value.constant:
        if value.type.is_mutable or value.items is not None:
            raise Refusal("Python shares this object where C++ copies it; assign one name")
        value = frame.spill(value)
    for target in node.targets:
        _store(frame, target, value)


def _assign_together(frame: Frame, targets: list[ast.expr], node: ast.expr) -> None:
    if not isinstance(node, ast.Tuple | ast.List):
        parts = tuples.unpacked(frame, evaluate(frame, node), len(targets))
        for target, value in zip(targets, parts, strict=True):
            _store(frame, target, value)
        return
    if len(node.elts) != len(targets):
        raise Refusal(f"this unpacks {len(node.elts)} values into {len(targets)}")
    found = operands(frame, node.elts)
    for position, value in enumerate(found):
        earlier = targets[:position]
        changed = {each.id for each in earlier if isinstance(each, ast.Name)}
        names = {each.id for each in ast.walk(node.elts[position]) if isinstance(each, ast.Name)}
        stores_parts = not all(isinstance(each, ast.Name) for each in targets)
        if not value.constant and (names & changed or (stores_parts and value.effect)):
            found[position] = frame.spill(value, "new_value")
    for target, value in zip(targets, found, strict=True):
        _store(frame, target, value)


def annotated_assign(frame: Frame, node: ast.AnnAssign) -> None:
    if node.value:
        _store(frame, node.target, evaluate(frame, node.value))


def augmented_assign(frame: Frame, node: ast.AugAssign) -> None:
    target = node.target
    old = read(frame, target) if isinstance(target, ast.Name) else evaluate(frame, target)
    with frame.capture() as lines:
        operand = evaluate(frame, node.value)
    is_computed = isinstance(target, ast.Subscript) and not isinstance(
        target.slice, ast.Name | ast.Constant
    )
    if old.effect is Effect.WRITES or (is_computed and (lines or operand.effect is Effect.WRITES)):
        raise Refusal("C++ would evaluate this index twice; assign it to a variable first")
    before, operand = frame.in_order([([], old), (lines, operand)])
    result = operators.binary(frame, node.op, before, operand)
    if isinstance(target, ast.Name):
        assign_name(frame, target, result)
    else:
        frame.lines.append(_assign_part(frame, old, result, isinstance(target, ast.Subscript)))
    rule = operators.BINARY[type(node.op)]
    long_form = f"{old.text} = {old.text} {rule.symbol} "
    if frame.lines[-1].startswith(long_form) and result.binding is rule.binding:
        rest = frame.lines[-1][len(long_form) : -1]
        rest = operand.text if rest == f"({operand.text})" else rest
        frame.lines[-1] = f"{old.text} {rule.symbol}= {rest};"

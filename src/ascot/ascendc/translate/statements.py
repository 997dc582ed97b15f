"""Blocks, branches and loops."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ascot.ascendc.translate import assignments, operators, tuples, values
from ascot.ascendc.translate.constants import literal
from ascot.ascendc.translate.conversions import (
    as_int64,
    coerce,
    int_type,
    integer,
    is_natural,
    join,
    stored_type,
)
from ascot.ascendc.translate.expressions import condition, evaluate, operands, storable
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.program import STATUS
from ascot.ascendc.translate.source import ExportError, Refusal
from ascot.ascendc.translate.spelling import comment, indented, string_literal
from ascot.ascendc.translate.values import Binding, Effect, Value


def block(frame: Frame, body: list[ast.stmt], is_last: bool) -> list[str]:
    """Translate statements. `is_last` says that the function ends when they do."""
    outer = frame.place, frame.in_last_block, frame.in_last_statement
    with frame.capture() as lines:
        for statement in (each for each in body if each in frame.flow.place):
            frame.place, frame.in_last_block = frame.flow.place[statement], is_last
            frame.node, frame.in_last_statement = statement, is_last and statement is body[-1]
            for note in frame.source.notes(statement):
                lines += comment(note) if note is not None else [""] * bool(lines and lines[-1])
            assignments.declare_early(frame)
            with frame.source.at(statement):
                _STATEMENTS[type(statement)](frame, statement)
    frame.place, frame.in_last_block, frame.in_last_statement = outer
    return lines


def _expression(frame: Frame, node: ast.Expr) -> None:
    value = evaluate(frame, node.value)
    if value.items is not None or (value.type.is_mutable and not value.text):
        raise Refusal("this value is not used")
    if value.text and (value.effect or value.type == values.NOTHING):
        frame.lines.append(f"{value.text};")


def _return(frame: Frame, node: ast.Return) -> None:
    value = evaluate(frame, node.value or ast.copy_location(ast.Constant(None), node))
    if value.items and isinstance(node.value, ast.Tuple) and not frame.on_host:
        frame.lines.append(f"return {tuples.result_of(frame, value.items).text};")
        return
    value = storable(frame, value)
    kind, result = stored_type(frame, value), frame.facts.result
    if kind == values.NOTHING:
        if result != values.NOTHING:
            raise Refusal(f"this returns None, and another path a {result}")
        frame.lines += [f"{value.text};"] * bool(value.text) + ["return;"]
        return
    if kind.kind in ("array", "resource") or not (kind.pattern and value.text):
        raise Refusal(f"a {kind} cannot be returned; return numbers, a tensor or a Struct")
    frame.facts.result = kind if result == values.NOTHING else join(frame, result, kind)
    copied = {variable for copy in frame.copies for variable in copy.variables}
    owners = {frame.owner(variable) for variable in value.shared}
    frame.may_return_an_argument |= any(each.is_parameter or each in copied for each in owners)
    frame.lines.append(f"return {coerce(frame, value, frame.facts.result).text};")


def _dtypes_where(frame: Frame, test: ast.expr, outcome: bool) -> dict[str, frozenset[str]]:
    """Return what each template parameter may be where a constant condition has this outcome."""
    options, narrowed = frame.options, {}
    for name, choices in options.items():
        possible = set()
        for choice in choices:
            frame.options = options | {name: frozenset([choice])}
            if condition(frame, test).known in (outcome, None):
                possible.add(choice)
        narrowed[name] = frozenset(possible)
    frame.options = options
    return narrowed


@contextmanager
def _narrowed(frame: Frame, options: dict[str, frozenset[str]]) -> Iterator[None]:
    outer = {name: frame.options[name] for name in options}
    frame.options |= options
    yield
    frame.options |= outer


def _branch(frame: Frame, node: ast.If, test: Value, outcome: bool) -> list[str]:
    body = node.body if outcome else node.orelse
    options = _dtypes_where(frame, node.test, outcome) if test.constant and body else {}
    is_ruled_out = bool(body) and test.constant and test.known not in (outcome, None)
    if is_ruled_out or not all(options.values()):
        if frame.drops_dead_branches:
            return comment("Left out: with this export's dtypes and constants, it never runs.")
        options = {}
    with _narrowed(frame, options):
        return block(frame, body, frame.in_last_statement)


def _if(frame: Frame, node: ast.If) -> None:
    test = condition(frame, node.test)
    body, orelse = _branch(frame, node, test, True), _branch(frame, node, test, False)
    keyword = "if constexpr" if test.constant else "if"
    frame.lines += [f"{keyword} ({test.text}) {{", *indented(body)]
    if len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If) and orelse[0].startswith("if "):
        frame.lines += [f"}} else {orelse[0]}", *orelse[1:]]
    else:
        frame.lines += ["} else {", *indented(orelse), "}"] if orelse else ["}"]


def _while(frame: Frame, node: ast.While) -> None:
    with frame.capture() as steps:
        test = condition(frame, node.test)
    if steps:  # they belong to every turn
        steps += [f"if ({operators.negation(test).text}) {{", *indented(["break;"]), "}"]
        test = literal(True)
    body = block(frame, node.body, is_last=False)
    frame.lines += [f"while ({test.text}) {{", *indented(_unless_failed(frame) + steps + body), "}"]


def _range(frame: Frame, node: ast.For) -> list[Value]:
    """Return start, stop and step. Python evaluates them once, so fix any that could change."""
    call = node.iter
    if not (
        isinstance(call, ast.Call)
        and evaluate(frame, call.func).known is range
        and 1 <= len(call.args) <= 3
        and not call.keywords
    ):
        raise Refusal("`for` is exported only over range(...)")
    names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
    assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    bounds = [integer(frame, each) for each in operands(frame, call.args)]
    roles = ("stop",) if len(bounds) == 1 else ("start", "stop", "step")
    for position, (value, source) in enumerate(zip(bounds, call.args, strict=True)):
        parts = list(ast.walk(source))
        varies = any(isinstance(part, ast.Name) and part.id in assigned for part in parts)
        costly = value.effect or any(isinstance(part, ast.Call) for part in parts)
        is_start = roles[position] == "start"
        if value.type == values.WIDE_INT:
            raise Refusal("integers are int64, and this one is too large")
        if not (is_start or value.constant) and (varies or costly):
            value = frame.spill(value, roles[position])
        is_unsigned = frame.choices(value.type.element) & {"uint64_t"}
        bounds[position] = as_int64(value) if is_unsigned and not is_start else value
    if len(bounds) == 1:
        bounds.insert(0, literal(0))
    return [*bounds, literal(1)][:3]


def _for(frame: Frame, node: ast.For) -> None:
    start, stop, step = _range(frame, node)
    if not isinstance(node.target, ast.Name):
        raise Refusal("`for` takes one name")
    if step.known == 0:
        raise Refusal("range's step must not be zero")
    variable = frame.flow.variable[node.target]
    kind = int_type(is_natural(start) and is_natural(step))
    with frame.capture() as body:
        if frame.flow.counts_a_loop(variable):
            counter = frame.slots[variable].name
            assignments.learn(frame, variable, kind)
        else:  # the body may change it, or it is read after the loop
            counter = frame.new_name(f"next_{variable.name}")
            assignments.assign_name(frame, node.target, Value(counter, kind))
    body += block(frame, node.body, is_last=False)
    if step.known is not None or is_natural(step):
        test = f"{counter} {'<' if is_natural(step) else '>'} {stop.within(Binding.SUM)}"
    else:
        test = f"{frame.support('in_range')}({counter}, {stop.text}, {step.text})"
    advance = {"1": f"++{counter}", "-1": f"--{counter}"}.get(
        step.text, f"{counter} += {step.text}"
    )
    frame.lines += [
        f"for (int64_t {counter} = {start.text}; {test}; {advance}) {{",
        *indented(_unless_failed(frame) + body),
        "}",
    ]


def _leave(frame: Frame) -> str:
    return "return;" if frame.facts.result == values.NOTHING else "return {};"


def _unless_failed(frame: Frame) -> list[str]:
    """After a failure the host's numbers mean nothing, so a loop over them might never end."""
    return [f"if ({STATUS}.failed()) {{", *indented([_leave(frame)]), "}"] * frame.on_host


def _message_part(frame: Frame, node: ast.expr) -> str:
    """Spell a part of an f-string. One that C++ cannot print stays in its braces."""
    if not isinstance(node, ast.FormattedValue):
        return string_literal(str(ast.literal_eval(node)))
    with suppress(ExportError), frame.capture() as lines:
        value = evaluate(frame, node.value)
        if value.type.kind in ("scalar", "str", "Shape") and value.text and not lines:
            return f"{frame.support('shown')}({value.text})"
    return string_literal(f"{{{ast.unparse(node.value)}}}")


def _failure(frame: Frame, message: ast.expr | None, node: ast.stmt) -> list[str]:
    if not frame.on_host:
        raise Refusal(f"`{type(node).__name__.lower()}` is exported only for the host")
    frame.effect = Effect.WRITES
    written = ast.unparse(message or node)
    if isinstance(message, ast.JoinedStr):
        parts = ["std::string()", *(_message_part(frame, each) for each in message.values)]
        written = written[2:-1]
    else:
        written = str(message.value) if isinstance(message, ast.Constant) else written
        parts = [string_literal(written)]
    frame.program.refusals[written] = None
    return [f"{STATUS}.fail({' + '.join(parts)});", _leave(frame)]


def _raise(frame: Frame, node: ast.Raise) -> None:
    arguments = node.exc.args if isinstance(node.exc, ast.Call) else []
    frame.lines += _failure(frame, next(iter(arguments), None), node)


def _assert(frame: Frame, node: ast.Assert) -> None:
    failure = _failure(frame, node.msg, node)
    failed = operators.negation(condition(frame, node.test))
    frame.lines += [f"if ({failed.text}) {{", *indented(failure), "}"]


_STATEMENTS: dict[type, Callable[[Frame, Any], None]] = {
    ast.Assign: assignments.assign,
    ast.AnnAssign: assignments.annotated_assign,
    ast.AugAssign: assignments.augmented_assign,
    ast.Expr: _expression,
    ast.Return: _return,
    ast.If: _if,
    ast.While: _while,
    ast.For: _for,
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.Pass: lambda frame, node: None,
    ast.Break: lambda frame, node: frame.lines.append("break;"),
    ast.Continue: lambda frame, node: frame.lines.append("continue;"),
}

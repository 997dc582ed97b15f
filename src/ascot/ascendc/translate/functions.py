"""One Python function, for one signature, as a C++ function."""

import ast
import re
from dataclasses import replace
from types import FunctionType

from ascot import asc
from ascot.ascendc.translate import values
from ascot.ascendc.translate.assignments import learn
from ascot.ascendc.translate.conversions import coerce
from ascot.ascendc.translate.flow import START, Flow
from ascot.ascendc.translate.frame import Copy, Facts, Frame
from ascot.ascendc.translate.program import (
    OWN_NAME,
    STATUS,
    Function,
    Program,
    Signature,
    qualifiers,
)
from ascot.ascendc.translate.source import ExportError, Refusal, Source
from ascot.ascendc.translate.spelling import comment, indented
from ascot.ascendc.translate.statements import block
from ascot.ascendc.translate.values import Type, Value

_RESOURCE_NAMES = {asc.TBuf: "Buffer", asc.TBufPool: "Pool", asc.LocalMemAllocator: "Allocator"}


def translate(program: Program, function: FunctionType, signature: Signature) -> Function:
    source = Source(function)
    declared = source.node.args
    by_name = {p.arg: p for p in (*declared.posonlyargs, *declared.args, *declared.kwonlyargs)}
    parameters = {by_name[name]: kind for name, kind in signature.types}
    flow = Flow(source, list(parameters))

    def settle(drops_dead_branches: bool) -> Function:
        facts = Facts()
        while True:
            before = facts.snapshot()
            frame = Frame(program, source, flow, signature, facts)
            frame.drops_dead_branches = drops_dead_branches
            lines = _definition(frame, signature, parameters)
            if facts == before:
                return _finish(frame, parameters, lines)

    try:
        return settle(drops_dead_branches=False)
    except ExportError:
        # The trouble may lie in a branch for other dtypes or constants.
        return settle(drops_dead_branches=True)


def _finish(frame: Frame, parameters: dict[ast.arg, Type], lines: list[str]) -> Function:
    source, facts = frame.source, frame.facts
    for objection in frame.objections:
        raise objection
    frame.check_copies()
    if frame.flow.falls_off_the_end and facts.result != values.NOTHING:
        raise source.error(source.node, f"one path returns a {facts.result}, and another None")
    variables = {node.arg: frame.flow.variable[node] for node in parameters}
    takes_status = any(STATUS in line for line in lines)
    if takes_status:
        status = frame.new_name("status")
        lines = [line.replace(STATUS, status) for line in lines]
    return Function(
        frame.program.define(source.node.name, lines, "function", frame.names),
        facts.result,
        frame.effect,
        {name: facts.types[each] for name, each in variables.items() if frame.is_changed(each)},
        frame.may_return_an_argument,
        frame.makes_a_pipe,
        takes_status,
    )


def _definition(frame: Frame, signature: Signature, parameters: dict[ast.arg, Type]) -> list[str]:
    constants, queues, listed = [], [], {}
    for node, kind in parameters.items():
        variable = frame.flow.variable[node]
        name = frame.slots[variable].name
        with frame.source.at(node):
            is_fixed = kind.kind == "dtype" or node.arg in signature.compile_time
            if (is_fixed or kind.kind in ("resource", "array")) and not variable.assigned_once:
                raise Refusal(f"the parameter {node.arg} cannot be reassigned in C++")
            if kind.kind == "dtype":
                frame.fixed[variable] = Value(kind.element, kind)
            elif is_fixed:
                frame.fixed[variable] = Value(name, kind, constant=True)
                constants.append(f"{kind.c} {name}")
            else:
                if not kind.pattern:
                    kind = replace(
                        kind, pattern=frame.new_name(_RESOURCE_NAMES.get(kind.cls, "Queue"))
                    )
                    queues.append(f"typename {kind.c}")
                coerce(frame, Value(name, kind), learn(frame, variable, kind))
                listed[name] = _parameter(frame, node)
    body = block(frame, frame.source.body, is_last=True)
    code = "\n".join(line for line in body if not line.lstrip().startswith("//"))
    # CANN's repositories build host code with every warning on.
    used = set(re.findall(r"(?<![.\w])\w+", re.sub(r'/\*\w+=\*/|"(\\.|[^"])*"', "", code)))
    declared = [
        "[[maybe_unused]] " * (frame.on_host and name not in used) + text
        for name, text in listed.items()
    ]
    if STATUS in code:
        declared.insert(0, f"{frame.support('Status')}& {STATUS}")
    template = [*constants, *(f"typename {name}" for name, _ in signature.options), *queues]
    return [
        *comment(frame.source.docstring),
        *([f"template <{', '.join(template)}>"] if template else []),
        f"{qualifiers(frame.on_host)} {frame.facts.result.c} {OWN_NAME}({', '.join(declared)})",
        "{",
        *indented([*_dtype_checks(signature), *body]),
        "}",
    ]


def _parameter(frame: Frame, node: ast.arg) -> str:
    variable = frame.flow.variable[node]
    name, kind = frame.slots[variable].name, frame.facts.types[variable]
    const = "" if kind.kind == "resource" or frame.is_changed(variable) else "const "
    if kind.kind == "array":
        return f"{const}{kind.c} (&{name})[{kind.length}]"
    if not variable.assigned_once or (const and variable in frame.facts.not_const):
        if kind.is_mutable:
            frame.copies.append(Copy(frozenset([variable]), START, node))
    elif kind.is_mutable or kind.kind in ("Shape", "optional"):
        return f"{const}{kind.c}& {name}"
    return f"{kind.c} {name}"


def is_one_of(name: str, choices: frozenset[str]) -> str:
    return " || ".join(f"AscendC::Std::is_same<{name}, {each}>::value" for each in sorted(choices))


def _dtype_checks(signature: Signature) -> list[str]:
    """The text is right only for the dtypes that it was made for."""
    if not (signature.is_kernel and signature.options):
        return []
    return [*(f"static_assert({is_one_of(*option)});" for option in signature.options), ""]

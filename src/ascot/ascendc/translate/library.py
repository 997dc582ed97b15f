"""Host code's calls of the library's size and tiling functions. They become calls of CANN's own."""

import inspect
from dataclasses import astuple, is_dataclass
from enum import IntEnum
from typing import Any

from ascot import asc
from ascot.asc.adv.host.declaration import HOST_FUNCTIONS, Dims, HostFunction
from ascot.asc.adv.tilings import LibraryTiling
from ascot.asc.registry import DECLARED_TYPES
from ascot.ascendc.names import cpp_literal
from ascot.ascendc.translate import records, values
from ascot.ascendc.translate.arguments import Arguments, bind
from ascot.ascendc.translate.constants import literal
from ascot.ascendc.translate.conversions import cast, integer, require, truth
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.program import OWN_NAME, STATUS
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.spelling import indented
from ascot.ascendc.translate.values import Effect, Type, Value

# Where a function has several spellings, the first is exported.
ON_HOST = {each.function: each for each in reversed(HOST_FUNCTIONS)}

_PLATFORM = "*platform_ascendc::PlatformAscendCManager::GetInstance()"
_WORD = values.scalar("uint32_t")


def _option(value: Any) -> str:
    """Spell an enumeration's member, or a record of options."""
    name = f"AscendC::{DECLARED_TYPES[type(value)].c_name}" if type(value) in DECLARED_TYPES else ""
    if isinstance(value, IntEnum):
        return f"{name}::{value.name}"
    if name:
        return f"{name}{{{', '.join(map(_option, astuple(value)))}}}"
    return cpp_literal(value)


def _argument(frame: Frame, name: str, kind: Any, value: Value) -> str:
    if kind is Dims:
        shape = require(value, "Shape", "a shape") if value.items is None else None
        return f"ge::Shape({(shape or records.shape_of(frame, value.items or ())).text})"
    if kind is int:
        is_member = isinstance(value.known, IntEnum)
        return cast(literal(int(value.known)) if is_member else integer(frame, value), _WORD).text
    if kind is bool:
        return truth(frame, value).text
    if kind is asc.DataType:
        return f"{frame.support('ge_dtype')}({require(value, 'DataType', 'a dtype').text})"
    if value.type.cls is kind and issubclass(kind, LibraryTiling):
        return frame.spill(value, name).text  # CANN takes it by a reference that is not const
    if type(value.known) is not kind:
        place = ", made outside the function" * is_dataclass(kind)
        raise Refusal(f"{name} must be a constant {kind.__name__}{place}")
    return _option(value.known)


def _pair(frame: Frame, cls: Any, texts: list[str]) -> Value:
    """Return `Sizes` or `Factors`."""
    members = indented(f"int64_t {name};" for name in cls._fields)
    lines = [f"struct {OWN_NAME} {{", *members, "};"]
    fields = tuple((name, name, values.NATURAL) for name in cls._fields)
    reference = frame.program.define(cls.__name__, lines, "struct")
    kind = Type("tuple", reference, cls=cls, fields=fields)
    return Value(f"{kind.c}{{{', '.join(texts)}}}", kind)


def call_on_host(frame: Frame, declared: HostFunction, given: Arguments) -> Value:
    """Write the call, after the variables that it stores its results in."""
    name, signature = declared.function.__name__, inspect.signature(declared.function)
    if not frame.on_host:
        raise Refusal(f"{name} is host code; call it in the tiling")
    if not declared.c_names:
        raise Refusal(f"CANN has no counterpart of {name}; use get_select_max_min_tmp_size")
    if "soc" in given.named:
        raise Refusal(f"CANN's {name} sizes for the chip that it runs on; leave out soc")
    bound, result = bind(frame, name, signature, given), signature.return_annotation
    bound.pop("soc", None)
    arguments = [_PLATFORM] * declared.takes_platform
    arguments += [_argument(frame, k, signature.parameters[k].annotation, bound[k]) for k in bound]
    function = f"AscendC::{declared.c_names[0]}"
    if result in (int, bool):
        kind = values.BOOL if result is bool else values.NATURAL
        return cast(Value(f"{function}({', '.join(arguments)})", _WORD), kind)
    if "{}" in function:
        calls = [f"{function.format(word)}({', '.join(arguments)})" for word in ("Max", "Min")]
        return _pair(frame, result, calls)

    is_tiling = issubclass(result, LibraryTiling)
    kind = records.struct_type(frame.program, result) if is_tiling else _WORD
    outs = [frame.new_name(each) for each in (["library_tiling"] if is_tiling else result._fields)]
    place = declared.takes_platform + [*bound, ""].index(declared.results_before)
    call = f"{function}({', '.join(arguments[:place] + outs + arguments[place:])})"
    frame.lines += [f"{kind.c} {out}{{}};" for out in outs]
    if declared.returns_success:
        refuse = f'{STATUS}.fail("{declared.c_names[0]} refuses its arguments");'
        frame.lines += [f"if (!{call}) {{", *indented([refuse]), "}"]
    else:
        frame.lines.append(f"{call};")
    frame.effect = Effect.WRITES
    return Value(outs[0], kind) if is_tiling else _pair(frame, result, outs)

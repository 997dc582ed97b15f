"""Matching a call's arguments to parameters."""

import inspect
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ascot.ascendc.translate.constants import from_python
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.values import Effect, Value


class Arguments(NamedTuple):
    positional: Sequence[Value]
    named: Mapping[str, Value]


def bind(
    frame: Frame, name: str, signature: inspect.Signature, given: Arguments
) -> dict[str, Value]:
    """Return a value for each named parameter, in order, with the defaults filled in."""
    try:
        bound = signature.bind(*given.positional, **given.named).arguments
    except TypeError as error:
        raise Refusal(f"{name}: {error}") from None
    result = {}
    for key, parameter in signature.parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            extra = bound.get(key, ())
            extra = extra.values() if isinstance(extra, dict) else extra
            if any(value.effect is Effect.WRITES for value in extra):
                raise Refusal(f"{name}'s *{key} is not exported")
        else:
            result[key] = bound[key] if key in bound else from_python(frame, parameter.default)
    return result

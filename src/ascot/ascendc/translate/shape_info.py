"""ShapeInfo, the shape that a tensor may carry."""

from collections.abc import Mapping
from dataclasses import replace

from ascot import asc
from ascot.ascendc.translate import values
from ascot.ascendc.translate.arguments import Arguments
from ascot.ascendc.translate.constants import NONE, literal
from ascot.ascendc.translate.conversions import integer
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.instructions import choice
from ascot.ascendc.translate.records import declared_array, items_of
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.values import Binding, Type, Value, call, derived

SHAPE_INFO = Type("record", "AscendC::ShapeInfo", cls=asc.ShapeInfo)
_ARRAYS = {"shape": "shape", "original_shape": "originalShape"}


def new_shape_info(frame: Frame, bound: Mapping[str, Value]) -> Value:
    arguments: list[Value] = []
    for name in (each for each in _ARRAYS if bound[each] is not NONE):
        items = tuple(items_of(frame, bound[name]))
        # C++ has no array of no elements.
        listed = replace(bound[name], items=items or (literal(0),))
        kind = values.array("uint32_t", max(len(items), 1))
        arguments += literal(len(items)), declared_array(frame, name, listed, kind)
    arguments.append(choice("data_format", asc.DataFormat, bound["data_format"]))
    return replace(call(SHAPE_INFO.c, SHAPE_INFO, *arguments), constant=False)


def size_in(frame: Frame, info: Value, method: str, given: Arguments) -> Value:
    """Return `info.shape(dim)` or `info.original_shape(dim)`."""
    dims = [*given.positional, *given.named.values()]
    if method not in _ARRAYS or len(dims) != 1:
        raise Refusal("a ShapeInfo has only shape(dim) and original_shape(dim)")
    whole, array = info.within(Binding.ATOM), _ARRAYS[method]
    axis = integer(frame, dims[0])
    if axis.known is None or axis.known < 0:
        axis = call(
            frame.support("wrap_index"), values.INT, axis, Value(f"{whole}.{array}Dim", axis.type)
        )
    size = derived(f"{whole}.{array}[{axis.text}]", values.scalar("uint32_t"), info, axis)
    return replace(size, constant=False)

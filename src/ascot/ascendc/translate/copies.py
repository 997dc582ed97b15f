"""The arguments of copies, where Python is more lenient than Ascend C's overloads."""

from collections.abc import Mapping
from dataclasses import replace

from ascot import asc
from ascot.ascendc.translate import values
from ascot.ascendc.translate.arguments import Arguments
from ascot.ascendc.translate.constants import NONE, literal, type_name
from ascot.ascendc.translate.conversions import convert, integer, require, truth
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.instructions import built
from ascot.ascendc.translate.records import field_of, new_parameters
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.values import Value, call

_KEYWORDS = ("dst", "src", "count", "repeat_params", "intri_params", "slice_list1", "slice_list2")
_LAYOUTS = (asc.DataCopyParams, asc.Nd2NzParams, asc.Nz2NdParamsFull)
_PADDINGS = (asc.DataCopyPadParams, asc.DataCopyPadExtParams)


def _ends(name: str, dst: Value, src: Value) -> list[Value]:
    for each in (dst, src):
        require(each, "tensor")
    if dst.type.cls is src.type.cls is asc.GlobalTensor:
        raise Refusal(f"{name} cannot copy from GM to GM; go through UB")
    return [dst, src]


def _slices(frame: Frame, name: str, listed: Value) -> Value:
    items = [built(frame, each) for each in listed.items or ()]
    if not items or any(each.type.cls is not asc.SliceInfo for each in items):
        raise Refusal("write each list of SliceInfos in the call, or make it a module constant")
    variable, texts = frame.new_name(name), ", ".join(each.text for each in items)
    frame.lines.append(f"{items[0].type.c} {variable}[] = {{{texts}}};")
    return Value(variable, values.PYTHON_OBJECT)


def data_copy(frame: Frame, given: Arguments) -> list[Value]:
    """Return the arguments of DataCopy. Its forms differ in what follows the two tensors."""
    order = (*_KEYWORDS, "dim_value")
    for name in given.named.keys() - set(order):
        raise Refusal(f"data_copy has no parameter {name}")
    listed = [*given.positional, *(given.named[name] for name in order if name in given.named)]
    match [built(frame, each) for each in listed if each is not NONE]:
        case [dst, src, how] if how.type.cls in _LAYOUTS:
            return [*_ends("data_copy", dst, src), how]
        case [dst, src, count]:
            return [*_ends("data_copy", dst, src), integer(frame, count)]
        case [dst, src, first, second, *axes] if len(axes) <= 1:
            lists = _slices(frame, "dst_slices", first), _slices(frame, "src_slices", second)
            return [*_ends("data_copy", dst, src), *lists, *(integer(frame, n) for n in axes)]
    raise Refusal("data_copy takes two tensors, and then a count, a record or two lists of slices")


def _fields(frame: Frame, padding: Value) -> Mapping[str, Value]:
    if padding.type.cls not in _PADDINGS:
        raise Refusal(f"pad_params must be a DataCopyPadExtParams, got {padding.description}")
    if padding.parts:
        return padding.parts
    padding = padding if padding.root else frame.spill(padding, "padding")
    return {name: field_of(frame, padding, name) for name, _, _ in padding.type.fields}


def _padding(frame: Frame, padding: Value | None, is_extended: bool, element: str) -> Value:
    """Return the record that goes with the copy's own: Ascend C does not mix the two kinds."""
    if padding and is_extended and padding.type.cls is asc.DataCopyPadExtParams:
        return padding
    if padding:
        fields = _fields(frame, padding)
    else:
        zeros = dict.fromkeys(("left_padding", "right_padding", "padding_value"), literal(0))
        fields = {"is_pad": literal(False), **zeros}
    if is_extended:
        given = {**fields, "dtype": type_name(frame, element)}
        return new_parameters(frame, asc.DataCopyPadExtParams, given)
    # This record holds the element's bits, where Python's holds a number.
    bits = fields["padding_value"]
    if not (type(bits.known) is int and bits.known == 0):
        bits = call(frame.support("bits_of"), values.INT, convert(frame, bits, element))
    sides = (integer(frame, fields[side]) for side in ("left_padding", "right_padding"))
    arguments = truth(frame, fields["is_pad"]), *sides, bits
    return replace(call("AscendC::DataCopyPadParams", values.NOTHING, *arguments), constant=False)


def data_copy_pad(frame: Frame, bound: Mapping[str, Value]) -> list[Value]:
    """Return the arguments of DataCopyPad, which needs a pad record on the way into UB."""
    dst, src = _ends("data_copy_pad", bound["dst"], bound["src"])
    how = built(frame, bound["data_copy_params"])
    if how.type.cls not in (asc.DataCopyParams, asc.DataCopyExtParams):
        raise Refusal(f"data_copy_params must be a DataCopyExtParams, got {how.description}")
    if src.type.cls is asc.LocalTensor:
        if dst.type.cls is asc.LocalTensor or "pad_params" in bound:
            raise Refusal("data_copy_pad from UB goes to GM, and takes no pad_params")
        return [dst, src, how]
    padding = built(frame, bound["pad_params"]) if "pad_params" in bound else None
    is_extended = how.type.cls is asc.DataCopyExtParams
    return [dst, src, how, _padding(frame, padding, is_extended, dst.type.element)]

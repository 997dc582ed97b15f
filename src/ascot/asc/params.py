"""The parameter records of copies and vector instructions."""

from dataclasses import dataclass
from typing import Any, ClassVar

from ascot.asc.context import integer
from ascot.asc.dtypes import DataType
from ascot.asc.registry import record
from ascot.sim.core import Core
from ascot.sim.findings import api

UINT8, UINT12, UINT16, UINT32 = 255, 4095, 65535, 2**32 - 1


class Record:
    """A record whose leading fields are integers with the hardware's upper limits."""

    limits: ClassVar[tuple[int, ...]]
    __match_args__: ClassVar[tuple[str, ...]]


def checked(core: Core, params: Record) -> list[int]:
    """Return the record's integer fields, in order. A kernel may have set them at any time."""
    return [
        integer(core, api(name), getattr(params, name), 0, limit)
        for name, limit in zip(params.__match_args__, params.limits, strict=False)
    ]


@record(in_header=True)
@dataclass(slots=True)
class DataCopyParams(Record):
    """Bursts and the gaps between them: blocks for `data_copy`, else as in DataCopyExtParams."""

    limits = (UINT12, UINT16, UINT16, UINT16)
    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0


@record(in_header=True)
@dataclass(slots=True)
class DataCopyExtParams(Record):
    """Bursts of `block_len` bytes. Strides are gaps: bytes in GM, and blocks in UB."""

    limits = (UINT12, 2**21 - 1, UINT32, UINT32)
    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0
    rsv: int = 0


@record(in_header=True)
@dataclass(slots=True)
class DataCopyPadParams:
    """Elements to put on each side of a burst, at most 32 bytes a side."""

    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: Any = 0


@record(in_header=True)
@dataclass(slots=True)
class DataCopyPadExtParams:
    """DataCopyPadParams, with a padding value of the tensor's own dtype."""

    dtype: DataType
    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: Any = 0


@record(in_header=True)
@dataclass(slots=True)
class UnaryRepeatParams(Record):
    """Strides in blocks, start to start: between a repeat's blocks, and between repeats."""

    limits = (UINT16, UINT16, UINT8, UINT8)
    dst_blk_stride: int = 1
    src_blk_stride: int = 1
    dst_rep_stride: int = 8
    src_rep_stride: int = 8


@record(in_header=True)
@dataclass(slots=True)
class BinaryRepeatParams(Record):
    """UnaryRepeatParams for an instruction with two sources."""

    limits = (UINT8,) * 6
    dst_blk_stride: int = 1
    src0_blk_stride: int = 1
    src1_blk_stride: int = 1
    dst_rep_stride: int = 8
    src0_rep_stride: int = 8
    src1_rep_stride: int = 8


@record(in_header=True)
@dataclass(slots=True)
class CopyRepeatParams(Record):
    """The block strides, then the repeat strides, of `copy`."""

    limits = (UINT16, UINT16, UINT12, UINT12)
    dst_stride: int = 0
    src_stride: int = 0
    dst_repeat_size: int = 0
    src_repeat_size: int = 0


@record(in_header=True)
@dataclass(slots=True)
class BrcbRepeatParams(Record):
    """The destination strides of `brcb`."""

    limits = (UINT16, UINT16)
    dst_blk_stride: int = 1
    dst_rep_stride: int = 8


@record(in_header=True)
@dataclass(slots=True)
class GatherMaskParams(Record):
    """The repeats of `gather_mask`. The pattern moves on `src1_repeat_stride` blocks in each."""

    limits = (UINT8, UINT16, UINT16, UINT8)
    src0_block_stride: int = 1
    repeat_times: int = 1
    src0_repeat_stride: int = 0
    src1_repeat_stride: int = 0

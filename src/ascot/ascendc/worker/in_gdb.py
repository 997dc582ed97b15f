"""What gdb runs, in its own Python: it stops at a finding, and prints tensors by their values."""

import os
import re
import struct
from pathlib import Path
from typing import Any

import gdb

_NOT_THE_USERS = str(Path(__file__).parents[2]), "/usr/"
_TENSOR = re.compile(r"AscendC::(Local|Global)Tensor<")
# A GlobalTensor need not know its size.
_ELEMENTS_IF_UNKNOWN = 16
# The marks of bytes that were never written lie this far on. See native/machine/memory.cc.
_MARKS_AFTER_UB = 2 << 24


class _Tensor:
    def __init__(self, tensor: Any, is_local: bool) -> None:
        self._type = tensor.type.strip_typedefs().template_argument(0)
        place = tensor["ascot_place"]
        self._is_local = is_local
        if is_local:
            ub = gdb.parse_and_eval("ascot::running->block.ub")
            self._start = int(ub) + int(place["address"])
            self._count = int(place["bytes"]) // self._type.sizeof
        else:
            self._start = int(place["origin"]) + int(place["offset"])
            self._count = int(tensor["size_"]) or _ELEMENTS_IF_UNKNOWN * bool(self._start)

    def to_string(self) -> Any:
        if not self._count:
            return "{}"
        values, size = self.values(), self._type.sizeof
        if not self._is_local:
            return values
        where = self._start + _MARKS_AFTER_UB, self._count * size
        if not any(marks := bytes(gdb.selected_inferior().read_memory(*where))):
            return values
        limit = min(self._count, gdb.parameter("print elements") or self._count)
        shown = ("--" if any(marks[i * size : (i + 1) * size]) else values[i] for i in range(limit))
        return f"{{{', '.join(map(str, shown))}{'...' * (limit < self._count)}}}"

    def values(self) -> Any:
        array = self._type.array(self._count - 1)
        return gdb.Value(self._start).cast(array.pointer()).dereference()


class _ShortFloat:
    def __init__(self, value: Any, is_half: bool) -> None:
        bits = int(value["bits_"]).to_bytes(2, "little")
        self._number = (
            struct.unpack("<e", bits) if is_half else struct.unpack("<f", bytes(2) + bits)
        )

    def to_string(self) -> str:
        return f"{self._number[0]:g}"


def _printer(value: Any) -> object:
    if value.type.code == gdb.TYPE_CODE_REF:
        value = value.referenced_value()
    name = value.type.strip_typedefs().unqualified().name or ""
    if tensor := _TENSOR.match(name):
        return _Tensor(value, tensor[1] == "Local")
    is_short = name.startswith("ascot::Float16<")
    return _ShortFloat(value, name == "ascot::Float16<10>") if is_short else None


class _Values(gdb.Function):  # type: ignore[misc]
    """$values(TENSOR) is a C array, to take parts of: print $values(z)[100]@8"""

    def invoke(self, tensor: Any) -> Any:
        if not isinstance(found := _printer(tensor), _Tensor):
            raise gdb.GdbError("$values takes a LocalTensor or a GlobalTensor")
        return found.values()


def _select_users_frame(_: object) -> None:
    """Go up from ascot's own frames to the first one of the user's."""
    frame = gdb.newest_frame()
    while frame:
        source = frame.find_sal().symtab
        file = os.path.normpath(source.fullname()) if source else ""
        if os.path.isfile(file) and not file.startswith(_NOT_THE_USERS):
            if frame != gdb.newest_frame():
                frame.select()
                gdb.execute("frame")
            return
        frame = frame.older()


_Values("values")
gdb.pretty_printers.append(_printer)
gdb.events.stop.connect(_select_users_frame)
gdb.execute("set breakpoint pending on")
gdb.execute("set max-value-size unlimited")
gdb.execute("set print thread-events off")
gdb.execute("set print inferior-events off")
gdb.execute("break ascot::Halt")  # a kernel's finding, before its stack unwinds
gdb.execute("break ascot_finding")  # a finding that ends a program

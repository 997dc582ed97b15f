"""What every library call does around its formula: its scratch, its operands and its cost."""

import functools
import inspect
from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from ascot.asc.adv.host.declaration import FLOAT_BYTES, HOST_FUNCTIONS, NO_SCRATCH, Sizes
from ascot.asc.adv.traced import Traced
from ascot.asc.context import instance
from ascot.asc.declare import Form, Instruction, instruction, per_repeat
from ascot.asc.dtypes import DataType, uint8
from ascot.asc.enums import PipeID
from ascot.asc.memory.sync import pipe_barrier
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.memory.tpipe import stack_space
from ascot.asc.vector.masks import clear_mask
from ascot.asc.vector.operands import Operand
from ascot.asc.vector.patterns import dense, scattered
from ascot.base.integers import ceil_div
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_950, BLOCK_BYTES, REPEAT_BYTES
from ascot.sim.timing.costs import VECTOR_START_CYCLES

Function = Callable[..., Any]

_SPOILT_BYTE = 0xFF  # a NaN in every float type


class InPlace(Enum):
    """What happens when an output starts at the address of an input."""

    ALLOWED = "its page allows it"
    UNDOCUMENTED = "its page forbids it, but working operators do it"
    WRONG = "the call overwrites the input before it has read it"


class _Extent(NamedTuple):
    role: str
    start: int
    end: int

    def meets(self, other: "_Extent") -> bool:
        return self.start < other.end and other.start < self.end


class Work:
    """One run of a library call. It calls `begin`, reads its inputs, and writes its outputs."""

    def __init__(self, core: Core, call: Instruction, in_place: InPlace, sizer: str) -> None:
        self.core, self.call, self.in_place, self._sizer = core, call, in_place, sizer
        self.soc = core.soc.family
        self.on_950 = core.architecture is ARCH_950
        self._inputs: list[_Extent] = []
        self._outputs: list[_Extent] = []
        self._spoilt: list[tuple[LocalTensor, int]] = []
        self._scratch: _Extent | None = None
        self._has_begun = False

    def require(self, holds: object, rule: str, fix: str = "") -> None:
        """Fail unless a documented rule holds."""
        if not holds:
            self.core.fail("invalid-argument", f"In {self.call.api}, {rule}.", fix)

    def advise(self, holds: object, rule: str, fix: str = "") -> None:
        """Warn unless a documented rule holds, where a chip may give the right result anyway."""
        if not holds:
            self.core.warn("invalid-argument", f"In {self.call.api}, {rule}.", fix)

    def require_blocks(self, what: str, count: int, dtype: DataType) -> None:
        """Fail unless `count` elements fill whole blocks."""
        if count * dtype.bits % (8 * BLOCK_BYTES):
            rule = f"{what} must be a multiple of {BLOCK_BYTES} bytes, got {count} {dtype}"
            self.require(False, rule, "pad the rows.")

    def begin(
        self,
        count: int,
        scratch: LocalTensor | None = None,
        sizes: Sizes = NO_SCRATCH,
        size: int = FLOAT_BYTES,
        enough: int | None = None,
    ) -> None:
        """Start on `count` elements that are computed in `size` bytes each.

        With no `scratch`, the call takes the part of UB that no buffer uses. It may work in all of
        its scratch, unless it needs one exact size. `enough` bytes work in practice, where that is
        less than the documented size.
        """
        steps = 1
        if sizes.greatest and (scratch is not None or not self.on_950):
            held = self._take_scratch(scratch, sizes, enough)
            steps = 1 if self.on_950 else ceil_div(sizes.greatest, max(held, 1))
        pipe_barrier(PipeID.PIPE_V)
        # On older chips each pass over the data is an instruction, and pays for its own start.
        passes = self.call.cost.each_repeat if self.call.cost else 1
        starts = 1 if self.on_950 else passes * steps
        cycles = starts * VECTOR_START_CYCLES + passes * ceil_div(count * size, REPEAT_BYTES)
        self.core.issue_vector(self.call.name, cycles)
        self._has_begun = True

    def _take_scratch(self, scratch: LocalTensor | None, sizes: Sizes, enough: int | None) -> int:
        role = "its scratch"
        if scratch is None:
            user = f"{self.call.api}, given no scratch,"
            self.core.require_free_ub(min(sizes.least, enough or sizes.least), user)
            scratch, role = stack_space(self.core), "the unused part of UB"
        elif scratch.get_size() < sizes.least:
            works = self.on_950 or scratch.get_size() >= (enough or sizes.least)
            rule = f"the scratch needs {sizes.least} bytes here, got {scratch.get_size()}"
            fix = f"size it with {_advice(self._sizer)}." if self._sizer else ""
            (self.advise if works else self.require)(False, rule, fix)
        held = scratch.get_size()
        used = min(held, sizes.least) if sizes.least == sizes.greatest != held else held
        self._scratch = _Extent(role, scratch.address, scratch.address + used)
        self._spoilt.append((scratch, used))
        return held

    def _operand(self, role: str, tensor: LocalTensor, pattern: Any, writes: bool) -> Operand:
        operand = Operand(self.core, tensor, pattern, writes)
        extent = _Extent(api(role), operand.start, operand.end)
        if self._scratch and extent.meets(self._scratch):
            self.require(False, f"{self._scratch.role} must not overlap {extent.role}")
        if writes:
            self._check_overlap(extent)
        (self._outputs if writes else self._inputs).append(extent)
        return operand

    def _check_overlap(self, output: _Extent) -> None:
        for other in filter(output.meets, self._outputs):
            self.require(False, f"{output.role} must not overlap {other.role}")
        for source in filter(output.meets, self._inputs):
            rule, fix = f"{output.role} must not overlap {source.role}", "write to another buffer."
            if output.start != source.start:
                partly = self.in_place is InPlace.ALLOWED
                self.require(False, f"{rule}, unless the two coincide" if partly else rule, fix)
            elif self.in_place is not InPlace.ALLOWED:
                check = self.require if self.in_place is InPlace.WRONG else self.advise
                check(False, f"{rule}: {self.in_place.value}", fix)

    def copy_of(
        self, role: str, tensor: LocalTensor, rows: int, columns: int, pitch: int = 0
    ) -> Traced:
        """Read rows that start `pitch` elements apart, as they are."""
        pitch, tensor = pitch or columns, instance(self.core, api(role), tensor, LocalTensor)
        count = (rows - 1) * pitch + columns if rows and columns else 0
        data = Traced.of(np.zeros(0, tensor.dtype.numpy))
        if count:
            operand = self._operand(role, tensor, dense(count), False)
            data = Traced(np.array(operand.values), operand.marks != 0)
        return data.padded(rows * pitch).reshape(rows, pitch)[:, :columns]

    def read(
        self, role: str, tensor: LocalTensor, rows: int, columns: int, pitch: int = 0
    ) -> Traced:
        """Read rows to compute with. Floats come as float64, so a result is rounded only once."""
        data = self.copy_of(role, tensor, rows, columns, pitch)
        return data if tensor.dtype.integral else data.astype(np.float64)

    def write(self, role: str, tensor: LocalTensor, result: Any, pitch: int = 0) -> None:
        """Write a result in the tensor's dtype. With a `pitch`, its rows start that far apart."""
        data, tensor = Traced.of(result), instance(self.core, api(role), tensor, LocalTensor)
        if not data.values.size:
            return
        pattern = dense(data.values.size)
        if pitch and pitch != data.values.shape[-1]:
            rows, columns = data.values.shape
            pattern = scattered(np.arange(rows)[:, None] * pitch + np.arange(columns))
        values = data.values.astype(tensor.dtype.numpy, copy=False)
        self._operand(role, tensor, pattern, True).store(values.ravel(), data.unknown.ravel())

    def spoil(self, tensor: LocalTensor, count: int) -> None:
        """Leave elements of an input undefined, because the call was allowed to work in them."""
        self._spoilt.append((tensor.reinterpret_cast(uint8), count * tensor.dtype.size))

    def end(self) -> None:
        """Spoil the scratch, and leave the vector pipe as the library does."""
        if not self._has_begun:
            return
        for tensor, size in self._spoilt:
            extent = _Extent("", tensor.address, tensor.address + size)
            if size and not any(map(extent.meets, self._outputs)):
                Operand(self.core, tensor, dense(size), True).store(_SPOILT_BYTE, _SPOILT_BYTE)
        clear_mask(self.core)
        pipe_barrier(PipeID.PIPE_V)


@functools.cache
def _advice(sizer: str) -> str:
    declared = next(each for each in HOST_FUNCTIONS if each.function.__name__ == sizer)
    c_name = declared.c_names[0] if declared.c_names else "GetSelectMaxMinTmpSize"
    return api(sizer, c_name.format("Min"))


def routine(
    c_name: str,
    *forms: Form,
    passes: int,
    in_place: InPlace = InPlace.UNDOCUMENTED,
    sizer: Function | str = "",
    **options: Any,
) -> Callable[[Function], Function]:
    """Declare a library call, as `instruction` does. Its meaning's first parameter is a `Work`.

    `passes` is about how many vector instructions the chip's library runs over the data, and
    `sizer` is the host function that gives the size of its scratch.
    """
    sizer_name = sizer if isinstance(sizer, str) else sizer.__name__

    def declare(meaning: Function) -> Function:
        @functools.wraps(meaning)
        def run(core: Core, call: Instruction, *arguments: Any) -> Any:
            work = Work(core, call, in_place, sizer_name)
            with np.errstate(all="ignore"):
                result = meaning(work, *arguments)
            work.end()
            return result

        first, *others = inspect.signature(meaning).parameters.values()
        own = [first.replace(name="core"), first.replace(name="call")]
        run.__signature__ = inspect.Signature(own + others)  # type: ignore[attr-defined]
        return instruction(c_name, *forms, cycles=per_repeat(passes), **options)(run)

    return declare

"""The one body of the library's elementwise calls, and their usual forms."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ascot.asc.adv.host.declaration import FLOAT_BYTES, NO_SCRATCH, Sizes
from ascot.asc.adv.host.elementwise import PARTS, python_name, scratch_sizes
from ascot.asc.adv.parameters import COUNT, OPTIONAL_COUNT, REUSE, SCRATCH, config, tensors
from ascot.asc.adv.traced import Traced, lanewise
from ascot.asc.adv.work import Function, Work, routine
from ascot.asc.declare import Form
from ascot.asc.declare.parameters import Parameter
from ascot.asc.dtypes import float32
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import FLOATS, by_chip
from ascot.base.integers import round_up
from ascot.sim.soc import BLOCK_BYTES, REPEAT_BYTES

_FEWEST_AT_A_TIME = 32


def usual_form(
    *sources: Parameter, needs_count: bool = False, options: Any = None, scratch: Any = SCRATCH
) -> Form:
    """pyasc's form, in which the count comes before the scratch. In C++ it comes after it."""
    operands = [*tensors("dst"), *(sources or tensors("src"))]
    last = [REUSE] if options is None else [REUSE, config(options)]
    order = [each.name for each in (*operands, scratch, COUNT) if each.in_cpp]
    count = COUNT if needs_count else OPTIONAL_COUNT
    return Form(*operands, count, scratch, *last, cpp=" ".join(order))


def gather(
    work: Work,
    sources: dict[str, Any],
    count: int | None,
    scratch: LocalTensor | None = None,
    sizes: Callable[[int, int], Sizes] | None = None,
) -> list[Any]:
    """Begin an elementwise call, and return its sources: tensors' elements, and scalars.

    With no `count`, it covers the first tensor. `sizes` takes the count and the element size.
    """
    first = next((each for each in sources.values() if isinstance(each, LocalTensor)), None)
    size = first.dtype.size if first else FLOAT_BYTES
    count = (first.get_size() if first else 0) if count is None else count
    needs = sizes(count, size) if sizes and count else NO_SCRATCH
    # The sizes allow for whole repeats, but the calls can take as few as 32 elements at a time.
    blocks = round_up(count * FLOAT_BYTES, BLOCK_BYTES * FLOAT_BYTES // size)
    enough = needs.least * min(blocks, _FEWEST_AT_A_TIME * size) // REPEAT_BYTES
    work.begin(count, scratch, needs, FLOAT_BYTES if needs.greatest else size, enough)
    return [
        work.read(role, each, 1, count) if isinstance(each, LocalTensor) else _wide(each)
        for role, each in sources.items()
    ]


def _wide(scalar: Any) -> Any:
    return scalar if isinstance(scalar, np.integer) else float(scalar)


def sizes_of(work: Work, c_name: str, reuse: bool = False) -> Callable[[int, int], Sizes]:
    """Return the function that sizes the scratch of a call, for `gather`."""
    return lambda count, size: scratch_sizes(c_name, count, size, reuse, work.soc)


def check_range(work: Work, x: Traced, limit: float) -> None:
    """Warn of arguments for which the chip's approximation is not valid."""
    beyond = (np.abs(x.values) > limit) & np.isfinite(x.values) & ~x.unknown
    if beyond.any():
        rule = f"the result on a chip is valid only from {-limit:.0f} to {limit:.0f}"
        work.advise(False, f"{rule}, but the source holds {x.values[beyond][0]:g}")


def elementwise(
    c_name: str,
    formula: Callable[..., Any],
    passes: int,
    doc: str,
    module: str,
    forms: Sequence[Form] = (),
    limit: Callable[[Work, Any], float] | None = None,
    **options: Any,
) -> Function:
    """Declare a call that applies `formula` to each element of one or more sources.

    `limit` takes the call's config, and gives the greatest magnitude of a valid argument.
    """
    parts = PARTS.get(c_name)

    def meaning(
        work: Work,
        dst: LocalTensor,
        src: Any,
        src0: Any,
        src1: Any,
        src2: Any,
        count: int | None,
        temp_buffer: LocalTensor | None,
        is_reuse_source: bool = False,
        config: Any = None,
    ) -> None:
        given = {"src": src, "src0": src0, "src1": src1, "src2": src2}
        given = {role: each for role, each in given.items() if each is not None}
        sizes = sizes_of(work, c_name, is_reuse_source) if parts else None
        sources = gather(work, given, count, temp_buffer, sizes)
        if limit:
            check_range(work, sources[0], limit(work, config))
        work.write("dst", dst, lanewise(formula, *sources))
        works_in_source = parts and parts.saved_by_reuse and dst.dtype is float32
        if is_reuse_source and works_in_source and not work.on_950:
            work.spoil(src, sources[0].values.size)

    name = python_name(c_name)
    options.setdefault("dtypes", by_chip(FLOATS))
    sizer = f"get_{name}_max_min_tmp_size" if parts else ""
    options = {"name": name, "doc": doc, "module": module, "sizer": sizer} | options
    return routine(c_name, *forms or [usual_form()], passes=passes, **options)(meaning)

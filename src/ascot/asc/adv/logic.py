"""The 950's elementwise logic. A tensor of bools is uint8 in Python."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ascot.asc.adv.elementwise import elementwise, gather
from ascot.asc.adv.mathematics import RESERVED
from ascot.asc.adv.parameters import (
    COUNT,
    SCRATCH,
    config,
    only_950,
    pairs,
    tensors,
    tensors_or_scalars,
)
from ascot.asc.adv.records import LogicalAndsConfig, LogicalOrsConfig
from ascot.asc.adv.traced import choose
from ascot.asc.adv.work import Work, routine
from ascot.asc.declare import Form, Local
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import ALL, FLOATS, INTEGERS

_declare = partial(elementwise, module=__name__)
_BOOLS = Local("dst", "bool")

for _word, _bits, _truth in (
    ("And", np.bitwise_and, np.logical_and),
    ("Or", np.bitwise_or, np.logical_or),
    ("Xor", np.bitwise_xor, np.logical_xor),
    ("Not", np.invert, np.logical_not),
):
    _sources = tensors("src" if _word == "Not" else "src0 src1")
    _form = Form(Local("dst"), *_sources, COUNT, template=RESERVED)
    _doc = f"The `{_word.lower()}` of each bit."
    _declare(f"Bitwise{_word}", _bits, 1, _doc, forms=[_form], dtypes=only_950(INTEGERS))
    _form = Form(_BOOLS, *_sources, COUNT, template=RESERVED)
    _doc = f"The `{_word.lower()}` of each element, which is true unless it is 0."
    _declare(f"Logical{_word}", _truth, 4, _doc, forms=[_form], dtypes=only_950(ALL))

for _c_name, _test in (("IsNan", np.isnan), ("IsInf", np.isinf)):
    _operands = Local("dst"), Local("src", "U"), COUNT, SCRATCH
    _form = Form(*_operands, cpp="dst src temp_buffer count", template=[f"{RESERVED[0]}, U"])
    _dtypes = only_950(" ".join(f"uint8/{each} {each}/{each}" for each in FLOATS.split()))
    _doc = f"1 where the source is {'NaN' if _test is np.isnan else 'infinite'}, and 0 elsewhere."
    _declare(_c_name, _test, 2, _doc, forms=[_form], dtypes=_dtypes)

_declare(
    "IsFinite",
    np.isfinite,
    3,
    "1 where the source is neither NaN nor infinite, and 0 elsewhere.",
    forms=[Form(Local("dst", "U"), Local("src"), COUNT, template=["T, U"])],
    dtypes=only_950(
        " ".join(pairs(each, f"uint8 {each}") for each in f"{FLOATS} bfloat16".split())
    ),
)


def _declare_with_scalar(word: str, truth: Callable[..., Any], options: Any) -> None:
    @routine(
        f"Logical{word}s",
        *(
            Form(_BOOLS, *sources, COUNT, config(options), template=["config, T"])
            for sources in [*tensors_or_scalars("src0 src1")][:3]
        ),
        dtypes=only_950(ALL),
        passes=3,
        name=f"logical_{word.lower()}s",
        doc=f"The logical `{word.lower()}` with a scalar, or with a tensor's first element.",
    )
    def with_scalar(
        work: Work, dst: LocalTensor, src0: Any, src1: Any, count: int, config: Any
    ) -> None:
        sources = {"src0": src0, "src1": src1}
        if not all(isinstance(each, LocalTensor) for each in sources.values()):
            return work.write("dst", dst, truth(*gather(work, sources, count)))
        role = "src1" if config.scalar_tensor_index else "src0"
        single = sources.pop(role)
        (x,) = gather(work, sources, count)
        work.write("dst", dst, truth(x, work.read(role, single, 1, 1)))


_declare_with_scalar("And", np.logical_and, LogicalAndsConfig())
_declare_with_scalar("Or", np.logical_or, LogicalOrsConfig())


@routine(
    "Where",
    *(
        Form(Local("dst"), *sources, Local("condition", "bool"), COUNT)
        for sources in tensors_or_scalars("src0 src1")
    ),
    dtypes=only_950(ALL),
    passes=2,
)
def where(
    work: Work, dst: LocalTensor, src0: Any, src1: Any, condition: LocalTensor, count: int
) -> None:
    """src0 where the condition is true, and src1 elsewhere. Each is a tensor or a scalar."""
    work.begin(count, size=dst.dtype.size)
    first, second = (
        work.copy_of(role, each, 1, count) if isinstance(each, LocalTensor) else each
        for role, each in (("src0", src0), ("src1", src1))
    )
    work.write("dst", dst, choose(work.read("condition", condition, 1, count), first, second))

"""Activation functions. Each follows the formula that the chip's library uses."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascot.asc.adv.elementwise import elementwise, gather, sizes_of, usual_form
from ascot.asc.adv.host.elementwise import get_gelu_max_min_tmp_size, python_name
from ascot.asc.adv.parameters import COUNT, REUSE, SCRATCH, option, tensors
from ascot.asc.adv.traced import lanewise
from ascot.asc.adv.work import InPlace, Work, routine
from ascot.asc.declare import Form, Scalar
from ascot.asc.dtypes import float32
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import FLOATS, by_chip


def _sigmoid(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


def _gelu(x: Any) -> Any:
    return x * _sigmoid(np.sqrt(8 / np.pi) * (x + 0.044715 * x * x * x))


def _faster_gelu_v2(x: Any) -> Any:
    clipped = np.minimum(np.abs(0.7071 * x), 1.769) - 1.769
    return x * (np.copysign(0.5 - 0.1444 * clipped * clipped, x) + 0.5)


elementwise("Sigmoid", _sigmoid, 7, "1 / (1 + exp(-x)).", __name__)


def _declare_gelu(c_name: str, formula: Callable[[Any], Any], passes: int, doc: str) -> None:
    options = option("high_precision"), option("high_performance")

    @routine(
        c_name,
        Form(*tensors("dst src"), COUNT, SCRATCH, *options, cpp="dst src temp_buffer count"),
        dtypes=by_chip(FLOATS),
        passes=passes,
        in_place=InPlace.ALLOWED,
        sizer=get_gelu_max_min_tmp_size,
        name=python_name(c_name),
        doc=doc,
    )
    def gelu(work: Work, dst: LocalTensor, src: LocalTensor, count: int, temp_buffer: Any) -> None:
        (x,) = gather(work, {"src": src}, count, temp_buffer, get_gelu_max_min_tmp_size)  # type: ignore[arg-type]
        work.write("dst", dst, lanewise(formula, x))


_declare_gelu("Gelu", _gelu, 16, "GELU in its tanh approximation, not with the error function.")
_declare_gelu("FasterGelu", lambda x: x * _sigmoid(1.702 * x), 6, "x * sigmoid(1.702 * x).")
_declare_gelu("FasterGeluV2", _faster_gelu_v2, 14, "GELU with a parabola for the error function.")


def _computes_in_dst(work: Work) -> None:
    work.in_place = InPlace.UNDOCUMENTED if work.on_950 else InPlace.WRONG


@routine("Silu", Form(*tensors("dst src"), COUNT, REUSE), dtypes=by_chip(FLOATS), passes=6)
def silu(work: Work, dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """x * sigmoid(x)."""
    _computes_in_dst(work)
    (x,) = gather(work, {"src": src}, count)
    work.write("dst", dst, x * _sigmoid(x))


@routine(
    "Swish",
    Form(*tensors("dst src"), COUNT, Scalar("beta"), REUSE),
    dtypes=by_chip(FLOATS),
    passes=6,
)
def swish(work: Work, dst: LocalTensor, src: LocalTensor, count: int, beta: Any) -> None:
    """x * sigmoid(beta * x)."""
    _computes_in_dst(work)
    x, factor = gather(work, {"src": src, "beta": beta}, count)
    work.write("dst", dst, x * _sigmoid(factor * x))


def _declare_gated(
    c_name: str, gate: Callable[..., Any], passes: int, doc: str, form: Form, dtypes: Any
) -> None:
    name = python_name(c_name)

    @routine(
        c_name,
        form,
        dtypes=dtypes,
        passes=passes,
        sizer=f"get_{name}_max_min_tmp_size",
        name=name,
        doc=doc,
    )
    def gated(
        work: Work,
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
        count: int | None,
        temp_buffer: Any,
        beta: float = 0,
    ) -> None:
        if dst.dtype is float32 and not (c_name == "ReGlu" and dst.address == src1.address):
            _computes_in_dst(work)
        given = {"src0": src0, "src1": src1, "beta": beta}
        value, x, factor = gather(work, given, count, temp_buffer, sizes_of(work, c_name))
        work.write("dst", dst, value * lanewise(gate, x, factor))


_SOURCES = tensors("src0 src1")
_declare_gated(
    "GeGLU", lambda x, _: _gelu(x), 10, "src0 * gelu(src1).", usual_form(*_SOURCES), by_chip(FLOATS)
)
_declare_gated(
    "ReGlu",
    lambda x, _: np.maximum(x, 0),
    2,
    "src0 * max(src1, 0).",
    usual_form(*_SOURCES, needs_count=True),
    by_chip(f"{FLOATS} bfloat16", a310p=FLOATS),
)
_declare_gated(
    "SwiGLU",
    lambda x, beta: x * _sigmoid(beta * x),
    7,
    "src0 * swish(src1, beta).",
    usual_form(*_SOURCES, Scalar("beta", float32)),
    by_chip(FLOATS),
)

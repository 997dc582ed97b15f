"""CANN's own operators, which a hand-written aclnn calls around its kernel. l0op.cpp declares them.

They run in NumPy, not on the simulator: they are not the code under test. As in CANN, a folder's
operator takes the place of the one with the same name.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ascot.ascendc.loader.host import host_function
from ascot.base.arrays import Array
from ascot.base.dtypes import BFLOAT16, FLOAT16, FLOAT32
from ascot.base.errors import AclError
from ascot.cann.aclnn.executor import Executor, Step
from ascot.cann.aclnn.objects import (
    DEVICE,
    DTYPE_CODES,
    FORMAT_ND,
    HOST,
    WORKSPACE,
    Arguments,
    Tensor,
    dtype_of,
    find,
    keep,
)
from ascot.cann.aclnn.opdev import converted
from ascot.cann.aclnn.operators import Operands, served
from ascot.cann.aclnn.status import PARAM_INVALID, PARAM_NULLPTR, returns_object
from ascot.cann.aclnn.views import View
from ascot.cann.folder.calls import items_of


def _arithmetic(meaning: Callable[..., Any]) -> Callable[..., Array]:
    """The result has the first operand's dtype. 16-bit floats are rounded once, at the end."""

    def compute(x: Array, *others: Any) -> Array:
        wide = x.astype(FLOAT32) if x.dtype in (FLOAT16, BFLOAT16) else x
        return converted(np.asarray(meaning(wide, *others)), x.dtype)

    return compute


def _reduction(meaning: Callable[..., Any]) -> Callable[..., Array]:
    return _arithmetic(lambda x, axes, keep: meaning(x, tuple(axes) or None, keepdims=keep))


def _reduce_max(x: Array, axes: Array, keep: bool, no_axes_means_none: bool) -> Any:
    return x.max(tuple(axes) if len(axes) or no_axes_means_none else None, keepdims=keep)


def _axpy(x: Array, y: Array, factor: Any) -> Any:
    return x + factor * y.astype(x.dtype)


def _slice(x: Array, offsets: Array, sizes: Array) -> Array:
    pairs = zip(offsets, sizes, strict=True)
    return x[tuple(slice(start, None if size < 0 else start + size) for start, size in pairs)]


def _squeeze(x: Array, axes: Any) -> Array:
    """An axis whose size is not 1 stays."""
    chosen = np.atleast_1d(axes).tolist() or range(x.ndim)
    return x.squeeze(tuple(axis for axis in chosen if x.shape[axis] == 1))


_MEANINGS: dict[str, Callable[..., Any]] = {
    "Abs": np.abs,
    "Add": _arithmetic(np.add),
    "Axpy": _arithmetic(_axpy),
    "AxpyV2": _arithmetic(_axpy),
    "BroadcastTo": np.broadcast_to,
    "Cast": lambda x, dtype: converted(x, dtype_of(dtype)),
    "ClipByValue": _arithmetic(np.clip),
    "ClipByValueV2": _arithmetic(np.clip),
    "ConcatD": np.concatenate,
    "Contiguous": np.asarray,
    "Cos": _arithmetic(np.cos),
    "Cumsum": _arithmetic(lambda x, axis: np.cumsum(x, axis.item())),
    "Equal": np.equal,
    "Exp": _arithmetic(np.exp),
    "Expand": np.broadcast_to,
    "Fill": lambda dims, value, shape: np.broadcast_to(value.reshape(()), shape),
    "Floor": _arithmetic(np.floor),
    "Greater": np.greater,
    "GreaterEqual": np.greater_equal,
    "Less": np.less,
    "LessEqual": np.less_equal,
    "LogicalAnd": np.logical_and,
    "LogicalNot": np.logical_not,
    "LogicalOr": np.logical_or,
    "Maximum": np.maximum,
    "Minimum": np.minimum,
    "Mul": _arithmetic(np.multiply),
    "Muls": _arithmetic(np.multiply),
    "Neg": np.negative,
    "NotEqual": np.not_equal,
    "OnesLike": np.ones_like,
    "Pow": _arithmetic(np.power),
    "RealDiv": _arithmetic(np.divide),
    "Reciprocal": _arithmetic(np.reciprocal),
    "ReduceAny": _reduction(np.any),
    "ReduceMax": _reduce_max,
    "ReduceMean": _reduction(np.mean),
    "ReduceMin": _reduction(np.min),
    "ReduceSumOp": _reduction(np.sum),
    "ReluGrad": lambda gradient, x: np.where(x > 0, gradient, 0).astype(gradient.dtype),
    "Rsqrt": _arithmetic(lambda x: 1 / np.sqrt(x)),
    "SelectV2": np.where,
    "Sin": _arithmetic(np.sin),
    "Slice": _slice,
    "Sqrt": _arithmetic(np.sqrt),
    "Square": _arithmetic(np.square),
    "Sub": _arithmetic(np.subtract),
    "Tanh": _arithmetic(np.tanh),
    "Tile": np.tile,
    "Transpose": np.transpose,
    "Trunc": _arithmetic(np.trunc),
    "ZerosLike": np.zeros_like,
}

# These give another shape to the same memory.
_RESHAPES: dict[str, Callable[[Array, Any], Array]] = {
    "Reshape": np.reshape,
    "SqueezeNd": _squeeze,
    "UnsqueezeNd": lambda x, axes: np.expand_dims(x, np.atleast_1d(axes).tolist()),
}


def _stand_in(view: View) -> Array:
    """Phase one needs only the result's shape and dtype, and knows only host tensors' values."""
    if view.storage.place == HOST:
        return view.array()
    return np.broadcast_to(np.ones((), view.dtype), view.shape)


def _each(kind: type, convert: Callable[[Any], Any], value: Any) -> Any:
    """Convert what is of one kind, inside lists too."""
    if isinstance(value, list | tuple):
        return [_each(kind, convert, item) for item in value]
    return convert(value) if isinstance(value, kind) else value


class _Formula:
    """One of the meanings, with its arguments."""

    def __init__(self, name: str, arguments: Sequence[Any]) -> None:
        self._meaning = _MEANINGS[name]
        self._operands = _each(
            Tensor, partial(View.of, label=f"an input of l0op::{name}"), arguments
        )
        # This has the result's shape and dtype.
        self.model = self._evaluate(_stand_in)

    def _evaluate(self, read: Callable[[View], Array]) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(self._meaning(*_each(View, read, self._operands)))

    def step(self, target: View) -> Step:
        reads: list[View] = []
        _each(View, reads.append, self._operands)
        return Step(lambda: np.copyto(target.array(), self._evaluate(View.array)), reads, [target])


def plan_built_in(name: str, operands: Operands) -> Step | None:
    """Plan a launch of one of CANN's own operators, if its meaning here fits the operands."""
    with suppress(LookupError, ValueError, TypeError):
        formula = _Formula(name, [*operands.inputs, *operands.attributes])
        (result,) = operands.outputs
        target = View.of(result, f"the result of {name}")
        if (formula.model.shape, formula.model.dtype) == (target.shape, target.dtype):
            return formula.step(target)
    return None


def _compute(name: str, executor: Executor, *arguments: Any) -> Tensor:
    formula, first = _Formula(name, arguments), items_of(arguments[0])[0]
    model = formula.model
    layout = first.storage_format if model.ndim == first.view_shape.rank else FORMAT_ND
    result = executor.allocate(model.shape, DTYPE_CODES[model.dtype], layout)
    inputs = [each for each in arguments if isinstance(each, Tensor | np.ndarray | list)]
    call = Operands(inputs, [*arguments[len(inputs) :]], [result])
    executor.steps.append(
        served(name).plan_instead(name.removesuffix("Op"), call, executor)
        or formula.step(View.of(result, f"the result of l0op::{name}"))
    )
    return result


def _reshape(name: str, executor: Executor, x: Tensor, how: Any) -> Tensor:
    view = View.of(x)
    if not view.is_contiguous:
        raise ValueError("the tensor must be contiguous")
    result = x.alias(_RESHAPES[name](_stand_in(view), how).shape)
    if result.view_shape.rank != x.view_shape.rank:
        result.reformat(FORMAT_ND)
    return result


def _contiguous(executor: Executor, x: Tensor) -> Tensor:
    if View.of(x).is_contiguous:
        return x.alias(x.view_shape.value)
    return _compute("Contiguous", executor, x)


def _cast(executor: Executor, x: Tensor, dtype: int) -> Tensor:
    return x if x.dtype == dtype else _compute("Cast", executor, x, dtype)


def _reformat(executor: Executor, x: Tensor, layout: int) -> Tensor:
    result = x.alias(x.view_shape.value)
    result.reformat(layout)
    return result


def _view_copy(executor: Executor, x: Tensor, y: Tensor) -> Tensor:
    source, target = (View.of(x, "the source of ViewCopy"), View.of(y, "the target of ViewCopy"))
    if source.dtype != target.dtype:
        raise ValueError(f"it cannot copy {source.dtype} to {target.dtype}")
    if source.shape != target.shape and not source.size == target.size == 1:
        raise ValueError(f"it cannot copy shape {source.shape} to shape {target.shape}")
    is_whole = source.storage.place == WORKSPACE and source.is_contiguous and not source.offset
    if is_whole and target.storage.place == DEVICE and target.is_contiguous:
        # As in CANN, there is no copy: the step that makes the source writes to the target.
        executor.redirect(source.storage, target)
    else:

        def copy() -> None:
            np.copyto(target.array(), source.array().reshape(target.shape))

        executor.steps.append(Step(copy, [source], [target]))
    return y


def _broadcast_to(executor: Executor, x: Tensor, target: Array | Tensor) -> Tensor:
    """The target is a shape, or a tensor to fill."""
    if not isinstance(target, Tensor):
        return _compute("BroadcastTo", executor, x, target)
    shape = np.array(target.view_shape.value, np.int64)
    return _view_copy(executor, _compute("BroadcastTo", executor, x, shape), target)


_CALLS: dict[str, Callable[..., Tensor]] = {
    **{name: partial(_compute, name) for name in _MEANINGS},
    **{name: partial(_reshape, name) for name in _RESHAPES},
    "BroadcastTo": _broadcast_to,
    "Cast": _cast,
    "Contiguous": _contiguous,
    "ReFormat": _reformat,
    "ViewCopy": _view_copy,
}


@host_function
@returns_object
def aclnnL0op(name: str, executor: int, address: int) -> int:
    arguments = Arguments.from_address(address).read()
    if any(each is None for each in arguments):
        raise AclError(PARAM_NULLPTR, f"l0op::{name}: an argument is null")
    if name == "ReFormat" and not executor:
        arguments[0].reformat(arguments[1])
        return keep(arguments[0])
    owner = find(executor, Executor, "the executor")
    try:
        result = _CALLS[name](owner, *arguments)
    except (ValueError, IndexError, TypeError) as error:
        raise AclError(PARAM_INVALID, f"l0op::{name}: {error}") from None
    return keep(result) if any(result is each for each in arguments) else owner.own(result)

"""`ascot.torch.operator`: any operator as a `torch.library` op."""

import itertools
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch.library import custom_op

from ascot.base.arrays import as_tensor, view_tensor
from ascot.base.dtypes import DType
from ascot.base.torch_dtypes import FROM_TORCH, TO_TORCH
from ascot.catalog.registry import get_operator
from ascot.runtime.operator import Operator

if TYPE_CHECKING:
    from torch.library import CustomOpDef  # type: ignore[attr-defined]

    from ascot.catalog.folder import FolderOperator
    from ascot.torch.callees import Callee

NAMESPACE = "ascot_ops"

# A layer may ask for its op each time that it is built. Each key has the operator's id, so the
# value keeps the operator alive.
_made: dict[tuple[object, ...], tuple["CustomOpDef", object]] = {}
_names: set[str] = set()


def operator(
    op: "str | os.PathLike[str] | Operator | FolderOperator",
    backward: Callable[..., Any] | None = None,
) -> "CustomOpDef":
    """Return a PyTorch op that runs an operator's kernel on the simulator.

    `op` is an operator, or a name or path as for `ascot.get_operator`. The op takes the inputs and
    then the attributes. `backward(*grad_outputs, *inputs, **attributes)` returns a gradient, or
    None, for each input.
    """
    # These load the simulator, which `import ascot.torch` does not.
    from ascot.catalog.folder import FolderOperator
    from ascot.torch.callees import FolderCallee, RecordCallee

    if backward is not None and not callable(backward):
        raise TypeError(f"ascot.torch.operator: backward must be a function, got {backward!r}")
    found = op if isinstance(op, Operator | FolderOperator) else get_operator(op)
    callee = RecordCallee(found) if isinstance(found, Operator) else FolderCallee(found)
    key = (id(found) if isinstance(found, Operator) else found.folder, _schema(callee), backward)
    if key not in _made:
        _made[key] = _Op(found.name, found.inputs, callee).register(backward), found
    return _made[key][0]


def _schema(callee: "Callee") -> str:
    """None stands for a default. PyTorch lets a call leave out only the last arguments."""
    defaults, types = callee.defaults, callee.types
    last = set(itertools.takewhile(defaults.__contains__, reversed(types)))
    parameters = (
        f"{kind}{'?' * (name in defaults)} {name}{'=None' * (name in last)}"
        for name, kind in types.items()
    )
    return f"({', '.join(parameters)}) -> ({', '.join(callee.returns)})"


def _free_name(name: str) -> str:
    """Two operators may have one name, and one operator may have two backward functions."""
    numbered = (f"{name}_{number}" for number in itertools.count(2))
    free = next(each for each in itertools.chain([name], numbered) if each not in _names)
    _names.add(free)
    return f"{NAMESPACE}::{free}"


def _on_each(function: Callable[[Any], Any], operand: Any) -> Any:
    """An operand is a tensor, a list of them, or None."""
    if isinstance(operand, list):
        return [function(each) for each in operand]
    return None if operand is None else function(operand)


class _Op:
    def __init__(self, name: str, inputs: Sequence[str], callee: "Callee") -> None:
        self._name, self._inputs, self._callee = name, inputs, callee
        self._parameters, self._defaults = list(callee.types), callee.defaults

    def register(self, backward: Callable[..., Any] | None) -> "CustomOpDef":
        schema = _schema(self._callee)
        op = custom_op(_free_name(self._name), self._run, mutates_args=(), schema=schema)
        op.register_fake(self._fake)
        if backward:
            op.register_autograd(
                lambda ctx, *grads: self._gradients(backward, ctx, grads), setup_context=self._save
            )
        return op

    def _by_name(self, arguments: Sequence[Any]) -> dict[str, Any]:
        given = zip(self._parameters, arguments, strict=False)
        return self._defaults | {name: value for name, value in given if value is not None}

    def _converted(
        self, arguments: Sequence[Any], convert: Callable[[Tensor, str], Any]
    ) -> dict[str, Any]:
        def one(name: str, value: Any) -> Any:
            if name in self._inputs:
                return _on_each(lambda tensor: convert(tensor, name), value)
            if isinstance(value, torch.dtype):
                return self._dtype(value, name)
            return tuple(value) if isinstance(value, list) else value

        return {name: one(name, value) for name, value in self._by_name(arguments).items()}

    def _dtype(self, dtype: torch.dtype, name: str) -> DType:
        if dtype not in FROM_TORCH:
            raise TypeError(f"{self._name}: {name} is {dtype}, which no kernel takes")
        return FROM_TORCH[dtype]

    def _results(self, convert: Callable[[Any], Tensor], outputs: Sequence[Any]) -> Any:
        results = tuple(_on_each(convert, each) for each in outputs)
        return results if len(results) > 1 else results[0]

    def _run(self, *arguments: Any) -> Any:
        arrays = self._converted(arguments, lambda x, n: view_tensor(x.detach(), self._name, n))
        outputs = self._callee.run(arrays)
        # The copy has the strides and the alignment that a compiled graph expects.
        return self._results(
            lambda array: as_tensor(array).clone(memory_format=torch.contiguous_format),
            outputs if isinstance(outputs, tuple) else [outputs],
        )

    def _fake(self, *arguments: Any) -> Any:
        from ascot.torch.callees import Described

        devices = []

        def describe(tensor: Tensor, name: str) -> Described:
            devices.append(tensor.device)
            return Described(tuple(tensor.shape), self._dtype(tensor.dtype, name))

        def empty(output: Described) -> Tensor:
            sizes = [
                torch.library.get_ctx().new_dynamic_size() if size is None else size
                for size in output.shape
            ]
            device = next(iter(devices), "cpu")
            return torch.empty(sizes, dtype=TO_TORCH[output.dtype], device=device)

        return self._results(empty, self._callee.infer(self._converted(arguments, describe)))

    def _save(self, ctx: Any, inputs: Sequence[Any], output: Any) -> None:
        """Tensors must go through `save_for_backward`, so each leaves its index in its place."""
        named, tensors = self._by_name(inputs), list[Tensor]()

        def index_of(tensor: Tensor) -> int:
            tensors.append(tensor)
            return len(tensors) - 1

        ctx.indices = [_on_each(index_of, named.pop(name)) for name in self._inputs]
        ctx.attributes = named
        ctx.save_for_backward(*tensors)

    def _gradients(
        self, backward: Callable[..., Any], ctx: Any, grads: Sequence[Any]
    ) -> tuple[Any, ...]:
        inputs = [_on_each(ctx.saved_tensors.__getitem__, each) for each in ctx.indices]
        returned = backward(*grads, *inputs, **ctx.attributes)
        # If there is only one input, a list is the gradients of that input's tensors.
        is_several = isinstance(returned, tuple if len(inputs) == 1 else tuple | list)
        gradients = returned if is_several else (returned,)
        if len(gradients) != len(inputs):
            raise TypeError(
                f"{self._name}: backward must return a gradient or None for each of "
                f"{', '.join(self._inputs)}, but it returned {len(gradients)}"
            )
        kept = [None if x is None else grad for x, grad in zip(inputs, gradients, strict=True)]
        return (*kept, *[None] * len(ctx.attributes))[: len(ctx.needs_input_grad)]

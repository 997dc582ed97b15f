"""A folder's operator as the target of aclnn calls: its own shape inference, tiling and kernel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascot.ascendc.loader.host import host_fail
from ascot.base.arrays import Array
from ascot.base.errors import AclError, as_status
from ascot.cann.aclnn.executor import Executor, Step
from ascot.cann.aclnn.objects import WORKSPACE, Tensor
from ascot.cann.aclnn.opdev import converted
from ascot.cann.aclnn.operators import Operands
from ascot.cann.aclnn.status import (
    FIND_KERNEL_ERROR,
    INFER_SHAPE_ERROR,
    PARAM_INVALID,
    PARAM_NULLPTR,
    TILING_ERROR,
)
from ascot.cann.aclnn.views import View
from ascot.cann.folder import Call, Folder, Refused, TensorSpec, prototype
from ascot.cann.folder.calls import checked, fitting_signatures, items_of, operand_of
from ascot.sim.device import default_device

# The tensors of one side of a call, by the definition's names. An absent one has no views.
Views = dict[str, list[View]]


@dataclass(frozen=True)
class BoundCall:
    """An aclnn call's arguments, matched with the definition and checked against it."""

    call: Call
    inputs: Views
    outputs: Views

    def step(self, run: Callable[[], None], workspace_bytes: int) -> Step:
        reads, writes = (
            [view for views in side.values() for view in views]
            for side in (self.inputs, self.outputs)
        )
        return Step(run, reads, writes, workspace_bytes)


class FolderOperator:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.prototype = folder.prototype
        self.has_launched = False

    def plan(self, name: str, operands: Operands, executor: Executor) -> Step:
        bound, device = self.bind(name, operands, executor), default_device()
        with as_status(TILING_ERROR, Refused):
            plan = self.folder.plan(bound.call, device)

        def launch() -> None:
            self.has_launched = True
            inputs = self.each(bound.inputs, _packed)
            outputs = self.each(bound.outputs, _packed)
            for each in self.prototype.outputs:
                if each.in_place and bound.outputs[each.name] == bound.inputs[each.name]:
                    outputs[each.name] = inputs[each.name]
            self.folder.launch(plan, device, inputs, outputs)
            for key, views in bound.outputs.items():
                for view, values in zip(views, items_of(outputs[key]), strict=True):
                    if not view.is_contiguous:
                        np.copyto(view.array(), values)

        return bound.step(launch, plan.workspace_bytes)

    def plan_instead(self, name: str, operands: Operands, executor: Executor) -> Step | None:
        """CANN keeps its own kernel for the dtypes that the folder's lacks."""
        if name != self.prototype.name:
            return None
        # An l0op call may have a shape after the inputs, which is only for the result.
        operands = operands._replace(inputs=operands.inputs[: len(self.prototype.inputs)])
        try:
            self.bind(name, operands, executor)
        except AclError:
            return None
        return self.plan(name, operands, executor)

    def infer(self, name: str, operands: Operands) -> None:
        self._require_own(name)
        inputs = self._views(self.prototype.inputs, operands.inputs)
        outputs = self._views(self.prototype.outputs, operands.outputs)
        with as_status(INFER_SHAPE_ERROR, Refused, TypeError):
            call = Call(self._specs(inputs), self._attributes(operands))
            family = default_device().soc.family
            whole = Call(call.inputs, call.attributes, self._specs(outputs))
            # The outputs' dtypes may be all that tells two signatures apart.
            signature = fitting_signatures(self.prototype, whole, family)[0]
            inferred = self.folder.infer(Call(call.inputs, call.attributes, {}, signature), family)
        for definition, given in zip(self.prototype.outputs, operands.outputs, strict=False):
            specs = items_of(inferred.outputs.get(definition.name))
            for tensor, spec in zip(items_of(given), specs, strict=False):
                tensor.reshape(spec.shape)

    def bind(self, name: str, operands: Operands, executor: Executor) -> BoundCall:
        self._require_own(name)
        inputs = self._views(self.prototype.inputs, operands.inputs)
        outputs = self._views(self.prototype.outputs, operands.outputs)
        for side, tensors in ((inputs, self.prototype.inputs), (outputs, self.prototype.outputs)):
            for tensor in tensors:
                if tensor.kind == "required" and not side[tensor.name]:
                    raise AclError(PARAM_NULLPTR, f"{name}: {tensor.name} is null")
        # A hand-written aclnn should have checked the dtypes, so then the kernel is just missing.
        with as_status(
            PARAM_INVALID if executor.function else FIND_KERNEL_ERROR, Refused, TypeError
        ):
            call = Call(self._specs(inputs), self._attributes(operands), self._specs(outputs))
            call = checked(self.prototype, call)
            fitting_signatures(self.prototype, call, default_device().soc.family)
        return BoundCall(call, inputs, outputs)

    def each(self, side: Views, convert: Callable[[View], Any]) -> dict[str, Any]:
        """Convert one side's views, and arrange them as a `Call` has its tensors."""
        tensors = {tensor.name: tensor for tensor in self.prototype.tensors}
        return {name: operand_of(tensors[name], [*map(convert, side[name])]) for name in side}

    def _require_own(self, name: str) -> None:
        if name != self.prototype.name:
            host_fail(
                "unsupported",
                f"CANN's own operator {name} is not modelled. "
                f"This folder's operator is {self.prototype.name}.",
            )

    def _views(self, tensors: Sequence[prototype.Tensor], given: Sequence[Any]) -> Views:
        """A hand-written aclnn may leave out the optional tensors at the end."""
        if len(given) > len(tensors):
            if tensors and tensors[-1].kind == "dynamic":
                given = [*given[: len(tensors) - 1], given[len(tensors) - 1 :]]
            else:
                names = ", ".join(each.name for each in tensors)
                message = f"{self.prototype.name}: {len(given)} tensors were given for ({names})"
                raise AclError(PARAM_INVALID, message)
        named = {t.name: given[i] if i < len(given) else None for i, t in enumerate(tensors)}
        return {
            t.name: [
                View.of(each, f"{self.prototype.name}'s {t.name}")
                for each in _as_tensors(t, named)
                if each is not None
            ]
            for t in tensors
        }

    def _specs(self, side: Views) -> dict[str, Any]:
        read = {
            id(v) for t in self.prototype.inputs if t.value_dependent for v in side.get(t.name, ())
        }

        def spec(view: View) -> TensorSpec:
            is_known = id(view) in read and view.storage.place != WORKSPACE
            return TensorSpec(
                view.shape, view.dtype, view.format, _packed(view) if is_known else None
            )

        return self.each(side, spec)

    def _attributes(self, operands: Operands) -> dict[str, Any]:
        """Those left out at the end, or null, keep their defaults.

        CANN also lets a hand-written aclnn leave out a required one that the tiling never reads.
        """
        left_out = self.prototype.attributes[len(operands.attributes) :]
        pairs = zip(self.prototype.attributes, operands.attributes, strict=False)
        given = {each.name: v.tolist() if isinstance(v, np.ndarray) else v for each, v in pairs}
        return given | {each.name: each.python_type() for each in left_out if each.default is None}


def _packed(view: View) -> Array:
    """Return the memory itself if a kernel can take it, and otherwise a copy."""
    return view.array() if view.is_contiguous else view.array().copy()


def _as_tensors(definition: prototype.Tensor, named: Mapping[str, Any]) -> list[Tensor | None]:
    """A scalar or an array becomes a tensor, of the dtype that the definition asks for."""
    given = named[definition.name]
    items = items_of(given)
    if not any(isinstance(each, np.ndarray) for each in items):
        return items
    values, dtype = np.array(given), definition.scalar_dtype
    if isinstance(dtype, str):
        leaders = [each for each in items_of(named.get(dtype)) if isinstance(each, Tensor)]
        dtype = View.of(leaders[0]).dtype if leaders else None
    return [Tensor.on_host(values if dtype is None else converted(values, dtype))]

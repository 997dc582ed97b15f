"""The one call of a CANN folder's operator that `ascot tiling` and `ascot profile` look at."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ascot.base.arrays import Array
from ascot.base.dtypes import FLOATS, DType
from ascot.cann.folder import Call, Folder, Plan, Prototype, Signature, Tensor, TensorSpec
from ascot.cann.folder.calls import items_of, operand_of, signatures_for
from ascot.record.given import Given
from ascot.sim.device import Device


@dataclass(frozen=True)
class FolderCall:
    """What the options say. Its methods run the folder's code, so they are for a worker.

    An optional input is left out unless it has a shape of its own. The values of an input that
    tiling reads are given like an attribute's, and are otherwise ones.
    """

    folder: Folder
    given: Given
    soc: str | None = None
    cores: int | None = None

    def tiling(self) -> tuple[str, dict[str, Any]]:
        """Return a title, and what `tiling --json` prints."""
        device, plan = self._plan()
        outputs = {
            tensor.name: operand_of(
                tensor, [e.shape for e in items_of(plan.call.outputs[tensor.name])]
            )
            for tensor in self.folder.prototype.outputs
        }
        return f"{self._title(plan)} on {device.soc.name}, {device.cores} cores", {
            "tiling_data": self.folder.tiling_fields(plan),
            "blocks": plan.blocks,
            "key": plan.key,
            "workspace_bytes": plan.workspace_bytes,
            "output_shapes": outputs,
        }

    def launch(self) -> str:
        """Launch the kernel on plain data, and return a title."""
        device, plan = self._plan()
        prototype, rng = self.folder.prototype, np.random.default_rng(0)

        def arrays(tensor: Tensor, operand: Any) -> Any:
            return operand_of(tensor, [_plain_data(tensor, e, rng) for e in items_of(operand)])

        inputs = {t.name: arrays(t, plan.call.inputs[t.name]) for t in prototype.inputs}
        outputs = {
            t.name: inputs[t.name] if t.in_place else arrays(t, plan.call.outputs[t.name])
            for t in prototype.outputs
        }
        self.folder.launch(plan, device, inputs, outputs)
        return self._title(plan)

    def _plan(self) -> tuple[Device, Plan]:
        prototype = self.folder.prototype
        device = Device(self.soc or next(iter(prototype.socs), "ascend910b"), cores=self.cores)
        signatures = signatures_for(prototype, device.soc.family)
        return device, self.folder.plan(_call(prototype, signatures, self.given), device)

    def _title(self, plan: Plan) -> str:
        inputs = (
            f"{name} {each.shape} {each.dtype}"
            for name, operand in plan.call.inputs.items()
            for each in items_of(operand)
        )
        return f"{self.folder.prototype.name} of {', '.join(inputs) or 'no input'}"


def _plain_data(tensor: Tensor, spec: TensorSpec, rng: np.random.Generator) -> Array:
    """Positive floats are in most domains, and an integer 1 is a fair index, count or divisor."""
    if tensor.value_dependent and spec.data is not None:
        return spec.data.copy()
    if spec.dtype == np.bool_:
        return np.array(rng.random(spec.shape, np.float32) < 0.5)
    if spec.dtype in FLOATS:
        return np.array(0.1 + 0.8 * rng.random(spec.shape, np.float32), spec.dtype)
    return np.ones(spec.shape, spec.dtype)


def _call(prototype: Prototype, signatures: tuple[Signature, ...], given: Given) -> Call:
    tensors = prototype.tensors
    read = {
        tensor.name: list[float] if dtype in FLOATS else list[int]
        for tensor, dtype in zip(tensors, signatures[0].dtypes, strict=True)
        if tensor.value_dependent
    }
    types = read | {each.name: each.python_type for each in prototype.attributes}
    given = given.for_operator(prototype.name, [each.name for each in tensors], types)
    wanted: dict[int, DType] = {} if given.dtype is None else {0: given.dtype}
    wanted |= {i: given.dtypes[t.name] for i, t in enumerate(tensors) if t.name in given.dtypes}
    # If none fits, the call keeps the dtypes that were asked for, and is refused with the choices.
    fitting = (n for n, s in enumerate(signatures) if wanted.items() <= set(enumerate(s.dtypes)))
    number = next(fitting, None)
    inputs: dict[str, Any] = {}
    outputs: dict[str, Any] = {}
    for i, tensor in enumerate(tensors):
        dtype = wanted.get(i, signatures[number or 0].dtypes[i])
        is_input, shapes = i < len(prototype.inputs), given.shapes.get(tensor.name)
        if tensor.value_dependent and tensor.name in given.attributes:
            values = np.array(given.attributes[tensor.name]).astype(dtype)
            inputs[tensor.name] = [values.reshape(each) for each in shapes or [values.shape]]
            continue
        if shapes is None and is_input and tensor.kind != "optional":
            shape = (1,) if tensor.value_dependent else given.shape
            if shape is None:
                raise ValueError(f"--shape: {prototype.name} needs a shape for {tensor.name}")
            shapes = [shape]
        if shapes is not None:
            blanks = [np.broadcast_to(np.ones((), dtype), each) for each in shapes]
            (inputs if is_input else outputs)[tensor.name] = blanks
    attributes = {a.name: given.attributes.get(a.name) for a in prototype.attributes}
    return Call(inputs, attributes, outputs, number)

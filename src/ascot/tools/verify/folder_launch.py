"""Plans and launches a case of an operator folder. This runs in a worker process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ascot.base.arrays import Array
from ascot.cann.cases.case import FolderCase
from ascot.cann.cases.reference import Reference
from ascot.cann.cases.roles import Roles
from ascot.cann.cases.values import draw_inputs, prefill
from ascot.cann.folder import Call, Folder, Plan, Tensor, TensorSpec
from ascot.cann.folder.calls import items_of, operand_of
from ascot.sim import Device
from ascot.sim.allowing import FOREIGN_CODE, allowing, as_error
from ascot.sim.findings import Finding

# Each tensor's arrays by name: one, several for a list, or none for an absent tensor.
Arrays: TypeAlias = dict[str, list[Array]]


@dataclass(frozen=True)
class Bench:
    """All that a worker needs to run a folder's cases on one SoC."""

    folder: Folder
    soc: str
    roles: Roles
    allow: frozenset[str]
    reference: Reference | None = None

    def device(self, cores: int | None) -> Device:
        return Device(self.soc, cores=cores)

    def plan(self, case: FolderCase, cores: int | None, inputs: Arrays | None = None) -> Plan:
        return self.folder.plan(self.call(case, inputs), self.device(cores))

    def call(self, case: FolderCase, inputs: Arrays | None = None) -> Call:
        """Without `inputs`, values are drawn only if the host code reads some."""
        prototype, typing = self.folder.prototype, case.typing
        if inputs is None and self.roles.constants:
            inputs = draw_inputs(case, self.roles)
        known = case.sample.tensors

        def specs(name: str, shapes: Sequence[Any], arrays: Sequence[Any]) -> list[TensorSpec]:
            layout = typing.formats[name]
            if layout == "ND" and known.get(name):
                layout = known[name][0].format
            pairs = zip(shapes, arrays or [None] * len(shapes), strict=True)
            return [TensorSpec(shape, typing.dtypes[name], layout, data) for shape, data in pairs]

        given = {n: specs(n, each, (inputs or {}).get(n, [])) for n, each in case.shapes.items()}
        outputs = {name: specs(name, each, []) for name, each in case.known_outputs.items()}
        return Call(
            as_arguments(prototype.inputs, given),
            case.attributes,
            as_arguments(prototype.outputs, outputs),
            typing.index,
        )

    def shared_inputs(self, case: FolderCase, plan: Plan) -> dict[str, str]:
        """For each output that is computed in place, the input whose memory it uses."""
        declared = {each.name: each.name for each in self.folder.prototype.outputs if each.in_place}
        inputs, outputs = as_groups(plan.call.inputs), as_groups(plan.call.outputs)

        def sizes(specs: list[TensorSpec]) -> list[tuple[Any, ...]]:
            return [(each.shape, each.dtype) for each in specs]

        return {
            output: name
            for output, name in {**case.sample.aliases, **declared}.items()
            if sizes(inputs.get(name, [])) == sizes(outputs.get(output, []))
        }

    def launch(
        self,
        case: FolderCase,
        plan: Plan,
        cores: int | None,
        inputs: Arrays,
        outputs: Arrays,
        stale_byte: int,
        findings: list[Finding],
    ) -> tuple[Arrays, Arrays]:
        """The outputs and the inputs afterwards. A warning that is not allowed is raised."""
        prototype, device = self.folder.prototype, self.device(cores)
        inputs = {name: [each.copy() for each in group] for name, group in inputs.items()}
        for name in case.sample.prefilled & case.sample.outputs.keys():
            prefill(case.sample, name, outputs[name][0], inputs)
        shared = self.shared_inputs(case, plan)
        outputs = outputs | {output: inputs[name] for output, name in shared.items()}
        tensors = as_arguments(prototype.inputs, inputs), as_arguments(prototype.outputs, outputs)
        try:
            with allowing(self.allow):
                results = self.folder.launch(plan, device, *tensors, stale_byte)
        finally:
            findings += [each for launch in device.launches for each in launch.warnings]
        if warning := next(filter(self._fails, findings), None):
            raise as_error(warning)
        return as_groups(results), {n: g for n, g in inputs.items() if n not in shared.values()}

    def _fails(self, warning: Finding) -> bool:
        """A page may forbid what working operators do. That fails only under `--allow none`."""
        is_tolerated = warning.kind == "invalid-argument" and self.allow >= FOREIGN_CODE
        return not (warning.allowed or is_tolerated)


def as_arguments(tensors: Sequence[Tensor], groups: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    """A list stays one, an absent tensor is None, and any other is itself."""
    return {t.name: operand_of(t, groups[t.name]) for t in tensors if t.name in groups}


def as_groups(arguments: Mapping[str, Any]) -> dict[str, list[Any]]:
    return {name: items_of(value) for name, value in arguments.items()}


def filled(plan: Plan, byte: int) -> Arrays:
    """Outputs in which every byte is this one."""

    def one(spec: TensorSpec) -> Array:
        array = np.empty(spec.shape, spec.dtype)
        array.reshape(-1).view(np.uint8).fill(byte)
        return array

    return {name: [*map(one, group)] for name, group in as_groups(plan.call.outputs).items()}

"""What a new kernel computes until its author writes the real thing, for any dtypes."""

from dataclasses import dataclass

from ascot.asc.registry import ENTRIES
from ascot.sim.soc import ARCH_910B
from ascot.tools.new.prototype import Prototype, Tensor

# The queues of one position have this many buffers between them.
QUEUE_BUFFERS = 8


@dataclass(frozen=True)
class Step:
    """The output is the sum of two or more sources, a copy of one, or zeros."""

    output: Tensor
    sources: tuple[Tensor, ...]
    # Optional inputs, each of which is added where it is given.
    extras: tuple[Tensor, ...] = ()

    @property
    def formula(self) -> str:
        terms = (each.name for each in self.sources + self.extras)
        return f"{self.output.name} = {' + '.join(terms) or 0}"


def loaded_inputs(prototype: Prototype) -> tuple[Tensor, ...]:
    return prototype.inputs[:QUEUE_BUFFERS]


def buffers_per_queue(prototype: Prototype) -> int:
    queues = max(len(prototype.inputs), len(prototype.outputs))
    return 2 if 2 * queues <= QUEUE_BUFFERS else 1


def starter_steps(prototype: Prototype) -> list[Step]:
    steps = []
    for output in prototype.outputs:
        typed = [each for each in loaded_inputs(prototype) if each.dtypes == output.dtypes]
        alike = tuple(each for each in typed if not each.optional)
        if alike and all(ENTRIES["add"].has(ARCH_910B, dtype.name) for dtype in output.dtypes):
            extras = tuple(each for each in typed if each.optional)
            steps.append(Step(output, alike * 2 if len(alike) == 1 else alike, extras))
        else:
            steps.append(Step(output, alike[:1]))
    return steps

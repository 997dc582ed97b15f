"""A slow and obvious checker, to compare the compiled one with.

It keeps every access to every byte, and for each pipe the set of instructions that it knows to have
finished. Elements are int32.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

PIPES = "S", "V", "MTE2", "MTE3"


class Instruction(NamedTuple):
    """Moves each of the elements `sources` to the same one of `targets`, and adds `addend`.

    A memory is "ub" or "gm". With no source, the value is the addend. `filler` gets the value of
    the source element that it is paired with.
    """

    pipe: str
    source: str | None
    sources: list[int]
    target: str | None
    targets: list[int]
    addend: int = 0
    atomic: bool = False
    filler: tuple[tuple[int, int], ...] = ()


class SlowMachine:
    def __init__(self, gm, ub_size, ub_written, blocks, auto_sync):
        self.auto_sync, self.blocks = auto_sync, range(blocks)
        # None stands for an element that was never written.
        self.memories = {("gm", 0): gm.tolist()} | {
            ("ub", block): [1] * ub_written + [None] * (ub_size - ub_written)
            for block in self.blocks
        }
        self.accesses = defaultdict(list)
        self.issued = defaultdict(list)  # each instruction's number, with what came before it
        self.known = defaultdict(set)
        self.count = 0

    @property
    def gm(self):
        return np.array(self.memories["gm", 0], np.int32)

    def _all_of(self, block, pipe):
        return self.known[block, pipe] | {number for number, _ in self.issued[block, pipe]}

    def _wait(self, block, pipe, finished):
        for each in PIPES if pipe == "S" else [pipe]:
            self.known[block, each] = self.known[block, each] | finished

    def event(self, block, first, second):
        self._wait(block, second, self._all_of(block, first))

    def barrier(self, block, pipe):
        for each in PIPES if pipe == "ALL" else [pipe]:
            self.event(block, each, "S" if pipe == "ALL" else pipe)

    def sync_all(self):
        finished = set().union(*(self._all_of(b, pipe) for b in self.blocks for pipe in PIPES))
        for block in self.blocks:
            self._wait(block, "S", finished)

    def _sides(self, block, instruction):
        use = "atomic" if instruction.atomic else "write"
        written = [*instruction.targets, *(target for target, _ in instruction.filler)]
        for name, elements, how in (
            (instruction.source, instruction.sources, "read"),
            (instruction.target, written, use),
        ):
            if name:
                yield (name, block if name == "ub" else 0), elements, how

    def _unordered(self, block, instruction):
        for memory, elements, use in self._sides(block, instruction):
            for byte in (4 * element + i for element in elements for i in range(4)):
                for number, other_block, pipe, other_use in self.accesses[memory, byte]:
                    clashes = use == "write" or use != other_use
                    if clashes and number not in self.known[block, instruction.pipe]:
                        yield number, other_block, pipe

    def faults(self, block, instruction):
        """Return the kinds of all that is wrong with running this now."""
        sides = list(self._sides(block, instruction))
        if any(max(elements) >= len(self.memories[memory]) for memory, elements, _ in sides):
            return {"out-of-bounds"}
        found = set()
        for _, other_block, pipe in self._unordered(block, instruction):
            pair = {pipe, instruction.pipe}
            if other_block != block:
                found.add("gm-race")
            elif not (pair == {"S"} or (self.auto_sync and ("S" in pair or pair == {"V"}))):
                found.add("race")
        leaves_ub = instruction.source == "ub" and instruction.target != "ub"
        if leaves_ub and any(self.memories["ub", block][i] is None for i in instruction.sources):
            found.add("uninitialized")
        return found

    def run(self, block, instruction):
        if instruction.pipe == "S":  # The compiler adds an event for each instruction in the way.
            for awaited, _, pipe in set(self._unordered(block, instruction)):
                for number, before in self.issued[block, pipe]:
                    if pipe != "S" and number <= awaited:
                        self._wait(block, "S", before | {number})
        self.count += 1
        self.issued[block, instruction.pipe].append(
            (self.count, self.known[block, instruction.pipe])
        )
        for memory, elements, use in self._sides(block, instruction):
            for byte in (4 * element + i for element in elements for i in range(4)):
                self.accesses[memory, byte].append((self.count, block, instruction.pipe, use))
        if instruction.target:
            self._move(block, instruction)

    def _move(self, block, instruction):
        def memory(name):
            return self.memories[name, block if name == "ub" else 0]

        source, target = list(memory(instruction.source or "ub")), memory(instruction.target)
        pairs = zip(instruction.targets, instruction.sources or instruction.targets, strict=True)
        for to, start in (*pairs, *instruction.filler):
            value = source[start] if instruction.source else 0
            old = target[to] if instruction.atomic else 0
            target[to] = None if value is None else old + value + instruction.addend

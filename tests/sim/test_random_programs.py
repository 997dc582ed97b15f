"""Seeded random programs, faulty ones included, on the compiled checker and on a slow one."""

import itertools
import random
from collections import Counter

import numpy as np
import pytest
from helpers import kernels
from helpers.kernels import findings
from helpers.slow_machine import PIPES, Instruction, SlowMachine

from ascot import asc

GM, UB, UB_WRITTEN = 128, 160, 128
PROGRAMS, STEPS = 150, 14


def rows(first, count, length, step):
    return [first + row * step + i for row in range(count) for i in range(length)]


def copy(rng):
    ub, gm = 8 * rng.randrange(UB // 8), rng.randrange(GM)
    count, length = rng.choice([1, 1, 2, 3]), rng.choice([1, 5, 8, 8, 16, 19])
    ub_gap, gm_gap, whole = rng.choice([0, 1]), rng.choice([0, 0, 3]), -(-length // 8) * 8
    in_ub, in_gm = (
        rows(ub, count, length, whole + 8 * ub_gap),
        rows(gm, count, length, length + gm_gap),
    )
    if rng.random() < 0.5:
        starts = zip(in_ub[::length], in_gm[::length], strict=True)
        filler = tuple((to + i, first) for to, first in starts for i in range(length, whole))
        params = f"Params({count}, {4 * length}, {4 * gm_gap}, {ub_gap})"
        instruction = Instruction("MTE2", "gm", in_gm, "ub", in_ub, filler=filler)
        return instruction, f"asc.data_copy_pad(t[{ub}:], g[{gm}:], {params})"
    params = f"Params({count}, {4 * length}, {ub_gap}, {4 * gm_gap})"
    text = f"asc.data_copy_pad(g[{gm}:], t[{ub}:], {params})"
    if atomic := rng.random() < 0.3:
        text = f"asc.set_atomic_add(asc.int32); {text}; asc.set_atomic_none()"
    return Instruction("MTE3", "ub", in_ub, "gm", in_gm, atomic=atomic), text


def vector(rng):
    lanes, repeats, stride = rng.choice([3, 8, 12]), rng.choice([1, 2, 3]), rng.choice([2, 3])
    dst, src = (8 * rng.randrange(UB // 8) for _ in range(2))
    targets, sources = (rows(first, repeats, lanes, 8 * stride) for first in (dst, src))
    if set(targets) & set(sources):
        src, sources = dst, targets
    params = f"asc.UnaryRepeatParams(1, 1, {stride}, {stride})"
    text = f"asc.adds(t[{dst}:], t[{src}:], 7, {lanes}, {repeats}, {params})"
    return Instruction("V", "ub", sources, "ub", targets, 7), text


def scalar(rng):
    index, value = rng.randrange(UB + 1), rng.randrange(100)
    if rng.random() < 0.5:
        return Instruction("S", "ub", [index], None, []), f"t.get_value({index})"
    return Instruction("S", None, [], "ub", [index], value), f"t.set_value({index}, {value})"


def step(rng, slow, block, may_fail):
    """Return a line of the kernel, with its faults. Most faulty instructions are passed over."""
    while True:
        choice = rng.random()
        if choice < 0.3:
            first, second = rng.sample(PIPES, 2)
            slow.event(block, first, second)
            return f"order(Event.{first}_{second})", set()
        if choice < 0.36:
            slow.barrier(block, pipe := rng.choice([*PIPES[1:], "ALL"]))
            return f"asc.pipe_barrier(asc.PipeID.PIPE_{pipe})", set()
        instruction, text = rng.choice([copy, copy, vector, scalar])(rng)
        faults = slow.faults(block, instruction)
        if not faults:
            slow.run(block, instruction)
        if not faults or may_fail in faults:
            return text, faults


def program(rng, slow):
    """Return a kernel's lines. If there are faults, the last line has them."""
    lines = [
        "def kernel(x):",
        f" g, t, block = gm(x), ub({UB}, 0, asc.int32), asc.get_block_idx()",
        f" asc.duplicate(t, 1, {UB_WRITTEN}); fence()",
    ]
    wanted = rng.choice([None, "race", "race", "gm-race", "uninitialized", "out-of-bounds"])
    for phase in range(3):
        if phase:
            slow.sync_all()
            lines.append(" asc.sync_all()")
        for block, _ in itertools.product(slow.blocks, range(rng.randrange(STEPS))):
            text, faults = step(rng, slow, block, wanted if rng.random() < 0.3 else None)
            lines.append(f" if block == {block}: {text}")
            if faults:
                return lines, faults
    return lines, set()


@pytest.mark.parametrize("auto_sync", [True, False])
def test_the_compiled_checker_agrees_with_the_slow_one(auto_sync):
    outcomes = Counter()
    for seed in range(PROGRAMS):
        rng, x = random.Random(seed), np.arange(GM, dtype=np.int32)
        slow = SlowMachine(x, UB, UB_WRITTEN, rng.choice([1, 2, 3]), auto_sync)
        lines, faults = program(rng, slow)
        names = vars(kernels) | {"Params": asc.DataCopyExtParams}
        exec(compile("\n".join(lines), f"seed {seed}", "exec"), names)
        found = findings(names["kernel"], x, blocks=len(slow.blocks), auto_sync=auto_sync)
        context = "\n".join([*lines, *map(str, found)])
        assert [each.line for each in found] == ([len(lines)] if faults else []), context
        assert found[0].kind in faults if faults else np.array_equal(x, slow.gm), context
        outcomes[found[0].kind if found else "clean"] += 1
    assert len(outcomes) == 5
    assert min(outcomes.values()) >= 5

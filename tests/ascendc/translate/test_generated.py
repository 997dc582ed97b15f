"""Seeded random scalar programs, run as Python and as their export."""

import random

import numpy as np
import pytest
from helpers.both_ways import Kernels, import_text

NAMES = ["a", "b", "c", "d", "i"]
PRELUDE = """
from ascot import asc

LIMIT = 1009

class Cell(asc.Struct):
    n = asc.Field(asc.uint32)

def stir(cell, k):
    cell.n = (cell.n * 7 + k) % LIMIT
    return cell.n - 500

def mix(p, q):
    if p > q:
        return p - 2 * q
    return q // 3
"""


class Generator:
    """Variables stay below 2^10 and expressions are three deep, so nothing leaves int64."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = 0

    def expression(self, depth=3, effects=True):
        pick = self.random.choice
        if depth == 0 or self.random.random() < 0.15:
            return pick([*NAMES, *NAMES, "cell.n", "LIMIT", str(self.random.randint(-9, 9))])
        # Effects may not hide in an operand that is only sometimes evaluated.
        x, y = (self.expression(depth - 1, effects) for _ in range(2))
        p, q = (self.expression(depth - 1, False) for _ in range(2))
        relation, other = (pick(["<", "<=", "==", "!=", ">", ">="]) for _ in range(2))
        forms = [
            f"({x} {pick('+-&|^')} {y})",
            f"({x} {pick('+-')} {y} * {pick(NAMES)})",
            f"({x} {pick(['//', '%'])} ({y} or -3))",
            f"({x} {pick(['//', '%'])} {self.random.randint(1, 9)})",
            f"({x} % 3 == 0)",
            f"({x} << ({y} & 7))",
            f"({x} >> abs({y}))",
            f"({x} {relation} {y})",
            f"({x} {relation} {y} {other} {p})",
            f"({x} {pick(['and', 'or'])} {p})",
            f"({p} if {x} else {q})",
            f"({pick(['-', '~', 'not '])}int({x}))",
            f"{pick(['min', 'max', 'mix'])}({x}, {y})",
            f"mix(q={x}, p={y})",
        ]
        return pick(forms + [f"stir(cell, {x})"] * 3 * effects)

    def value(self):
        return f"{self.expression()} % {self.random.choice(['LIMIT', '-LIMIT'])}"

    def block(self, depth, in_loop):
        count = self.random.randint(2, 4)
        return [f"    {line}" for _ in range(count) for line in self.statement(depth, in_loop)]

    def statement(self, depth, in_loop):
        pick = self.random.choice
        first, second = self.random.sample(NAMES, 2)
        kind = pick(["set", "update", "swap", "leave", *["if", "for", "while"] * (depth > 0)])
        if kind == "update":
            return [f"{first} {pick('+-^')}= {self.expression()}", f"{first} %= -LIMIT"]
        if kind == "swap":
            return [f"{first}, {second} = {second}, {self.value()}"]
        if kind == "leave" and in_loop:
            return [f"if {self.expression(2)}:", f"    {pick(['break', 'continue'])}"]
        if kind == "if":
            heads = [f"if {self.expression()}:", f"elif {self.expression(2)}:", "else:"]
            used = heads[: self.random.randint(1, 3)]
            return [line for head in used for line in [head, *self.block(depth - 1, in_loop)]]
        if kind == "for":
            step = pick(["1", "2", "-1", f"{second} % 5 - 2 or 1"])
            head = f"for {first} in range({self.expression(1)} % 4, {pick(NAMES)} % 9 - 2, {step}):"
            return [head, *self.block(depth - 1, True)]
        if kind == "while":
            self.counters += 1
            turns = f"turns{self.counters}"
            head = [f"{turns} = 0", f"while {self.expression(2)} and {turns} < 4:"]
            return [*head, f"    {turns} += 1", *self.block(depth - 1, True)]
        return [f"{first} = {self.value()}"]

    def kernel(self, name):
        head = ["gm = asc.GlobalTensor()", "gm.set_global_buffer(out)", "cell = Cell(n=1)"]
        head += ["c, d, i = 3, a, 0"]
        tail = [f"gm.set_value({n}, {each})" for n, each in enumerate([*NAMES, "cell.n"])]
        body = [f"    {line}" for line in head] + self.block(2, False) + self.block(2, False)
        return "\n".join([f"def {name}(out, a, b):", *body, *(f"    {line}" for line in tail)])


@pytest.mark.parametrize(
    "seeds", [range(25), pytest.param(range(25, 175), marks=pytest.mark.slow)], ids=str
)
def test_generated_programs_agree(seeds, tmp_path):
    programs = {f"program{seed}": Generator(seed).kernel(f"program{seed}") for seed in seeds}
    module = import_text(tmp_path / "programs.py", "\n\n".join([PRELUDE, *programs.values()]))
    kernels, out = Kernels(), np.zeros(6, np.int64)
    for name in programs:
        kernels.add(getattr(module, name), out, 0, 0)
    kernels.compile(tmp_path / "programs.cpp")
    inputs = [(0, 0), (1, -1), *np.random.default_rng(0).integers(-999, 999, (6, 2)).tolist()]
    results = {
        tuple(kernels.run(number, out, a, b)[0]) for number in range(len(seeds)) for a, b in inputs
    }
    assert len(results) > 3 * len(seeds)

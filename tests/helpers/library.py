"""One table of library calls, each run in Python for its values and then as its export in C++."""

import re
from typing import NamedTuple

import numpy as np
from helpers.both_ways import Kernels, import_text

from ascot import asc, sim

_ADDRESSES_APART = 8192
_FENCE = "asc.pipe_barrier(asc.PipeID.PIPE_ALL)"
_FILLER = 7
# Half a unit in the last place is lost when a result is rounded.
_TOLERANCES = {"float16": 1e-3, "bfloat16": 8e-3, "float32": 2e-6}


class Gives(NamedTuple):
    """An output's expected values. `start` is what it holds before, if it is an input too."""

    values: object
    dtype: object = np.float32
    start: object = None
    tolerance: float = 0


def _in_blocks(array):
    flat = np.asarray(array).ravel()
    return np.append(flat, np.full(-flat.nbytes % 32 // flat.itemsize, _FILLER, flat.dtype))


def _argument(operand):
    if not isinstance(operand, Gives):
        return operand if isinstance(operand, asc.Struct) else _in_blocks(operand)
    start = np.full(np.size(operand.values), _FILLER) if operand.start is None else operand.start
    return _in_blocks(np.asarray(start).astype(operand.dtype))


class Case(NamedTuple):
    call: str
    soc: str
    operands: dict

    @property
    def arguments(self):
        return [_argument(each) for each in self.operands.values()]

    def source(self, name):
        """A kernel that loads each array, makes the call and stores each output."""
        before, after, parameters = [], [], []
        for place, (key, given) in enumerate(zip(self.operands, self.arguments, strict=True)):
            if isinstance(given, asc.Struct):
                parameters.append(key)
                continue
            parameters.append(f"{key}_address")
            where = f"asc.TPosition.VECCALC, {place * _ADDRESSES_APART}, {given.size}"
            before += [
                f"{key}_gm = asc.GlobalTensor()",
                f"{key}_gm.set_global_buffer({key}_address)",
                f"{key} = asc.LocalTensor({key}_address.dtype, {where})",
                f"asc.data_copy({key}, {key}_gm, {given.size})",
            ]
            if isinstance(self.operands[key], Gives):
                after.append(f"asc.data_copy({key}_gm, {key}, {given.size})")
        lines = [*before, _FENCE, f"adv.{self.call}", _FENCE, *after]
        return "\n    ".join([f"def {name}({', '.join(parameters)}):", *lines])


class Cases:
    def __init__(self):
        self.cases = []

    def add(self, call, soc="ascend910b", **operands):
        """`call` is written without `adv.`, and uses the operands by their names."""
        self.cases.append(Case(call, soc, operands))

    @property
    def ids(self):
        return [f"{re.split('[(]', case.call)[0]}-{n}" for n, case in enumerate(self.cases)]

    def kernels(self, folder):
        texts = [case.source(f"case_{n}") for n, case in enumerate(self.cases)]
        text = "\n\n".join(["from ascot import asc\nfrom ascot.asc import adv", *texts])
        module, kernels = import_text(folder / "cases.py", text), Kernels()
        for number, case in enumerate(self.cases):
            kernels.add(getattr(module, f"case_{number}"), *case.arguments, soc=case.soc)
        return kernels

    def check(self, kernels, number):
        """Run one case in Python, and compare its outputs with what it should give."""
        case = self.cases[number]
        arguments = case.arguments
        with sim.Device(case.soc):
            assert kernels.calls[number][0][1](*arguments).warnings == []
        for (name, wanted), found in zip(case.operands.items(), arguments, strict=True):
            if isinstance(wanted, Gives):
                expected = np.asarray(wanted.values).ravel()
                tolerance = wanted.tolerance or _TOLERANCES.get(found.dtype.name, 0)
                found = found[: expected.size].astype(np.float64 if tolerance else found.dtype)
                np.testing.assert_allclose(found, expected, tolerance, tolerance / 4, err_msg=name)

"""Register kernels beside their twins on tensors in UB: python benchmarks/registers.py"""

import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np

from ascot import ascendc, sim

CORES, WORDS, TILE, ROUNDS = 8, 2**20, 4096, 7
ROW = 512


def softmax(x, _):
    powers = np.exp(x.reshape(-1, ROW))
    return (powers / powers.sum(axis=1, keepdims=True)).ravel()


# In the order of the kernel's Formula.
FORMULAS = [
    ("add", np.float32, np.add),
    ("GELU", np.float32, lambda x, _: x / (1 + np.exp(-1.595769 * (x + 0.044715 * x**3)))),
    ("scale through float32", np.float16, lambda x, _: x * np.float32(-1.595769)),
    ("compare and select", np.float32, np.maximum),
    (f"softmax of rows of {ROW}", np.float32, softmax),
    ("round through int32", np.float32, lambda x, _: np.rint(x)),
    (
        "reverse each tile by a gather",
        np.float32,
        lambda x, _: x.reshape(-1, TILE)[:, ::-1].ravel(),
    ),
]


def seconds(call):
    return timeit.timeit(call, number=1, timer=time.process_time)


def compare(kernel, number):
    label, dtype, reference = FORMULAS[number]
    count = WORDS * 4 // np.dtype(dtype).itemsize
    x, y = np.random.default_rng(0).standard_normal((2, count), np.float32).astype(dtype)
    outputs = np.zeros((2, count), dtype)
    launches = [
        partial(kernel[CORES], x, y, z, WORDS, TILE, number, on_registers)
        for z, on_registers in zip(outputs, (True, False), strict=True)
    ]
    rounds = [[seconds(launch) for launch in launches] for _ in range(ROUNDS)]
    registers, tensors = np.min(rounds, axis=0)
    assert np.allclose(outputs, reference(x, y), rtol=1e-3, atol=1e-6)
    print(
        f"{label}, {np.dtype(dtype)}: registers {registers * 1e3:.1f} ms, "
        f"tensors {tensors * 1e3:.1f} ms, {registers / tensors:.2f}x"
    )


if __name__ == "__main__":
    with sim.Device("ascend950"):
        module = ascendc.load(Path(__file__).with_suffix(".cpp"))
        for number in range(len(FORMULAS)):
            compare(module.run, number)

"""The Ascend kernels beside their baselines, in modelled cycles on a 910B.

python benchmarks/ascend_kernels.py [sign] [select_with_bytes_mask] [masked_scatter]
"""

import sys

import numpy as np
from ascend_baselines import copy_only, tbe_sign

import ascot
from ascot import sim
from ascot.base.dtypes import parse_dtype
from ascot.record.variants import with_variant
from ascot.record.workload import random_mask, random_values
from ascot.runtime.simulated import run_on_device

ELEMENTS = 2**22
BASELINE_TILES = (2048, 4096, 6144, 8192, 9216, 12288, 16384, 24576)


def ours(name, *inputs, like, variant=None):
    """The cycles of an operator's kernel, whose result must be the reference's."""
    operator, out = with_variant(ascot.get_operator(name), variant), np.zeros_like(like)
    run_on_device(operator, device := sim.Device("ascend910b"), *inputs, out)
    (launch,) = device.launches
    assert out.tobytes() == operator.reference(*inputs).tobytes() and not launch.warnings
    return launch.cycles


def best(kernel, *inputs, expected):
    """A baseline's fewest cycles, over the tile sizes that fit."""
    cycles = []
    for tile in BASELINE_TILES:
        out = np.zeros_like(expected)
        try:
            with sim.Device("ascend910b") as device:
                cycles.append(kernel[device.cores](*inputs, out, out.size, tile).cycles)
        except sim.KernelError as error:
            assert error.kind == "ub-overflow", error
            break
        assert out.tobytes() == expected.tobytes()
    return min(cycles)


def report(work, cycles, baseline, theirs):
    print(f"{work:<38} {cycles:>8,}  {baseline:<16} {theirs:>10,} {cycles / theirs:>8.3f}")


def sign():
    for dtype in map(parse_dtype, ("float16", "bfloat16", "float32", "int32")):
        x = random_values((ELEMENTS,), dtype)
        cycles = ours("sign", x, like=x)
        report(f"Sign {dtype}", cycles, "TBE's sequence", best(tbe_sign, x, expected=ascot.sign(x)))
        report(f"Sign {dtype}", cycles, "copy only", best(copy_only, x, None, expected=x))


def select_with_bytes_mask():
    for dtype, mask_dtype in (("float16", "bool"), ("float32", "bool"), ("float16", "int32")):
        x = random_values((ELEMENTS,), np.dtype(dtype))
        mask = random_mask(x.shape).astype(mask_dtype)
        cycles = ours("select_with_bytes_mask", x, np.zeros((), dtype), mask, like=x)
        copying = best(copy_only, x, mask, expected=x)
        report(f"Select {dtype}, {mask_dtype} mask", cycles, "copy only", copying)


def masked_scatter():
    # An image's embeddings replace a run of rows.
    rows = np.zeros((ELEMENTS // 4096, 4096), bool)
    rows[200:776] = True
    masks = {"random": random_mask((ELEMENTS,)), "rows": rows}
    dtypes = ("float32", "float16", "int8", "int64")
    for dtype, kind in [*((dtype, "random") for dtype in dtypes), ("bfloat16", "rows")]:
        mask = masks[kind]
        x = random_values(mask.shape, parse_dtype(dtype))
        updates = random_values((np.count_nonzero(mask),), x.dtype, seed=2)
        fast, spec = (
            ours("masked_scatter", x, mask, updates, like=x, variant=variant)
            for variant in ("fast", "spec")
        )
        report(f"MaskedScatter {dtype}, {kind}, fast", fast, "spec", spec)


if __name__ == "__main__":
    groups = {group.__name__: group for group in (sign, select_with_bytes_mask, masked_scatter)}
    print(f"{'2^22 elements; modelled cycles':<38} {'ours':>8}  {'baseline':<27} {'ratio':>8}")
    for name in sys.argv[1:] or groups:
        groups[name]()

"""Run an Ascend C kernel that has a race, print the report, and run the corrected kernel."""

from pathlib import Path

import numpy as np

from ascot import ascendc, sim

source = Path(__file__).with_name("add.cpp")
x, y = np.random.default_rng(0).random((2, 8192)).astype(np.float16)
z = np.zeros_like(x)

try:
    ascendc.load(source).add_custom[8](x, y, z, x.size)
except sim.KernelError as error:
    print(error)

launch = ascendc.load(source, defines={"FIXED": 1}).add_custom[8](x, y, z, x.size)
print(f"\nFixed: z == x + y is {np.array_equal(z, x + y)}, with {len(launch.warnings)} warnings.")

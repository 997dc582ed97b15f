"""Tables of register statements, compiled together into one kernel for the 950."""

import zlib
from pathlib import Path
from typing import NamedTuple

import ml_dtypes
import numpy as np

from ascot import ascendc, sim

HARNESS = Path(__file__).parents[1] / "ascendc" / "kernels" / "registers.h"
BYTES, FILLER = 2048, 0x5A
DTYPES = {
    **{f"{u}int{n}_t": np.dtype(f"{u}int{n}") for u in ("", "u") for n in (8, 16, 32, 64)},
    "half": np.dtype(np.float16),
    "bfloat16_t": np.dtype(ml_dtypes.bfloat16),
    "float": np.dtype(np.float32),
    "complex64": np.dtype(np.complex64),
    "fp8_e4m3fn_t": np.dtype(ml_dtypes.float8_e4m3fn),
    "fp8_e5m2_t": np.dtype(ml_dtypes.float8_e5m2),
}


class Case(NamedTuple):
    """Statements on the registers of GIVEN. A type that ends in "*2" has two registers."""

    type: str
    code: str

    def function(self, number):
        trait = "RegTraitNumTwo" if self.type.endswith("*2") else "RegTraitNumOne"
        given = f"GIVEN({self.type.removesuffix('*2')}, {trait})"
        head = f"__simd_vf__ void case{number}(__ubuf__ uint8_t* xs, uint8_t* ys, uint8_t* zs)"
        return f"{head} {{ {given};\n{self.code};\n}}"


class Given:
    """A case's inputs, under the names that they have in the kernel."""

    def __init__(self, case):
        self.dtype = dtype = DTYPES[case.type.removesuffix("*2")]
        self.count = count = (512 if case.type.endswith("*2") else 256) // dtype.itemsize
        random = np.random.default_rng(zlib.crc32(case.code.encode()))
        self.x, self.y = (_draw(random, dtype) for _ in range(2))
        flags = self.y.view(np.uint8)[1024:1088]
        flags[:] = random.integers(256, size=64)
        self.bits, self.other_bits = np.unpackbits(flags, bitorder="little").reshape(2, 256) > 0
        self.a, self.b = self.x[:count], self.y[:count]
        self.old = self.x[512 // dtype.itemsize :][:count]
        self.some = self.bits[:: 256 // count]
        self.z = np.full(BYTES, FILLER, np.uint8).view(dtype)


def _draw(random, dtype):
    if dtype.kind in "iu":
        return random.integers(256, size=BYTES, dtype=np.uint8).view(dtype)
    real, imaginary = random.normal(0, 3, (2, BYTES // dtype.itemsize))
    return (real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)


class Program:
    def __init__(self, folder, cases):
        self.cases = list(cases)
        self.path = folder / "cases.cpp"
        functions = "\n".join(case.function(i) for i, case in enumerate(self.cases))
        table = ", ".join(f"case{i}" for i in range(len(self.cases)))
        self.path.write_text(
            f'#include "{HARNESS}"\n{functions}\nFunction* const kFunctions[] = {{{table}}};\n'
        )
        with sim.Device("ascend950"):
            self.module = ascendc.load(self.path)

    def run(self, case, given, allow=()):
        """Return the bytes of z afterwards, and keep the launch."""
        z = given.z.copy().view(np.uint8)
        with sim.Device("ascend950", allow=allow):
            arrays = given.x.view(np.uint8), given.y.view(np.uint8), z
            self.launch = self.module.run[1](*arrays, self.cases.index(case))
        return z


def assert_starts_with(z, expected):
    """Check that z holds `expected` bit for bit, and that nothing after it has changed."""
    expected = np.ascontiguousarray(expected).ravel()
    found, bits = z[: expected.nbytes].view(expected.dtype), f"u{expected.itemsize}"
    same = found.view(bits) == expected.view(bits)
    if expected.dtype.kind not in "iu":
        same |= (found != found) & (expected != expected)
    assert same.all(), (np.flatnonzero(~same)[:4], found[~same][:4], expected[~same][:4])
    assert (z[expected.nbytes :] == FILLER).all()

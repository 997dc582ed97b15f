"""What doubled takes and what it computes."""

from pathlib import Path

from ascot import Operator

from . import example, tiling


def reference(x):
    """The plain NumPy definition, which `ascot verify` holds the kernel to."""
    # A stand-in: write the real computation here and in kernel.cpp.
    return x + x


OPERATOR = Operator(
    name="doubled",
    inputs=["x"],
    outputs=["out"],
    dtypes={"ascend910b": ["float16", "float32"]},
    reference=reference,
    example=example.arguments,
    tiling=tiling.doubled_tiling,
    kernel=Path(__file__).with_name("kernel.cpp"),
)

"""What scaled_sum takes and what it computes."""

from ascot import Operator

from . import example, kernel, tiling


def reference(a, b, index, axis, scale):
    """The plain NumPy definition, which `ascot verify` holds the kernel to."""
    # A stand-in: write the real computation here and in kernel.py.
    return a + b, index


def cases(case):
    """One generated case's arguments. List more values for each attribute to try."""
    special = case.choose([False, False, True])  # inf, NaN and zeros too
    return {
        "a": case.numbers(dtype=case.dtypes["a"], special=special),
        "b": case.numbers(dtype=case.dtypes["b"], special=special),
        "index": case.numbers(dtype=case.dtypes["index"], special=special),
        "axis": case.choose([1]),
        "scale": case.choose([0.5]),
    }


OPERATOR = Operator(
    name="scaled_sum",
    inputs=["a", "b", "index"],
    attributes={
        "axis": int,
        "scale": 0.5,
    },
    outputs=["total", "kept"],
    dtypes={
        "ascend910b": [
            # a, b, index, total, kept
            ("float16", "float16", "int64", "float16", "int64"),
            ("float32", "float32", "int32", "float32", "int32"),
        ]
    },
    reference=reference,
    cases=cases,
    example=example.arguments,
    tiling=tiling.scaled_sum_tiling,
    kernel=kernel.scaled_sum,
)

"""Each Ascend C name reaches the right instruction, with its arguments in the right places."""

import operator

import ml_dtypes
import numpy as np
import pytest

from ascot import asc, sim
from ascot.asc.adv.host.declaration import HOST_FUNCTIONS
from ascot.ascendc import names

F32 = np.float32
LANEWISE = {
    "Add": (F32, np.add),
    "Sub": (F32, np.subtract),
    "Mul": (F32, np.multiply),
    "Div": (F32, np.divide),
    "Max": (F32, np.maximum),
    "Min": (F32, np.minimum),
    "And": (np.uint16, np.bitwise_and),
    "Or": (np.uint16, np.bitwise_or),
    "Adds": (np.float16, lambda a, b: a + 1.5),
    "Muls": (F32, lambda a, b: a * -2),
    "Maxs": (np.int16, lambda a, b: np.maximum(a, -3)),
    "Mins": (np.int32, lambda a, b: np.minimum(a, -3)),
    "LeakyRelu": (F32, lambda a, b: np.where(a < 0, a / 4, a)),
    "ShiftLeft": (np.uint16, lambda a, b: a << 3),
    "ShiftRight": (np.int32, lambda a, b: a >> 2),
    "Abs": (F32, lambda a, b: abs(a)),
    "Exp": (F32, lambda a, b: np.exp(a)),
    "Ln": (F32, lambda a, b: np.log(b)),
    "Sqrt": (F32, lambda a, b: np.sqrt(b)),
    "Rsqrt": (F32, lambda a, b: b**-0.5),
    "Reciprocal": (F32, lambda a, b: 1 / b),
    "Relu": (F32, lambda a, b: np.maximum(a, 0)),
    "Not": (np.uint16, lambda a, b: ~a),
}
THIRDS = np.arange(64).reshape(2, 32)[:, :16].ravel() % 3 == 0

# kernel -> what it writes to d, as {first index: values}, given the old d and the sources
OTHERS = {
    "strides": lambda d, a, b: {
        0: a[:16] + np.r_[b[:8], b[16:24]],
        128: a[:16] + np.r_[b[64:72], b[80:88]],
    },
    "axpy": lambda d, a, b: {0: d + 2 * a},
    "cast": lambda d, a, b: {0: np.floor(a[:64]), 64: np.ceil(a[:64])},
    "compare_and_select": lambda d, a, b: {0: np.minimum(a, b)},
    "compare_and_select_scalars": lambda d, a, b: {
        0: np.where(a >= 1, a, -1)[:128],
        128: np.where(a <= 1, a, 9)[:128],
    },
    "fills": lambda d, a, b: {0: [7] * 10, 64: [8] * 3, 128: [8] * 3, 192: np.arange(5, 69)},
    "brcb": lambda d, a, b: {0: a[:32].repeat(8)},
    "transpose": lambda d, a, b: {0: a[:256].reshape(16, 16).T.ravel()},
    "copies": lambda d, a, b: {0: a[:64], 64: a[:8], 72: a[16:24], 128: np.tile(b[:64], 2)},
    "padded_copies": lambda d, a, b: {0: [0.5, *a[:3], *[0.5] * 5, *a[4:7], *[0.5] * 4]},
    "gather": lambda d, a, b: {0: a[1:128:2], 64: b[:16:2]},
    "gather_mask": lambda d, a, b: {0: a[1:128:2], 64: a[:64:32], 254: [2, 64]},
    "whole_reductions": lambda d, a, b: {
        0: a.reshape(4, 64).sum(1),
        8: [a[:64].max(), np.uint32(a[:64].argmax()).view(F32)],
        16: a.reshape(4, 64).min(1),
        24: a[:64].reshape(8, 8).sum(1),
        32: b.reshape(4, 64).sum(1),
    },
    "reductions": lambda d, a, b: {
        0: [a[:200].sum()],
        8: [a[:128].sum()],
        16: [a[:200].max(), np.uint32(a[:200].argmax()).view(F32)],
        24: [a[:128].min()],
    },
    "sign": lambda d, a, b: {0: np.tile(np.sign(a[:64]), 2), 128: [1] * 128},
    "select_with_bytes_mask": lambda d, a, b: {
        0: np.where(THIRDS, 5, a[:32]),
        32: np.where(THIRDS, a[:32], 5),
    },
    "philox": lambda d, a, b: {0: [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]},
    "elements": lambda d, a, b: {0: [a[1], d[0], d[2] + 4, 2, 768 + 4 * 506], 9: [a[10] * b[0]]},
    "half_elements": lambda d, a, b: {0: [(a[0] + a[1]) * 2, a[2] / 4, a[3], -a[4]]},
}
DTYPES = {"transpose": np.float16, "half_elements": np.float16, "philox": np.uint32}


@pytest.fixture
def module(kernels):
    return kernels("instructions.cpp")


def run(module, name, dtype):
    """Return the three tensors before the kernel, and the first one after."""
    quarters = np.random.default_rng(0).integers(-40, 40, (3, 1024 // np.dtype(dtype).itemsize))
    quarters[2] = abs(quarters[2]) + 1
    before = (quarters / 4 if np.dtype(dtype).kind == "f" else quarters).astype(dtype)
    after = before.copy()
    with sim.Device("ascend950" if name == "philox" else "ascend910b"):
        assert getattr(module, name)[1](after).warnings == []
    return before, after[0]


@pytest.mark.parametrize("name", LANEWISE)
def test_both_forms_of_a_lanewise_instruction(module, name):
    dtype, formula = LANEWISE[name]
    width = 256 // np.dtype(dtype).itemsize
    masked = [0, 2, 5, width, width + 2, width + 5]
    for form, lanes in {"count": slice(100), "repeats": masked}.items():
        (expected, a, b), result = run(module, f"{name}_{form}", dtype)
        expected[lanes] = formula(a, b)[lanes]
        np.testing.assert_allclose(result, expected, rtol=1e-6)


@pytest.mark.parametrize("name", OTHERS)
def test_other_instruction(module, name):
    before, result = run(module, name, DTYPES.get(name, F32))
    expected = before[0].copy()
    for start, values in OTHERS[name](*before).items():
        expected[start : start + len(values)] = values
    np.testing.assert_array_equal(result, expected)


def test_queue_and_pipe_calls(module):
    out = np.full(10, -1, np.int32)
    module.queue_calls[1](out)
    assert out.tolist() == [False, True, False, 1, 5, 64 + 32, 0, 1, 0, 0]


def test_printing(module, capsys):
    run(module, "printing", F32)
    first, second, dump, with_shape = capsys.readouterr().out.splitlines()
    assert (first, second) == (f"core -1 7 {2**64 - 1} 1.50 0.500000", "plain")
    assert "42" in dump
    assert with_shape == dump
    assert "[1.5 -2.0]" in dump


def test_16_bit_floats_widen_exactly(module):
    bits = np.arange(2**16, dtype=np.uint16)
    halves, brains = bits.view(np.float16), bits.view(ml_dtypes.bfloat16)
    wide = np.empty((2, bits.size), F32)
    module.widen[1](halves, brains, wide, bits.size)
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(wide, [halves.astype(F32), brains.astype(F32)])


def test_16_bit_floats_round_to_nearest_even(module):
    # Every float32 whose low 12 bits are 0 holds each tie of both types; add their neighbours.
    bits = (np.arange(2**20, dtype=np.uint32) << 12) + np.array([[0], [1], [0xFFF]], np.uint32)
    values = bits.view(F32)[~np.isnan(bits.view(F32))]
    values = np.append(values, F32("nan"))
    results = np.empty(values.size, np.float16), np.empty(values.size, ml_dtypes.bfloat16)
    module.round_to_16_bits[1](values.astype(np.float64), *results, values.size)
    for result in results:
        with np.errstate(over="ignore"):
            assert result.tobytes() == values.astype(result.dtype).tobytes()


def test_scalars_keep_their_bits(module):
    bits = np.array([0x7C01, 0xFE55, 0x7F81, 0xFFC3, 0x8000, 0x0001], np.uint16)
    moved = np.zeros((2, bits.size), np.uint16)
    module.move_by_scalars[1](bits, moved, bits.size)
    assert (moved == bits).all()


def test_the_name_table_covers_the_kernel_api():
    python_only = {"jit", "number"}
    public = [*asc.__all__, *(f"adv.{name}" for name in asc.adv.__all__)]
    values = {name: operator.attrgetter(name)(asc) for name in public}
    functions = {name for name, value in values.items() if type(value) is type(run)}
    on_the_host = {f"adv.{each.function.__name__}" for each in HOST_FUNCTIONS}
    declared = {entry.function for entry in names.ENTRIES.values()}
    assert [n for n in functions - python_only - on_the_host if values[n] not in declared] == []

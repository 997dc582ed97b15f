"""Known answers from TensorFlow, Huawei's API reference and Random123."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from helpers.bits import assert_same_bits

import ascot
from ascot.base.cpu import INSTRUCTION_SETS, instruction_set

VECTORS = Path(__file__).parent / "vectors"
UNIFORM = json.loads((VECTORS / "uniform.json").read_text())["cases"]


@pytest.fixture(params=["reference", *INSTRUCTION_SETS])
def backend(request):
    if request.param == "reference":
        yield "reference"
    else:
        with instruction_set(request.param):
            yield "cpu"


@pytest.mark.parametrize("case", UNIFORM, ids=lambda case: f"{case['n']}-{case['dtype']}")
def test_uniform_equals_tensorflow(case, backend):
    values = ascot.stateless_random_uniform(
        case["n"], case["seed"], case["offset"], dtype=case["dtype"], backend=backend
    )
    first = values[:8].view(f"u{values.itemsize}")
    assert first.tolist() == [int(bits, 16) for bits in case["first_bits"]]
    assert hashlib.sha256(values.tobytes()).hexdigest() == case["sha256"]


@pytest.mark.parametrize(
    ("seed", "offset", "words"),
    [
        (2**64 - 1, 2**128 - 1, [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
        (
            0x299F31D0_A4093822,
            0x03707344_13198A2E_85A308D3_243F6A88,
            [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
        ),
    ],
)
def test_uniform_uses_all_of_the_counter_as_random123_does(seed, offset, words, backend):
    values = ascot.stateless_random_uniform(4, seed, offset, backend=backend)
    assert values.tolist() == [(word & 0x7FFFFF) / 2**23 for word in words]


def test_select_equals_the_worked_example(backend):
    example = json.loads((VECTORS / "select.json").read_text())
    src0, mask = np.array(example["src0"], np.float16), np.array(example["mask"], bool)
    result = ascot.select_with_bytes_mask(src0, example["src1"], mask, backend=backend)
    assert_same_bits(result, np.array(example["dst"], np.float16))


def test_scatter_equals_the_specified_example(backend):
    x = np.arange(1, 9, dtype=np.float32)
    result = ascot.masked_scatter(x, [1, 0] * 4, [10, 20, 30, 40], backend=backend)
    assert_same_bits(result, np.float32([10, 2, 20, 4, 30, 6, 40, 8]))

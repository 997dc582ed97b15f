import numpy as np
import pytest
import torch
from helpers.bits import assert_same_bits, small_thresholds

from ascot import stateless_random_uniform as uniform
from ascot.base.dtypes import BFLOAT16
from ascot.ops.stateless_random_uniform.definition import to_uniform


@pytest.mark.parametrize(("dtype", "bits"), [("float32", 23), ("float16", 10), ("bfloat16", 7)])
def test_the_largest_word_stays_below_one(dtype, bits):
    assert float(to_uniform(np.uint64([0xFFFFFFFF]), np.dtype(dtype))[0]) == 1 - 2.0**-bits


def test_bfloat16_takes_128_values_evenly():
    values, counts = np.unique(uniform(2**18, 1, dtype="bf16").astype("f8"), return_counts=True)
    assert values.tolist() == [k / 128 for k in range(128)]
    assert abs(counts - 2048).max() < 5 * 2048**0.5


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_a_shorter_draw_is_a_prefix_at_any_thread_count(threads):
    expected = uniform(40_961, 3, backend="reference")
    with small_thresholds(threads):
        assert_same_bits(uniform(40_961, 3), expected)
        assert_same_bits(uniform(40_960, 3), expected[:-1])


@pytest.mark.parametrize("offset", [0, 2**32 - 1, 2**64 - 1, 2**128 - 1])
def test_the_next_offset_is_four_values_on(offset):
    assert_same_bits(uniform(99, 3, (offset + 1) % 2**128), uniform(103, 3, offset)[4:])


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("bits", [32, 64, 128])
def test_the_counter_carries_anywhere_in_a_long_draw(bits, dtype):
    for offset in range(2**bits - 100, 2**bits):
        expected = uniform(900, 3, offset, dtype=dtype, backend="reference")
        assert_same_bits(uniform(900, 3, offset, dtype=dtype), expected)


@pytest.mark.parametrize("backend", [None, "reference"])
def test_shards_reassemble(backend):
    whole = uniform((496, 3), 9)
    for shards in (4, 8, 16):
        rows = 496 // shards
        regions = [slice(start, start + rows) for start in range(0, 496, rows)]
        parts = [uniform((496, 3), 9, region=region, backend=backend) for region in regions]
        assert_same_bits(np.concatenate(parts), whole)
    columns = [uniform((496, 3), 9, region=np.s_[:, c : c + 1], backend=backend) for c in range(3)]
    assert_same_bits(np.hstack(columns), whole)


@pytest.mark.parametrize("backend", [None, "reference"])
def test_a_region_of_a_huge_draw_costs_only_itself(backend):
    part = uniform((2**30, 2**32), 9, region=np.s_[-1:, 8:16], backend=backend)
    assert_same_bits(part[0], uniform(8, 9, ((2**30 - 1) * 2**32 + 8) // 4))


@pytest.mark.parametrize("dtype", ["bf16", " BFloat16", "torch.bfloat16", "DT_BF16", BFLOAT16])
def test_dtype_spellings(dtype):
    assert uniform(1, 0, dtype=dtype).dtype == BFLOAT16


@pytest.mark.parametrize("shape", [[2, 3], np.array([2, 3]), torch.Size([2, 3]), range(2, 4)])
def test_shape_spellings(shape):
    assert uniform(shape, np.uint64(1), np.int8(2)).shape == (2, 3)


def test_what_decides_the_kind_of_result():
    assert type(uniform((), 0)) is np.ndarray
    assert uniform(2, 0, device="CPU").dtype == torch.float32
    assert uniform(2, 0, dtype=torch.half).dtype == torch.float16
    out = np.empty(2, np.float16)
    assert uniform(2, 0, out=out) is out
    assert_same_bits(out, uniform(2, 0, dtype=np.float16))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"seed": -1}, ValueError, r"seed must be from 0 to 2\^64 - 1, got -1"),
        ({"seed": 2**64}, ValueError, "seed must be"),
        ({"seed": 1.0}, TypeError, "seed must be an integer"),
        ({"seed": True}, TypeError, "seed must be an integer"),
        ({"offset": 2**128}, ValueError, r"offset must be from 0 to 2\^128"),
        ({"shape": (2, -1)}, ValueError, "negative"),
        ({"shape": -1}, ValueError, "negative"),
        ({"shape": (2.0,)}, TypeError, "must be an integer"),
        ({"shape": "4"}, TypeError, "must be an integer"),
        ({"shape": (2**40, 2**40)}, ValueError, "past the limit"),
        ({"shape": 2**62}, ValueError, "past the limit"),
        ({"shape": (2**31, 2**31, 0)}, ValueError, "past the limit"),
        ({"dtype": np.float64}, TypeError, "float64.*float32, float16, bfloat16"),
        ({"dtype": "bf17"}, TypeError, "bf17"),
        ({"region": 1}, TypeError, "slice"),
        ({"region": np.s_[::2]}, ValueError, "step 1"),
        ({"region": np.s_[:, :]}, ValueError, "2 slices"),
        ({"region": slice(0.5)}, TypeError, "integer"),
        ({"device": "meta"}, ValueError, "meta"),
        ({"device": "abacus"}, ValueError, "abacus"),
        ({"out": np.empty(4, "f2"), "dtype": "f32"}, TypeError, "out is float16"),
        ({"out": np.empty(5, "f4")}, ValueError, r"out has shape \(5,\)"),
        ({"out": np.empty(4, "f4"), "device": "meta"}, ValueError, "out is on 'cpu'"),
    ],
)
def test_wrong_arguments(arguments, error, message):
    with pytest.raises(error, match=f"^stateless_random_uniform: .*{message}"):
        uniform(**{"shape": 4, "seed": 0} | arguments)

"""The public functions against PyTorch, over shapes, strides and broadcasts."""

import math

import hypothesis.strategies as st
import torch
from hypothesis import given, settings

import ascot

DTYPES = [torch.float32, torch.float16, torch.bfloat16, torch.float64, torch.int8, torch.int64]
MASK_DTYPES = [torch.bool, torch.uint8, torch.int16, torch.int32, torch.int64]
shapes = st.lists(st.sampled_from([0, 1, 1, 2, 3, 5, 17, 33, 70, 1100]), max_size=5).filter(
    lambda shape: math.prod(filter(None, shape)) < 100_000
)
many = settings(max_examples=300)


def laid_out(draw, tensor):
    """The same values, as a slice with steps of a larger tensor whose axes are permuted."""
    if draw(st.booleans()):
        return tensor
    order = draw(st.permutations(range(tensor.ndim)))
    steps = [draw(st.sampled_from([1, 1, 2])) for _ in order]
    starts = [draw(st.integers(0, 1)) for _ in order]
    room = [
        start + size * step for start, size, step in zip(starts, tensor.shape, steps, strict=True)
    ]
    base = tensor.new_zeros([room[axis] for axis in order])
    base = base.permute([order.index(axis) for axis in range(tensor.ndim)])
    view = base[tuple(slice(start, None, step) for start, step in zip(starts, steps, strict=True))]
    return view.copy_(tensor)


def values(draw, shape, dtype):
    generator = torch.Generator().manual_seed(draw(st.integers(0, 99)))
    return laid_out(draw, torch.randint(-99, 99, shape, generator=generator).to(dtype))


def mask_for(draw, shape):
    own = [draw(st.sampled_from([size, size, 1])) for size in shape]
    own = own[draw(st.integers(0, len(own))) if draw(st.booleans()) else 0 :]
    density = draw(st.sampled_from([0, 0.05, 0.5, 1]))
    truth = torch.rand(own, generator=torch.Generator().manual_seed(0)) < density
    mask = laid_out(draw, (truth * 6).to(draw(st.sampled_from(MASK_DTYPES))))
    return mask.expand(shape) if draw(st.booleans()) else mask


def check(draw, function, x, expected):
    out = draw(st.sampled_from([None, "in place", "other"]))
    if out is not None:
        out = x if out == "in place" else laid_out(draw, torch.full_like(expected, 77))
    result = function(out=out)
    assert out is None or result is out
    torch.testing.assert_close(result, expected, rtol=0, atol=0)


@many
@given(st.data(), shapes, st.sampled_from(DTYPES))
def test_masked_scatter(data, shape, dtype):
    x, mask = values(data.draw, shape, dtype), mask_for(data.draw, shape)
    count = int(mask.bool().expand(shape).sum()) + data.draw(st.sampled_from([0, 0, 1, 100]))
    updates = values(data.draw, [count // 2, 2] if count % 2 == 0 else [count], dtype)
    expected = x.masked_scatter(mask.bool(), updates)
    check(data.draw, lambda out: ascot.masked_scatter(x, mask, updates, out=out), x, expected)


@many
@given(st.data(), shapes, st.sampled_from(DTYPES), st.booleans())
def test_select(data, shape, dtype, scalar_first):
    x, mask = values(data.draw, shape, dtype), mask_for(data.draw, shape)
    sources = (-7, x) if scalar_first and shape else (x, -7)
    expected = torch.where(mask.bool(), sources[1], sources[0])
    check(data.draw, lambda out: ascot.select_with_bytes_mask(*sources, mask, out=out), x, expected)


@many
@given(st.data(), shapes, st.sampled_from([*DTYPES, torch.bool, torch.uint8]))
def test_sign(data, shape, dtype):
    x = values(data.draw, shape, dtype)
    check(data.draw, lambda out: ascot.sign(x, out=out), x, torch.sign(x))


@many
@given(st.data(), shapes, st.sampled_from(DTYPES[:3]))
def test_a_region_is_a_slice_of_the_whole_draw(data, shape, dtype):
    bounds = st.none() | st.integers(-40, 40)
    slices = st.lists(st.builds(slice, bounds, bounds), max_size=len(shape))
    region = tuple(data.draw(slices))
    expected = ascot.stateless_random_uniform(shape, 5, 2**32 - 9, dtype=dtype)[region]
    out = laid_out(data.draw, torch.full_like(expected, 77))
    ascot.stateless_random_uniform(shape, 5, 2**32 - 9, region=region, out=out)
    torch.testing.assert_close(out, expected, rtol=0, atol=0)

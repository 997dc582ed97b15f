"""The public functions on tensors that the GPU kernels take."""

import numpy as np
import pytest
import torch
from helpers.bits import assert_same_bits
from helpers.gpu import DEVICE, assert_holds, here, there

import ascot
from ascot.runtime.cuda.kernels import Launch


def scatter(*arguments, **options):
    return ascot.masked_scatter(*arguments, backend="cuda", **options)


def select(*arguments, **options):
    return ascot.select_with_bytes_mask(*arguments, backend="cuda", **options)


def sign(x, **options):
    return ascot.sign(x, backend="cuda", **options)


def uniform(*arguments, **options):
    return ascot.stateless_random_uniform(*arguments, backend="cuda", **options)


def floats(*values):
    return there(values, "f4")


@pytest.fixture
def launches(monkeypatch):
    """Each launch's kernel and the tensors that it was given."""
    seen, call = [], Launch.__call__

    def record(launch, device, tensors, *integers):
        seen.append((launch.kernel.__name__, tensors))
        call(launch, device, tensors, *integers)

    monkeypatch.setattr(Launch, "__call__", record)
    return seen


def test_a_row_merge_is_one_launch_on_the_callers_own_tensors(launches):
    x, rows = torch.zeros(1, 3, 256, device=DEVICE), there([[[1], [0], [1]]], "?")
    scatter(x, rows.expand_as(x), torch.ones(2, 256, device=DEVICE), check="none", out=x)
    ((kernel, (mask, _, _, source, target)),) = launches
    assert (kernel, mask.data_ptr()) == ("scatter_rows", rows.data_ptr())
    assert source is x and target is x
    assert x.sum(2).tolist() == [[256, 0, 256]]


def test_scatter_goes_in_logical_order():
    x = torch.zeros(3, 2, device=DEVICE).T
    assert scatter(x, there([[1, 1, 0], [0, 1, 1]]), floats(1, 2, 3, 4), out=x) is x
    assert x.tolist() == [[1, 2, 0], [0, 3, 4]]


def test_lists_and_strided_updates():
    assert_holds(scatter(floats(0, 0, 0), [1, 0, 2], [7, 8]), np.float32([7, 0, 8]))
    assert_holds(scatter(floats(0, 0), True, floats(1, 2, 3)[::2]), np.float32([1, 3]))


def test_arrays_go_there_and_back():
    x = np.array([-3, 0, 2, 5], ">i2")[::-1]
    assert_same_bits(sign(x), np.int16([1, 1, 0, -1]))
    assert_same_bits(uniform(5, 7), ascot.stateless_random_uniform(5, 7))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_sign_of_every_16_bit_float(dtype):
    x = torch.arange(-(2**15), 2**15, dtype=torch.int16).view(dtype)
    expected = ((x.double() > 0).int() - (x.double() < 0).int()).to(dtype)
    assert_holds(sign(x.to(DEVICE)), here(expected))


@pytest.mark.parametrize(
    "scalar", [-0.5, np.float32(-0.5), torch.tensor(-0.5), there(-0.5, "f4"), there(-0.5, "f8")]
)
def test_selects_scalar_comes_in_any_form(scalar):
    x, mask = floats(np.inf, 2, 3), there([255, 0, 2, 9], "u1")
    assert_holds(select(x, scalar, mask), np.float32([-0.5, 2, -0.5]))
    assert_holds(select(scalar, x, mask), np.float32([np.inf, -0.5, 3]))


@pytest.mark.parametrize(("flag", "expected"), [(False, 5), (True, 2.5)])
def test_select_of_a_number_and_a_tensor_with_no_axes(flag, expected):
    source, mask = torch.tensor(2.5, device=DEVICE), torch.tensor(flag, device=DEVICE)
    result = ascot.select_with_bytes_mask(5, source, mask, backend="cuda")
    assert (result.dtype, result.tolist()) == (torch.float32, expected)


def test_selects_scalar_keeps_all_64_bits():
    nan = np.array(0xFFF8_0000_0000_0123, np.uint64).view("f8")
    assert_holds(select(there([1.0]), nan, there([True])), nan[None])


def test_a_dense_layout_is_kept():
    x = there(np.arange(-3, 3).reshape(2, 3)).T
    assert sign(x).stride() == x.stride()


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize(
    ("shape", "region"),
    [
        ((9001,), np.s_[3:]),
        ((496, 3), np.s_[62:124]),
        ((496, 3), np.s_[:, 1:2]),
        ((40, 8), np.s_[:, 4:6]),
        ((40, 64), np.s_[1:, 32:]),
        ((3, 9001), np.s_[:, 5:8200]),
        ((2, 16384), np.s_[:, 8192:]),
        ((2**30, 2**31), np.s_[-2:, -9:]),
    ],
)
def test_a_region_has_the_cpus_bits(shape, region, dtype):
    arguments, options = (shape, 2**64 - 3, 2**64 - 100), {"region": region, "dtype": dtype}
    expected = ascot.stateless_random_uniform(*arguments, **options)
    assert_holds(uniform(*arguments, **options, device=DEVICE), expected)


def test_uniform_fills_only_a_strided_out():
    memory = torch.zeros(7, 10, dtype=torch.float16, device=DEVICE)
    uniform((4, 7), 1, out=memory[:, 1:9:2].T)
    expected = np.zeros((7, 10), "f2")
    expected[:, 1:9:2] = ascot.stateless_random_uniform((4, 7), 1, dtype="f16").T
    assert_holds(memory, expected)


@pytest.mark.parametrize("shift", [-1, 1])
def test_a_shifted_out_gives_the_result_without_overlap(shift):
    values = np.random.default_rng(0).integers(-1, 2, 5002).astype("i4") * 9
    memory = there(values)
    out = sign(memory[1:-1], out=memory[1 + shift :][:5000])
    assert_holds(out, np.sign(values[1:-1]))


def test_out_may_be_the_updates_or_the_mask():
    values = np.arange(5000, dtype="i4") % 7
    x = there(values)
    expected = values.copy()
    expected[values != 0] = values[: np.count_nonzero(values)]
    assert_holds(scatter(x, x, x, out=x), expected)
    x = there(values.reshape(2, -1))
    rows = np.where(values[:2500], 0, values.reshape(2, -1) + 1)
    assert_holds(select(x + 1, 0, x[:1].expand_as(x), out=x), rows)


@pytest.mark.parametrize(
    "write",
    [
        lambda out: sign(out, out=out),
        lambda out: select(out, 0, [1, 0], out=out),
        lambda out: scatter(out, [1, 0], [5], out=out),
        lambda out: uniform(2, 0, out=out),
    ],
)
def test_autograd_learns_of_a_write(write):
    weight, saved = floats(1, 2).requires_grad_(), floats(3, 4)
    loss = (weight * saved).sum()
    write(saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_lazy_negation_and_conjugation_are_read():
    z = there([1 + 2j, 3 - 4j], "c8").conj()
    assert_holds(select(z, 0, [0, 1]), np.complex64([1 - 2j, 0]))
    assert_holds(sign(z.imag), np.float32([-1, 1]))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: sign(x, out=x[:1].expand(2)), ValueError, "out overlaps itself"),
        (lambda x: sign(x, out=x[:1]), ValueError, r"shape \(1,\), but the result has \(2,\)"),
        (lambda x: sign(x, out=x.half()), TypeError, "out is float16"),
        (lambda x: sign(x, out=torch._neg_view(x)), ValueError, "read-only"),
        (lambda x: sign(x, out=np.zeros(2, "f4")), TypeError, "out is a numpy.ndarray"),
        (lambda x: sign(x, out=x.to("meta")), TypeError, "out is on device 'meta'"),
        (lambda x: sign(x.clone().requires_grad_()), ValueError, "ascot.torch"),
        (lambda x: sign(x.to_sparse()), TypeError, "plain dense tensor"),
        (lambda x: sign(x.to(torch.complex64)), TypeError, "x is complex64"),
        (lambda x: sign(x.to(torch.complex128)), TypeError, "complex128"),
        (lambda x: torch.vmap(sign)(x), TypeError, "plain dense tensor"),
        (lambda x: scatter(x, x.bool().to("meta"), x), TypeError, "mask is on device 'meta'"),
        (lambda x: scatter(x, np.ones(2, bool), x), TypeError, "mask is a numpy.ndarray"),
        (lambda x: scatter(x, x, x), TypeError, "mask != 0"),
        (lambda x: scatter(x, [1, 1], x.half()), TypeError, "cast updates to float32"),
        (lambda x: scatter(x, [1, 1, 1], x), ValueError, r"\(3,\) does not broadcast"),
        (lambda x: scatter(x, [1, 1], x[:0], out=x), ValueError, "selects 2 .* only 0"),
        (lambda x: scatter(x[:0], [], x, check="exact"), ValueError, "selects 0 .* holds 2"),
        (lambda x: select(x, x, [1, 0]), TypeError, "both are tensors"),
        (lambda x: select(x.half(), -1e9, [1, 0]), ValueError, "65504"),
        (lambda x: uniform(2, 0, device="cuda:99"), ValueError, "cuda:99"),
    ],
)
def test_a_wrong_call_is_refused_and_writes_nothing(call, error, message):
    x = floats(-5, 5)
    with pytest.raises(error, match=message):
        call(x)
    assert x.tolist() == [-5, 5]


def test_offsets_pass_32_bits():
    # On a CPU, untouched pages cost nothing.
    memory = torch.empty(2**32 + 2, dtype=torch.int8, device=DEVICE)
    x = memory[:: 2**31]
    x.copy_(there([-7, 0, 7], "i1"))
    assert sign(x, out=x).tolist() == [-1, 0, 1]
    assert scatter(x, [0, 1, 1], [4, 5], out=x).tolist() == [-1, 4, 5]

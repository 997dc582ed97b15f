"""What goes in and comes out: frameworks, layouts, `out=` and overlap."""

import gc
import tracemalloc
import weakref

import numpy as np
import pytest
import torch
from helpers.bits import assert_same_bits
from numpy.lib.stride_tricks import as_strided
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx

import ascot
from ascot.base.arrays import as_array

X = np.float32([-2, 0, 3, -4] * 25)
MASK = np.arange(100) % 3 == 0
CALLS = {
    "sign": (lambda x, **options: ascot.sign(x, **options), np.sign(X)),
    "select_with_bytes_mask": (
        lambda x, **options: ascot.select_with_bytes_mask(x, 7, MASK, **options),
        np.where(MASK, np.float32(7), X),
    ),
    "masked_scatter": (
        lambda x, **options: ascot.masked_scatter(x, MASK, [7] * 34, **options),
        np.where(MASK, np.float32(7), X),
    ),
}
each_call = pytest.mark.parametrize("name", CALLS)


class Producer:
    """Nothing but the DLPack protocol."""

    def __init__(self, array, device=1):
        self.array, self.device = array, device

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.device, 0


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


def misaligned(array):
    copy = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype)
    copy[...] = array
    return copy


def field(array):
    records = np.zeros(array.shape, [("pad", "u1"), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


def freed_view():
    whole = torch.ones(108)
    view = whole[8:]
    whole.untyped_storage().resize_(0)
    return view


LAYOUTS = [misaligned, field, lambda a: a.astype(">f4"), lambda a: a[::-1].copy()[::-1]]


@each_call
@pytest.mark.parametrize("wrap", [*LAYOUTS, Producer, OldProducer, memoryview])
def test_any_array_in_gives_numpy_out(name, wrap):
    call, expected = CALLS[name]
    result = call(wrap(X))
    assert type(result) is np.ndarray
    assert_same_bits(result, expected)


@each_call
@pytest.mark.parametrize("layout", LAYOUTS)
def test_out_may_have_any_layout(name, layout):
    call, expected = CALLS[name]
    out, x = layout(np.zeros_like(X)), layout(X)
    assert call(X, out=out) is out
    assert call(x, out=x) is x
    assert out.tolist() == x.tolist() == expected.tolist()


@each_call
def test_torch_in_gives_an_ordinary_tensor_out(name):
    call, expected = CALLS[name]
    x = torch.tensor(X)
    result = call(x)
    assert result.tolist() == expected.tolist()
    # tensor.numpy() would have frozen both storages.
    assert result.resize_(1000).shape == x.resize_(1000).shape


def test_tensors_and_producers_are_viewed_not_copied():
    tensor = torch.ones(4, 6, dtype=torch.bfloat16)[1:, ::2]
    for value in (tensor, Producer(tensor)):
        view = as_array(value, "test", "x")
        assert (view.ctypes.data, view.strides) == (tensor.data_ptr(), (12, 4))
        assert view.dtype == "bfloat16"


def test_a_view_holds_its_producer_for_just_as_long_as_it_lives():
    array = np.ones(4)
    view, alive = as_array(Producer(array), "test", "x"), weakref.ref(array)
    del array
    gc.collect()
    assert alive() is not None
    del view
    assert alive() is None


def test_a_producer_can_be_out_if_it_allows_writing():
    array = np.zeros_like(X)
    ascot.sign(X, out=Producer(array))
    assert_same_bits(array, np.sign(X))
    array.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        ascot.sign(X, out=Producer(array))


def test_lazily_negated_and_conjugated_tensors_give_their_values():
    z = torch.tensor([1 + 2j, 3 - 4j]).conj()
    assert ascot.sign(z.imag).tolist() == [-1, 1]
    assert ascot.select_with_bytes_mask(z, 0, [0, 1]).tolist() == [1 - 2j, 0]
    with pytest.raises(ValueError, match="read-only"):
        ascot.sign(torch.ones(2), out=z.imag)


@each_call
@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        (Producer(X, device=2), TypeError, "CUDA memory"),
        (torch.empty(100, device="meta"), TypeError, "device 'meta'"),
        (torch.ones(100).to_sparse(), TypeError, "sparse"),
        (torch.ones(100).to(torch.float8_e5m2), TypeError, "float8_e5m2"),
        (torch.ones(100, requires_grad=True), ValueError, r"ascot\.torch"),
        (freed_view(), ValueError, "freed"),
        ([torch.ones((), requires_grad=True)] * 100, TypeError, "cannot read"),
        (Producer(None), TypeError, "through DLPack"),
        (np.ma.array(X), TypeError, r"numpy\.ma"),
        (X.astype(np.complex128), TypeError, "complex128; it must be one of"),
        (["a"] * 100, TypeError, "must be one of"),
        ([[1], [2, 3]], ValueError, "rectangular"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_input_is_refused_by_name(name, x, error, message):
    with pytest.raises(error, match=f"^{name}: .*{message}"):
        CALLS[name][0](x)


@each_call
@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        (np.zeros(100), TypeError, "float64, but the result is float32"),
        (np.zeros((1, 100), "f4"), ValueError, r"\(1, 100\), but the result has \(100,\)"),
        (np.frombuffer(bytes(400), "f4"), ValueError, "read-only"),
        (torch.zeros(1).expand(100), ValueError, "overlaps itself"),
        (as_strided(np.zeros(100, "f4"), strides=(2,)), ValueError, "overlaps itself"),
        (torch.inference_mode()(torch.zeros)(100), ValueError, "inference_mode"),
        ([0.0] * 100, TypeError, "array or tensor"),
        (torch.zeros(100, requires_grad=True), ValueError, "gradient"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_out_is_refused_and_unwritten(name, out, error, message):
    with pytest.raises(error, match=f"^{name}: out .*{message}"):
        CALLS[name][0](X, out=out)
    assert not any(value.any() if hasattr(value, "any") else value for value in out)


def test_self_overlap_is_judged_exactly():
    woven = as_strided(np.zeros(9, "i1"), (3, 2), (2, 3))
    assert ascot.sign(np.full((3, 2), -5, "i1"), out=woven).tolist() == [[-1, -1]] * 3
    with pytest.raises(ValueError, match="overlaps itself"):
        ascot.sign(np.ones((4, 3), "i1"), out=as_strided(np.zeros(13, "i1"), (4, 3), (2, 3)))


def test_a_float_mask_is_refused_with_the_fix():
    with pytest.raises(TypeError, match=r"got float64; convert it with `mask != 0`"):
        ascot.masked_scatter(X, MASK * 1.0, X)


@each_call
@pytest.mark.parametrize("shift", [-3, 3, "reversed"])
def test_out_may_overlap_x(name, shift):
    call, expected = CALLS[name]
    buffer = np.pad(X, 3)
    x = buffer[3:103]
    out = x[::-1] if shift == "reversed" else buffer[3 + shift : 103 + shift]
    assert_same_bits(call(x, out=out), expected)


def test_out_may_overlap_updates_and_mask():
    x = np.arange(1000)
    ascot.masked_scatter(x, x % 2, x, out=x)
    assert x.tolist() == [i // 2 if i % 2 else i for i in range(1000)]
    square = np.eye(100, dtype=np.uint8)
    ascot.select_with_bytes_mask(0, square, square[0], out=square)
    assert square.sum() == square[0, 0] == 1


@each_call
def test_autograd_learns_of_a_write(name):
    weight, x = torch.ones(100, requires_grad=True), torch.tensor(X)
    loss = (weight * x).sum()
    CALLS[name][0](x, out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_parameter_can_be_initialised_under_no_grad():
    weight = torch.nn.Parameter(torch.zeros(4))
    with torch.no_grad():
        ascot.stateless_random_uniform(4, 0, out=weight)
    assert (weight[0].item(), weight._version) == (np.float32(0.31179297), 1)


def test_a_forward_mode_tangent_is_not_dropped():
    with forward_ad.dual_level(), pytest.raises(ValueError, match="gradient"):
        ascot.sign(forward_ad.make_dual(torch.ones(2), torch.ones(2)))


@pytest.mark.parametrize("mask_shape", [(64, 128, 512), (64, 128, 1), (64, 1, 512), ()])
@pytest.mark.parametrize("mask_dtype", [bool, np.int64])
def test_scratch_does_not_grow_with_the_input(mask_shape, mask_dtype):
    x = np.zeros((64, 128, 512), "bfloat16")
    mask, updates, out = np.ones(mask_shape, mask_dtype), np.ones_like(x), np.empty_like(x)

    def calls():
        ascot.masked_scatter(x, mask, updates, out=out)
        ascot.select_with_bytes_mask(x, 1, mask, out=x)
        ascot.sign(x, out=x)
        ascot.stateless_random_uniform(x.shape, 0, out=out)

    assert peak_bytes(calls) < 50_000


def test_backend_names():
    assert ascot.sign([-3], backend=" CPU ").tolist() == [-1]
    with pytest.raises(ValueError, match=r"^sign: unknown backend 'gpu0'"):
        ascot.sign([1], backend="gpu0")


@pytest.mark.filterwarnings("ignore:.*torch.jit.trace")
@pytest.mark.parametrize("trace", [torch.jit.trace, lambda function, x: make_fx(function)(x)])
@pytest.mark.parametrize(
    "function",
    [
        lambda x: ascot.sign(x),
        lambda x: ascot.sign(x, out=x),
        lambda x: x + ascot.stateless_random_uniform(3, 0, device="cpu"),
    ],
)
def test_a_tracer_is_refused_not_given_an_empty_graph(trace, function):
    with pytest.raises(ValueError, match="cannot be traced"):
        trace(function, torch.ones(3))


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_only_the_awkward_argument_is_copied():
    x = np.zeros((1024, 1040), "f4")[:, :1024]
    rows, sliced = np.arange(1024)[:, None] < 2, np.ones((2, 2000), "f4")[:, :1024]
    assert peak_bytes(lambda: ascot.masked_scatter(x, rows, sliced, out=x)) < 50_000
    assert peak_bytes(lambda: ascot.masked_scatter(x.T, rows, sliced, out=x.T)) < 1.1 * x.nbytes
    x = x.view("i4")
    own_column = np.broadcast_to(x[:, :1], x.shape)
    assert peak_bytes(lambda: ascot.select_with_bytes_mask(x, 0, own_column, out=x)) < 50_000
    endless = np.broadcast_to(np.float32(7), 2**40)
    assert ascot.masked_scatter(np.zeros(2, "f4"), [0, 1], endless).tolist() == [0, 7]

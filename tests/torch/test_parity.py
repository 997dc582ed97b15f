"""The same program, with and without ascot. PyTorch gives the expected values."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
import torch
from torch import func
from torch.autograd import forward_ad
from torch.utils.checkpoint import checkpoint

import ascot.torch
from ascot.torch import accelerate, eager
from ascot.torch.servable import MASKED_DTYPES

DTYPES = [*sorted(MASKED_DTYPES, key=str), torch.uint16, torch.complex128]
LAYOUTS = [
    lambda t: t,
    lambda t: t.transpose(0, 3),
    lambda t: t.contiguous(memory_format=torch.channels_last),
    lambda t: t[..., ::2],
    lambda t: t[..., 3:30],
    lambda t: t[:, :1].contiguous().transpose(0, 1),
    lambda t: t[:, :0],
    lambda t: t[0, 0, 0, 0],
]
MASKS = [
    lambda shape: torch.rand(shape) < 0.5,
    lambda shape: (torch.rand(*shape[:-1], 1) < 0.5).expand(shape or (1,)),
    lambda shape: torch.rand(shape[-1:]) < 0.5,
    lambda shape: torch.rand(2, *shape) < 0.5,
]
CALLS = {
    "scatter": lambda x, m, s: x.masked_scatter(m, s),
    "scatter_": lambda x, m, s: x.masked_scatter_(m, source=s),
    "fill": lambda x, m, s: torch.masked_fill(input=x, value=3, mask=m),
    "fill_": lambda x, m, s: x.masked_fill_(m, torch.tensor(3)),
    "sign": lambda x, m, s: torch.sign(x),
    "sign_": lambda x, m, s: x.sign_(),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def describe(t):
    data = t.detach().resolve_conj().resolve_neg().clone(memory_format=torch.contiguous_format)
    bits = data.as_strided([t.numel()], [1]).view(torch.uint8).tolist()
    version = None if t.is_inference() else t._version
    return type(t), t.dtype, t.shape, t.stride(), t.requires_grad, version, bits


def outcome(program, context):
    torch.manual_seed(0)
    try:
        with context:
            results = program()
    except (RuntimeError, TypeError, OverflowError) as error:
        return type(error), str(error)
    return [t if t is None else describe(t) for t in results]


def assert_same(program, raises=False):
    expected = outcome(program, nullcontext())
    assert outcome(program, accelerate()) == expected
    assert raises is None or isinstance(expected, tuple) == raises, expected


def inputs(grad=False):
    x, source = (torch.randn(4, 32, requires_grad=grad) for _ in range(2))
    return x, (torch.rand(4, 1) < 0.6).expand(4, 32), source


@each_call
def test_dtypes_layouts_and_broadcasts(served, call):
    for dtype in DTYPES:
        for layout in LAYOUTS:
            for make_mask in MASKS:

                def program(dtype=dtype, layout=layout, make_mask=make_mask):
                    base = (torch.randn(2, 3, 2, 36) * 3).to(dtype)
                    x, source = layout(base), torch.randint(9, (30, 40)).to(dtype).T
                    return call(x, make_mask(x.shape), source), x, base

                assert_same(program, raises=None)
    assert served.total() > 100


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_scalars_convert_as_in_pytorch(served, dtype):
    values = [0, 0.0, -0.0, True, 1.5, -1, 300, -1e9, 2**63, 2**70, 1 + 2**-11 + 2**-30, 1j, "1"]
    for value in [*values, math.nan, -math.inf, torch.tensor(-1e9), torch.ones(1)]:
        x, mask = torch.ones(2).to(dtype), torch.tensor([True, False])
        assert_same(lambda: [x.masked_fill(mask, value)], raises=None)  # noqa: B023


@pytest.mark.parametrize(
    "wrong",
    [
        lambda x, m, s: x.masked_scatter(m, s[0, :3]),
        lambda x, m, s: x.masked_scatter(m, s.bfloat16()),
        lambda x, m, s: x.masked_scatter(m.float(), s),
        lambda x, m, s: x.masked_fill(m.byte(), 0),
        lambda x, m, s: x.masked_fill(m[:3], 0),
        lambda x, m, s: x.masked_fill_(m, 0),
        lambda x, m, s: x[:].masked_scatter_(m, s),
        lambda x, m, s: (x * 1).unbind()[0].sign_(),
        lambda x, m, s: x.detach()[0].expand(4, 32).masked_scatter_(m, s),
        lambda x, m, s: x.exp().masked_fill_(m, 0).sum().backward(),
        lambda x, m, s: torch.inference_mode()(x.clone)().masked_fill_(m, 0),
        lambda x, m, s: x.masked_fill(torch.inference_mode()(m.clone)(), 0),
    ],
)
def test_errors_are_pytorchs(served, wrong):
    assert_same(lambda: [wrong(*inputs(grad=True))], raises=True)


def test_too_few_updates_writes_nothing_and_gives_both_counts(calls):
    x, mask = torch.zeros(800, 64), (torch.arange(800) < 703)[:, None]
    with accelerate(), pytest.raises(RuntimeError, match=r"(?s)44,?992.*44,?928"):
        x.masked_scatter_(mask, torch.ones(702, 64))
    assert not x.any() and x._version == 0


@each_call
@pytest.mark.parametrize(
    "context", [torch.no_grad, torch.inference_mode, lambda: torch.autocast("cpu")]
)
def test_modes(served, call, context):
    def program():
        x, mask, source = inputs(grad=True)
        with context():
            return [call(x * 1, mask, source)]

    assert_same(program)
    assert served.total() == 1


@each_call
@pytest.mark.parametrize(
    "skip_autograd",
    [
        torch.inference_mode,
        torch._C._AutoDispatchBelowAutograd,
        torch._C._AutoDispatchBelowADInplaceOrView,
    ],
)
def test_grad_mode_records_nothing_below_autograd(served, call, skip_autograd):
    def program():
        x, mask, source = inputs(grad=True)
        x = x * 1
        with skip_autograd(), torch.enable_grad():
            result = call(x, mask, source)
        # There, PyTorch's version of a fresh result counts its internal writes.
        return x, torch.tensor(result.requires_grad), result.detach().clone()

    assert_same(program)


@pytest.mark.parametrize("missing_bytes", [1, 128])
@pytest.mark.parametrize("view", [lambda t: t[1:], lambda t: t[1:].T, lambda t: t[3].expand(2, 32)])
@pytest.mark.parametrize("freed", range(3))
def test_freed_storage_is_never_read(served, view, missing_bytes, freed):
    tensors = [view(torch.ones(4, 32, dtype=torch.bool)) for _ in range(3)]
    assert eager.masked_scatter(*tensors) is not None
    tensors[freed].untyped_storage().resize_(128 - missing_bytes)
    # Not passed on to PyTorch, which itself crashes on some of these.
    assert eager.masked_scatter(*tensors) is None


def test_freed_storage_is_pytorchs_error(served):
    def program():
        x, mask = torch.ones(4, 32)[1:], torch.ones(32, dtype=torch.bool)
        x.untyped_storage().resize_(0)
        return [x.masked_fill(mask, 0)]

    assert_same(program, raises=True)


def test_overlap_between_two_storages(served):
    def program():
        array = torch.arange(200.0).numpy()
        x, source = torch.from_numpy(array[1:]), torch.from_numpy(array)
        return [x.masked_scatter_(torch.ones(199, dtype=torch.bool), source)]

    assert_same(program)


@pytest.mark.filterwarnings("ignore")
def test_other_functions_keep_their_arguments():
    def program():
        a, b, out = torch.randn(3, 3), torch.randn(3, 3), torch.zeros(3, 3)
        torch.chain_matmul(a, b, out=out)
        return out, torch.nn.functional.l1_loss(a, b, weight=b.abs())

    assert_same(program)
    assert_same(lambda: torch.ones(1, 1, 1, 1).dim_order(ambiguity_check=True), raises=True)


@each_call
def test_gradients_through_a_view(served, call):
    def program():
        x, mask, source = inputs(grad=True)
        base = x * 2
        loss = call(base[1:], mask[1:], source).square().sum() + base.square().sum()
        return base, *torch.autograd.grad(loss, (x, source), allow_unused=True)

    assert_same(program)
    assert served.total()


class Tagged(torch.Tensor):
    pass


def dual(f, x):
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(f(forward_ad.make_dual(x, x.cos())))


@each_call
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "transform",
    [
        dual,
        lambda f, x: [func.vmap(f)(torch.stack([x, -x]))],
        lambda f, x: [func.grad(lambda t: f(t).square().sum())(x)],
        lambda f, x: func.jvp(f, (x,), (x.cos(),)),
        lambda f, x: [f(x.as_subclass(Tagged))],
        lambda f, x: [torch.jit.trace(f, x, check_trace=False)(-x)],
        lambda f, x: [torch.autograd.functional.jacobian(f, x, vectorize=True)],
        # The recomputation runs outside the mode.
        lambda f, x: torch.autograd.grad(
            checkpoint(f, x.requires_grad_(), use_reentrant=False).square().sum(), x
        ),
    ],
)
def test_transforms(served, call, transform):
    def program():
        x, mask, _ = inputs()
        return transform(lambda t: call(t * 2, mask, t * 3), x)

    assert_same(program)


def test_only_large_calls_on_this_thread_are_served(calls):
    x, mask = torch.ones(256, 256), torch.ones(256, 1, dtype=torch.bool)
    with accelerate(), ThreadPoolExecutor(1) as pool:
        x[:2].masked_fill(mask[:2], 0)
        pool.submit(x.masked_fill, mask, 0).result()
        assert not calls
        with accelerate(), torch.device("cpu"):
            x.masked_fill(mask, 0)
        ascot.torch.masked_fill(x=x, mask=mask, value=0)
    x.masked_fill(mask, 0)
    assert calls.total() == 2
    accelerate()(lambda: x.masked_fill(mask, 0))()
    assert calls.total() == 3

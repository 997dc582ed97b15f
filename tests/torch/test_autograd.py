import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend

import ascot.torch as at

MASK = torch.tensor([[True], [False], [True]])


def doubles(*shape):
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randn(shape, generator=generator, dtype=torch.float64, requires_grad=True)


def test_worked_example(served):
    x, source = doubles(4), doubles(4)
    y = at.masked_scatter(x, torch.tensor([0, 1, 0, 1]).bool(), source)
    y.backward(torch.tensor([1.0, 2, 3, 4]))
    assert (x.grad.tolist(), source.grad.tolist()) == ([1, 0, 3, 0], [2, 4, 0, 0])
    assert served["masked_compact"] == 1


def test_expanded_mask_is_saved_unexpanded(served):
    y = at.masked_scatter(doubles(3, 4), MASK.expand(3, 4), doubles(8))
    assert y.grad_fn.saved_tensors[0].stride() == (1, 0)


@pytest.mark.parametrize("space", [at, torch.ops.ascot], ids=["functions", "operators"])
@pytest.mark.parametrize("check", [torch.autograd.gradcheck, torch.autograd.gradgradcheck])
@pytest.mark.parametrize("shape", [(3, 4), (4,)])
def test_gradcheck(served, space, check, shape):
    assert check(lambda x, s: space.masked_scatter(x, MASK, s), (doubles(*shape), doubles(2, 5)))
    assert check(lambda x: space.masked_fill(x, MASK, 2.0), (doubles(*shape),))
    assert check(space.sign, (doubles(*shape),))
    assert len(served) == 4


@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("masked_scatter", (MASK, doubles(2, 5))),
        ("masked_compact", (MASK, [2, 5])),
        ("masked_fill", (MASK, -1.5)),
        ("sign", ()),
    ],
)
def test_opcheck(name, others):
    x = doubles(4, 3).detach().T.requires_grad_()
    torch.library.opcheck(getattr(torch.ops.ascot, name).default, (x, *others))


def with_pytorch(x, mask, source):
    merged = (x * 2).masked_scatter_(mask.expand_as(x), source)
    return merged.masked_fill(~mask, 3).sin() * torch.sign(merged) + merged


def with_ascot(x, mask, source):
    merged = at.masked_scatter(x * 2, mask.expand_as(x), source)
    return at.masked_fill(merged, ~mask, 3).sin() * at.sign(merged) + merged


def entering_accelerate(x, mask, source):
    with at.accelerate():
        return with_pytorch(x, mask, source)


@pytest.mark.parametrize(
    ("model", "around", "backend"),
    [
        (with_ascot, lambda f: f, "aot_eager"),
        (with_ascot, at.accelerate(), "aot_eager"),
        (with_pytorch, at.accelerate(), "aot_eager"),
        (entering_accelerate, lambda f: f, "aot_eager"),
        (with_ascot, lambda f: f, "inductor"),
    ],
)
def test_compiles_once_whatever_the_true_count(served, model, around, backend):
    torch.compiler.reset()
    counter = CompileCounterWithBackend(backend)
    compiled = around(torch.compile(model, backend=counter, fullgraph=True))
    x, source = doubles(3, 4), doubles(12)
    for mask in (MASK, ~MASK, MASK | True):
        results = [f(x, mask, source) for f in (compiled, with_pytorch)]
        torch.testing.assert_close(
            *([y, *torch.autograd.grad(y.sum(), (x, source))] for y in results)
        )
    assert counter.frame_count == 1
    assert served["masked_scatter"] == served["masked_compact"] == 3


def test_compiled_autograd_after_an_eager_forward(served):
    torch.compiler.reset()
    compiler = torch.compile(backend="aot_eager", fullgraph=True)
    gradients = []
    for space in at, torch:
        x, source = doubles(3, 4), doubles(9)
        y = space.masked_fill(space.masked_scatter(x, MASK, source) * x, ~MASK, 2)
        loss = (y.square() + space.sign(x)).sum()
        with torch._dynamo.compiled_autograd._enable(compiler):
            loss.backward()
        gradients.append((x.grad, source.grad))
    torch.testing.assert_close(*gradients)
    assert served["masked_compact"] == 1


def test_compiled_function_transforms_go_to_pytorch(served):
    torch.compiler.reset()
    x, source = doubles(3, 4).detach(), doubles(12).detach()
    ours, theirs = (
        torch.func.grad(lambda s, f=f: f(x, MASK, s).sum()) for f in (with_ascot, with_pytorch)
    )
    compiled = torch.compile(ours, backend="aot_eager", fullgraph=True)
    torch.testing.assert_close(compiled(source), theirs(source))


def test_dynamic_shapes_compile_once_across_the_crossover(calls):
    torch.compiler.reset()
    counter = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(with_ascot, backend=counter, fullgraph=True, dynamic=True)
    for rows in (5, 4000):
        arguments = doubles(rows, 33), torch.arange(rows)[:, None] % 2 == 0, doubles(rows * 34)
        torch.testing.assert_close(compiled(*arguments), with_pytorch(*arguments))
    assert counter.frame_count == 1 and calls["masked_scatter"] == 2


@pytest.mark.parametrize("strict", [False, True])
def test_exported_programs_do_not_need_ascot(served, strict):
    class Model(torch.nn.Module):
        def forward(self, x, mask, source):
            return with_ascot(x, mask, source)

    arguments = doubles(3, 4), MASK, doubles(12)
    program = torch.export.export(Model(), arguments, strict=strict)
    targets = [str(node.target) for node in program.graph.nodes]
    assert "aten.masked_scatter.default" in targets and "ascot" not in "".join(targets)


def test_frames_that_the_compiler_skips(served):
    def model(x):
        results = []
        for _ in range(2):
            # A break in a loop makes the compiler give up this frame, but not those it calls.
            torch._dynamo.graph_break()
            results += [x + x, x * x, x - x, x.sin(), x.cos(), x.T, x.data, x.sign()]
            results += [x.masked_fill(MASK, 1), x.masked_scatter(MASK, x), x.clone().sign_()]
        return results

    torch.compiler.reset()
    x, counter = doubles(3, 4), CompileCounterWithBackend("aot_eager")
    found = at.accelerate()(torch.compile(model, backend=counter))(x)
    torch.testing.assert_close(found, model(x))
    assert counter.frame_count == 0

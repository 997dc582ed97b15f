"""`ascot.torch.operator`: projects, folders and built-in operators as torch.library ops."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend
from torch.library import opcheck
from torch.testing import assert_close

import ascot
import ascot.torch

ROOT = Path(__file__).parents[2]
SOFTMAX = ROOT / "examples/row_softmax"
SCALED_SUM = ROOT / "tests/catalog/format_1/scaled_sum"


def fill_row_sums(x, bias, scale, keep, sums):
    sums[...] = scale * x.sum(-1, keepdims=keep) + (0 if bias is None else bias)


# It has no kernel, an optional input, and a shape that depends on an attribute.
ROW_SUMS = ascot.Operator(
    name="row_sums",
    inputs=["x", "bias"],
    optional_inputs=["bias"],
    attributes={"scale": 2.0, "keep": False},
    outputs=["sums"],
    dtypes={"cpu": ["float64"]},
    infer_shape=lambda x, bias, keep: (*x[:-1], *[1] * keep),
    reference=lambda x, bias, scale, keep: None,
    cpu=fill_row_sums,
)


def row_sums_backward(grad, x, bias, scale, keep):
    return scale * (grad if keep else grad[..., None]).expand_as(x), grad


def randn(*shape, **options):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)), **options)


def test_a_project_runs_its_kernel_on_the_active_device():
    x, softmax = randn(3, 40).T, ascot.torch.operator(SOFTMAX)
    with ascot.sim.Device("ascend910b", cores=2) as device:
        assert_close(softmax(x, scale=0.5), torch.softmax(0.5 * x, -1))
    assert [launch.blocks for launch in device.launches] == [2]
    assert softmax(torch.empty(3, 0, 2)).stride() == (2, 2, 1)
    assert ascot.torch.operator(str(SOFTMAX)) is softmax


def test_several_outputs_and_a_required_attribute():
    op, a, index = ascot.torch.operator(SCALED_SUM), randn(5).half(), torch.arange(5)
    assert_close(op(a, 3 * a, index, axis=0), (a + 3 * a, index))
    opcheck(op, (a, a, index, 0))


def test_built_in_operators_and_bfloat16():
    x = randn(9).bfloat16()
    assert_close(ascot.torch.operator("Sign")(x), x.sign())
    uniform = ascot.torch.operator("stateless_random_uniform")
    expected = ascot.stateless_random_uniform((2, 3), 7, 1, dtype="bfloat16").astype(np.float32)
    drawn = uniform([2, 3], 7, 1, torch.bfloat16)
    assert (drawn.dtype, drawn.tolist()) == (torch.bfloat16, expected.tolist())
    opcheck(uniform, ([2, 3], 7, 1, torch.bfloat16))


@pytest.mark.parametrize("rest", [(), (None, 3.0, True), ("bias",)])
def test_gradients_agree_with_finite_differences(rest):
    op = ascot.torch.operator(ROW_SUMS, row_sums_backward)
    options = {"dtype": torch.float64, "requires_grad": True}
    arguments = (randn(2, 3, **options), *(randn(2, **options) if x == "bias" else x for x in rest))
    assert torch.autograd.gradcheck(op, arguments)
    opcheck(op, arguments)


@pytest.mark.parametrize("backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.slow)])
def test_one_graph_serves_every_size(backend):
    op = ascot.torch.operator(ROW_SUMS, row_sums_backward)
    torch.compiler.reset()
    counter = CompileCounterWithBackend(backend)
    model = torch.compile(
        lambda x: op(x.sin()).cos(), backend=counter, fullgraph=True, dynamic=True
    )
    for shape in [(2, 3), (5, 7)]:
        x = randn(*shape, dtype=torch.float64, requires_grad=True)
        ours, theirs = model(x), (2 * x.sin().sum(-1)).cos()
        assert_close(ours, theirs)
        assert_close(torch.autograd.grad(ours.sum(), x), torch.autograd.grad(theirs.sum(), x))
    assert counter.frame_count == 1


def test_the_meta_device_gets_shapes_alone():
    result = ascot.torch.operator(ROW_SUMS)(
        torch.empty(4, 5, dtype=float, device="meta"), keep=True
    )
    assert (result.shape, result.device.type) == ((4, 1), "meta")


def test_a_cann_folder():
    def backward(grad, x1, x2, alpha):
        return grad, alpha * grad

    op = ascot.torch.operator(ROOT / "examples/scaled_add", backward)
    x1, x2 = randn(2, 9, requires_grad=True), randn(9, 2, requires_grad=True)
    assert_close(op(x1, x2.T, alpha=4), x1 + 4 * x2.T)
    assert torch.autograd.grad(op(x1, x2.T).sum(), x2)[0].unique().tolist() == [1]
    opcheck(op, (x1, randn(2, 9), 0.5))


@pytest.mark.slow
def test_a_folder_with_lists_and_a_shape_that_the_data_decides():
    op = ascot.torch.operator(ROOT / "tests/cann/folder/repository/index/probe")
    rows, limit, calls = [torch.tensor([4, 5]), torch.tensor([6])], *torch.ones(2, 1).int() * 8

    def model(rows, limit, calls):
        return op(rows, None, limit, calls, None, None, None, [[1], [2]])[0] * 10

    torch.compiler.reset()
    compiled = torch.compile(model, backend="aot_eager", fullgraph=True)
    assert compiled(rows, limit, calls).tolist() == [40, 60]
    assert calls.tolist() == [8]


def test_mistakes_are_named():
    x = randn(2, 3, dtype=torch.float64, requires_grad=True)
    with pytest.raises(RuntimeError, match="no autograd formula"):
        ascot.torch.operator(ROW_SUMS)(x).sum().backward()
    with pytest.raises(TypeError, match="for each of x, bias, but it returned 1"):
        ascot.torch.operator(ROW_SUMS, lambda grad, *inputs, **named: grad)(x).sum().backward()
    with pytest.raises(TypeError, match="has no float64"):
        ascot.torch.operator(SOFTMAX)(x)
    with pytest.raises(TypeError, match="backward must be a function"):
        ascot.torch.operator(SOFTMAX, "softmax_grad")
    with pytest.raises(TypeError, match="a type for the attribute scale"):
        untyped = {"scale": object, "keep": False}
        ascot.torch.operator(replace(ROW_SUMS, attributes=untyped, cases=lambda case: {}))

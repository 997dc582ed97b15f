"""What `accelerate()` reaches, what it leaves alone, and what it counts."""

import asyncio
import copy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch import nn
from torch._dynamo.testing import CompileCounterWithBackend
from torch.overrides import TorchFunctionMode

import ascot.torch
from ascot.torch import accelerate

X, MASK = torch.ones(256, 256), torch.arange(256)[:, None] % 2 == 0


def counts(block):
    return block.served, block.passed_on


def test_counts_include_inner_blocks_and_not_other_threads(calls):
    with accelerate() as outer, ThreadPoolExecutor(1) as pool:
        X.masked_fill(MASK, 0.125)
        X[0].sign()
        pool.submit(X.masked_fill, MASK, 0).result()
        with accelerate() as inner, inner:
            ascot.torch.masked_scatter(X, MASK, X)
            ascot.torch.sign(X[0])
            torch.sign(X, out=torch.empty_like(X))
    X.masked_fill(MASK, 0)
    assert (counts(outer), counts(inner)) == ((2, 3), (1, 2))
    assert calls.total() == 2


def test_references_taken_before_the_block_are_served_and_keep_their_identity(calls):
    function, method, bound = torch.masked_fill, torch.Tensor.masked_fill, X.masked_fill
    with accelerate():
        assert (torch.masked_fill, torch.Tensor.masked_fill) == (function, method)
        function(X, MASK, 0), method(X, MASK, 0), bound(MASK, 0)
    assert calls.total() == 3


def test_another_mode_sees_the_call_that_was_made(calls):
    seen = []

    class Spy(TorchFunctionMode):
        def __torch_function__(self, func, types, args=(), kwargs=None):
            seen.append(func)
            return func(*args, **(kwargs or {}))

    with accelerate() as block, Spy():
        X.masked_fill(MASK, 0)
    assert (seen, counts(block), calls.total()) == ([torch.Tensor.masked_fill], (0, 1), 0)


@pytest.mark.parametrize(
    "wrong",
    [
        lambda: torch.sign(),
        lambda: torch.sign(3),
        lambda: torch.sign(X, X),
        lambda: X.masked_fill(MASK),
        lambda: X.masked_fill(MASK, 0, 0, 0, 0),
        lambda: X.masked_fill(MASK, 0, value=0),
        lambda: X.masked_fill(MASK, None),
        lambda: X.masked_scatter(MASK, 1),
        lambda: X.masked_scatter(None, X),
    ],
)
def test_wrong_arguments_get_pytorchs_error(wrong):
    with pytest.raises(TypeError) as expected:
        wrong()
    with accelerate(), pytest.raises(TypeError) as found:
        wrong()
    assert str(found.value) == str(expected.value)


@pytest.mark.filterwarnings("ignore")
def test_fused_attention_is_unchanged():
    torch.manual_seed(0)
    attention = nn.MultiheadAttention(16, 2, batch_first=True).eval()
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(16, 2, batch_first=True), 2).eval()
    nested = torch.nested.nested_tensor([torch.randn(3, 16), torch.randn(5, 16)])
    x, padding = torch.randn(2, 5, 16), torch.arange(5) >= torch.tensor([[3], [5]])

    @torch.no_grad()
    def run():
        attended = attention(nested, nested, nested, need_weights=False)[0]
        return *attended.unbind(), encoder(x, src_key_padding_mask=padding)

    torch.testing.assert_close(accelerate()(run)(), run(), rtol=0, atol=0)


@pytest.mark.filterwarnings("ignore")
def test_torchscript_still_knows_the_functions():
    def signs(x):
        return torch.sign(x).masked_fill(x > 1, 5.0)

    with accelerate():
        assert torch.jit.script(signs)(torch.tensor([-2.0, 2])).tolist() == [-1, 5]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64], ids=str)
def test_flushed_subnormals_are_as_in_pytorch(served, dtype):
    tiny = torch.finfo(dtype).tiny / 4
    x, mask = torch.full((64,), tiny, dtype=dtype), torch.arange(64) < 32

    def run():
        results = x.sign(), torch.ops.ascot.sign(x), torch.ones_like(x).masked_fill(mask, tiny)
        return [result.view(torch.uint8).tolist() for result in results]

    unflushed = accelerate()(run)()
    if not torch.set_flush_denormal(True):
        pytest.skip("this processor cannot flush subnormals")
    try:
        expected, found = run(), accelerate()(run)()
    finally:
        torch.set_flush_denormal(False)
    assert found == [expected[0], expected[0], expected[2]] and found[0] != unflushed[0]


def test_a_decorated_generator_is_in_the_block_only_while_it_runs():
    block = accelerate()

    @block
    def generate():
        try:
            sent = yield X.masked_fill(MASK, 0)
            yield X.masked_fill(MASK, sent)
        except KeyError:
            yield X.masked_fill(MASK, 2)
        finally:
            X.masked_fill(MASK, 0)
        return "done"

    steps = generate()
    assert next(steps)[0, 0] == 0
    X.masked_fill(MASK, 0)
    assert (steps.send(7)[0, 0], steps.throw(KeyError())[0, 0], block.served) == (7, 2, 3)
    with pytest.raises(StopIteration, match="done"):
        next(steps)
    abandoned = generate()
    next(abandoned)
    abandoned.close()
    assert counts(block) == (6, 0)


def test_a_decorated_coroutine_leaves_other_tasks_out_of_the_block():
    block = accelerate()

    async def fill_twice():
        X.masked_fill(MASK, 0)
        await asyncio.sleep(0)
        return X.masked_fill(MASK, 3)[0, 0]

    async def both():
        return await asyncio.gather(block(fill_twice)(), fill_twice())

    assert asyncio.run(both()) == [3, 3]
    assert counts(block) == (2, 0)


def test_a_decorated_async_generator():
    block = accelerate()

    @block
    async def generate():
        try:
            sent = yield X.masked_fill(MASK, 0)
            await asyncio.sleep(0)
            yield X.masked_fill(MASK, sent or 1)
        finally:
            X.masked_fill(MASK, 0)

    async def consume():
        whole = [each.masked_fill(~MASK, 9)[0, 0] async for each in generate()]
        abandoned = generate()
        await anext(abandoned)
        last = await abandoned.asend(7)
        await abandoned.aclose()
        return [*whole, last[0, 0]]

    assert asyncio.run(consume()) == [0, 1, 7]
    assert counts(block) == (6, 0)


def test_the_decorator_needs_no_parentheses(calls):
    assert accelerate(lambda value: X.masked_fill(MASK, value))(5)[0, 0] == 5
    assert calls == {"select_with_bytes_mask": 1}
    with pytest.raises(TypeError, match="a function to decorate, or nothing; got False"):
        accelerate(False)


def test_a_copy_of_a_wrapped_model_runs_itself(calls):
    class Fill(nn.Module):
        value = 2

        def forward(self, x):
            return x.masked_fill(MASK, self.value)

    model = Fill()
    model.forward = accelerate(model.forward)
    twin = copy.deepcopy(model)
    twin.value = 3
    assert (model(X)[0, 0], twin(X)[0, 0]) == (2, 3)
    assert calls == {"select_with_bytes_mask": 2}


def test_a_profile_shows_the_served_calls():
    with torch.autograd.profiler.profile() as profile, accelerate():
        X.masked_fill(MASK, 0)
    assert "ascot::masked_fill" in [event.name for event in profile.function_events]


def test_blocks_may_close_out_of_order(calls):
    first, second = accelerate().__enter__(), accelerate().__enter__()
    first.__exit__(None, None, None)
    X.masked_fill(MASK, 0)
    second.__exit__(None, None, None)
    X.masked_fill(MASK, 0)
    assert (first.served, second.served, calls.total()) == (0, 1, 1)


@pytest.mark.parametrize(
    "merge",
    [
        lambda x: torch.masked_scatter(x, MASK, source=x * 2),
        lambda x: torch.Tensor.masked_scatter(x, MASK, x * 2),
        lambda x: x.clone().masked_scatter_(mask=MASK, source=x * 2),
    ],
)
def test_a_compiled_function_is_served_only_inside_a_block(calls, merge):
    torch.compiler.reset()
    counter = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(merge, backend=counter, fullgraph=True)
    for served in (1, 2):
        assert torch.equal(compiled(X), merge(X))
        with accelerate() as block:
            found = compiled(X)
        assert torch.equal(found, merge(X))
        assert (counts(block), calls.total()) == ((1, 0), served)
    assert counter.frame_count == 2


def test_a_compiled_call_under_a_default_device_is_served(calls):
    torch.compiler.reset()
    merge = torch.compile(lambda x: x.masked_scatter(MASK, x * 2), backend="eager", fullgraph=True)
    with accelerate() as block, torch.device("cpu"):
        found = merge(X)
    assert (found[:2, 0].tolist(), counts(block)) == ([2, 1], (1, 0))


def test_a_compiled_decorated_function_and_a_graph_break_in_a_block(calls):
    def broken(x):
        with accelerate():
            y = x.masked_scatter(MASK, x * 2)
            torch._dynamo.graph_break()
            return y.masked_scatter(~MASK, x * 3)

    torch.compiler.reset()
    decorated = accelerate()(lambda x: x.masked_scatter(MASK, x * 2))
    assert torch.compile(decorated, backend="aot_eager", fullgraph=True)(X)[:2, 0].tolist() == [
        2,
        1,
    ]
    assert torch.compile(broken, backend="aot_eager")(X)[:2, 0].tolist() == [2, 3]
    X.masked_scatter(MASK, X)
    assert calls.total() == 3


LATE_COMPILER = """
import sys, torch, ascot.torch
assert "torch._dynamo" not in sys.modules
x, mask = torch.ones(2**16), torch.ones(2**16, dtype=torch.bool)
with ascot.torch.accelerate() as calls:
    torch.compile(lambda: x.masked_scatter(mask, x), backend="aot_eager", fullgraph=True)()
print(calls.served, calls.passed_on)
"""

WITHOUT_PRIVATE_NAMES = """
import warnings, torch
del torch._C._dispatch_keys, torch._C._len_torch_dispatch_stack
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    import ascot, ascot.torch
    x = torch.full((2**16,), -2.0)
    with ascot.torch.accelerate() as calls:
        sums = x.masked_fill(x < 0, 1).sum(), ascot.torch.masked_fill(x, x < 0, 1).sum()
    print(*map(int, sums), int(ascot.sign(x).sum()), calls.served, len(caught), caught[0].message)
"""


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.slow
def test_the_compiler_may_be_imported_inside_the_block():
    assert python(LATE_COMPILER) == "1 0"


def test_a_release_without_a_private_name_gives_one_warning():
    printed = python(WITHOUT_PRIVATE_NAMES)
    assert printed.startswith("65536 65536 -65536 0 1 ") and "torch._C._dispatch_keys" in printed

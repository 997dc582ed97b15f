"""What the interpreter cannot show: streams, graphs, devices, and sizes that need a GPU's speed."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from helpers.gpu import needs_gpu

import ascot
from ascot.ops.masked_scatter import gpu
from ascot.runtime.cuda import kernels

pytestmark = needs_gpu


def inputs(shape, mask_shape, device="cuda"):
    torch.manual_seed(0)
    x, updates = torch.randn(shape, device=device), torch.randn(shape, device=device)
    return x, torch.rand(mask_shape, device=device) < 0.5, updates


def ours(x, mask, updates):
    return [
        ascot.masked_scatter(x, mask, updates, check="none"),
        ascot.select_with_bytes_mask(x, -2.5, mask),
        ascot.sign(x),
        ascot.stateless_random_uniform(x.shape, 3, device=x.device),
    ]


def assert_right(results, x, mask, updates):
    uniform = ascot.stateless_random_uniform(x.shape, 3, device="cpu").to(x.device)
    expected = [x.masked_scatter(mask, updates), x.masked_fill(mask, -2.5), x.sign(), uniform]
    assert list(map(torch.equal, results, expected)) == [True] * 4


SHAPES = pytest.mark.parametrize(
    ("shape", "mask_shape"), [((2**26 + 5,), (2**26 + 5,)), ((6102, 3584), (6102, 1))]
)


@SHAPES
def test_a_graph_replays_on_new_data(shape, mask_shape):
    x, mask, updates = inputs(shape, mask_shape)
    ours(x, mask, updates)
    graph = torch.cuda.CUDAGraph()
    # Capture fails on any wait for the device, and misses any launch on another stream.
    with torch.cuda.graph(graph):
        results = ours(x, mask, updates)
        gpu.masked_scatter(x, mask, updates.view(-1)[1:], torch.empty_like(x), check="assert")
        gpu.masked_compact(x, mask, compacted := torch.empty(x.numel(), device="cuda"))
    x.neg_(), mask.logical_not_()
    graph.replay()
    assert_right(results, x, mask, updates)
    selected = x.masked_select(mask)
    assert torch.equal(compacted[: len(selected)], selected)
    assert not compacted[len(selected) :].any()


def test_threads_on_their_own_streams():
    def work(size):
        with torch.cuda.stream(torch.cuda.Stream()):
            arguments = inputs((size,), (size,))
            assert_right(ours(*arguments), *arguments)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(10**6, 10**6 + 8)))


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two CUDA devices")
def test_a_device_that_is_not_the_current_one():
    x, mask, updates = inputs((10**6,), (10**6,), "cuda:1")
    assert_right(ours(x, mask, updates), x, mask, updates)
    assert torch.cuda.current_device() == 0
    with pytest.raises(TypeError, match=r"mask is on device 'cuda:0'.* runs on 'cuda:1'"):
        ascot.masked_scatter(x, mask.to("cuda:0"), updates)


def test_host_and_device_do_not_mix():
    x, mask, updates = inputs((4,), (4,))
    with pytest.raises(TypeError, match="updates is on device 'cpu'"):
        ascot.masked_scatter(x, mask, updates.cpu())
    with pytest.raises(TypeError, match="mask is on device 'cuda:0'"):
        ascot.masked_scatter(x.cpu(), mask, updates.cpu())
    with pytest.raises(ValueError, match="backend 'cpu' cannot take tensors on device 'cuda:0'"):
        ascot.sign(x, backend="cpu")


def test_new_sizes_compile_nothing():
    ours(*inputs((50_000,), (50_000,)))
    compiled = kernels._compile_for_device.cache_info().misses
    for size in (4096, 2**20, 999_999):
        ours(*inputs((size,), (size,)))
    assert kernels._compile_for_device.cache_info().misses == compiled


def test_more_than_2_to_the_32_elements():
    size = 2**32 + 2**13
    if torch.cuda.mem_get_info()[0] < 5 * size:
        pytest.skip("needs 22 GB of free GPU memory")
    x = torch.full((size,), -3, dtype=torch.int8, device="cuda")
    mask, updates = torch.ones_like(x, dtype=torch.bool), torch.full_like(x, 7)
    mask[-3], updates[-2] = False, 9
    ascot.masked_scatter(x, mask, updates[:-1], check="exact", out=x)
    assert x[-4:].tolist() == [7, -3, 7, 9]
    assert ascot.sign(x, out=x)[-4:].tolist() == [1, -1, 1, 1]
    assert ascot.select_with_bytes_mask(x, 2, mask, out=x)[-4:].tolist() == [2, -1, 2, 2]
    del x, mask, updates
    tail = ascot.stateless_random_uniform(size, 1, dtype=torch.float16, region=slice(-9, None))
    whole = ascot.stateless_random_uniform(size, 1, dtype=torch.float16, device="cuda")
    assert torch.equal(whole[-9:].cpu(), tail)


def test_too_few_updates_assert_on_the_device():
    script = """if True:
        import torch
        from ascot.ops.masked_scatter import gpu
        x = torch.ones(4, device="cuda")
        gpu.masked_scatter(x, x > 0, x[:3].clone(), x, check="assert")
        torch.cuda.synchronize()"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "device-side assert" in done.stderr

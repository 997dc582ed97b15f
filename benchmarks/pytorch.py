"""ascot.torch against PyTorch: python benchmarks/pytorch.py [models] [overhead] [crossover]"""

import sys
from functools import partial

import torch

from ascot.tools.bench.timing import best_seconds
from ascot.tools.machine import describe_cpu
from ascot.torch import accelerate, kernels


def compare(label, call):
    seconds = best_seconds({"torch": call, "ascot": accelerate()(call)})
    theirs, ours = seconds["torch"] * 1e3, seconds["ascot"] * 1e3
    print(f"{label:58} PyTorch {theirs:8.3f} ms  ascot {ours:8.3f} ms  {theirs / ours:5.1f}x")


def both_ways(label, function, *inputs):
    compare(f"{label}, forward", partial(function, *inputs))
    leaves = [x.clone().requires_grad_() for x in inputs]
    grad = torch.ones_like(inputs[0])
    compare(f"{label}, with backward", lambda: torch.autograd.grad(function(*leaves), leaves, grad))


def models():
    text, image = torch.randn(640, 4096).half(), torch.randn(576, 4096).half()
    rows = (torch.arange(640) < 576)[:, None].expand_as(text)
    both_ways("merge (640, 4096) float16", lambda x, s: x.masked_scatter(rows, s), text, image)
    compare("merge (640, 4096) float16, in place", lambda: text.masked_scatter_(rows, image))
    logits, banned = torch.randn(32, 152064), torch.rand(32, 152064) < 0.5
    both_ways("fill (32, 152064) float32", lambda x: x.masked_fill(banned, -torch.inf), logits)
    both_ways("sign (32, 152064) bfloat16", torch.sign, logits.bfloat16())


def overhead():
    x = torch.ones(4)
    for label, call in {"x.shape": lambda: x.shape, "x + x": lambda: x + x}.items():
        plain = best_seconds({label: call})[label]
        with accelerate():
            inside = best_seconds({label: call})[label]
        print(f"{label:8} {plain * 1e6:.1f} us, and {inside * 1e6:.1f} us in accelerate()")


def crossover():
    """The kernels alone, which show what is left for the checks, then the calls as routed."""
    for power in range(13, 19):
        x = torch.randn(2**power).bfloat16()
        # An all-false mask is PyTorch's best case.
        mask = torch.zeros_like(x, dtype=torch.bool)
        for name, others in {
            "masked_scatter": (mask, x),
            "masked_fill": (mask, 0),
            "sign": (),
        }.items():
            theirs, kernel = (partial(getattr(m, name), x, *others) for m in (torch, kernels))
            times = best_seconds(
                {"PyTorch": theirs, "kernel": kernel, "routed": accelerate()(theirs)}
            )
            print(f"2^{power} {name:15}", *(f"{k} {v * 1e6:6.1f} us " for k, v in times.items()))


if __name__ == "__main__":
    print(f"{describe_cpu()}, torch {torch.__version__}")
    for section in sys.argv[1:] or ["models", "overhead"]:
        {"models": models, "overhead": overhead, "crossover": crossover}[section]()

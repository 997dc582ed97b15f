"""ascot against PyTorch: python benchmarks/pytorch.py [models] [targets] [calls] [crossover]

With no argument it runs all but the last, in about two minutes. `models` needs `transformers`.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from multiprocessing import get_context
from statistics import median

import torch

# ascot is imported inside the functions, because the workers of `models` import this file again.
MODEL_SECONDS, TURN_SECONDS = 12, 0.03

# The calls on which a peer comes nearest, or is the measure: operator, row of `ascot bench`, peer.
TARGETS = [
    ("masked_scatter", "16 float32", "numpy"),
    ("select_with_bytes_mask", "16 float32", "numpy"),
    ("stateless_random_uniform", "16 float32", "numpy"),
    ("sign", "16 float32", "numpy"),
    ("masked_scatter", "(1,3584) bfloat16, 0 rows in place", "torch"),
    ("masked_scatter", "(256,3584) bfloat16, 0 rows in place", "torch"),
    ("sign", "2^18 int8", "numpy"),
    ("stateless_random_uniform", "2^18 float32", "torch"),
]


def table(*columns):
    print()
    row(*columns)
    print("|---" + "|--:" * (len(columns) - 1) + "|")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def models():
    """Inside a block, against a process that never imported ascot. The two take turns."""
    from pytorch_models import MODELS, take_turn

    table("model", "PyTorch, ms", "time in a block over that", "served", "passed on")
    spawn = get_context("spawn")
    with ProcessPoolExecutor(1, spawn) as plain, ProcessPoolExecutor(1, spawn) as fast:
        for model in MODELS:

            def both(model=model):
                return [
                    worker.submit(take_turn, model, worker is fast, TURN_SECONDS).result()
                    for worker in (plain, fast)
                ]

            rounds = [both()]
            deadline = time.perf_counter() + MODEL_SECONDS
            while time.perf_counter() < deadline:
                rounds.append(both())
            if len({turn.digest for turns in rounds for turn in turns}) != 1:
                sys.exit(f"FAILED: the outputs of {model.__name__} are not identical")
            # A shared host's speed drifts, so only neighbouring turns are compared.
            ratio = median(ours.seconds / theirs.seconds for theirs, ours in rounds)
            usual = median(theirs.seconds for theirs, _ in rounds)
            name = model.__name__.replace("_", " ")
            row(name, f"{usual * 1e3:.1f}", f"{ratio:.2f}", *rounds[-1][1].counts)


def targets():
    from ascot.tools.bench.measure import measure

    table("call", "ascot, us", "peer", "its time over ascot's")
    for operator, title, peer in TARGETS:
        workloads = import_module(f"ascot.ops.{operator}.workloads").workloads()
        found = measure(operator, next(w for w in workloads if w.title == title))
        if found.disagreeing:
            sys.exit(f"FAILED: {found.disagreeing} differ from ascot on {operator}, {title}")
        ratio = found.fastest_of(peer) / found.seconds
        row(f"`{operator}`, {title}", f"{found.seconds * 1e6:.2f}", peer, f"{ratio:.2f}")


def compare(label, call):
    from ascot.tools.bench.timing import best_seconds
    from ascot.torch import accelerate

    seconds = best_seconds({"torch": call, "ascot": accelerate()(call)})
    theirs, ours = seconds["torch"] * 1e3, seconds["ascot"] * 1e3
    row(label, f"{theirs:.2f}", f"{ours:.2f}", f"{theirs / ours:.1f}")


def both_ways(label, function, *inputs):
    compare(f"{label}, forward", partial(function, *inputs))
    leaves = [x.clone().requires_grad_() for x in inputs]
    grad = torch.ones_like(inputs[0])
    compare(f"{label}, with backward", lambda: torch.autograd.grad(function(*leaves), leaves, grad))


def calls():
    table("call", "PyTorch, ms", "in a block, ms", "speed-up")
    text, image = torch.randn(640, 4096).half(), torch.randn(576, 4096).half()
    rows = (torch.arange(640) < 576)[:, None].expand_as(text)
    both_ways(
        "`masked_scatter`, (640, 4096) float16", lambda x, s: x.masked_scatter(rows, s), text, image
    )
    compare(
        "`masked_scatter`, (640, 4096) float16, in place", lambda: text.masked_scatter_(rows, image)
    )
    logits, banned = torch.randn(32, 152064), torch.rand(32, 152064) < 0.5
    both_ways(
        "`masked_fill`, (32, 152064) float32", lambda x: x.masked_fill(banned, -torch.inf), logits
    )
    both_ways("`sign`, (32, 152064) bfloat16", torch.sign, logits.bfloat16())
    small_calls()


def small_calls():
    from ascot.tools.bench.timing import best_seconds
    from ascot.torch import accelerate

    table("call on 4 elements", "outside a block, us", "in a block, us")
    x, mask = torch.ones(4), torch.ones(4, dtype=torch.bool)
    for label, call in {
        "x + x": lambda: x + x,
        "x.masked_fill": lambda: x.masked_fill(mask, 0),
    }.items():

        def many(call=call):
            for _ in range(1000):
                call()

        seconds = best_seconds({"outside": many, "inside": accelerate()(many)})
        row(f"`{label}`", *(f"{turn * 1e3:.2f}" for turn in seconds.values()))


def crossover():
    """The kernels alone, which show what is left for the checks, then the calls as routed."""
    from ascot.tools.bench.timing import best_seconds
    from ascot.torch import accelerate, kernels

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
    from ascot.tools.machine import describe_cpu

    sections = {section.__name__: section for section in (models, targets, calls, crossover)}
    chosen = sys.argv[1:] or ["models", "targets", "calls"]
    if not set(chosen) <= set(sections):
        sys.exit(__doc__)
    print(f"{describe_cpu()}, torch {torch.__version__}")
    for name in chosen:
        sections[name]()

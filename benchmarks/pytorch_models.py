"""Whole models for pytorch.py, with random weights. Each function builds one and gives its step.

Nothing here imports ascot unless it is asked to, so a process can time PyTorch alone.
"""

import hashlib
import time
from contextlib import nullcontext
from functools import cache
from typing import NamedTuple

import torch
import transformers

SMALL = {"num_hidden_layers": 2, "num_attention_heads": 4, "vocab_size": 512}


def gru_loop():
    """100 steps, each with a small masked_fill."""
    cell, steps = torch.nn.GRUCell(32, 64), torch.randn(100, 8, 32)
    ended = torch.arange(100)[:, None, None] > torch.randint(50, 100, (8, 1))

    def step():
        state = torch.zeros(8, 64)
        for x, mask in zip(steps, ended, strict=True):
            state = cell(x, state).masked_fill(mask, 0.0)
        return state

    return step


def llama_generate():
    config = transformers.LlamaConfig(hidden_size=64, intermediate_size=128, **SMALL)
    model, prompt = transformers.LlamaForCausalLM(config).eval(), torch.randint(3, 512, (1, 8))
    options = {"min_new_tokens": 16, "max_new_tokens": 16, "do_sample": False, "pad_token_id": 0}
    return lambda: model.generate(prompt, attention_mask=torch.ones_like(prompt), **options)


def deberta_1024_tokens():
    config = transformers.DebertaV2Config(
        hidden_size=256, intermediate_size=1024, max_position_embeddings=1024, **SMALL
    )
    model, tokens = transformers.DebertaV2Model(config).eval(), torch.randint(3, 512, (1, 1024))
    mask = (torch.arange(1024) < 900)[None].long()
    return lambda: model(tokens, attention_mask=mask).last_hidden_state


def eager_attention_1024_tokens():
    """One causal layer of 8 heads and width 512, written out as in a textbook."""
    project, out, x = torch.nn.Linear(512, 1536), torch.nn.Linear(512, 512), torch.randn(1024, 512)
    future = torch.ones(1024, 1024, dtype=torch.bool).triu(1)

    def step():
        q, k, v = project(x).view(1024, 3, 8, 64).permute(1, 2, 0, 3)
        weights = (q / 8 @ k.mT).masked_fill(future, -torch.inf).softmax(-1)
        return out((weights @ v).transpose(0, 1).flatten(1))

    return step


def llava_576_image_tokens():
    """The model of examples/multimodal_merge.py."""
    small = {"intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4}
    vision = transformers.CLIPVisionConfig(hidden_size=32, image_size=336, patch_size=14, **small)
    text = transformers.LlamaConfig(hidden_size=256, vocab_size=512, **small)
    config = transformers.LlavaConfig(vision_config=vision, text_config=text, image_token_index=0)
    model, image = transformers.LlavaForConditionalGeneration(config), torch.rand(1, 3, 336, 336)
    tokens = torch.randint(1, 512, (1, 640))
    tokens[:, 8:584] = 0
    return lambda: model(input_ids=tokens, pixel_values=image).logits


MODELS = [
    gru_loop,
    llama_generate,
    deberta_1024_tokens,
    eager_attention_1024_tokens,
    llava_576_image_tokens,
]


class Turn(NamedTuple):
    seconds: float  # of the fastest step
    digest: str  # of a step's output
    counts: tuple[int, int] | None  # of a step's calls: served, and passed on


@cache
def _build(model):
    torch.manual_seed(0)
    return model()


def take_turn(model, accelerated, seconds):
    step, best, block = _build(model), float("inf"), nullcontext
    if accelerated:
        from ascot.torch import accelerate as block
    deadline = time.perf_counter() + seconds
    with torch.no_grad():
        while time.perf_counter() < deadline:
            start = time.perf_counter()
            with block() as calls:
                output = step()
            best = min(best, time.perf_counter() - start)
    counts = (calls.served, calls.passed_on) if accelerated else None
    return Turn(best, hashlib.sha256(output.numpy().tobytes()).hexdigest(), counts)

"""LLaVA, unchanged, with and without ascot: python examples/multimodal_merge.py

Needs `transformers`. The model is small and its weights are random, so nothing is downloaded.
"""

import timeit

import torch
from transformers import CLIPVisionConfig, LlamaConfig, LlavaConfig, LlavaForConditionalGeneration

import ascot.torch

IMAGE_TOKEN, IMAGE_TOKENS, TOKENS, WIDTH = 0, 576, 640, 256

torch.manual_seed(0)
token_ids = torch.randint(1, 512, (1, TOKENS))
token_ids[:, 8 : 8 + IMAGE_TOKENS] = IMAGE_TOKEN


def build_model():
    small = {"intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = LlavaConfig(
        vision_config=CLIPVisionConfig(hidden_size=32, image_size=336, patch_size=14, **small),
        text_config=LlamaConfig(hidden_size=WIDTH, vocab_size=512, **small),
        image_token_index=IMAGE_TOKEN,
    )
    return LlavaForConditionalGeneration(config)


def compare_model():
    model, image = build_model(), torch.rand(1, 3, 336, 336)

    def step():
        model.zero_grad()
        output = model(input_ids=token_ids, pixel_values=image, labels=token_ids)
        output.loss.backward()
        return [output.logits, *(p.grad for p in model.parameters() if p.grad is not None)]

    expected = step()
    with ascot.torch.accelerate():
        found = step()
    torch.testing.assert_close(found, expected, rtol=0, atol=0)
    print(f"The logits and all {len(found) - 1} gradients are identical.")


def time_merge():
    """The model's line that merges the image into the text, at its width and at LLaVA-7B's."""
    mask = (token_ids == IMAGE_TOKEN).unsqueeze(-1)
    for width in (WIDTH, 4096):
        text, image = torch.randn(1, TOKENS, width), torch.randn(IMAGE_TOKENS, width)
        timer = timeit.Timer(lambda text=text, image=image: text.masked_scatter(mask, image))
        plain = min(timer.repeat(10, 1)) * 1e3
        with ascot.torch.accelerate():
            fast = min(timer.repeat(10, 1)) * 1e3
        print(f"Merge at width {width}: PyTorch {plain:.2f} ms, ascot {fast:.2f} ms")


if __name__ == "__main__":
    compare_model()
    time_merge()

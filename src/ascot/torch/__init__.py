"""The operators with PyTorch's semantics: autograd, torch.compile and sharded tensors."""

from ascot.torch.functions import masked_fill, masked_scatter, sign
from ascot.torch.mode import accelerate
from ascot.torch.sharding import sharded_uniform

__all__ = ["accelerate", "masked_fill", "masked_scatter", "sharded_uniform", "sign"]

"""The operators with PyTorch's semantics: autograd, torch.compile and sharded tensors."""

from ascot.torch import routing
from ascot.torch.blocks import accelerate
from ascot.torch.custom import operator
from ascot.torch.functions import masked_fill, masked_scatter, sign
from ascot.torch.sharding import sharded_uniform

__all__ = ["accelerate", "masked_fill", "masked_scatter", "operator", "sharded_uniform", "sign"]

routing.install()

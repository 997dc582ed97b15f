"""One of the four processes of test_sharding.py."""

import sys

import pytest
import torch
import torch.distributed as dist
from torch.distributed.tensor import Partial, Replicate, Shard, init_device_mesh
from torch.distributed.tensor.placement_types import _StridedShard

import ascot
from ascot.torch import sharded_uniform

dist.init_process_group("gloo", f"file://{sys.argv[1]}", world_size=4, rank=int(sys.argv[2]))
line, square = init_device_mesh("cpu", (4,)), init_device_mesh("cpu", (2, 2))
for shape, mesh, placements in [
    ((496, 3), line, [Shard(0)]),
    ((496, 3), line, [Shard(1)]),
    ((5, 7), line, [Shard(-1)]),
    ((), line, [Replicate()]),
    ((5, 7), square, [Shard(0), Shard(1)]),
    ((7, 3), square, [Shard(0), Shard(0)]),
    ((7, 3), square, [Replicate(), Shard(0)]),
    ((12, 5), square, [_StridedShard(0, split_factor=2), Shard(0)]),
]:
    for dtype in (torch.float32, torch.bfloat16):
        drawn = sharded_uniform(shape, 7, mesh, placements, offset=3, dtype=dtype)
        whole = ascot.stateless_random_uniform(shape, 7, 3, dtype=dtype)
        assert torch.equal(drawn.full_tensor(), whole), (shape, placements)
assert sharded_uniform((496, 3), 7, line, [Shard(0)]).to_local().untyped_storage().nbytes() == 1488

for placements, message in [([Partial()], "Shard or"), ([], "each"), ([Shard(2)], "no axis")]:
    with pytest.raises((TypeError, ValueError), match=message):
        sharded_uniform((4, 4), 7, line, placements)
dist.destroy_process_group()

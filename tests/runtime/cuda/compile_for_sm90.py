"""Makes real calls, but compiles each launch for an H100 instead of running it. Prints JSON."""

import json
import re
import subprocess
import tempfile
from functools import cache

import torch
import triton
from triton.backends.compiler import GPUTarget

from ascot.base.dtypes import BFLOAT16, FLOAT16, FLOAT32
from ascot.base.torch_dtypes import TO_TORCH
from ascot.ops.masked_scatter.gpu import masked_compact, masked_scatter
from ascot.ops.select_with_bytes_mask.gpu import select_with_bytes_mask
from ascot.ops.sign.gpu import sign
from ascot.ops.stateless_random_uniform.gpu import stateless_random_uniform
from ascot.runtime.cuda.kernels import Launch, compile_kernel


@cache
def inspect(kernel, arguments, warps):
    compiled = compile_kernel(kernel, arguments, warps, GPUTarget("cuda", 90, 32))
    with tempfile.NamedTemporaryFile() as cubin:
        cubin.write(compiled.asm["cubin"])
        cubin.flush()
        tool = [triton.knobs.nvidia.cuobjdump.path, "-res-usage", cubin.name]
        usage = subprocess.run(tool, capture_output=True, text=True, check=True).stdout
    ptx = compiled.asm["ptx"]
    return {
        "kernel": compiled.name,
        "hash": compiled.hash,
        "stack_bytes": int(re.search(r"STACK:(\d+)", usage)[1]),
        "vector_loads": len(re.findall(r"ld\.global\.(?:v4\.b32|v2\.b64)", ptx)),
        "vector_stores": len(re.findall(r"st\.global\.(?:v4\.b32|v2\.b64)", ptx)),
        "divisions": len(re.findall(r"\b(?:div|rem)\.[su]64", ptx)),
    }


def empty(shape, dtype=FLOAT32):
    return torch.empty(shape, dtype=TO_TORCH[dtype])


def masked_calls(x, mask, in_place=False):
    out = x if in_place else torch.empty(x.shape, dtype=x.dtype)
    masked_scatter(x, mask, out.clone(), out)
    masked_compact(x, mask, out)
    select_with_bytes_mask(x, x.new_zeros(()), mask, out)


def contiguous(size, dtype=FLOAT32, seed=1):
    x = empty(size, dtype)
    masked_calls(x, torch.empty(size, dtype=torch.bool))
    sign(x, x)
    stateless_random_uniform((size,), seed, seed**2, dtype, x)


def strided():
    x = empty((9, 40, 33), FLOAT16).permute(1, 2, 0)
    masked_calls(x, torch.empty((40, 1, 9), dtype=torch.int64))
    sign(x[::2], x[1::2])
    stateless_random_uniform((41, 40, 11), 1, 0, FLOAT16, x, region=tuple(map(range, x.shape)))


SCENES = {
    "contiguous": lambda: contiguous(2**20),
    "another size and seed": lambda: contiguous(99_999, seed=2**64 - 1),
    "bfloat16": lambda: contiguous(2**20, BFLOAT16),
    "rows": lambda: masked_calls(
        empty((6102, 3584), BFLOAT16), torch.empty((6102, 1), dtype=torch.bool), in_place=True
    ),
    "strided": strided,
}


def main():
    report = {}

    def compile_only(launch, device, tensors, *integers):
        aligned = [tensor is None or tensor.data_ptr() % 16 == 0 for tensor in tensors]
        facts = inspect(launch.kernel, launch.arguments(aligned), launch.warps)
        report.setdefault(scene, {})[facts["kernel"]] = facts

    Launch.__call__ = compile_only
    for scene in SCENES:
        SCENES[scene]()
    print(json.dumps(report))


if __name__ == "__main__":
    main()

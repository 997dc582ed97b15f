"""A program in pyasc's own manner, which `ascot run` must take as it is."""

import asc
import torch
import torch_npu  # noqa: F401
from asc.runtime import config


def global_tensor(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


@asc.jit
def double(x: asc.GlobalAddress, y: asc.GlobalAddress, unused: asc.adv.TCubeTiling = None):
    size = asc.get_shape_size(asc.ShapeInfo(asc.array(asc.int32, (2, 4))))
    if asc.ascend_is_aiv():
        tile = asc.LocalTensorAuto(x.dtype, size)
        asc.data_copy(tile, global_tensor(x), size)
        asc.muls(tile, tile, 2, size)
        asc.data_copy(global_tensor(y), tile, size)


@asc.jit(insert_sync=True)
def transpose(x: asc.GlobalAddress):
    pipe, buffer, row = asc.TPipe(), asc.TBuf(), asc.property(asc.ONE_BLK_SIZE) // 2
    pipe.init_buffer(buf=buffer, num=512)
    source, result = buffer.alloc_tensor(x.dtype), asc.LocalTensorAuto(x.dtype, (16, 16))
    asc.data_copy(source, global_tensor(x), 256)
    rows = [[each.get_phy_addr(i * row) for i in range(16)] for each in (result, source)]
    asc.trans_data_to_5hd(*rows, asc.TransDataTo5HDParams(repeat_times=1))
    asc.data_copy(global_tensor(x), result, 256)
    buffer.free_tensor(source)


config.set_platform(config.Backend.NPU)
values = torch.arange(1.0, 9.0, device="npu:0")
doubled = torch.zeros(8, device=torch.device("npu")).npu()
double[1](values, doubled)
torch.npu.synchronize()
print(doubled[:3].tolist(), doubled.device)
square = torch.arange(256, dtype=torch.int16).to("npu")
transpose[1](square)
print(square[:3].cpu().tolist())

"""A program in pyasc's style, which imports `asc`: ascot run examples/pyasc_scale.py"""

import asc
import asc.lib.runtime as rt
import numpy as np
from asc.language.core.dtype import KnownTypes
from asc.language.core.struct import Field, Struct
from asc.runtime import config


class Tiling(Struct):
    per_core = Field(dtype=KnownTypes.int32, default=0)
    factor = Field(dtype=KnownTypes.float32, default=1.0)


@asc.jit
def hand_over(event: asc.ConstExpr[asc.HardEvent]):
    event_id = asc.get_tpipe_ptr().fetch_event_id(event=event)
    asc.set_flag(event=event, event_id=event_id)
    asc.wait_flag(event=event, event_id=event_id)


@asc.jit(always_compile=True)
def scale(x: asc.GlobalAddress, y: asc.GlobalAddress, tiling: Tiling):
    start = asc.get_block_idx() * tiling.per_core
    source, target = asc.GlobalTensor(), asc.GlobalTensor()
    source.set_global_buffer(x + start)
    target.set_global_buffer(y + start)

    pipe, buffer = asc.TPipe(), asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(buf=buffer, num=tiling.per_core * x.dtype.sizeof())
    values = buffer.get(x.dtype)

    asc.data_copy(values, source, count=tiling.per_core)
    hand_over(asc.HardEvent.MTE2_V)
    asc.muls(values, values, tiling.factor, count=tiling.per_core)
    hand_over(asc.HardEvent.V_MTE3)
    asc.data_copy(target, values, count=tiling.per_core)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model, config.Platform.Ascend910B1)
    x = np.arange(1024, dtype=np.float32)
    y = np.empty_like(x)
    scale[4, rt.current_stream()](x, y, Tiling(per_core=256, factor=0.5))
    np.testing.assert_array_equal(y, x / 2)
    print(f"1024 products are right, on an {rt.current_platform()}")

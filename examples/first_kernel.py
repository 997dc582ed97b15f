"""A double-buffered add, on the simulator: python examples/first_kernel.py"""

import numpy as np

from ascot import asc, sim


@asc.jit
def add(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, n: int, tile: int):
    """z = x + y, where `tile` divides `n`. The cores take tiles in turn."""
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x, n)
    y_gm.set_global_buffer(y, n)
    z_gm.set_global_buffer(z, n)

    pipe = asc.TPipe()
    x_queue = asc.TQue(asc.TPosition.VECIN, 1)
    y_queue = asc.TQue(asc.TPosition.VECIN, 1)
    z_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(x_queue, 2, tile * x.dtype.sizeof())
    pipe.init_buffer(y_queue, 2, tile * y.dtype.sizeof())
    pipe.init_buffer(z_queue, 2, tile * z.dtype.sizeof())

    for start in range(asc.get_block_idx() * tile, n, asc.get_block_num() * tile):
        x_tile, y_tile = x_queue.alloc_tensor(x.dtype), y_queue.alloc_tensor(y.dtype)
        asc.data_copy(x_tile, x_gm[start:], tile)
        asc.data_copy(y_tile, y_gm[start:], tile)
        x_queue.enque(x_tile)
        y_queue.enque(y_tile)

        x_tile, y_tile = x_queue.deque(x.dtype), y_queue.deque(y.dtype)
        z_tile = z_queue.alloc_tensor(z.dtype)
        asc.add(z_tile, x_tile, y_tile, tile)
        z_queue.enque(z_tile)
        x_queue.free_tensor(x_tile)
        y_queue.free_tensor(y_tile)

        z_tile = z_queue.deque(z.dtype)
        asc.data_copy(z_gm[start:], z_tile, tile)
        z_queue.free_tensor(z_tile)


if __name__ == "__main__":
    x = np.arange(4096, dtype=np.float32)
    y, z = 2 * x, np.empty_like(x)
    with sim.Device("ascend910b") as device:
        add[8](x, y, z, x.size, 256)
    np.testing.assert_array_equal(z, 3 * x)
    print(f"4096 sums are right, with {len(device.launches[-1].warnings)} warnings")

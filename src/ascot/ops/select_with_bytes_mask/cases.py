from typing import Any

from ascot.ops.select_with_bytes_mask.tiling import ROW_MULTIPLE
from ascot.record.case import Case


def cases(case: Case) -> dict[str, Any]:
    tensor, scalar = case.restride(case.values()), case.values(())
    src0, src1 = (tensor, scalar)
    shape = case.broadcast_shape()
    if case.shape:
        src0, src1 = case.choose([(src0, src1), (src1, src0)])
        longer = (*shape[:-1], case.shape[-1] + case.choose([1, 16, 45]))
        shape = case.choose([shape, shape, longer])
        # Where only whole blocks move, only such rows reach the kernel with their excess.
        if case.shape[-1] % ROW_MULTIPLE == 0:
            by_blocks = (*case.shape[:-1], case.shape[-1] + case.choose([1, 2]) * ROW_MULTIPLE)
            shape = case.choose([shape, by_blocks, by_blocks])
    mask = case.restride(case.mask(shape))
    return {"src0": src0, "src1": src1, "mask": mask} | case.choose([{}, {}, {"out": tensor}])

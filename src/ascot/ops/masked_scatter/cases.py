from typing import Any

from ascot.ops.masked_scatter.definition import count_selected
from ascot.record.case import Case


def cases(case: Case) -> dict[str, Any]:
    x = case.restride(case.values())
    mask = case.restride(case.mask(case.broadcast_shape()))
    selected = count_selected(mask, x.shape)
    count = case.choose([selected, selected, selected + 37, max(selected - 1, 0), selected // 2])
    updates = case.restride(case.values((count,)))
    return {"x": x, "mask": mask, "updates": updates} | case.choose([{}, {}, {"out": x}])

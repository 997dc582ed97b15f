from typing import Any

from ascot.record.case import Case


def cases(case: Case) -> dict[str, Any]:
    x = case.restride(case.values())
    return {"x": x} | case.choose([{}, {}, {"out": x}])

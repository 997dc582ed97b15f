"""`ascot tiling`: what an operator's tiling makes of one call."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import TYPE_CHECKING, Any

from rich.table import Table

from ascot.cli.common import (
    AttrsOption,
    CoresOption,
    DefineOption,
    DtypesOption,
    IncludeOption,
    JsonFlag,
    OperatorName,
    ShapesOption,
    SocOption,
    VariantOption,
    load_operator,
    new_table,
    read_defines,
    read_given,
    show,
    show_json,
)
from ascot.cli.projects import folder_meant, users_code
from ascot.record.given import Given

if TYPE_CHECKING:
    from ascot.tools.folder_call import FolderCall

_MAX_ELEMENTS = 2**48
_TILING_SECONDS = 60
_NOTHING_LAUNCHED = "The output is empty, so nothing is launched."


def tiling(
    name: OperatorName,
    shapes: ShapesOption = None,
    dtypes: DtypesOption = None,
    attributes: AttrsOption = None,
    soc: SocOption = None,
    cores: CoresOption = None,
    variant: VariantOption = None,
    include_dirs: IncludeOption = None,
    defines: DefineOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show an operator's tiling data, each core's share, and the UB budget."""
    given = read_given(shapes, dtypes, attributes, _MAX_ELEMENTS)
    if not given.has_shape:
        raise ValueError("tiling needs a --shape, such as --shape 2^22")
    if path := folder_meant(name):
        from ascot.cann.folder import Folder
        from ascot.tools.folder_call import FolderCall

        if variant:
            raise ValueError("--variant: a CANN operator folder has no variants")
        folder = Folder(path, tuple(include_dirs or ()), tuple(read_defines(defines).items()))
        _show_folder(FolderCall(folder, given, soc, cores), as_json)
    elif include_dirs or defines:
        raise ValueError(f"-I and -D are for a CANN operator folder, which {name} is not")
    else:
        _show_operator(name, variant, given, soc, cores, as_json)


def _show_folder(call: "FolderCall", as_json: bool) -> None:
    from ascot.ascendc.worker.process import Worker

    with Worker() as worker:
        title, plan = worker.call(call.tiling, timeout=_TILING_SECONDS)
    if as_json:
        show_json(plan)
    elif not plan["blocks"]:
        show(title, _NOTHING_LAUNCHED)
    else:
        summary = "blocks: {blocks}, tiling key: {key}, workspace: {workspace_bytes} bytes"
        show(title, summary.format_map(plan))
        show(*(f"output {name}: {shape}" for name, shape in plan["output_shapes"].items()))
        show("", _table(("tiling data", "value"), list(_rows(plan["tiling_data"]))))


def _rows(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[object, ...]]:
    """Yield a row for each field. Those of an inner struct are named by their path."""
    for name, value in fields.items():
        if isinstance(value, Mapping):
            yield from _rows(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _show_operator(
    name: str, variant: str | None, given: Given, soc: str | None, cores: int | None, as_json: bool
) -> None:
    from ascot.record.case import Case
    from ascot.record.draw import asked_case
    from ascot.runtime.simulated import choose_device
    from ascot.sim import Device
    from ascot.tools.tiling import plan_first_launch

    operator = load_operator(name, variant)
    device = Device(choose_device(operator, soc).soc.name, cores=cores)
    case = asked_case(operator, device.soc.family, given, Case)
    with users_code():
        first = plan_first_launch(operator, device, case.shape, case.dtype, case.given)
    title = f"{operator.name} {case.shape} {case.dtype} on {device.soc.name}, {device.cores} cores"
    if first is None:
        if as_json:
            show_json({"tiling_data": {}, "blocks": 0, "cores": []})
        else:
            show(title, _NOTHING_LAUNCHED)
        return

    data = first.tiling.data.as_dict()
    shares = [share for share in first.layout.shares if share]
    if as_json:
        work = [{"start": share.start, "count": len(share)} for share in shares]
        rest = {"elements_left": first.elements_left} if first.elements_left else {}
        show_json({"tiling_data": data, "blocks": first.tiling.blocks, "cores": work} | rest)
        return
    show(title, f"blocks: {first.tiling.blocks}, tiling key: {first.tiling.key}")
    if first.elements_left:
        show(f"This is the first launch. Later ones fill {first.elements_left} more elements.")
    show("", _table(("tiling data", "value"), list(_rows(data))))
    if shares:
        show("", _share_table(list(first.layout.shares)))
    if buffers := first.layout.buffers:
        used, usable = sum(buffers.values()), device.usable_ub_bytes
        total = f"total, {used / usable:.0%} of {usable}"
        show("", _table(("UB", "bytes"), [*buffers.items(), (total, used)]))


def _table(headers: tuple[str, ...], rows: list[tuple[object, ...]]) -> Table:
    table = new_table(*headers)
    for column in table.columns[1:]:
        column.justify = "right"
    for row in rows:
        table.add_row(*map(str, row))
    return table


def _share_table(shares: list[range]) -> Table:
    """One row for each run of cores with equal shares."""
    rows: list[tuple[object, ...]] = []
    for count, group in groupby(range(len(shares)), lambda core: len(shares[core])):
        first, *others = group
        cores = f"{first} to {others[-1]}" if others else first
        rows.append((cores, count, shares[first].start if count else "idle"))
    return _table(("cores", "elements each", "from element"), rows)

from itertools import groupby

from rich.table import Table

from ascot.base.dtypes import parse_dtype
from ascot.cli.common import (
    CoresOption,
    DtypeOption,
    JsonFlag,
    OperatorName,
    ShapeOption,
    SocOption,
    VariantOption,
    load_operator,
    new_table,
    parse_shape,
    show,
    show_json,
)
from ascot.cli.projects import users_code

_MAX_ELEMENTS = 2**48


def tiling(
    name: OperatorName,
    shape: ShapeOption,
    dtype: DtypeOption = None,
    soc: SocOption = None,
    cores: CoresOption = None,
    variant: VariantOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show an operator's tiling data, each core's share, and the UB budget."""
    from ascot.record.signatures import leading_dtypes
    from ascot.runtime.simulated import choose_device
    from ascot.sim import Device
    from ascot.tools.tiling import plan_first_launch

    operator = load_operator(name, variant)
    sizes = parse_shape(shape, _MAX_ELEMENTS)
    device = Device(choose_device(operator, soc).soc.name, cores=cores)
    kind = leading_dtypes(operator, device.soc.family)[0] if dtype is None else parse_dtype(dtype)
    with users_code():
        first = plan_first_launch(operator, device, sizes, kind)
    title = f"{operator.name} {sizes} {kind} on {device.soc.name}, {device.cores} cores"
    if first is None:
        if as_json:
            show_json({"tiling_data": {}, "blocks": 0, "cores": []})
        else:
            show(title, "The output is empty, so nothing is launched.")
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
    show("", _table(("tiling data", "value"), list(data.items())))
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

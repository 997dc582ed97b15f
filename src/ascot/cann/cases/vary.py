"""From one valid call to many: other dtypes, core counts, and sizes at the edges."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ascot.cann.cases.case import FolderCase, Typing, nearest
from ascot.cann.cases.sizes import Sizes

_AWKWARD_ROWS, _AWKWARD_ELEMENTS = 37, 37 * 33
_MANY_ROWS, _SEVERAL_TILES = 509, 40_003
# A row of this length or more may be the operator's own choice, so one case keeps it.
_LONG_ENOUGH_ROW = 16
# Around these lie the edges of blocks, repeats and buffers.
_POWERS = (1, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16)
# A tiling changes course where each core gets a block, a repeat or a whole tile.
_PER_CORE_EDGES = (8, 16, 64, 256)
# Each is a number of rows, and of elements.
_SHAPES_OF_ROWS = ((3, 3 * 4099), (2, 2 * 40_003), (70, 70 * 96), (4100, 4100 * 3))
_MANY_TILES_ON_EVERY_CORE = 2**20 + 3
# Each combination of dtypes costs a build.
_MOST_TYPINGS = 32


def other_typings(case: FolderCase, choices: Sequence[Typing], quick: bool) -> list[Typing]:
    """The case's own first, then the others in its formats; if `quick`, one for each dtype."""
    present = [name for name, group in case.sample.tensors.items() if group] or list(case.shapes)
    present += [name for name in case.typing.dtypes if name not in case.sample.tensors]
    alike = [each for each in choices if each.formats == case.typing.formats] or choices
    groups: dict[object, list[Typing]] = {}
    for each in sorted(alike, key=lambda each: each.index != case.typing.index):
        key = each.leading if quick else tuple(each.dtypes[name] for name in present)
        groups.setdefault(key, []).append(each)
    return [nearest(group, case.sample) for group in groups.values()][:_MOST_TYPINGS]


def probe(case: FolderCase, sizes: Sizes) -> FolderCase:
    """A small case whose work tells how large the others can be."""
    return replace(sizes.resized(case, sizes.of_total(_AWKWARD_ELEMENTS, _AWKWARD_ROWS)), cores=1)


def most_elements(probe_steps: int, most_steps: int) -> int:
    """The size of a case that takes about `most_steps`.

    A kernel with more steps than elements is likely to work on pairs of rows.
    """
    growth = max(most_steps / max(probe_steps, 1), 1)
    return round(_AWKWARD_ELEMENTS * growth ** (0.5 if probe_steps > _AWKWARD_ELEMENTS * 4 else 1))


def variations(
    case: FolderCase,
    sizes: Sizes,
    typings: Sequence[Typing],
    cores: int,
    tiles: Mapping[int, Sequence[int]] | None,
    most: int = _MANY_TILES_ON_EVERY_CORE,
) -> list[FolderCase]:
    """`tiles` has the likely lengths of a tile by typing index. With None, the cases are few.

    No case has more than about `most` elements.
    """

    def of_total(total: int, rows: int | None) -> dict[int, int]:
        if total > most:
            total, rows = most, rows and max(round(rows * (most / total) ** 0.5), 1)
        return sizes.of_total(total, rows)

    keeps_rows = len(sizes.free) > 1 and sizes.row_length >= _LONG_ENOUGH_ROW
    plans: list[tuple[Typing, dict[int, int], int | None]] = []
    for typing in typings:
        plans += [
            (typing, {} if _is_within(case, most) else of_total(most, None), None),
            (typing, of_total(_AWKWARD_ELEMENTS, _AWKWARD_ROWS), None),
            (typing, of_total(_SEVERAL_TILES, None if keeps_rows else _MANY_ROWS), 1),
        ]
    if tiles is not None:
        for typing in typings:
            plans += [
                (typing, of_total(total, 1), count)
                for tile in tiles.get(typing.index, ())
                for total, count in ((2 * tile, 1), (3 * tile + 1, 1), (2 * tile + 1, 2))
            ]
        for typing, (rows, total, count) in zip(itertools.cycle(typings), _edges(cores)):
            plans.append((typing, of_total(total, rows), count))
    cases: list[FolderCase] = []
    seen = {(case.typing.index, str(case.shapes), case.cores)}
    for typing, changed, count in plans:
        varied = replace(sizes.resized(case, changed), typing=typing, cores=count)
        if (key := (typing.index, str(varied.shapes), count)) not in seen:
            seen.add(key)
            cases.append(replace(varied, seed=len(cases) + 1))
    return cases


def _is_within(case: FolderCase, elements: int) -> bool:
    return all(math.prod(shape) <= elements for group in case.shapes.values() for shape in group)


def _edges(cores: int) -> Iterator[tuple[int | None, int, int | None]]:
    """Rows, elements and cores. Five core counts do not fall into step with three sizes."""
    counts = itertools.cycle([*(min(count, cores) for count in (1, 2, 3, 7)), None])
    for power, step in itertools.product(_POWERS, (-1, 0, 1)):
        yield 1, 2**power + step, next(counts)
    for count, edge, step in itertools.product((3, cores), _PER_CORE_EDGES, (-1, 0, 1)):
        yield 1, count * edge + step, None if count == cores else min(count, cores)
    for rows, total in _SHAPES_OF_ROWS:
        yield rows, total, next(counts)
    yield from ((None, total, next(counts)) for total in (_AWKWARD_ELEMENTS, _SEVERAL_TILES))
    yield _MANY_ROWS, _MANY_TILES_ON_EVERY_CORE, None

"""A map from byte ranges to values, whose size follows the ranges and not the bytes."""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Generic, TypeVar

import numpy as np

from ascot.base.arrays import Array

T = TypeVar("T")
Runs = Sequence[tuple[int, int]]  # ascending, disjoint byte ranges [start, end)

# Sorted arrays are kept per page, so that an insertion never moves more than one page's entries.
_PAGE_BITS = 16
_RUNS_WORTH_NUMPY = 64  # in each page


def _pages(start: int, end: int) -> range:
    return range(start >> _PAGE_BITS, ((end - 1) >> _PAGE_BITS) + 1)


def _covering(starts: Array, ends: Array, points: Array) -> Array:
    """Return the number of the range that holds each point, or -1."""
    numbers = np.searchsorted(starts, points, "right") - 1
    return np.where(points < ends[numbers], numbers, -1)


class Spans(Generic[T]):
    """Disjoint ranges [start, end), each with a value. Neighbours of equal value are merged."""

    __slots__ = ("pages",)

    def __init__(self) -> None:
        self.pages: dict[int, tuple[array[int], array[int], list[T | None]]] = {}

    def put(self, start: int, end: int, value: T | None) -> None:
        """Give the range `value`, replacing what it had. None erases."""
        while start < end:
            page = start >> _PAGE_BITS
            page_end = (page + 1) << _PAGE_BITS
            self._put_in_page(page, start, end if end < page_end else page_end, value)
            start = page_end

    def _put_in_page(self, page: int, start: int, end: int, value: T | None) -> None:
        if page not in self.pages:
            self.pages[page] = array("q", [start]), array("q", [end]), [value]
            return
        starts, ends, values = self.pages[page]
        first = bisect_left(ends, start)
        if first < len(ends) and starts[first] == start and ends[first] == end:
            values[first] = value  # the usual case: a buffer is used again
            return
        last = bisect_right(starts, end, first)  # entries [first, last) overlap or touch the range
        if first < last and starts[first] < start:
            if values[first] == value:
                start = starts[first]
            else:
                if ends[first] > end:  # the range splits this entry in two
                    starts.insert(last, end)
                    ends.insert(last, ends[first])
                    values.insert(last, values[first])
                ends[first] = start
                first += 1
        if first < last and ends[last - 1] > end:
            if values[last - 1] == value:
                end = ends[last - 1]
            else:
                last -= 1
                starts[last] = end
        if last - first != 1:
            del starts[first:last], ends[first:last], values[first:last]
            starts.insert(first, start)
            ends.insert(first, end)
            values.insert(first, value)
        else:
            starts[first], ends[first], values[first] = start, end, value

    def put_all(self, runs: Runs, value: T) -> None:
        """Give every run `value`."""
        pages = _pages(runs[0][0], runs[-1][1]) if len(runs) >= _RUNS_WORTH_NUMPY else None
        if not pages or len(runs) < _RUNS_WORTH_NUMPY * len(pages):
            for start, end in runs:
                self.put(start, end, value)
            return
        bounds = np.fromiter(chain.from_iterable(runs), np.int64).reshape(-1, 2)
        starts, ends = bounds.T.copy()
        for page in pages:
            low, high = page << _PAGE_BITS, (page + 1) << _PAGE_BITS
            inside = bounds[ends.searchsorted(low, "right") : starts.searchsorted(high)]
            if inside.size:
                self._put_all_in_page(page, inside.clip(low, high), value)

    def _put_all_in_page(self, page: int, bounds: Array, value: T) -> None:
        start, end = bounds[0].tolist()
        self._put_in_page(page, start, end, value)  # so that the page exists
        *old, values = self.pages[page]
        if len(bounds) * 8 < len(values):  # too few to be worth rebuilding the page
            for start, end in bounds.tolist():
                self._put_in_page(page, start, end, value)
            return
        # Cut the page at every edge, find each piece's owner, and join neighbours with one owner.
        starts, ends = np.array(old)
        edges = np.sort(np.concatenate([starts, ends, bounds.ravel()]))
        edges = edges[np.append(True, edges[1:] != edges[:-1])]
        owners = _covering(starts, ends, edges)
        same = np.array([*(other == value for other in values), False])[owners]
        owners[same | (_covering(bounds[:, 0], bounds[:, 1], edges) >= 0)] = len(values)
        changes = np.append(True, owners[1:] != owners[:-1])
        edges, owners = edges[changes], owners[changes]
        owned = np.flatnonzero(owners >= 0)
        values.append(value)
        self.pages[page] = (
            array("q", edges[owned].tobytes()),
            array("q", edges[owned + 1].tobytes()),
            [values[owner] for owner in owners[owned].tolist()],
        )

    def update(self, other: "Spans[T]", convert: Callable[[T], T]) -> None:
        """Put in each of `other`'s ranges, with its value converted."""
        for page in other.pages.values():
            groups: defaultdict[T, list[tuple[int, int]]] = defaultdict(list)
            for start, end, value in zip(*page, strict=True):
                if value is not None:
                    groups[convert(value)].append((start, end))
            for value, runs in groups.items():
                self.put_all(runs, value)

    def find(self, runs: Runs, wanted: Callable[[T], bool]) -> tuple[int, int, T] | None:
        """Return the first stretch of `runs` whose value is `wanted`, and that value."""
        if len(runs) > 8 and self._plainly_lacks(runs[0][0], runs[-1][1], wanted, 2 * len(runs)):
            return None
        for start, end in runs:
            for first, last, value in self.overlapping(start, end):
                if wanted(value):
                    return max(first, start), min(last, end), value
        return None

    def _plainly_lacks(self, start: int, end: int, wanted: Callable[[T], bool], most: int) -> bool:
        """Rule out a whole range, unless that takes more than `most` steps."""
        pages = _pages(start, end)
        return (
            len(pages) <= most
            and sum(len(self.pages[page][2]) for page in pages if page in self.pages) <= most
            and not any(wanted(value) for _, _, value in self.overlapping(start, end))
        )

    def overlapping(self, start: int, end: int) -> list[tuple[int, int, T]]:
        """List the ranges that reach into [start, end)."""
        found = []
        for page in _pages(start, end):
            if page in self.pages:
                starts, ends, values = self.pages[page]
                for i in range(bisect_right(ends, start), bisect_left(starts, end)):
                    if (value := values[i]) is not None:
                        found.append((starts[i], ends[i], value))
        return found

    def items(self) -> list[tuple[int, int, T]]:
        """List every range that has a value."""
        return [
            (start, end, value)
            for page in self.pages.values()
            for start, end, value in zip(*page, strict=True)
            if value is not None
        ]

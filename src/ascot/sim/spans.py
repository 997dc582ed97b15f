"""A map from byte ranges to values, whose size follows the ranges and not the bytes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")

# Sorted lists are kept per page, so that an insertion never moves more than one page's entries.
_PAGE_BITS = 16


class Spans(Generic[T]):
    """Disjoint ranges [start, end), each with a value. Neighbours of equal value are merged."""

    __slots__ = ("pages",)

    def __init__(self) -> None:
        self.pages: dict[int, tuple[list[int], list[int], list[T | None]]] = {}

    def put(self, start: int, end: int, value: T | None) -> None:
        """Give the range `value`, replacing what it had. None erases."""
        while start < end:
            page = start >> _PAGE_BITS
            page_end = (page + 1) << _PAGE_BITS
            self._put_in_page(page, start, end if end < page_end else page_end, value)
            start = page_end

    def _put_in_page(self, page: int, start: int, end: int, value: T | None) -> None:
        if page not in self.pages:
            self.pages[page] = ([start], [end], [value])
            return
        starts, ends, values = self.pages[page]
        first = bisect_left(starts, start)
        if first < len(starts) and starts[first] == start and ends[first] == end:
            values[first] = value
            return
        first, last = bisect_left(ends, start), bisect_right(starts, end)  # touching ones too
        pieces = [(start, end, value)]
        if first < last and starts[first] < start:
            if values[first] == value:
                pieces[0] = (starts[first], end, value)
            else:
                pieces.insert(0, (starts[first], start, values[first]))
        if first < last and ends[last - 1] > end:
            if values[last - 1] == value:
                pieces[-1] = (pieces[-1][0], ends[last - 1], value)
            else:
                pieces.append((end, ends[last - 1], values[last - 1]))
        starts[first:last], ends[first:last], values[first:last] = zip(*pieces, strict=True)

    def overlapping(self, start: int, end: int) -> Iterator[tuple[int, int, T]]:
        """Yield the parts of [start, end) that have a value."""
        for page in range(start >> _PAGE_BITS, ((end - 1) >> _PAGE_BITS) + 1):
            if page in self.pages:
                starts, ends, values = self.pages[page]
                for i in range(bisect_right(ends, start), bisect_left(starts, end)):
                    if (value := values[i]) is not None:
                        yield max(starts[i], start), min(ends[i], end), value

    def items(self) -> list[tuple[int, int, T]]:
        """List every range that has a value."""
        return [
            (start, end, value)
            for page in self.pages.values()
            for start, end, value in zip(*page, strict=True)
            if value is not None
        ]

"""A map from byte ranges to values, whose size follows the ranges and not the bytes."""

from array import array
from bisect import bisect_left, bisect_right
from typing import Generic, TypeVar

T = TypeVar("T")

# Sorted arrays are kept per page, so that an insertion never moves more than one page's entries.
_PAGE_BITS = 16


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

    def overlapping(self, start: int, end: int) -> list[tuple[int, int, T]]:
        """List the ranges that reach into [start, end)."""
        found = []
        for page in range(start >> _PAGE_BITS, ((end - 1) >> _PAGE_BITS) + 1):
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

from ascot import _native
from ascot.core.arrays import Array
from ascot.ops.masked_scatter.definition import check_count
from ascot.ops.staging import packed


def masked_scatter(
    x: Array, mask: Array, updates: Array, out: Array, *, check: str = "none"
) -> None:
    available = updates.size
    least = available if check == "exact" else 0
    most = x.size if check == "none" else available
    outcome = _native.masked_scatter(x, mask, updates, out, least, most)
    if outcome is None:
        x, updates = packed(x), packed(updates)
        outcome = _native.masked_scatter(x, mask, updates, out, least, most)
    if outcome is None:
        scratch = x.copy()
        masked_scatter(scratch, mask, updates, scratch, check=check)
        out[...] = scratch
    elif outcome != _native.ACCEPTED:
        check_count(outcome, available, check)


def masked_compact(x: Array, mask: Array, out: Array) -> None:
    """Scatter's gradient: fills contiguous `out` with the selected elements, then zeros."""
    if not _native.masked_compact(x, mask, out):
        _native.masked_compact(packed(x), mask, out)

from ascot import _native
from ascot.base.arrays import Array
from ascot.base.dtypes import native
from ascot.ops.masked_scatter.definition import check_count
from ascot.runtime.staging import is_packed, leading, packed


def masked_scatter(
    x: Array, mask: Array, updates: Array, out: Array, *, check: str = "none"
) -> None:
    available = updates.size
    least = available if check == "exact" else 0
    most = x.size if check == "none" else available
    outcome = _native.masked_scatter(x, mask, updates, out, least, most)
    if outcome is None and not is_packed(updates):
        # No more than x has elements can be used.
        updates = packed(leading(updates, x.size))
        outcome = _native.masked_scatter(x, mask, updates, out, least, most)
    if outcome is None:
        # Not staged in `out`, which a refused call must leave alone.
        scratch = x.astype(native(x.dtype), "C")
        target = out if is_packed(out) else scratch
        outcome = _native.masked_scatter(scratch, mask, updates, target, least, most)
        if outcome == _native.ACCEPTED and target is scratch:
            out[...] = scratch
    assert outcome is not None
    if outcome != _native.ACCEPTED:
        check_count(outcome, available, check)


def masked_compact(x: Array, mask: Array, out: Array) -> None:
    """Scatter's gradient: fills contiguous `out` with the selected elements, then zeros."""
    if not _native.masked_compact(x, mask, out):
        _native.masked_compact(packed(x), mask, out)

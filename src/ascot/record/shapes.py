"""Shape rules that several operators share."""

from collections.abc import Sequence

from ascot.base.arrays import Shape

UNKNOWN_SIZE = -1
UNKNOWN_RANK = -2
ASCEND_MAX_RANK = 8


def is_dynamic(shape: Sequence[int]) -> bool:
    return UNKNOWN_SIZE in shape or UNKNOWN_RANK in shape


def shape_of_first(shape: Sequence[int], *others: Sequence[int]) -> Shape:
    return tuple(shape)


# `infer_shape` gets the attributes that it names, and none starts with an underscore.
def common_shape(_shape: Sequence[int], *_others: Sequence[int]) -> Shape:
    """A record's default. With this one, the record refuses inputs whose shapes differ."""
    return tuple(_shape)


def broadcasts_to(shape: Sequence[int], target: Sequence[int]) -> bool:
    axis = len(target) - len(shape)
    if axis < 0:
        return False
    # A plain loop: a generator would double the cost of this, on every call.
    for size in shape:
        if size != 1 and size != target[axis]:
            return False
        axis += 1
    return True

"""Rounding of sizes and counts."""


def round_up(value: int, multiple: int) -> int:
    """Return the least multiple of `multiple` that is at least `value`."""
    return -(-value // multiple) * multiple


def ceil_div(dividend: int, divisor: int) -> int:
    """Return the quotient, rounded up."""
    return (dividend + divisor - 1) // divisor

"""What ScaledAdd must compute."""

__golden__ = {"kernel": {"scaled_add": "scaled_add_golden"}}


def scaled_add_golden(x1, x2, alpha=1.0, **kwargs):
    """Each step rounds to the inputs' dtype, as the kernel's do."""
    return x1 + x2 * x1.dtype.type(alpha)

"""Helpers for the operators' tests."""

from contextlib import contextmanager

import numpy as np

import ascot
from ascot import _native


def assert_same_bits(actual, expected):
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    bits = f"u{expected.itemsize}"
    np.testing.assert_array_equal(actual.view(bits), expected.view(bits))


@contextmanager
def small_thresholds(threads, interleaves=True):
    """Makes small arrays take the threaded and streaming paths of large ones."""
    tuning, previous = _native.get_tuning(), ascot.get_num_threads()
    _native.set_tuning(256, 1 << 17, 0, interleaves)
    ascot.set_num_threads(threads)
    try:
        yield
    finally:
        _native.set_tuning(*tuning)
        ascot.set_num_threads(previous)

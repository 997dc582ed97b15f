"""Mistakes with lists of tensors. tests/ascendc/translate runs the right calls both ways."""

import numpy as np
import pytest
from helpers.kernels import findings, gm

from ascot import asc

ROWS = [np.zeros(8, np.float32), np.zeros((2, 4), np.float32)]


def described(x, index):
    desc = asc.TensorDesc()
    asc.ListTensorDesc(x).get_desc(desc, index)
    return desc


@pytest.mark.parametrize(
    ("argument", "kernel", "kind", "words"),
    [
        (ROWS[0], lambda x: asc.ListTensorDesc(x), "invalid-argument", "a list of tensors"),
        (ROWS, lambda x: asc.ListTensorDesc().get_size(), "invalid-argument", "no list yet"),
        (ROWS, lambda x: asc.TensorDesc().get_data_obj(), "invalid-argument", "no tensor yet"),
        (ROWS, lambda x: described(x, 2), "out-of-bounds", "no tensor 2"),
        (ROWS, lambda x: described(x, 1), "invalid-argument", "first one's rank"),
        (ROWS, lambda x: described(x, 0).get_shape(1), "out-of-bounds", "no axis 1"),
        (ROWS, lambda x: gm(described(x, 0).get_data_ptr()).get_value(99), "out-of-bounds", "x[0]"),
    ],
)
def test_a_mistake_is_named(argument, kernel, kind, words):
    [finding] = findings(kernel, argument)
    assert finding.kind == kind
    assert words in finding.message

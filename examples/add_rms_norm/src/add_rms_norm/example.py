"""The call that `ascot example` makes."""

import numpy as np


def arguments():
    return {
        "x1": np.float16([[1, 2, 3, 4], [0, 0, 0, 8]]),
        "x2": np.float16([[1, 0, -1, -2], [0, 0, 0, 0]]),
        "gamma": np.float16([1, 2, 3, 4]),
    }

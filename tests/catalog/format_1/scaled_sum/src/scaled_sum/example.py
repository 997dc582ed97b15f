"""The call that `ascot example` makes."""

import numpy as np


def arguments():
    return {
        "a": np.arange(1, 9).astype("float16"),
        "b": np.arange(1, 9).astype("float16"),
        "index": np.arange(1, 9).astype("int64"),
        "axis": 1,
    }

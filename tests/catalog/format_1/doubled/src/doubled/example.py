"""The call that `ascot example` makes."""

import numpy as np


def arguments():
    return {
        "x": np.arange(1, 9).astype("float16"),
    }

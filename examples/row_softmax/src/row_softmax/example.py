"""The call that `ascot example` makes."""

import numpy as np


def arguments():
    return {"x": np.log([[1, 1, 1, 1], [1, 2, 3, 4]], dtype=np.float32), "scale": 2.0}

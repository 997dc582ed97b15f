from typing import Any

import numpy as np


def arguments() -> dict[str, Any]:
    return {"shape": (8,), "seed": 0, "offset": 0, "dtype": np.dtype(np.float32)}

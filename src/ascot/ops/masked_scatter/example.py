from typing import Any

import numpy as np


def arguments() -> dict[str, Any]:
    return {
        "x": np.arange(1, 9, dtype=np.float32).reshape(4, 2),
        "mask": np.array([True, False] * 4).reshape(4, 2),
        "updates": np.array([10, 20, 30, 40], np.float32),
    }

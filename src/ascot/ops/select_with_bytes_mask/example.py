from typing import Any

import numpy as np


def arguments() -> dict[str, Any]:
    return {
        "src0": np.arange(1, 9, dtype=np.float16).reshape(2, 4),
        "src1": -1.0,
        "mask": np.array([[0, 1, 0, 1], [1, 1, 0, 0]], np.uint8),
    }

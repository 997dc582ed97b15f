from typing import Any

import numpy as np


def arguments() -> dict[str, Any]:
    return {"x": np.array([-2.5, -1, -0.0, 0, 1e-40, 3, np.inf, np.nan], np.float32)}

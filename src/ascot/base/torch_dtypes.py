"""Dtypes between NumPy and torch. Importing this imports torch."""

import torch

from ascot.base.dtypes import VALUE_DTYPES, DType

TO_TORCH: dict[DType, torch.dtype] = {dtype: getattr(torch, dtype.name) for dtype in VALUE_DTYPES}
FROM_TORCH: dict[torch.dtype, DType] = {value: key for key, value in TO_TORCH.items()}

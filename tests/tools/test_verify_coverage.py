"""Verify's cases reach the branches of the tilings."""

import numpy as np
import pytest

import ascot
from ascot.record.draw import draw
from ascot.runtime.simulated import plan
from ascot.tools.verify.targets import sim_targets


def tilings(name, soc, dtype=None):
    operator = ascot.get_operator(name)
    (target,) = sim_targets(operator, soc)
    for case in target.cases:
        if dtype in (None, case.dtype.name):
            arguments, outputs = draw(operator, soc, case)
            arguments |= {key: np.empty(*output) for key, output in outputs.items()}
            for _, tiling in plan(operator, target.setting(case), **arguments):
                yield tiling.data.as_dict()


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "int16", "int32"])
def test_sign_meets_full_tiles_reused_buffers_and_unequal_cores(dtype):
    seen = list(tilings("sign", "ascend910b", dtype))
    assert any(t["smallTailDataNum"] == t["tileDataNum"] for t in seen)
    assert any(t["finalSmallTileNum"] > 3 for t in seen)
    assert any(t["tailBlockNum"] and t["finalBigTileNum"] > t["finalSmallTileNum"] for t in seen)


@pytest.mark.parametrize("soc", ["ascend910b", "ascend310p"])
def test_select_meets_longer_mask_rows_several_to_a_tile(soc):
    seen = tilings("select_with_bytes_mask", soc)
    assert sum(t["maskLastAxis"] > t["srcLastAxis"] and t["tileRowNum"] > 1 for t in seen) >= 3

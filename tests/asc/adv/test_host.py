"""The library's size and tiling functions, in Python and in C++."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ascot import asc, sim
from ascot.asc import adv
from ascot.asc.adv.host.declaration import HOST_FUNCTIONS

HERE = Path(__file__).parent
LINES = [line.split(" | ") for line in (HERE / "huawei_sizes.txt").read_text().splitlines()[1:]]


def words(result):
    if isinstance(result, asc.Struct):
        return np.frombuffer(bytes(result), np.uint32).tolist()
    return list(result) if isinstance(result, tuple) else [result]


def test_each_result_is_that_of_huaweis_library():
    for chip, call, expected in LINES:
        with sim.Device(f"ascend{chip}"):
            found = eval(call, vars(asc) | vars(adv))
        assert words(found) == [*map(int, expected.split())], (chip, call)


def test_the_table_leaves_out_only_what_is_tested_elsewhere():
    untested = {each.function.__name__ for each in HOST_FUNCTIONS}
    untested -= {call.partition("(")[0] for _, call, _ in LINES}
    assert untested == {
        "get_select_with_bytes_mask_max_min_tmp_size",
        "is_basic_block_in_softmax",
        "top_k_tiling_func",
    }


def test_a_basic_block_has_whole_repeats_and_no_tail():
    def is_basic(shape):
        return adv.is_basic_block_in_softmax(adv.softmax_tiling_func(shape, 2, 2**16))

    assert (is_basic((8, 128)), is_basic((8, 144)), is_basic((8, 2048))) == (True, False, False)


def test_a_named_chip_overrides_the_device():
    with sim.Device("ascend950"):
        assert adv.get_round_max_min_tmp_size((1024,), 2) == (0, 0)
        assert adv.get_round_max_min_tmp_size((1024,), 2, soc="ascend910b") == (2048, 256)


@pytest.mark.parametrize(
    ("call", "text"),
    [
        ("get_sin_max_min_tmp_size((8, -1), 4)", "src_shape has a negative size"),
        ("get_sin_max_min_tmp_size((8,), 3)", "type_size must be 1, 2, 4 or 8"),
        ("get_sin_max_min_tmp_size((8,), 4, soc='ascend1')", "ascend1"),
        ("get_rmsnorm_max_min_tmp_size((8, 8), 4)", r"the shape must be \(B, S, H\)"),
        ("get_rmsnorm_tiling_info((1, 1, 64), (1, 1, 64), 32, 4)", "needs 288 bytes of scratch"),
        ("get_layer_norm_nd_tiling_info((1, 1, 64, 64), 32, 4)", "do not hold one row"),
        ("get_group_norm_nd_tiling_info((1, 4, 2, 4), 4096, 4, False, 0)", "no tiling fits"),
    ],
)
def test_arguments_that_describe_no_call_are_refused(call, text):
    with pytest.raises(ValueError, match=text):
        eval(call, vars(adv).copy())


def test_a_program_sizes_tiles_and_calls_the_library():
    ascot = Path(sys.executable).with_name("ascot")
    done = subprocess.run([ascot, "run", HERE / "program.asc"], capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "sin 12288 768",
        "softmax 4 by 32, 4 rows a step",
        "rmsnorm refused 1",
        "each 0.03125",
    ], done.stderr
    assert "the library refuses this call: it needs 288 bytes of scratch, got 32" in done.stderr
    assert "In SelectWithBytesMask, the scratch needs 1024 bytes here, got 32." in done.stderr
    assert "size it with GetSelectMaxMinTmpSize." in done.stderr
    assert done.returncode == 1

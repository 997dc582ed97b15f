"""Whole kernels in the usual styles, and the arguments that a launch takes or refuses."""

import ctypes
import struct
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest

from ascot import asc, sim


class Tiling(asc.Struct):
    total = asc.Field(asc.uint32)
    tile = asc.Field(asc.uint16)
    factor = asc.Field(asc.float32)


class CTiling(ctypes.Structure):
    _fields_ = (("total", ctypes.c_uint32), ("tile", ctypes.c_uint16), ("factor", ctypes.c_float))


TILING = Tiling(total=1001, tile=96, factor=1.5)
X = np.arange(1001, dtype=np.float32) % 64
pytestmark = pytest.mark.filterwarnings("error::ascot.sim.KernelWarning")


@pytest.fixture
def module(kernels):
    return kernels("styles.cpp", template_args=("bfloat16_t",))


def test_entry_points_are_listed(module):
    scales = ["scale_by_key", "scale_by_template", "scale_by_value"]
    assert dir(module) == ["echo", *scales, "square_with_flags", "sum_over_cores"]
    with pytest.raises(AttributeError, match=r"no entry point scale, only .*scale_by_key"):
        module.scale  # noqa: B018


@pytest.mark.parametrize(
    "tiling", [TILING, CTiling(1001, 96, 1.5), struct.pack("IHf", 1001, 96, 1.5)], ids=type
)
def test_tiling_by_pointer_and_by_value(module, tiling):
    by_pointer, by_value = np.zeros((2, X.size), np.float32)
    module.scale_by_key[3](X, by_pointer, None, tiling, tiling_key=101)
    module.scale_by_value[5, None](X, by_value, tiling)
    assert by_pointer.tolist() == by_value.tolist() == (X * 1.5).tolist()


def test_tiling_key_chooses_the_branch(module):
    x, y = X.astype(np.float16), np.zeros(X.size, np.float16)
    module.scale_by_key[4](x, y, None, TILING, tiling_key=102)
    assert (y == x * 1.5).all()
    with pytest.raises(sim.KernelError, match=r"key is 0, but .* only for 101, 102"):
        module.scale_by_key[4](x, y, None, TILING)


def test_template_entry_in_a_namespace(module):
    x, y = X.astype(ml_dtypes.bfloat16), np.zeros(X.size, ml_dtypes.bfloat16)
    with sim.Device(auto_sync=False) as device:
        launch = module.scale_by_template[2](x, y, TILING)
    assert device.launches == [launch]
    assert (launch.kernel, launch.blocks, launch.warnings) == ("scale_by_template", 2, [])
    assert y.tobytes() == (X * 1.5).astype(y.dtype).tobytes()


def test_torch_tensors_are_used_in_place(module):
    torch = pytest.importorskip("torch")
    x = torch.arange(640.0)
    y = torch.zeros_like(x)
    module.square_with_flags[1](x, y, np.uint32(5))
    assert torch.equal(y, x * x)


@pytest.mark.parametrize("software", [False, True])
def test_barrier_across_cores(module, software):
    totals, workspace = np.zeros((6, 16), np.float32), np.zeros(6 * 8, np.float32)
    flags = np.zeros(6 * 8, np.int32) if software else None
    module.sum_over_cores[6](X, totals, workspace, flags)
    assert totals[:, 0].tolist() == [X[: 6 * 64].sum()] * 6


def test_launches_from_several_threads(module):
    def scale(factor):
        y = np.zeros_like(X)
        module.scale_by_value[8](X, y, Tiling(total=X.size, tile=8, factor=factor))
        return (y == X * factor).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(scale, range(8)))


def test_scalar_arguments(module):
    out = np.zeros(6)
    module.echo[1](out, -128, 2**63, 4, np.float16(-0.5), True, 1)
    assert out.tolist() == [-128, 2**63, 2, 0.5, 1, 1]


@pytest.mark.parametrize(
    ("position", "value", "error", "message"),
    [
        (0, [0.0] * 6, TypeError, "out must be an array"),
        (0, 4096, TypeError, "out must be an array"),
        (0, np.zeros(12, np.float32), TypeError, "out points to double, got an array of float32"),
        (0, np.zeros(12)[::2], ValueError, "out must be contiguous"),
        (1, 128, ValueError, "small is int8, -128 to 127, got 128"),
        (1, 1.5, TypeError, "small is int8 and needs an integer"),
        (2, -1, ValueError, "large is uint64"),
        (2, np.zeros(1, np.uint64), TypeError, "large must be a number"),
        (3, "4", TypeError, "real must be a number"),
        (3, None, TypeError, "real must be a number"),
        (5, 2, TypeError, "flag must be True or False"),
    ],
)
def test_wrong_argument_is_refused(module, position, value, error, message):
    out = np.zeros(6)
    args = [out, 1, 1, 1, 1, True, 1]
    args[position] = value
    with pytest.raises(error, match=f"^echo: {message}"):
        module.echo[1](*args)
    assert not out.any()


def test_wrong_launch_is_refused(module):
    y = np.zeros_like(X)
    with pytest.raises(TypeError, match=r"takes 3 arguments \(x, y, tiling\), got 2"):
        module.scale_by_value[1](X, y)
    with pytest.raises(TypeError, match="by position"):
        module.scale_by_value[1](X, y, tiling=TILING)
    with pytest.raises(TypeError, match="needs a block count"):
        module.scale_by_value(X, y, TILING)
    with pytest.raises(ValueError, match="struct of 12 bytes, got 8"):
        module.scale_by_value[1](X, y, bytes(8))
    with pytest.raises(sim.KernelError, match="has 12 bytes, more than argument tiling"):
        module.scale_by_key[1](X, y, None, bytes(8), tiling_key=101)
    with pytest.raises(sim.KernelError, match="tiling data is null"):
        module.scale_by_key[1](X, y, None, None, tiling_key=101)
    assert not y.any()

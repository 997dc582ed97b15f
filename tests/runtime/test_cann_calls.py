"""aclnn's two-phase call and aclrand."""

from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

import ascot
from ascot import aclnn, aclrand, sim
from ascot.ops.sign import record

X = np.arange(1, 9, dtype=np.float32)
MASK = np.array([1, 0] * 4, bool)
SOURCE = np.float32([10, 20, 30, 40])
# Huawei's published values for key and counter zero.
FIRST_VALUES = np.float32([0.31179297, 0.8263413, 0.6849456])


@contextmanager
def status(code, match=None):
    with pytest.raises(ascot.AclError, match=match) as caught:
        yield
    assert caught.value.status == code


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("masked_scatter", (X, MASK, SOURCE), [10, 2, 20, 4, 30, 6, 40, 8]),
        ("masked_scatter", (X, MASK, SOURCE[:2]), [10, 2, 20, 4, 5, 6, 7, 8]),
        ("select_with_bytes_mask", (0.5, X[:3], MASK), [1, 0.5, 3]),
        ("sign", (X[:3] - 2,), [-1, 0, 1]),
        ("sign", (X[:0],), []),
        ("stateless_random_uniform", ((3,), 0, 0, "fp32"), FIRST_VALUES.tolist()),
    ],
)
def test_phase_two_fills_a_strided_output_once(name, arguments, expected):
    out = np.zeros(2 * len(expected), np.float32)[::2]
    size, executor = getattr(aclnn, f"{name}_get_workspace_size")(*arguments, out)
    assert not out.any()
    getattr(aclnn, name)(np.empty(size, np.uint8), size, executor)
    assert out.tolist() == expected
    with status(161002, "has been used"):
        getattr(aclnn, name)(None, size, executor)


@pytest.mark.parametrize(
    ("change", "code", "message"),
    [
        ({"source": None}, 161001, "source is None"),
        ({"mask": MASK[:1]}, 161002, "does not broadcast"),
        ({"mask": MASK.astype(np.uint8)}, 161002, "must be bool"),
        ({"source": SOURCE.astype(np.float16)}, 161002, "source is float16"),
        ({"out": np.zeros(7, np.float32)}, 161002, "out has shape"),
        ({"out": np.zeros(8)}, 161002, "no float64"),
        ({"source": SOURCE.reshape(4, *[1] * 8)}, 161002, "9 axes"),
    ],
)
def test_the_strict_rules(change, code, message):
    arguments = {"self": X, "mask": MASK, "source": SOURCE, "out": np.zeros_like(X)} | change
    with status(code, message):
        aclnn.masked_scatter_get_workspace_size(**arguments)


def test_the_workspace_and_executor_are_checked(monkeypatch):
    sign = record.OPERATOR
    hungry = replace(sign, tiling=lambda *args: replace(sign.tiling(*args), workspace_bytes=64))
    monkeypatch.setattr(record, "OPERATOR", hungry)
    out, workspace = np.zeros_like(X), np.empty(64, np.uint8)
    size, executor = aclnn.sign_get_workspace_size(X, out)
    for code, call in [
        (161002, lambda: aclnn.sign(workspace, 63, executor)),
        (161002, lambda: aclnn.sign(workspace[:63], size, executor)),
        (161001, lambda: aclnn.sign(None, size, executor)),
        (161001, lambda: aclnn.sign(workspace, size, None)),
        (161002, lambda: aclnn.masked_scatter(workspace, size, executor)),
    ]:
        with status(code):
            call()
    aclnn.sign(workspace, size, executor)
    assert (size, out.tolist()) == (64, [1] * 8)


def test_a_soc_without_the_kernel():
    with sim.Device("ascend310p"):
        with status(561003, "runs on ascend910b"):
            aclnn.sign_get_workspace_size(X, X.copy())
        with status(204):
            aclrand.Generator().generate_uniform(4)


def test_shape_rules_take_dynamic_shapes():
    scatter, select = map(ascot.get_operator, ["masked_scatter", "select_with_bytes_mask"])
    pairs = [((2, 3), (2, 3)), ((2, 3), (3,)), ((-1, 3), (2, 3)), ((-2,), (2, 3))]
    assert [scatter.check_supported(x, mask, (5,)) for x, mask in pairs] == [
        True,
        False,
        None,
        None,
    ]
    assert [select.check_supported(x, (), mask) for x, mask in pairs] == [True, False, None, None]
    assert scatter.infer_shape((-1, 3), (-1, 3), (5,)) == (-1, 3)


@pytest.mark.parametrize(
    ("code", "dtype", "bits"),
    [
        (0, "float32", 0x3E9FA354),
        (1, "float16", 0x32A8),
        (2, "bfloat16", 0x3F2A),
        (27, "bfloat16", 0x3F2A),
    ],
)
def test_the_c_entry_fills_n_elements(code, dtype, bits):
    output = np.zeros(2, dtype)
    aclrand.stateless_random_uniform_v2(0, 0, 1, output, 1, code)
    assert output.view(f"u{output.itemsize}").tolist() == [bits, 0]


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"output": None}, 999),
        ({"n": 0}, 999),
        ({"n": 5}, 104),
        ({"seed": -1}, 104),
        ({"dtype": 1}, 103),
        ({"dtype": 9}, 103),
    ],
)
def test_the_c_entrys_errors(change, code):
    output = np.zeros(4, np.float32)
    arguments = {"seed": 0, "offset": 0, "alg": 1, "output": output, "n": 4, "dtype": 0}
    with status(code):
        aclrand.stateless_random_uniform_v2(**arguments | change)
    assert not output.any()


def test_a_generator_moves_on_and_can_be_set_back():
    generator = aclrand.Generator(seed=7)
    stream = ascot.stateless_random_uniform(12, 7).tolist()
    assert generator.generate_uniform(5).tolist() == stream[:5]
    assert generator.generate_uniform(4).tolist() == stream[8:]
    generator.seed = generator.offset = 0
    assert generator.generate_uniform(3).tolist() == FIRST_VALUES.tolist()


def test_a_source_of_unknown_rank_may_be_selects_scalar():
    select = ascot.get_operator("select_with_bytes_mask")
    for sources in [((2, 16), (-2,)), ((-2,), (2, 16))]:
        assert select.check_supported(*sources, (2, 32)) is None
        assert select.infer_shape(*sources, (2, 32)) == (2, 16)
    assert select.check_supported((-1, 16), (1,), (2, 32)) is False


def test_too_many_axes_are_unsupported_whatever_their_sizes():
    assert ascot.get_operator("sign").check_supported((-1,) * 9) is False


def test_aclnns_uniform_takes_dtype_codes_and_phase_two_takes_keywords():
    out = np.zeros(1, "bfloat16")
    size, executor = aclnn.stateless_random_uniform_get_workspace_size((1,), 0, 0, 27, out)
    aclnn.stateless_random_uniform(workspace=None, size=size, executor=executor, stream=None)
    assert out.view("u2")[0] == 0x3F2A


@pytest.mark.parametrize(
    ("shape", "dtype", "message"),
    [((1,), "nope", r"0 \(float32\)"), ((1.0,), 0, "integer"), ((True,), 0, "integer")],
)
def test_aclnns_uniform_refuses_other_attributes(shape, dtype, message):
    with pytest.raises(ascot.AclError, match=f"stateless_random_uniform: .*{message}"):
        aclnn.stateless_random_uniform_get_workspace_size(shape, 0, 0, dtype, np.zeros(1, "f4"))

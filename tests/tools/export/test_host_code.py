"""An export's registration code, compiled and called as CANN would call it."""

from pathlib import Path

import numpy as np
import pytest
from helpers.both_ways import import_text

import ascot
from ascot import sim
from ascot.cann.folder import Call, Folder, Refused, TensorSpec
from ascot.cann.folder.folder import _builds
from ascot.tools.export.folder import write_folder
from ascot.tools.export.sources import export_sources

F32 = np.dtype(np.float32)


@pytest.fixture(scope="module")
def blend(tmp_path_factory):
    place = tmp_path_factory.mktemp("export")
    record = import_text(place / "blend.py", Path(__file__).with_name("blend.py").read_text())
    write_folder(place / "blend2d_v2", export_sources(record.OPERATOR, ["910b", "310p"]).files)
    return ascot.get_operator(place / "blend2d_v2")


def test_the_definition_keeps_the_records_names(blend):
    assert (blend.name, blend.inputs, blend.outputs) == ("Blend2DV2", ("x", "bias"), ("y", "count"))
    assert list(blend.attributes) == ["EOF", "as_dict", "mode", "tail"]


@pytest.mark.parametrize(
    ("x", "bias", "mode", "count"),
    [
        ((2**25 + 1, 3), None, "rows", (2**24 + 1, 6, 3)),
        ((-1, -1), None, "rows", (-1, -1, 3)),
        ((-1, 8), (8,), "rows", (-1, 16, 3)),
        ((5, -1), (-1,), "rows", (3, -1, 3)),
        ((-1, -1), None, "flat", (-1,)),
        ((-1, 0), None, "flat", (0,)),
        ((-2,), None, "flat", (-2,)),
        ((-2,), (8,), "rows", (-2,)),
    ],
)
def test_unknown_stays_unknown(blend, x, bias, mode, count):
    assert blend.infer_shape(x, bias, mode=mode) == [x, count]


def test_another_input_may_settle_a_size(blend):
    assert blend.infer_shape((-1, -1), (7,)) == [(-1, 7), (-1, 14, 3)]


@pytest.mark.parametrize(
    ("x", "bias", "reason"),
    [((2, 3), (4,), r"bias \(4\) does not fit x \(2, 3\)"), ((1, 2, 3), None, "must have 2 axes")],
)
def test_a_refused_shape_is_logged(blend, x, bias, reason):
    with pytest.raises(ValueError, match=reason):
        blend.infer_shape(x, bias)


@pytest.mark.parametrize(
    ("shape", "call", "reason"),
    [
        ((2, 501), {}, "1002 elements are too many"),
        ((2, 2), {"attributes": {"EOF": -1.0}}, "not a finite number"),
        ((2, 2), {"outputs": {"y": TensorSpec((4,), F32)}}, "y does not have the shape"),
    ],
)
def test_a_refused_tiling_is_logged(blend, shape, call, reason):
    with pytest.raises(Refused, match=reason):
        blend.folder.plan(Call({"x": TensorSpec(shape, F32)}, **call), sim.Device())


def test_an_optional_input_reaches_tiling_and_kernel(blend):
    x = np.arange(4, dtype=F32).reshape(2, 2)
    assert blend(x)[0].tolist() == [[0, 3], [6, 9]]
    assert blend(x, np.float32([10, 0]), as_dict=0)[0].tolist() == [[10, 14], [18, 22]]


def test_each_chip_has_its_own_dtypes_and_platform(blend):
    half, single = (Call({"x": TensorSpec((2, 2), np.dtype(each))}) for each in ("f2", "f4"))
    assert blend.folder.plan(half, sim.Device("310p")).blocks == 1
    assert blend.folder.plan(single, sim.Device("910b")).blocks == 2
    with pytest.raises(Refused, match="float32"):
        blend.folder.plan(single, sim.Device("310p"))


def test_an_empty_tensor_is_tiled_and_its_kernel_does_nothing(tmp_path):
    write_folder(tmp_path / "sign", export_sources(ascot.get_operator("sign")).files)
    folder, device, x = Folder(tmp_path / "sign"), sim.Device(), np.zeros((3, 0), F32)
    # A folder's `plan`, like aclnn, would not call the tiling function at all.
    call = folder.infer(Call({"x": TensorSpec.of(x)}))
    plan = _builds(folder).host("ascend910b").tile(call, device)
    assert plan.blocks == 1
    folder.launch(plan, device, {"x": x}, {"y": x.copy()})
    assert [launch.warnings for launch in device.launches] == [[]]
    assert ascot.get_operator(folder.path).infer_shape((-1, 4, -1)) == (-1, 4, -1)

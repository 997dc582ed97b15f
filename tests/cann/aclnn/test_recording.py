import pickle
import shutil

import numpy as np

from ascot.cann.aclnn import recording
from ascot.cann.aclnn.recording import record_example
from ascot.cann.folder import Folder


def test_a_call_is_recorded_without_the_kernel_and_cached(generated, tmp_path, monkeypatch, capfd):
    folder = shutil.copytree(generated, tmp_path / "scaled_add")
    (folder / "op_kernel/scaled_add.cpp").write_text("__global__ this does not compile")
    (call,) = record_example(Folder(folder), "ascend910b").calls
    assert call.origin == "examples/test_aclnn_scaled_add.cpp"
    assert call.inputs["x1"].tolist() == [[0, 1, 2, 3], [4, 5, 6, 7]]
    assert call.attributes == {"alpha": 0.5}
    assert (call.outputs["y"].shape, call.outputs["y"].dtype) == ((2, 4), np.float32)
    assert call.aliases == {}
    assert capfd.readouterr() == ("", "")

    monkeypatch.setattr(recording, "Worker", None)
    again = record_example(Folder(folder), "ascend910b")
    assert pickle.loads(pickle.dumps(again)).calls[0].inputs["x2"].tolist() == [[2] * 4] * 2


def test_calls_are_recorded_as_the_kernel_gets_them(written):
    first, *_, in_place = record_example(Folder(written), "ascend910b").calls
    assert first.inputs["x1"].tolist() == [[1, 3, 5], [2, 4, 6]]
    assert first.inputs["x2"].tolist() == [[20, 40, 60]] * 2
    assert first.inputs["x2"].dtype == np.float32
    assert in_place.aliases["y"] in ("x1", "x2")
    assert not first.prefilled


def test_an_output_that_the_aclnn_fills_first(written, monkeypatch):
    monkeypatch.setenv("MODE", "zeros")
    monkeypatch.setattr(recording, "__version__", "not cached")
    first, *_ = record_example(Folder(written), "ascend910b").calls
    assert first.prefilled == {"y"}


def test_an_example_that_never_reaches_the_operator_says_why(generated, tmp_path):
    folder = shutil.copytree(generated, tmp_path / "scaled_add")
    example = folder / "examples/test_aclnn_scaled_add.cpp"
    example.write_text(example.read_text().replace("ACL_FLOAT", "ACL_INT32"))
    found = record_example(Folder(folder), "ascend910b")
    assert not found.calls
    assert "cannot be (int32, int32, int32)" in found.problem

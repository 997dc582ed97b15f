"""C++ programs call the installed operators."""

from pathlib import Path

import numpy as np
import pytest

from ascot.ops.stateless_random_uniform.definition import reference

PROGRAM = Path(__file__).parent / "programs/installed.cpp"
ROOT = Path(__file__).parents[3]


def test_the_masked_scatter_example(ascot):
    printed, errors = ascot("run", ROOT / "examples/masked_scatter.cpp")
    values = [10, 2, 20, 4, 30, 6, 40, 8]
    assert printed == {f"result[{i}] is": f"{value}.000000" for i, value in enumerate(values)}
    assert not errors


def test_results_and_statuses(ascot):
    printed, _ = ascot("run", PROGRAM)
    drawn = reference((4,), 0xFEDCBA9876543210, 3, np.dtype(np.float32))
    uniform = " ".join(f"{value:.9g}" for value in drawn.tolist())
    assert "mask is float32; it must be bool" in printed.pop("message")
    assert printed == {
        "sign": "-1 0 1 -1",
        "select": "7 0 3 7",
        "strided": "9 -1 9 1",
        "repeated": "1 1 -1 0",
        "through a list": "0 -1 0 1",
        "past the list": "161002",
        "described again": "9 1 9 -1",
        "null": "161001",
        **dict.fromkeys(["dtype", "shape", "another's executor", "second use"], "161002"),
        **dict.fromkeys(["first use", "destroy", "uniform status", "aclrand status"], "0"),
        **dict.fromkeys(["uniform", "aclrand", "generator"], uniform),
        **dict.fromkeys(["no output", "no values"], "999"),
        "integers": "103",
    }


def test_a_named_soc_is_not_replaced(ascot):
    printed, _ = ascot("run", "--soc", "ascend910b", PROGRAM)
    assert (printed["uniform status"], printed["aclrand status"]) == ("561003", "204")


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        ("host pointer", "invalid-argument"),
        ("freed", "invalid-argument"),
        ("destroyed", "invalid-argument"),
        ("too short", "out-of-bounds"),
    ],
)
def test_a_misused_tensor_is_a_finding_at_the_call(ascot, mode, kind):
    _, errors = ascot("run", PROGRAM, mode=mode, status=1)
    line = PROGRAM.read_text().partition("// misused")[0].count("\n") + 1
    assert f"installed.cpp:{line}: {kind}" in errors


def test_a_result_read_before_the_wait_is_a_race(ascot):
    _, errors = ascot("run", PROGRAM, mode="no wait", status=1)
    assert ": race" in errors
    assert "aclnnSign" in errors


def test_another_packages_operator(ascot, tmp_path, monkeypatch):
    info = tmp_path / "row_softmax-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: row-softmax\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[ascot.operators]\nrow_softmax = row_softmax.definition:OPERATOR"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "examples/row_softmax/src")
    Path("main.cpp").write_text("""
        #include "aclnnop/aclnn_row_softmax.h"
        #include "device.h"
        int main() {
          auto out = Floats({9, 9, 9, 9}, {2, 2});
          CALL(aclnnRowSoftmax, Floats({3, 3, 0, 200}, {2, 2}), 1.0, out);
          out.Print("softmax");
        }""")
    assert ascot("run", "-I", PROGRAM.parent, "main.cpp")[0] == {"softmax": "0.5 0.5 0 1"}

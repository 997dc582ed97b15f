"""Operator folders: the example, and the small repository beside this file."""

import json
import pickle
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from helpers.in_worker import line_of

import ascot
from ascot import sim
from ascot.cann.folder import (
    Call,
    CompileError,
    Folder,
    HostFault,
    Refused,
    TensorSpec,
    Unsupported,
    find_folders,
)

EXAMPLE = Path(__file__).parents[3] / "examples/scaled_add"
REPOSITORY = Path(__file__).with_name("repository")
PROBE = Folder(REPOSITORY / "index/probe")
REPORT = Folder(REPOSITORY / "math/report")


def ints(*values):
    return np.array(values, np.int32)


def probe_call(**attributes):
    inputs = {"rows": [ints(1, 2), ints(3)], "limit": ints(5), "calls": ints(0)}
    return Call(inputs, {"table": [[0], [40, 41]]} | attributes)


def test_a_tree_has_the_folders_with_a_definition_and_an_entry_point(tmp_path):
    shutil.copytree(REPOSITORY, tmp_path / "tree")
    shutil.copytree(EXAMPLE, tmp_path / "tree/math/report/tests/ut/copy")
    definition = shutil.copytree(EXAMPLE, tmp_path / "tree/draft") / "op_host/scaled_add_def.cpp"
    definition.write_text(definition.read_text().replace("OP_ADD", "// OP_ADD"))
    assert [each.name for each in find_folders(tmp_path / "tree")] == ["probe", "report"]
    assert find_folders(EXAMPLE) == [EXAMPLE]
    with pytest.raises(ValueError, match="draft is no operator folder: it needs an OP_ADD"):
        ascot.get_operator(tmp_path / "tree/draft")


@pytest.mark.parametrize(("dtype", "alpha"), [(np.float32, 1), (np.float16, -2.5)])
def test_a_folder_is_called_like_an_operator(dtype, alpha):
    scaled_add = ascot.get_operator(EXAMPLE)
    x1, x2 = np.random.default_rng(0).normal(size=(2, 3, 20_001)).astype(dtype)
    with sim.Device(cores=2) as device:
        result = scaled_add(x1, x2, alpha=alpha)
    np.testing.assert_array_equal(result, x1 + x2 * dtype(alpha), strict=True)
    assert [launch.blocks for launch in device.launches] == [2]


def test_it_has_an_operators_description():
    probe = ascot.get_operator(PROBE.path)
    assert (probe.name, probe.socs) == ("Probe", ("ascend910b",))
    assert probe.inputs == ("rows", "bias", "limit", "calls")
    assert probe.outputs == ("firsts", "seen", "calls")
    assert probe.attributes == {
        "mode": "plain",
        "flag": True,
        "weights": (0.1, 2.0),
        "table": list[list[int]],
    }
    assert probe.infer_shape([(2,)], None, ints(6), (1,), table=[]) == [(6,), (3,), (1,)]
    assert ascot.get_operator(EXAMPLE).infer_shape((2, 3), (2, 3)) == (2, 3)


def test_signatures_follow_and_combine_and_leave_out_dtypes_that_numpy_lacks():
    names = [[d.name for d in each.dtypes] for each in PROBE.prototype.signatures("ascend910b")]
    assert names == [
        [each, each, "int32", "int32", each, "float32", "int32"] for each in ("int32", "int64")
    ]
    assert PROBE.prototype.chips == ("ascend310b", "ascend910b")


@pytest.mark.parametrize(("bias", "firsts"), [(None, [1, 3]), (ints(10), [11, 13])])
def test_every_kind_of_argument_reaches_the_kernel(bias, firsts):
    calls = ints(8)
    got = ascot.get_operator(PROBE.path)([ints(1, 2), ints(3)], bias, 5, calls, table=[[], [40]])
    # `seen` has the attributes, a stale byte of the workspace, and its initial value.
    assert [each.tolist() for each in got] == [firsts, [42, 0xA5, 7], [9]]
    assert calls == 8


def test_macro_defined_tiling_data_has_canns_layout():
    plan = PROBE.plan(probe_call(weights=[0.25, 3]), sim.Device())
    assert PROBE.tiling_fields(plan) == {
        "lists": 2,
        "inner": {"flag": 1, "weights": [0.25, 3]},
        "limit": 5,
        "corner": 40,
    }
    assert plan.data == struct.pack("<h6xB3x2f4xi4xq", 2, 1, 0.25, 3, 5, 40)
    assert (plan.key, plan.workspace_bytes) == (1, 2**24 + 64)


@pytest.mark.parametrize(
    ("mode", "comment", "message"),
    [
        ("divide", "divides", "divides an integer by zero"),
        ("null", "follows null", "uses a null pointer"),
        ("throw", None, 'The tiling throws an exception: no "way"'),
    ],
)
def test_a_fault_in_tiling_is_a_crash_at_its_line(mode, comment, message):
    with pytest.raises(HostFault, match=message) as raised:
        PROBE.plan(probe_call(mode=mode), sim.Device())
    finding = pickle.loads(pickle.dumps(raised.value)).finding
    line = line_of(PROBE.path / "op_host/probe.cpp", comment) if comment else 0
    assert (finding.kind, finding.line) == ("crash", line)


@pytest.mark.parametrize(
    ("call", "soc", "reason"),
    [
        (probe_call(mode="silent"), "910b", "the tiling fails: it logs no reason"),
        (probe_call(mode="idle"), "910b", "asks for no blocks"),
        (probe_call(table=None), "910b", "no value for table"),
        (probe_call(), "310p", "not registered for ascend310p, only for ascend310b, ascend910b"),
        (Call({"rows": []}, {"table": []}), "910b", "limit is required"),
        (
            Call({"limit": np.ones(1), "calls": ints(0)}, {"table": []}),
            "910b",
            r"\(limit, calls\) cannot be \(float64, int32\); they can be \(int32, int32\)",
        ),
    ],
)
def test_a_refusal_says_why(call, soc, reason):
    with pytest.raises(Refused, match=reason):
        PROBE.plan(call, sim.Device(soc))


def test_a_refusal_quotes_the_operators_log():
    with pytest.raises(Refused, match=r"shape of x1, \[2, 3\] \(scaled_add_tiling.cpp:\d+\)"):
        ascot.get_operator(EXAMPLE)(np.ones((2, 3), np.float32), np.ones(6, np.float32))


def test_nothing_is_tiled_or_launched_for_an_empty_output():
    empty = np.ones((0, 3), np.float32)
    with sim.Device() as device:
        assert ascot.get_operator(EXAMPLE)(empty, empty).shape == (0, 3)
    assert device.launches == []


def test_outputs_that_are_given_win_over_inference():
    x = TensorSpec((2,), np.dtype(np.float16))
    assert REPORT.infer(Call({"x": x})).outputs == {"y": TensorSpec((4,), np.dtype(np.int32))}
    call = REPORT.infer(Call({"x": x}, outputs={"y": np.ones(9, np.int16)}))
    assert (call.outputs["y"].shape, call.signature, call.inputs["x"].format) == ((9,), 0, "NCHW")


def test_the_950_has_its_own_files_options_and_template_instance():
    x = np.ones(2, np.float32)
    with sim.Device("ascend950") as device:
        assert ascot.get_operator(REPORT.path)(x, width=64).tolist() == [64, 4, 955, -4]
    plan = REPORT.plan(Call({"x": x}, {"width": 64}), device)
    # 64 is the fifth of 2, 3, 4, 16 and 64, and float32 is dtype 0.
    assert plan.key == 1 | 4 << 1
    assert REPORT.tiling_fields(plan) == {
        "first": 3,
        "pairs": [{"low": 1, "high": -2}, {"low": 3, "high": -4}],
        "scale": 0.5,
    }


@pytest.mark.parametrize(
    ("width", "kind", "file", "comment"),
    [
        (3, "race", "report_apt.cpp", "races"),
        (16, "invalid-argument", "arch35/report_key.h", "selects"),
        (5, "invalid-argument", "arch35/report_key.h", "declares"),
    ],
)
def test_no_auto_sync_and_a_key_without_a_kernel_are_found(width, kind, file, comment):
    with sim.Device("ascend950"), pytest.raises(sim.KernelError) as raised:
        ascot.get_operator(REPORT.path)(np.ones(2, np.float32), width)
    source = REPORT.path / "op_kernel" / file
    assert (raised.value.kind, Path(raised.value.file).resolve()) == (kind, source)
    assert raised.value.line == line_of(source, comment)


def test_what_is_not_modelled_is_named():
    with pytest.raises(Unsupported, match="report uses the 950's SIMT mode"):
        ascot.get_operator(REPORT.path)(np.ones(2, np.float16))


def test_an_edit_takes_effect_and_the_folder_is_only_read(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "my 算子")
    before = sorted(folder.rglob("*"))
    assert ascot.get_operator(folder).attributes == {"alpha": 1}
    definition = folder / "op_host/scaled_add_def.cpp"
    definition.write_text(definition.read_text().replace("Float(1.0)", "Floot(1.0)"))
    with pytest.raises(CompileError, match=r"scaled_add_def.cpp:\d+:.*Floot"):
        ascot.get_operator(folder)
    assert sorted(folder.rglob("*")) == before


def test_tiling_shows_a_folders_data_by_name(cli):
    options = "--shape", "2^20", "--dtype", "x2=FP32", "--attr", "Alpha=2", "--cores", 4
    assert json.loads(cli("tiling", EXAMPLE, *options, "--json").out) == {
        "tiling_data": {"total": 2**20, "share": 2**18, "tile": 196_352 // 6 // 32 * 8, "alpha": 2},
        "blocks": 4,
        "key": 1,
        "workspace_bytes": 0,
        "output_shapes": {"y": [2**20]},
    }


def test_tiling_takes_lists_and_the_values_of_an_input(cli):
    shapes = "--shape", "rows=3", "--shape", "rows=4", "--shape", "1"
    shown = cli("tiling", PROBE.path, *shapes, "--attr", "limit=9", "--attr", "table=[[1],[2]]").out
    rows = [line.split(maxsplit=1) for line in shown.splitlines()]
    assert ["lists", "2"] in rows
    assert ["inner.flag", "1"] in rows
    assert "output firsts: (9,)" in shown


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_host_code_that_only_canns_compiler_takes_is_built_with_it(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "scaled_add")
    (folder / "op_host/more.cpp").write_text("int Last(int n) { int a[n] = {7}; return a[0]; }\n")
    assert ascot.get_operator(folder).infer_shape((2, 3), (2, 3)) == (2, 3)


def test_a_command_that_needs_a_project_says_so(cli):
    assert "is a CANN operator folder, and this" in cli("build", EXAMPLE, status=2).err

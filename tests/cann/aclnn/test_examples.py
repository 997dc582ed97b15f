"""`ascot example` on an operator folder, whose aclnn is generated or hand-written."""

import re
import shutil

import pytest


def line_of(file, text):
    before, found, _ = file.read_text().partition(text)
    assert found
    return f"{file.name}:{before.count(chr(10)) + 1}"


@pytest.fixture
def edited(generated, tmp_path):
    def edit(name, old, new):
        folder = tmp_path / "scaled_add"
        if not folder.exists():
            shutil.copytree(generated, folder)
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new))
        return folder

    return edit


EXAMPLE = "examples/test_aclnn_scaled_add.cpp"


def test_generated(ascot, generated):
    printed, errors = ascot("example", generated)
    assert list(printed) == [f"y[{i}] = {i + 1}" for i in range(8)]
    assert not errors


def test_the_status_is_the_examples_own(ascot, edited):
    folder = edited(EXAMPLE, "0.5,", "ALPHA,")
    printed, _ = ascot("example", folder, "-D", "ALPHA=2", status=1)
    assert "y[0] = 4" in printed


def test_a_dtype_that_the_definition_lacks(ascot, edited):
    printed, errors = ascot("example", edited(EXAMPLE, "ACL_FLOAT", "ACL_INT32"), status=1)
    assert "status 161002" in "".join(printed)
    assert "cannot be (int32, int32, int32)" in errors


def test_a_call_that_tiling_refuses(ascot, edited):
    folder = edited("op_host/scaled_add_tiling.cpp", "shape != context", "shape == context")
    printed, errors = ascot("example", folder, status=1)
    assert "status 561002" in "".join(printed)
    assert "x2 must have the shape of x1" in errors


def test_an_example_of_another_operator(ascot, edited):
    _, errors = ascot("example", edited(EXAMPLE, "aclnnScaledAdd", "aclnnAdd"), status=1)
    assert "calls only aclnnAdd, which this folder does not define" in errors


def test_a_race_says_when_auto_sync_is_off(ascot, edited):
    folder = edited("op_kernel/scaled_add.cpp", "PipeBarrier<PIPE_V>();", "")
    ascot("example", folder)
    (folder / "CMakeLists.txt").write_text("add_kernel_sources(AUTO_SYNC false)")
    _, errors = ascot("example", folder, status=1)
    assert f"{line_of(folder / 'op_kernel/scaled_add.cpp', 'Add(sum')}: race" in errors
    assert "AUTO_SYNC is off for this operator" in errors


def test_no_example(ascot, edited):
    _, errors = ascot("example", edited(EXAMPLE, "main(", "other("), status=2)
    assert "has no aclnn example" in errors


def test_hand_written(ascot, written):
    printed, errors = ascot("example", written, "--file", "blend")
    assert printed == {
        "broadcast": "11 23 35 12 24 36",
        "strided": "11 12 23 24 35 36",
        "in place": "16.5 34.5 52.5 18 36 54",
        "null": "161001",
        "shapes": "161002",
        "no kernel": "561103",
        "small workspace": "161002",
    }
    source = written / "op_api/aclnn_blend.cpp"
    assert f"{line_of(source, 'OP_CHECK_NULL')}: other is null (status 161001)" in errors
    assert "self has shape [2, 3], which must broadcast with [2]" in errors


@pytest.mark.parametrize(
    ("mode", "name", "place"),
    [
        ("aicpu", "the AI CPU's ScaledAdd", "ADD_TO_LAUNCHER_LIST_AICPU"),
        ("l0op", "l0op::Cholesky", "return Cholesky"),
        ("kernel", "operator Erfc", "(Erfc"),
    ],
)
def test_what_is_not_modelled_fails_by_name(ascot, written, mode, name, place):
    _, errors = ascot("example", written, "--file", "blend", mode=mode, status=1)
    assert f"{line_of(written / 'op_api/aclnn_blend.cpp', place)}: unsupported" in errors
    assert f"{name} is not modelled" in errors


def test_an_operator_takes_the_place_of_canns_own_for_its_dtypes(ascot, written, tmp_path):
    folder = shutil.copytree(written, tmp_path / "axpy")
    for file in folder.glob("op_host/*.cpp"):
        file.write_text(re.sub(r"\bScaledAdd\b", "Axpy", file.read_text()))
    (folder / "op_api/aclnn_probe.cpp").unlink()
    source = folder / "op_api/aclnn_blend.cpp"
    declared = "namespace l0op { const aclTensor* Axpy(const aclTensor*, const aclTensor*, float, "
    text = source.read_text().replace("l0op::ScaledAdd", "l0op::Axpy")
    source.write_text(text.replace("namespace l0op {", f"{declared}aclOpExecutor*);"))
    printed, errors = ascot("example", folder, "--file", "blend")
    assert (printed["broadcast"], printed["no kernel"]) == ("11 23 35 12 24 36", "0")
    assert "without a launch" not in errors


@pytest.mark.slow
def test_a_required_attribute_that_the_aclnn_leaves_out(ascot, written, tmp_path):
    folder = shutil.copytree(written, tmp_path / "blend")
    definition = folder / "op_host/scaled_add_def.cpp"
    definition.write_text(definition.read_text().replace("AICore()", 'Attr("N").Int(); AICore()'))
    assert ascot("example", folder, "--file", "blend")[0]["broadcast"] == "11 23 35 12 24 36"


def test_l0ops(ascot, written):
    printed, errors = ascot("example", written, "--file", "test_aclnn_probe.cpp")
    assert "test_aclnn_probe.cpp ended without a launch of the kernel of ScaledAdd" in errors
    assert {name: re.sub(r" 99\b", "", text) for name, text in printed.items()} == {
        "AI CPU": "[2, 3] DT_BOOL is: 1 1 1 0 0 0",
        "Abs Sub": "[2, 3] DT_FLOAT is: 1 0 1 2 3 2",
        "Add Mul": "[2, 3] DT_FLOAT is: 3 6 15 12 15 30",
        "Axpy Muls": "[2, 3] DT_FLOAT is: 1 3 4 7 9 10",
        "AxpyV2": "[3] DT_FLOAT is: 8 8 16",
        "BroadcastTo": "[2, 3] DT_FLOAT is: 2 2 4 2 2 4",
        "Cast RealDiv": "[2, 3] DT_INT8 is: 0 -1 0 -2 -2 -1",
        "ClipByValue": "[2, 3] DT_FLOAT is: 2 2 4 4 5 5",
        "ClipByValueV2": "[2, 3] DT_FLOAT is: 2 2 3 2 2 4",
        "ConcatD Neg": "[6] DT_FLOAT is: 2 2 4 -2 -2 -4",
        "Cos Floor": "[3] DT_FLOAT is: -5 -5 -7",
        "Cumsum": "[2, 3] DT_FLOAT is: 1 3 6 4 9 15",
        "Exp ZerosLike OnesLike": "[3] DT_FLOAT is: 2 2 2",
        "Expand": "[2, 3] DT_FLOAT is: 2 2 4 2 2 4",
        "Fill": "[2] DT_BFLOAT16 is: 2.5 2.5",
        "GreaterEqual": "[2, 3] DT_BOOL is: 0 1 0 1 1 1",
        "LogicalAnd": "[2, 3] DT_BOOL is: 1 0 1 1 0 0",
        "LogicalNot": "[2, 3] DT_BOOL is: 1 1 1 0 0 0",
        "LogicalOr": "[2, 3] DT_BOOL is: 0 1 0 1 1 1",
        "Maximum Minimum": "[2, 3] DT_FLOAT is: 2 2 4 4 5 5",
        "Pow Sqrt": "[2, 3] DT_FLOAT is: 1 2 9 4 5 36",
        "Reciprocal Square": "[3] DT_FLOAT is: 0.25 0.25 0.0625",
        "ReduceAny": "[2] DT_BOOL is: 1 0",
        "ReduceMax": "[2] DT_FLOAT is: 3 6",
        "ReduceMean": "[2, 1] DT_FLOAT is: 2 5",
        "ReduceMin": "[3] DT_FLOAT is: 1 2 3",
        "ReduceSumOp": "[] DT_FLOAT is: 21",
        "ReluGrad": "[2, 3] DT_FLOAT is: 0 0 0 4 5 6",
        "Reshape": "[3, 2] DT_FLOAT is: 1 2 3 4 5 6",
        "Rsqrt": "[3] DT_FLOAT is: 0.5 0.5 0.25",
        "SelectV2": "[2, 3] DT_FLOAT is: 2 2 4 4 5 6",
        "Sin Trunc": "[3] DT_FLOAT is: 9 9 -7",
        "Slice": "[1, 2] DT_FLOAT is: 5 6",
        "SqueezeNd": "[3, 1] DT_FLOAT is: 2 2 4",
        "Tanh": "[3] DT_FLOAT is: 964 964 999",
        "Tile": "[6] DT_FLOAT is: 2 2 4 2 2 4",
        "Transpose": "[3, 2] DT_FLOAT is: 1 4 2 5 3 6",
        "UnsqueezeNd ReFormat": "[2, 3, 1] DT_FLOAT is: 1 2 3 4 5 6",
        "overflows": "1 1 0",
        "scalar": "0.0999756 -2",
        "soc": "Ascend910b",
    }


def test_an_unknown_file_lists_the_examples(ascot, written):
    _, errors = ascot("example", written, "--file", "other", status=2)
    assert "test_aclnn_blend.cpp, test_aclnn_probe.cpp" in errors


@pytest.mark.parametrize("option", [("-D", "A"), ("--file", "x")])
def test_folder_options_need_a_folder(ascot, option):
    _, errors = ascot("example", "sign", *option, status=2)
    assert "CANN operator folder" in errors

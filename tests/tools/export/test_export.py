"""`ascot export`, and the proof that an exported operator is the same operator."""

import json
import math
import re
from dataclasses import replace

import numpy as np
import pytest
from helpers.both_ways import check_with_clang
from typer.testing import CliRunner

import ascot
from ascot import asc, sim
from ascot.catalog.registry import operator_names
from ascot.cli.app import app
from ascot.kit.tiling import Platform, TensorInfo, Tiling
from ascot.record.signatures import leading_dtypes
from ascot.runtime.simulated import platform_of, run_on_device
from ascot.tools.export import compiled
from ascot.tools.export.compiled import CompiledExport, exported
from ascot.tools.export.deliverables import export_operator
from ascot.tools.export.folder import write_folder
from ascot.tools.export.sources import export_sources
from ascot.tools.tiling import plan_first_launch
from ascot.tools.verify.check import check_case
from ascot.tools.verify.targets import find_targets

EVERY_SOC = [(name, soc) for name in operator_names() for soc in ascot.get_operator(name).socs]
F32 = np.dtype(np.float32)


def run_export(*arguments):
    return CliRunner().invoke(app, ["export", *map(str, arguments)], catch_exceptions=False)


def files_in(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


def test_folder_and_definition(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_export("SelectWithBytesMask", "--soc", "Ascend310P3").exit_code == 0
    name = "select_with_bytes_mask"
    files = files_in(tmp_path / name)
    assert {path.replace(name, "N") for path in files} == {
        *("N.json", "op_graph/N_proto.h"),
        *("op_host/N_def.cpp", "op_host/N_infershape.cpp", "op_host/N_tiling.cpp"),
        *("op_host/N_host.h", "op_kernel/N.cpp", "op_kernel/N.h", "op_kernel/N_tiling_data.h"),
        *("op_kernel/N_tiling_key.h", "CMakeLists.txt", "README.md", "examples/test_aclnn_N.cpp"),
        *("tests/assets/golden.py", "tests/st/ttk_kernel_N_st.csv"),
        *("tests/ut/op_kernel/CMakeLists.txt", "tests/ut/op_kernel/test_N.cpp"),
    }
    assert 'AddConfig("ascend310p", ' in files[f"op_host/{name}_def.cpp"]
    assert not any("ascot::" in text or "ASCOT" in text or "\0" in text for text in files.values())
    assert not any(re.search(r"\b(throw|try|catch)\b", text) for text in files.values())
    sections = "产品支持情况 功能说明 参数说明 约束说明 调用说明 贡献说明"
    assert re.findall("^## (.*)", files["README.md"], re.MULTILINE) == sections.split()
    assert re.findall("<term>(.*)</term> . √", files["README.md"]) == ["Atlas 推理系列产品"]
    (definition,) = json.loads(files[f"{name}.json"])
    tensors = definition["input_desc"] + definition["output_desc"]
    assert definition["op"] == "SelectWithBytesMask"
    assert [tensor["name"] for tensor in tensors] == ["src0", "src1", "mask", "out"]
    masks = ["bool", "uint8", "int8", "uint16", "int16", "uint32", "int32"]
    assert set(zip(*(tensor["type"] for tensor in tensors), strict=True)) == {
        (value, value, mask, value) for value in ("float16", "float") for mask in masks
    }
    assert all(tensor["format"] == ["ND"] * 14 for tensor in tensors)


def test_nothing_is_overwritten_or_half_written(tmp_path):
    (tmp_path / "mine").write_text("kept")
    for target in (tmp_path, tmp_path / "mine"):
        with pytest.raises(FileExistsError, match="nothing is overwritten"):
            run_export("sign", "--out", target)
    with pytest.raises(ValueError, match="no kernel for ascend950"):
        run_export("sign", "--soc", "950", "--out", tmp_path / "new")
    with pytest.raises(OSError):
        write_folder(tmp_path / "new", {"a": "a file", "a/b": "and so not a folder"})
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]
    (tmp_path / "empty").mkdir()
    run_export("sign", "-o", tmp_path / "empty")
    assert files_in(tmp_path / "empty") == export_operator(ascot.get_operator("sign")).files


def test_a_file_in_the_way_is_named(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(OSError, match=r"cannot write .*notes/a/b: .*notes is a file, not a folder"):
        run_export("sign", "--out", tmp_path / "notes/a/b")


def test_beside_its_project(project, cli):
    assert "ascot verify ./export/my_op" in cli("export", "./my_op").out
    assert (project.parent / "export/my_op/op_kernel/my_op.cpp").is_file()


def test_beside_the_package_of_its_project(project, cli, monkeypatch):
    monkeypatch.chdir(project / "src")
    assert "ascot verify ./export/my_op" in cli("export", "my_op").out


@pytest.mark.parametrize(
    ("name", "in_cann"), [("sign", "x y"), ("masked_scatter", "x mask updates y")]
)
def test_canns_names_for_tensors(name, in_cann):
    operator = ascot.get_operator(name)
    definition = export_operator(operator).files[f"op_host/{name}_def.cpp"]
    assert re.findall(r'put\("(\w+)"\)', definition) == in_cann.split()
    assert operator.outputs == ("out",)


@pytest.mark.parametrize("socs", [["910b,310P"], ["Ascend 910B, 310p3", "910b"], ["910b", "310p"]])
def test_several_chips_as_people_type_them(socs, tmp_path):
    run_export("select_with_bytes_mask", *(f"--soc={each}" for each in socs), "-o", tmp_path)
    definition = (tmp_path / "op_host/select_with_bytes_mask_def.cpp").read_text()
    assert re.findall(r'AddConfig\("(\w+)"', definition) == ["ascend910b", "ascend310p"]


@pytest.mark.parametrize("name", operator_names())
def test_cpp_tiling_equals_pythons(name):
    operator, rng = ascot.get_operator(name), np.random.default_rng(0)
    sizes = [1, 63, 64, 65, 4096 * 48 - 1, 4096 * 48, 2**31 + 1, 2**40]
    sizes += [int(2**power) for power in rng.uniform(0, 33, 40)]
    both = exported(operator)
    for soc in operator.socs:
        for dtype in leading_dtypes(operator, soc):
            for size in sizes:
                device = sim.Device(soc, cores=int(rng.integers(1, 73)) if size % 2 else None)
                call = device, (size, int(rng.integers(1, 4))), dtype
                found, expected = (plan_first_launch(op, *call).tiling for op in (both, operator))
                assert found == expected


@pytest.mark.parametrize("name", operator_names())
def test_exported_kernel_passes_cases_of_one_dtype(name, tmp_path):
    operator = ascot.get_operator(name)
    target = find_targets(operator, "exported", quick=True)[0]
    cases = [case for case in target.cases if case.dtype == target.cases[-1].dtype][:2]
    assert target.name == f"exported:{operator.socs[0]}"
    assert [check_case(operator, target, case) for case in cases] == [None, None]
    write_folder(tmp_path, export_operator(operator).files)
    macros = [f"-DDTYPE_{tensor}=half" for tensor in ("X", "SRC0", "OUT")] + ["-DDTYPE_MASK=int"]
    check_with_clang(tmp_path / f"op_kernel/{name}.cpp", "-Wno-shadow", *macros)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "soc"), EVERY_SOC)
def test_verify_exported(name, soc):
    result = CliRunner().invoke(app, ["verify", name, "--backend", "exported", "--soc", soc])
    assert result.exit_code == 0, result.output
    assert f"exported:{soc}" in result.output


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("static_cast<T>(-1)", "static_cast<T>(1)", ""),
        ("BUFFERS = 4", "BUFFERS = 5", "tiling gives"),
    ],
)
def test_verify_fails_a_wrong_export(old, new, words, monkeypatch):
    def spoiled(*arguments, prepare=compiled.export_sources):
        right = prepare(*arguments)
        return replace(right, files={k: v.replace(old, new) for k, v in right.files.items()})

    monkeypatch.setattr(compiled, "export_sources", spoiled)
    operator = ascot.get_operator("sign")
    target = find_targets(operator, "exported:910b", quick=True)[0]
    case = replace(target.cases[0], shape=(100,))
    assert words in " ".join(check_case(operator, target, case).problem)


class RowSums(asc.Struct):
    rows = asc.Field(asc.uint32)
    columns = asc.Field(asc.uint32)
    scale = asc.Field(asc.float32)


def row_sums_shape(x, keep):
    return (*x[:-1], 1) if keep else x[:-1]


def row_sums_tiling(platform: Platform, x: TensorInfo, scale: float, keep, out: TensorInfo):
    columns = x.shape[-1]
    if columns > 1000:
        raise ValueError(f"a row of {columns} is too long")
    data = RowSums(rows=math.prod(x.shape[:-1]), columns=columns, scale=scale / math.sqrt(columns))
    return Tiling(data, blocks=1, workspace_bytes=32 * keep)


@asc.jit
def row_sums(x, out, workspace, tiling):
    x_gm, out_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    out_gm.set_global_buffer(out)
    for row in range(tiling.rows):
        total = 0
        for column in range(tiling.columns):
            total += x_gm.get_value(row * tiling.columns + column)
        out_gm.set_value(row, total * tiling.scale)


ROW_SUMS = ascot.Operator(
    name="row_sums",
    inputs=("x",),
    attributes={"scale": 0.5, "keep": bool},
    dtypes={"ascend910b": (F32, np.dtype(np.int32))},
    infer_shape=row_sums_shape,
    reference=lambda x, scale, keep: x.sum(-1, keepdims=keep) * scale / math.sqrt(x.shape[-1]),
    cases=lambda case: {"x": case.values(), "scale": 0.5, "keep": True},
    tiling=row_sums_tiling,
    kernel=row_sums,
)


def test_a_users_operator_with_attributes():
    (definition,) = json.loads(export_operator(ROW_SUMS).files["row_sums.json"])
    assert definition["attr"] == [
        {"name": "scale", "param_type": "optional", "type": "float", "default_value": 0.5},
        {"name": "keep", "param_type": "required", "type": "bool"},
    ]
    operator = exported(ROW_SUMS)
    for dtype in (np.float32, np.int32):  # whose scalar code differs
        out = np.zeros(2, dtype)
        run_on_device(operator, sim.Device(), np.arange(8, dtype=dtype).reshape(2, 4), 3.0, 0, out)
        assert out.tolist() == [9, 33]


@pytest.mark.parametrize(
    ("shape", "reason"),
    [
        ((2, 1001), "a row of 1001 is too long"),
        ((2**32, 4), "4294967296 does not fit its field"),
        ((2, 0), "division by zero"),
        ((), "a shape has no axis -1"),
    ],
)
def test_host_code_refuses_what_python_refuses(shape, reason):
    arguments = TensorInfo(shape, asc.float32), 1.0, False, TensorInfo(shape[:1], asc.float32)
    platform = platform_of(sim.Device())
    with pytest.raises((ValueError, ZeroDivisionError, IndexError)):
        row_sums_tiling(platform, *arguments)
    with pytest.raises(ValueError, match=f"exported host code refuses this call: {reason}"):
        CompiledExport(ROW_SUMS).cpp_tiling(RowSums, platform, *arguments)


def two_shapes(x, mode):
    if mode == 'röws"':
        return x, x[:1]
    return [x, ()]


def two_tiling(platform, x, mode, *outputs):
    return Tiling(RowSums(rows=x.size, columns=1, scale=1), blocks=1, key=7)


def test_two_outputs_a_string_and_a_kernel_in_ascend_c(tmp_path):
    kernel = """#include "parts/a.h"
__global__ __aicore__ void row_sums(GM_ADDR x, GM_ADDR y, GM_ADDR n, GM_ADDR work, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    AscendC::GlobalTensor<DTYPE_N> gm;
    gm.SetGlobalBuffer((__gm__ DTYPE_N*)n);
    if (TILING_KEY_IS(7)) gm.SetValue(0, data.rows + B);
}
"""
    sources = {"mine.cpp": kernel, "parts/a.h": '#include "b.h"\n', "parts/b.h": "#define B 10\n"}
    write_folder(tmp_path, sources | {"unused.h": ""})
    operator = replace(
        ROW_SUMS,
        attributes={"mode": 'röws"'},
        outputs=("y", "n"),
        dtypes={"ascend910b": [(F32, F32, np.dtype(np.int32))]},
        infer_shape=two_shapes,
        reference=lambda x, mode: (x, x.size),
        tiling=two_tiling,
        kernel=tmp_path / "mine.cpp",
    )
    files = export_sources(operator).files
    assert {path.removeprefix("op_kernel/") for path in files if "op_kernel/" in path} == {
        *("row_sums.cpp", "row_sums_tiling_data.h", "parts/a.h", "parts/b.h"),
        "row_sums_tiling_key.h",
    }
    assert "SetOutputDataType(1, ge::DT_INT32)" in files["op_host/row_sums_infershape.cpp"]
    assert r'.ATTR(mode, String, "r\303\266ws\"")' in files["op_graph/row_sums_proto.h"]
    both, x, n = exported(operator), np.zeros(3, F32), np.zeros((), np.int32)
    run_on_device(both, sim.Device(), x, "", x.copy(), n)
    assert n == 13

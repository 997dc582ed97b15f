"""Projects whose kernel is in Ascend C: templates, structs of their own, and other encodings."""

from dataclasses import replace

import numpy as np
import pytest

import ascot
from ascot import asc, ascendc, kit
from ascot.tools.export.compiled import exported
from ascot.tools.export.deliverables import export_operator
from ascot.tools.export.folder import write_folder
from ascot.tools.export.stranger import program_commands, run_command


class Split(asc.Struct):
    count = asc.Field(asc.uint32)


class FillData(asc.Struct):
    split = asc.StructField(Split)
    steps = asc.Field(asc.int16, length=2)


def tiling(platform, x, out):
    data = FillData(split=Split(count=x.size), steps=[10, 20])
    return kit.Tiling(data, blocks=1, key=1 if x.size > 2 else 2)


# It fills the output with 10 for key 2, and with 20 for key 1.
KERNEL = """#include "kernel_operator.h"
{before}
{head} __global__ __aicore__ void fill(GM_ADDR x, GM_ADDR out, GM_ADDR work, GM_ADDR tiling) {{
    GET_TILING_DATA(data, tiling);
    AscendC::GlobalTensor<{type}> gm;
    gm.SetGlobalBuffer((__gm__ {type}*)out);
    for (uint32_t i = 0; i < data.split.count; ++i) gm.SetValue(i, data.steps[{index}]);
}}
"""
DECLARATION = """#include "ascendc/host_api/tiling/template_argument.h"
ASCENDC_TPL_ARGS_DECL(Fill, ASCENDC_TPL_UINT_DECL(place, 2, ASCENDC_TPL_UI_LIST, 7, 6, 5));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(place, ASCENDC_TPL_UI_LIST, 6, 5)));"""
OWN = "namespace mine {\nstruct FillData { Split split; int16_t steps[2]; };\n}"
PLAIN = {"before": "", "head": 'extern "C"', "type": "DTYPE_OUT", "index": "data.split.count > 2"}
STYLES = {
    "template": {"head": "template <typename T, uint32_t key>", "type": "T", "index": "2 - key"},
    "declared": {"before": DECLARATION, "head": "template <int place>", "index": "place - 5"},
    "own-struct": {"before": OWN, "index": "TILING_KEY_IS(1)"},
}


def fill(tmp_path, encoding="utf-8", **style):
    (tmp_path / "kernel.cpp").write_bytes(KERNEL.format(**PLAIN | style).encode(encoding))
    return ascot.Operator(
        name="fill",
        inputs=["x"],
        dtypes={"ascend910b": ["int32"]},
        reference=lambda x: np.full(x.shape, 20 if x.size > 2 else 10),
        tiling=tiling,
        kernel=tmp_path / "kernel.cpp",
    )


def results(operator):
    return [operator(np.zeros(size, np.int32)).tolist() for size in (2, 3)]


@pytest.mark.parametrize("style", STYLES)
def test_it_runs_as_a_project(style, tmp_path):
    assert results(fill(tmp_path, **STYLES[style])) == [[10, 10], [20, 20, 20]]


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES)
def test_its_export_runs_as_a_folder_and_passes_its_unit_test(style, tmp_path):
    operator = fill(tmp_path, **STYLES[style])
    assert results(exported(operator)) == [[10, 10], [20, 20, 20]]
    write_folder(tmp_path / "fill", (export := export_operator(operator)).files)
    assert results(ascot.get_operator(tmp_path / "fill")) == [[10, 10], [20, 20, 20]]
    assert run_command(program_commands(export, tmp_path / "fill")[1]) is None


@pytest.mark.parametrize("prepare", [replace, exported], ids=["project", "export"])
def test_an_own_struct_that_does_not_match_is_named(prepare, tmp_path):
    swapped = "struct FillData { int16_t steps[2]; Split split; };"
    cause = "FillData does not match the tiling data: split.count must be uint32_t at byte 0"
    with pytest.raises(ascendc.CompileError, match=cause) as error:
        results(prepare(fill(tmp_path, before=swapped)))
    assert prepare is exported or "kernel.cpp:2:" in str(error.value)


def test_a_missing_field_is_shown_with_the_right_struct(tmp_path):
    renamed = "struct FillData { Split split; int16_t strides[2]; };"
    kernel = fill(tmp_path, before=renamed, index="0")
    source = kernel.kernel.read_text()
    kernel.kernel.write_text(source.replace("data.steps", "data.strides"))
    with pytest.raises(ascendc.CompileError, match=r"no member named .steps.") as error:
        results(kernel)
    assert str(error.value).endswith(
        "struct FillData {\n    Split split;\n    int16_t steps[2];\n};"
    )


def test_a_template_that_no_key_explains(tmp_path):
    with pytest.raises(ascendc.CompileError, match="ASCENDC_TPL_ARGS_DECL"):
        results(fill(tmp_path, head="template <int a, int b>"))


def test_a_source_saved_as_gbk_keeps_its_bytes(tmp_path):
    part = "// 算子的辅助函数\r\n#pragma once\r\n".encode("gbk")
    (tmp_path / "part.h").write_bytes(part)
    operator = fill(tmp_path, "gbk", before='#include "part.h"  // 核函数')
    write_folder(tmp_path / "plain", export_operator(operator).files)
    assert (tmp_path / "plain/op_kernel/part.h").read_bytes() == part
    write_folder(tmp_path / "headed", export_operator(operator, header="版权").files)
    text = (tmp_path / "headed/op_kernel/fill.cpp").read_bytes().decode("gbk")
    assert text.startswith("// 版权\n") and "// 核函数" in text

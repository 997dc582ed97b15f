"""Tables of cases, as toolkits write them and as people save them."""

import json
import math

import numpy as np
import pytest

from ascot.cann.cases.rows import Interface
from ascot.cann.cases.sample import Span
from ascot.cann.cases.tables import as_samples, named, own_tables, read_table

OPERATOR = Interface(["x", "axes", "bias"], ["y"], {"keep_dims": bool, "scale": float})
HEADER = "testcase_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes,"
HEADER += "input_data_ranges,is_enabled"
CELLS = [
    "small",
    "((2, 4), (1,), None)",
    "('float16', 'int32', None)",
    "((2,),)",
    "('float16',)",
    "{'axes': [1], 'keep_dims': False, 'scale': 2, 'remark': 0}",
    "((-1, inf, nan),)",
    "True",
]
ROW = ",".join(f'"{cell}"' for cell in CELLS)
PLAIN = f"{HEADER}\n{ROW}\n"


def samples_in(tmp_path, content, name="cases.csv", interface=OPERATOR):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return as_samples(read_table(path), interface)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        f"{HEADER.replace(',', ';')}\n{';'.join(CELLS)}\n",
        "\n".join([HEADER.replace(",", "\t"), "\t".join(CELLS)]),
        f"My cases,,\n\n{HEADER.upper().replace('_', ' ').replace(',', ', ')}\n,,,\n{ROW},,\n\n",
        PLAIN.replace("'", "\u2019").replace("False", "FALSE").replace("float16", "FP16"),
        PLAIN.replace("inf", "float('inf')").replace("((2,),)", "[[2]]"),
        PLAIN.replace("(2, 4)", "\uff082\uff0c4\uff09").replace("('float16',)", "float16"),
        f"{HEADER},remark\n{ROW},\u5c0f\n".encode("gbk"),
        PLAIN + ROW.replace("True", "FALSE").replace("small", "off") + f"\n{HEADER}\n# note\n",
    ],
)
def test_every_way_of_saving_gives_the_same_call(content, tmp_path):
    (sample,), reasons = samples_in(tmp_path, content)
    (x,), (axes,) = sample.inputs["x"], sample.inputs["axes"]
    assert (sample.name, reasons, sample.inputs["bias"]) == ("small", [], ())
    assert (x.shape, x.dtype, x.values[:2]) == ((2, 4), np.float16, (-1, math.inf))
    assert math.isnan(x.values.extras[0])
    assert (axes.dtype, axes.values.tolist()) == (np.int32, [1])
    assert sample.outputs["y"][0].shape == (2,)
    assert sample.attributes == {"keep_dims": False, "scale": 2.0}


def test_a_list_of_tensors_and_a_short_list_of_dtypes(tmp_path):
    content = 'input_shapes,input_dtypes\n"(((2, 3), (4, 3)), ())","(\'bf16\',)"\n'
    (sample,), _ = samples_in(tmp_path, content)
    assert sample.input_shapes == {"x": ((2, 3), (4, 3)), "axes": ((),), "bias": ()}
    assert sample.inputs["axes"][0].dtype.name == "bfloat16"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN.replace("(2, 4)", "(2, 4"), "cases.csv:2: input_shapes: cannot read"),
        (PLAIN.replace("(2, 4)", "(2, -4)"), "cases.csv:2: input_shapes: .* is not a shape"),
        (PLAIN.replace("(2, 4)", "__import__('os').getpid()"), "cannot read"),
        (PLAIN.replace('"', ""), "cases.csv:2: the row has more cells"),
        (PLAIN.replace("output_shapes", "input_shapes"), "twice"),
        (PLAIN.encode("utf-16"), "UTF-8"),
        ("tensor_view_shapes,api_name\n", "describes aclnn calls"),
    ],
)
def test_a_table_that_cannot_be_read_says_where_and_why(content, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        samples_in(tmp_path, content)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("'float16', 'int32'", "'hifloat8', 'int32'", "the dtype hifloat8 is unknown"),
        ("None)", "None, None)", "it has 4 inputs, and the operator has 3"),
        ("'scale': 2", "'scael': 2", "scael is no attribute, but scale is"),
        ("'scale': 2", "'scale': 'big'", "scale: 'big' is not a number"),
    ],
)
def test_a_row_for_another_call_is_left_out_with_its_reason(old, new, reason, tmp_path):
    content = PLAIN.replace(old, new, 1) + ROW
    samples, reasons = samples_in(tmp_path, content)
    assert [sample.name for sample in samples] == ["small.2"]
    assert reasons == [f"A row is left out: {reason}."]


def atk_case(number, *inputs, **more):
    return {"id": number, "inputs": list(inputs), **more}


def test_the_older_columns_give_a_constant_input_apart(tmp_path):
    header = "stc_inputs;stc_input_dtypes;dyn_input_dtypes;const_input_indexes;other_runtime_params"
    cells = "((2, 4),);('fp16',);('fp16', 'int64');(1,);{'axes': [0, 1]}"
    (sample,), _ = samples_in(tmp_path, f"{header}\n{cells}\n")
    (axes,) = sample.inputs["axes"]
    assert (axes.dtype, axes.values.tolist()) == (np.int64, [0, 1])


def test_the_older_columns_count_a_lists_tensors(tmp_path):
    header = "stc_inputs;stc_input_dtypes;stc_input_as_list_distribution"
    (sample,), _ = samples_in(tmp_path, f"{header}\n[[2], [], [3, 4], [1]];['int32'];[3, 0]\n")
    assert sample.input_shapes == {"x": ((2,), (), (3, 4)), "axes": ((1,),), "bias": ()}


def test_atk_json(tmp_path):
    tensor = {"name": "self", "type": "tensor", "dtype": "fp32", "shape": [3, 5]}
    normal = {"name": "nd", "mean": [-1, 1], "std": [1, 2]}
    flag = {"name": "keepDims", "type": "attr", "dtype": "bool", "range_values": True}
    layout = {"name": "format", "type": "attr", "dtype": "non_param", "range_values": "ND"}
    cases = [
        atk_case(7, tensor | {"range_values": normal}, flag, layout),
        atk_case(8, tensor | {"range_values": "-inf"}),
        atk_case(9, tensor, expected_error_msg="bad shape"),
        atk_case(10, tensor, flag | {"name": "alpha", "type": "scalar"}),
    ]
    samples, reasons = samples_in(tmp_path, "\ufeff" + json.dumps(cases), "atk.json")
    assert [sample.inputs["x"][0].values for sample in samples] == [
        Span(-5, 5),
        Span(-math.inf, -math.inf),
    ]
    assert named(samples, "7").attributes == {"keep_dims": True}
    assert "the kernel has no alpha" in reasons[0]
    with pytest.raises(ValueError, match="case 1 has no list"):
        samples_in(tmp_path, '{"cases": []}', "atk.json")


def test_a_folders_own_tables_skip_those_for_aclnn_and_survive_a_broken_one(tmp_path):
    (tmp_path / "tests/st/arch35").mkdir(parents=True)
    (tmp_path / "tests/st/arch35/ttk_kernel_op.csv").write_text(PLAIN)
    (tmp_path / "tests/st/ttk_aclnn_op.csv").write_text("tensor_view_shapes\n(1,)\n")
    (tmp_path / "tests/st/atk_op.json").write_text("[{")
    rows, problems = own_tables(tmp_path)
    assert [row.origin for row in rows] == ["row small of tests/st/arch35/ttk_kernel_op.csv:2"]
    assert len(problems) == 1 and problems[0].startswith("tests/st/atk_op.json: this is not JSON")

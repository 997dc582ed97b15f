"""op.json as people type it."""

import json
from pathlib import Path

import pytest

import ascot

SAMPLE = (Path(__file__).parent / "scaled_sum.json").read_text(encoding="utf-8")
SAME_MEANING = {
    "as is": SAMPLE.encode(),
    "byte-order mark and CRLF": SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": SAMPLE.encode("utf-16"),
    "no outer list": SAMPLE.strip()[1:-1].encode(),
} | {
    new: SAMPLE.replace(old, new).encode()
    for old, new in [
        ('"float16"', '"FP16"'),
        ('"float16"', '"DT_FLOAT16"'),
        ('"float"]', '" Float32 "]'),
        ('"required"', '"REQUIRED"'),
        ('"required"', '"\N{FULLWIDTH LATIN SMALL LETTER R}equired"'),
        ('"ND"', '"nd"'),
        ('["ND", "ND"]', '["ND"]'),
        ('["float16", "float"]', '"half, float"'),
        ('"input_desc"', '"Input_Desc"'),
        ('"param_type"', '"paramType"'),
        ("0.5", '"0.5"'),
        ('"format"', '"shape": [8.0, "16", -1], "format"'),
        ('"format"', '"Shape": "(8, 2048)", "format"'),
        ('"两个张量之和"', "null"),
        ('"description"', '"备注"'),
    ]
}


@pytest.mark.parametrize("data", SAME_MEANING.values(), ids=SAME_MEANING)
def test_reads(data, cli):
    Path("op.json").write_bytes(data)
    cli("new", "--from", "op.json")
    operator = ascot.get_operator("./scaled_sum")
    assert (operator.inputs, operator.outputs) == (("a", "b", "index"), ("total", "kept"))
    assert operator.attributes == {"axis": int, "scale": 0.5}
    assert [" ".join(map(str, row)) for row in operator.dtypes["ascend910b"]] == [
        "float16 float16 int64 float16 int64",
        "float32 float32 int32 float32 int32",
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"ScaledSum",', '"ScaledSum"', "line 4, column 5"),
        ('"ScaledSum",', '"ScaledSum"\N{FULLWIDTH COMMA}', "\N{FULLWIDTH COMMA}"),
        ('"op": "ScaledSum",', "", '"op" is missing'),
        ("output_desc", "outputs_desc", "\"output_desc\" is missing ('outputs_desc'?)"),
        (', "type": "int"', "", 'attr[0]: the key "type" is missing'),
        (', "default_value": 0.5', "", '"default_value" is missing'),
        ('"name": "a",', '"name": "a", "Name": "c",', "twice"),
        ('"name": "a",', '"name": "a", "sizes": [8],', "'sizes' is not supported"),
        ('"name": "a",', '"name": "a", "shape": [8, 0.5],', "a list of sizes"),
        ('"total", "param_type": "required"', '"total", "param_type": "optional"', "total is opt"),
        ('"required"', '"dynamic"', "input_desc[0]: a: \"param_type\" is 'dynamic'"),
        ('"required"', '"optional"', "only an input after the first"),
        ('"ND"', '"FRACTAL_NZ"', "'FRACTAL_NZ' is not supported"),
        ('"float16"', '"int4"', "'int4'"),
        ('"float16"', '"complex64"', "'complex64'"),
        ('["ND", "ND"], "type": ["int64", "int32"]', '"ND", "type": ["int64"]', "index has 1"),
        ('"type": "int"', '"type": "list_float"', "'list_float'"),
        ("0.5", '"half"', "must be a number"),
        ("0.5", "1e999", "finite"),
        ('"total"', '"a"', "named a"),
        ('"b"', '"a_tile"', "a_tile"),
        ('"b"', '"lambda"', "'lambda'"),
        ('"b"', '"b): pass #"', "identifier"),
        ("[", "[" * 100_000, "nested too deeply"),
        ("[", " " * 2**20 + "[", "limit"),
    ],
    ids=lambda text: text[:24],
)
def test_refuses_by_name(old, new, cause, cli, tmp_path):
    Path("op.json").write_text(SAMPLE.replace(old, new, 1), encoding="utf-8")
    assert cause in cli("new", "--from", "op.json", status=2).err
    assert [path.name for path in tmp_path.iterdir()] == ["op.json"]


def test_another_encoding_is_named(cli):
    Path("op.json").write_text(SAMPLE, encoding="gbk")
    assert "line 4 is not UTF-8" in cli("new", "--from", "op.json", status=2).err


def test_a_name_chooses_among_several(cli):
    (first,) = json.loads(SAMPLE)
    second = first | {"op": "OtherSum", "attr": [], "language": "cpp"}
    Path("op.json").write_text(json.dumps([first, second]))
    assert "ScaledSum, OtherSum" in cli("new", "--from", "op.json", status=2).err
    cli("new", "other_sum", "--from", "op.json")
    operator = ascot.get_operator("./other_sum")
    assert (operator.attributes, operator.kernel.name) == ({}, "kernel.cpp")


@pytest.mark.parametrize(
    "text", ['"""\nraise SystemExit #', "{{ 7 * 7 }} <b>中文</b> \\", "'\ud800"]
)
def test_text_stays_text(text, cli):
    (entry,) = json.loads(SAMPLE)
    mode = {"name": "mode", "type": "string", "default_value": text}
    Path("op.json").write_text(json.dumps(entry | {"description": text, "attr": [mode]}))
    cli("new", "--from", "op.json")
    assert ascot.get_operator("./scaled_sum").attributes == {"mode": text}
    page = Path("scaled_sum/docs/design.md").read_text(encoding="utf-8")
    assert "<b>" not in page and "49" not in page and "\nraise" not in page

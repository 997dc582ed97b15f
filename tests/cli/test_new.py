"""`ascot new`: what it writes passes at once, and it overwrites nothing."""

import ast
import importlib
import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import ascot
from ascot.record.record import cann_name

ROOT = Path(__file__).parents[2]
MODULES = {"ascot": "ascot", "asc": "ascot.asc", "kit": "ascot.kit"}


def tensor(name, *types):
    return {"name": name, "type": list(types)}


def attribute(name, kind, default):
    return {"name": name, "param_type": "optional", "type": kind, "default_value": default}


# Names that the templates, Python and C++ use too; outputs that are a copy and that are zeros.
AWKWARD = {
    "op": "Range",
    "input_desc": [tensor("min", "bf16"), tensor("start", "int64"), tensor("tiling", "bool")],
    "output_desc": [tensor("count", "bf16"), tensor("this", "int8"), tensor("end", "bool")],
    "attr": [
        attribute("default", "int", 3),
        attribute("split", "bool", True),
        attribute("mode", "string", "fast"),
        attribute("axes", "listInt", [0, 1]),
    ],
}
# Names that the record and the C++ class use.
COMMON = {
    "op": "Fill",
    "input_desc": [tensor("Input", "fp16"), tensor("self", "fp16")],
    "output_desc": [tensor("Output", "fp16")],
    "attr": [
        attribute("shape", "listInt", [2]),
        attribute("others", "int", 1),
        attribute("not_eq", "float", 1),
        attribute("EOF", "int", 1),
        attribute("as_dict", "int", 1),
    ],
}
WIDE = {
    "op": "Wide",
    "input_desc": [tensor(f"x{number}", "int32") for number in range(10)],
    "output_desc": [tensor("y", "int32")],
}


def run_own_tests(project):
    (file,) = project.glob("tests/*.py")
    runpy.run_path(str(file))["test_values_worked_out_by_hand"]()


@pytest.mark.parametrize("language", ["python", "cpp"])
@pytest.mark.parametrize(
    "prototype", [None, AWKWARD, COMMON, WIDE], ids=["plain", "awkward", "common", "wide"]
)
def test_a_new_project_passes(prototype, language, cli, tmp_path):
    Path("op.json").write_text(json.dumps([prototype]))
    cli("new", "fresh", "--lang", language, *(["--from", "op.json"] if prototype else []))
    assert "passed" in cli("verify", "./fresh", "--quick").out
    assert "[7] is: " in cli("example", "./fresh").out
    run_own_tests(tmp_path / "fresh")
    assert Path("fresh/docs/design.md").read_text().count("```mermaid") == 3


def test_attributes_of_common_names_are_exported(cli):
    Path("op.json").write_text(json.dumps(COMMON))
    cli("new", "--from", "op.json")
    assert "passed" in cli("verify", "./fill", "--backend", "exported", "--shape", "9").out
    assert json.loads(cli("tiling", "./fill", "--shape", "9", "--json").out)["blocks"] == 1


def test_the_stand_in_doubles(project):
    assert ascot.get_operator(project)(np.float32([1.5, -4])).tolist() == [3, -8]


@pytest.mark.parametrize(
    ("name", "folder", "op_type"),
    [
        ("AddCustom", "add_custom", "AddCustom"),
        ("RMSNormV2", "rms_norm_v2", "RMSNormV2"),
        ("Conv2DV2", "conv2d_v2", "Conv2DV2"),
        ("MaxPool3D", "max_pool3d", "MaxPool3D"),
        ("TopKV2D", "top_k_v2_d", "TopKV2D"),
        (" a_b ", "a_b", "AB"),
    ],
)
def test_the_folder_is_in_snake_case_and_canns_name_is_kept(name, folder, op_type, cli):
    cli("new", name)
    operator = ascot.get_operator(Path(folder))
    assert (operator.name, cann_name(operator)) == (folder, op_type)


@pytest.mark.parametrize(
    ("name", "cause"),
    [(name, "identifier") for name in ("my-op", "2op", "class", "Class", "../up", "", "算子", "a_")]
    + [(name, "taken") for name in ("sign", "MaskedScatter", "json", "numpy", "union")],
)
def test_a_bad_name_is_refused(name, cause, cli, tmp_path):
    assert cause in cli("new", name, status=2).err
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten(project, cli):
    (project / "pyproject.toml").write_text("mine")
    assert "already exists" in cli("new", "my_op", status=2).err
    assert (project / "pyproject.toml").read_text() == "mine"


def test_wrong_calls(cli):
    assert "python or cpp" in cli("new", "a", "--lang", "rust", status=2).err
    assert "name" in cli("new", status=2).err
    assert "absent.json" in cli("new", "--from", "absent.json", status=2).err


def names_of_ascot(file):
    """(module, name) for what a file imports from ascot, or reads from one of its modules."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("ascot"):
            yield from ((node.module, alias.name) for alias in node.names)
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) in MODULES:
            yield MODULES[ast.unparse(node.value)], node.attr


def test_projects_use_public_documented_names_alone(project, cli, tmp_path):
    Path("op.json").write_text(json.dumps(AWKWARD))
    cli("new", "--from", "op.json")
    folders = (
        tmp_path,
        ROOT / "tests/catalog/format_1",
        *(file.parent for file in ROOT.glob("examples/*/op.json")),
    )
    used = {each for top in folders for file in top.rglob("*.py") for each in names_of_ascot(file)}
    assert ("ascot.kit", "elementwise_tiling") in used
    manual = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    used |= {("ascot.kit", name) for name in ascot.kit.__all__}
    for module, name in used - {("ascot", "asc"), ("ascot", "kit")}:
        assert module in MODULES.values()
        assert name in importlib.import_module(module).__all__
        assert re.search(rf"\b{name}\b", manual), name


@pytest.mark.parametrize("name", ["scaled_sum", "doubled"])
def test_format_1_still_opens(name, cli):
    project = ROOT / "tests/catalog/format_1" / name
    assert "passed" in cli("verify", project, "--quick", "--dtype", "float16").out
    assert "[7] is: 16.000000" in cli("example", project).out
    assert "blocks: 48" in cli("tiling", project, "--shape", "2^20").out
    run_own_tests(project)

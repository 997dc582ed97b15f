"""An export passes the checks that anyone's operator folder gets, and a spoiled one does not."""

import json
from pathlib import Path

import pytest

import ascot
from ascot.catalog.registry import operator_names
from ascot.tools.export.deliverables import export_operator
from ascot.tools.export.folder import write_folder
from ascot.tools.export.stranger import program_commands, run_command

PROJECTS = sorted(
    each.parent for each in Path(__file__).parents[3].glob("examples/*/pyproject.toml")
)

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", [*operator_names(), *PROJECTS], ids=lambda name: Path(name).name)
def test_verify_the_example_and_the_unit_test_pass(name, tmp_path, cli):
    operator = ascot.get_operator(name)
    export, folder = export_operator(operator, operator.socs), tmp_path / operator.name
    write_folder(folder, export.files)
    assert export.notes == []
    dtype = export.prototype.tensors[0].dtypes[0].name
    (result,) = json.loads(cli("verify", folder, "--quick", "--dtype", dtype, "--json").out)[
        "results"
    ]
    assert (result["status"], result["values"]) == ("passed", "reference")
    assert list(map(run_command, program_commands(export, folder))) == [None, None]


def test_each_program_notices_a_wrong_kernel(tmp_path):
    export = export_operator(ascot.get_operator("sign"))
    kernel = export.files["op_kernel/sign.h"].replace("static_cast<T>(-1)", "static_cast<T>(1)")
    write_folder(tmp_path / "sign", export.files | {"op_kernel/sign.h": kernel})
    for command in program_commands(export, tmp_path / "sign"):
        assert "is 1, but the reference gives -1" in run_command(command).output

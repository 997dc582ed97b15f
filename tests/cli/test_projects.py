"""How a command finds a project, and what the project's code may do to the command."""

import json

import pytest

IN_TILING = ("tiling.py", "bytes_per_element = 2")
IN_KERNEL = ("kernel.py", "pipe = asc.TPipe()")
IN_REFERENCE = ("definition.py", "return x + x")


@pytest.mark.parametrize("folder", [".", "my_op", "my_op/src/my_op"])
@pytest.mark.parametrize("name", ["my_op", "MyOp"])
def test_a_project_is_found_by_its_name(name, folder, project, cli, monkeypatch):
    monkeypatch.chdir(folder)
    assert "result[7] is: 16.000000" in cli("example", name).out
    assert "unknown operator" in cli("example", "other", status=2).err


@pytest.mark.parametrize("command", ["verify --quick", "example", "tiling", "profile"])
@pytest.mark.parametrize("name", ["my_op", "sign"])
def test_a_name_never_means_the_export_of_that_name(name, command, project, cli, monkeypatch):
    monkeypatch.chdir(project)
    cli("export", name)
    (project / name / f"op_host/{name}_def.cpp").write_text("#error an old export")
    call = [] if command == "example" else ["--shape", "8", "--dtype", "fp16", "--soc", "910b"]
    warnings = cli(*command.split(), name, *call).err
    assert warnings.count(f"for the operator folder here, write ./{name}") == 1


def test_a_pass_of_the_installed_operators_is_not_the_projects(project, cli, monkeypatch):
    command = ("verify", "--soc", "910_93", "--shape", "1")
    assert not cli(*command).err
    monkeypatch.chdir(project)
    assert "for the project here, run: ascot verify ." in cli(*command).err


@pytest.mark.parametrize(
    ("command", "place"),
    [
        *(("verify", place) for place in (IN_TILING, IN_KERNEL, IN_REFERENCE)),
        ("build", IN_REFERENCE),
        ("build", ("example.py", "return {")),
        ("example", IN_KERNEL),
        ("tiling --shape 8", IN_TILING),
        ("profile --shape 8", IN_KERNEL),
    ],
)
def test_an_exit_is_not_a_success(command, place, edit, cli):
    line = edit(*place, f"raise SystemExit; {place[1]}")
    assert line in cli(*command.split(), "./my_op", status=1).err


@pytest.mark.parametrize("command", ["verify", "tiling"])
def test_prints_stay_out_of_the_json(command, edit, cli):
    for file, old in (IN_TILING, IN_KERNEL, ("definition.py", "OPERATOR =")):
        edit(file, old, f"print('in {file}'); {old}")
    done = cli(command, "./my_op", "--shape", "8", "--json")
    assert json.loads(done.out)
    assert {"in tiling.py", "in kernel.py", "in definition.py"} == set(done.err.splitlines())

"""`ascot build`, with few cases to verify. test_end_to_end.py runs it whole."""

import zipfile
from pathlib import Path

import pytest

import ascot
from ascot.tools import generated_cases

SECOND = """
from dataclasses import replace
DTYPES = dict.fromkeys(["910b", "950"], ["float32"])
SECOND = replace(OPERATOR, name="second_op", dtypes=DTYPES, example=None)
"""


@pytest.fixture(autouse=True)
def few_cases(monkeypatch):
    monkeypatch.setattr(generated_cases, "SIMULATED_CASES", 8)


@pytest.fixture
def two_operators(project):
    definition, settings = project / "src/my_op/definition.py", project / "pyproject.toml"
    definition.write_text(definition.read_text() + SECOND)
    entry = 'second_op = "my_op.definition:SECOND"\n'
    settings.write_text(settings.read_text().replace("my_op = ", f"{entry}my_op = "))


def test_canns_options_choose_what_the_wheel_holds(two_operators, cli, monkeypatch, tmp_path):
    cli(
        "build",
        "MyOp",
        "--pkg",
        "--soc=Ascend950",
        "--ops=SecondOp",
        "--vendor_name=Acme",
        "--quick",
    )
    (wheel,) = Path("my_op/dist").iterdir()
    assert wheel.name == "acme_my_op-0.1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall("site")
    kernels = Path("site").glob("*/*/*/*/op_kernel/*.cpp")
    assert [path.as_posix() for path in kernels] == [
        "site/acme_my_op/ascend_c/ascend950/second_op/op_kernel/second_op.cpp"
    ]
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert ascot.get_operator("acme.second_op").socs == ("ascend950",)
    with pytest.raises(ValueError, match="unknown operator"):
        ascot.get_operator("my_op")


def test_one_operator_of_several_is_path_colon_name(two_operators, cli):
    assert "./my_op:second_op, ./my_op:my_op" in cli("example", "./my_op", status=2).err
    assert "result[0] is: 2.000000" in cli("example", "./my_op:MyOp").out
    assert "second_op" in cli("verify", "./my_op", "--quick").out


def test_a_failed_check_leaves_no_package(edit, project, cli):
    edit("definition.py", "return x + x", "return x * x")
    assert "no wheel was built" in cli("build", project, status=1).err
    assert not (project / "dist").exists()


def test_a_kernel_that_cannot_be_exported_leaves_none(edit, project, cli):
    line = edit("kernel.py", "pipe = asc.TPipe()", "pipe = [asc.TPipe() for _ in 'a'][0]")
    assert line in cli("build", project, status=2).err
    assert not (project / "dist").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "status", "cause"),
    [
        ("definition.py", "return x + x", "return x * x", 1, "FAILED"),
        ("definition.py", "return x + x", "return = x", 2, "SyntaxError"),
        ("example.py", '"x"', '"y"', 2, "example gives no x"),
        ("example.py", "float16", "int8", 2, "example.py:6: the example does not fit my_op"),
        ("../../pyproject.toml", "0.1.0", "one", 2, "pyproject.toml: Version"),
        ("../../pyproject.toml", "version", 'readme = "no.md"\nversion', 2, "pyproject.toml: "),
    ],
)
def test_any_failure_says_that_dist_is_old(file, old, new, status, cause, edit, cli, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    edit(file, old, new)
    earlier = Path("my_op/dist/earlier.whl")
    earlier.parent.mkdir()
    earlier.touch()
    done = cli("build", "my_op", status=status)
    assert "from an earlier build" in done.err and cause in done.out + done.err
    assert list(earlier.parent.iterdir()) == [earlier]


@pytest.mark.parametrize(
    "path", ['Path("my_op/src/my_op/k.cpp")', 'Path(__file__).parent / "../k.cpp"']
)
def test_a_kernel_that_the_wheel_would_not_find(path, edit, project, cli):
    (project / "src/k.cpp").touch()
    (project / "src/my_op/k.cpp").touch()
    edit("definition.py", "from ascot", "from pathlib import Path\nfrom ascot")
    edit("definition.py", "kernel.my_op", path)
    assert "would not find" in cli("build", project, status=2).err


@pytest.mark.slow
def test_an_export_that_fails_as_a_folder_leaves_none(edit, project, cli):
    # The golden is a copy of the reference that runs on its own, where this name differs.
    edit("definition.py", "return x + x", 'return x + x * __name__.endswith("definition")')
    assert "MyOp on sim:ascend910b fails" in cli("build", project, "--quick", status=1).out
    assert not (project / "dist").exists()


def test_with_no_compiler_it_says_what_is_unchecked(project, cli, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    monkeypatch.chdir(project / "src/my_op")
    assert "no C++ compiler" in cli("build").err
    assert [path.name for path in project.glob("dist/*")] == ["my_op-0.1.0-py3-none-any.whl"]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--ops=other", "only my_op"),
        ("--ops=", "empty"),
        ("--soc=ascend310p", "no kernel for ascend310p"),
        ("--vendor-name=../a", "identifier"),
    ],
)
def test_a_wrong_option(option, cause, project, cli):
    assert cause in cli("build", project, option, status=2).err
    assert not (project / "dist").exists()

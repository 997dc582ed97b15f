import sys
from types import SimpleNamespace

import pytest

from ascot.cli.app import main

collect_ignore = ["format_1"]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ASCOT_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "workflow-cache"))


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command in this process, which loads a project once: edit before the first run."""

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["ascot", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        assert (stopped.value.code or 0) == status, out + err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def project(cli, tmp_path):
    cli("new", "my_op")
    return tmp_path / "my_op"


@pytest.fixture
def edit(project):
    """Replaces text in one of the project's modules, and returns "file:line" for the new text."""

    def replace(name, old, new):
        file = project / "src/my_op" / name
        before, found, after = file.read_text().partition(old)
        assert found
        file.write_text(before + new + after)
        return f"{name}:{len(before.split(chr(10)))}"

    return replace

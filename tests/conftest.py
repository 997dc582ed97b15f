import os
import sys
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from ascot.cli.app import main

collect_ignore = ["catalog/format_1"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _temporary_cache(tmp_path_factory):
    """Keeps builds out of the user's cache. ASCOT_TEST_CACHE_DIR keeps them between runs."""
    folder = os.environ.get("ASCOT_TEST_CACHE_DIR") or tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCOT_CACHE_DIR", str(folder))
        yield


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def _command(monkeypatch, capture):
    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["ascot", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capture.readouterr()
        assert (stopped.value.code or 0) == status, out + err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command in this process, which loads a project once: edit before the first run."""
    return _command(monkeypatch, capsys)


@pytest.fixture
def cli_fd(monkeypatch, capfd):
    """Like `cli`, and also returns what the command's worker prints."""
    return _command(monkeypatch, capfd)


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

import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def generated():
    """A folder whose aclnn comes from its definition."""
    return HERE.parents[2] / "examples/scaled_add"


@pytest.fixture(scope="session")
def written(generated, tmp_path_factory):
    """The same operator, with a hand-written aclnn and examples of that."""
    folder = tmp_path_factory.mktemp("written") / "blend"
    shutil.copytree(generated, folder, ignore=shutil.ignore_patterns("examples"))
    shutil.copytree(HERE / "written", folder, dirs_exist_ok=True)
    shutil.copy(HERE / "programs/device.h", folder / "examples")
    return folder


@pytest.fixture
def ascot(monkeypatch, capfd):
    """Runs a command, and also returns what its worker printed, as lines of "label: value"."""
    from ascot.cli.app import main

    def run(*arguments, status=0, mode=None):
        monkeypatch.setattr("sys.argv", ["ascot", *map(str, arguments)])
        if mode:
            monkeypatch.setenv("MODE", mode)
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capfd.readouterr()
        assert (stopped.value.code or 0) == status, out + err
        return dict(line.partition(": ")[::2] for line in out.splitlines()), err

    return run

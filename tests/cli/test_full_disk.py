"""When writing fails, a command says so, keeps the old file, and leaves nothing half written."""

import resource
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def full_disk():
    """The system refuses to let a file grow past a few bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (64, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("command", "option", "file"),
    [
        ("verify", "--report", "old.md"),
        ("verify", "--junit", "old.xml"),
        ("profile", "--trace", "old.json"),
        ("profile", "--plot", "old.svg"),
    ],
)
def test_the_old_file_is_kept(command, option, file, cli):
    call = [command, "sign", "--shape", "8", "--dtype", "fp32", "--soc", "910b", option, file]
    cli(*call)
    old = Path(file).read_bytes()
    with full_disk():
        shown = cli(*call, status=2).err
    assert f"{file}: File too large" in shown
    assert {each.name: each.read_bytes() for each in Path().iterdir()} == {file: old}


@pytest.mark.parametrize("call", [("new", "my_op"), ("export", "sign", "-o", "sign")])
def test_no_half_of_a_folder_is_left(call, cli):
    with full_disk():
        shown = cli(*call, status=2).err
    assert "File too large" in shown
    assert not list(Path().iterdir())


def test_the_older_wheel_is_kept(project, cli, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    cli("build", project, "--quick")
    (wheel,) = (project / "dist").iterdir()
    old = wheel.read_bytes()
    with full_disk():
        shown = cli("build", project, "--quick", status=2).err
    assert "cannot write the wheel" in shown and "File too large" in shown
    assert {each: each.read_bytes() for each in wheel.parent.iterdir()} == {wheel: old}

"""The three ways to install, each into a new environment and used from outside the checkout."""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
USE = """
import ascot, pathlib
folder = pathlib.Path(ascot.__file__).parent
assert "site-packages" in folder.parts
assert (folder / "py.typed").exists() and (folder / "_native.pyi").exists()
print(ascot.masked_scatter([1, 2, 3], [0, 1, 0], [9]).tolist())
"""


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def built(kind, folder):
    run(sys.executable, "-m", "build", f"--{kind}", "--outdir", folder, ROOT, cwd=ROOT)
    (package,) = folder.iterdir()
    return package


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_installs(kind, tmp_path):
    package = f"git+{ROOT.as_uri()}" if kind == "git" else built(kind, tmp_path / "dist")
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env/bin"
    run(scripts / "pip", "install", package, cwd=tmp_path)
    assert run(scripts / "python", "-c", USE, cwd=tmp_path) == "[1, 9, 3]\n"
    assert "passed" in run(scripts / "ascot", "verify", "sign", "--quick", cwd=tmp_path)
    assert "NumPy" in run(scripts / "ascot", "bench", "sign", "--only", "2^18 int8", cwd=tmp_path)
    # These need the templates, the Ascend C headers and every declared dependency.
    run(scripts / "ascot", "new", "my_op", "--lang", "cpp", cwd=tmp_path)
    run(scripts / "ascot", "build", "my_op", cwd=tmp_path)
    assert list(tmp_path.glob("my_op/dist/*.whl"))

"""From `ascot new` to an installed operator and back, in a new environment, and the example."""

import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROW_SOFTMAX = Path(__file__).parents[2] / "examples/row_softmax"
CALL = """
import ascot, numpy as np
out = np.zeros(3, np.float32)
size, executor = ascot.aclnn.my_op_get_workspace_size(np.float32([1, 2, 3]), out)
ascot.aclnn.my_op(np.empty(size, np.uint8), size, executor)
print(out.tolist())
"""


def run(*command, cwd=None, status=0):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    assert "Traceback" not in done.stderr
    return done.stdout


@pytest.fixture
def python(tmp_path):
    """It borrows ascot and its dependencies from this one, and installs into its own folder."""
    folder = tmp_path / "env"
    venv.create(folder)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    lines = [f"import site; site.addsitedir({each!r})\n" for each in site.getsitepackages()]
    (packages / "borrowed.pth").write_text("".join(lines))
    return folder / "bin/python"


@pytest.mark.slow
@pytest.mark.parametrize("language", ["python", "cpp"])
def test_new_verify_build_install_call(language, python, tmp_path):
    def ascot(*arguments, status=0):
        return run(python, "-m", "ascot", *arguments, status=status)

    ascot("new", "my_op", "--lang", language)
    assert "200" in ascot("verify", "./my_op", "--report", "report.md")
    assert "simulated" in Path("report.md").read_text()
    assert "2 passed" in run(python, "-m", "pytest", cwd="my_op")
    ascot("build", "my_op", "--pkg", "--soc=ascend910b", "--vendor_name=acme")
    (wheel,) = Path("my_op/dist").iterdir()
    run(python, "-m", "pip", "install", "--no-index", wheel)
    shutil.rmtree("my_op")

    assert list((tmp_path / "env").glob("**/ascend_c/ascend910b/my_op/op_kernel/my_op.cpp"))
    assert "my_op" in ascot("info")
    assert "passed" in ascot("verify", "MyOp", "--quick")
    assert "blocks: 48" in ascot("tiling", "acme.my_op", "--shape", "6102,8192")
    assert ascot("example", "my_op").endswith("result[7] is: 16.000000\n")
    assert run(python, "-c", CALL) == "[2.0, 4.0, 6.0]\n"

    run(python, "-m", "pip", "uninstall", "--yes", "acme-my_op")
    ascot("verify", "my_op", status=2)


def test_the_row_softmaxs_own_tests_pass():
    run(sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", "tests", cwd=ROW_SOFTMAX)


@pytest.mark.slow
def test_the_row_softmax_builds(cli):
    shutil.copytree(ROW_SOFTMAX, "copy")
    assert "row_softmax-0.1.0-py3-none-any.whl" in cli("build", "copy").out

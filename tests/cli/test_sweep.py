"""`ascot profile --sweep`, and the options that describe a project's call."""

import json
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCALED_SUM = ROOT / "tests/catalog/format_1/scaled_sum"
CALL = ("--shape", "2^15", "--cores", "1")
RETURN = "    return kit.elementwise_tiling(platform, x, bytes_per_element)"


def replace_in(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new, 1))


@pytest.fixture
def sweep(cli):
    def run(*arguments, status=0):
        rows = json.loads(cli("profile", *arguments, "--json", status=status).out)["sweep"]
        return {" ".join(row["values"].values()): row for row in rows}

    return run


@pytest.fixture
def tunable(edit):
    """A tile of the given size, and a part of the elements that is left undone."""
    edit("tiling.py", ") -> kit.Tiling:", "    tile: int = 1024, undone: int = 0) -> kit.Tiling:")
    plan = RETURN.replace("return", "plan =")
    edit("tiling.py", RETURN, f"{plan}\n    plan.data.tile = tile\n    plan.data.total -= undone")
    edit("tiling.py", "-= undone", "-= undone\n    return plan")


def test_right_results_are_ranked_and_wrong_ones_are_not(tunable, sweep, cli):
    rows = sweep("./my_op", *CALL, "--sweep", "Tile = 64, 2^16,1024", "--sweep", "undone=0,2^14")
    assert list(rows)[:2] == ["1024 0", "64 0"]
    assert (
        rows["1024 0"]["cycles"]
        == json.loads(cli("profile", "./my_op", *CALL, "--json").out)["cycles"]
    )
    assert [key for key, row in rows.items() if row["passed"]] == ["1024 0", "64 0"]
    assert "ub-overflow" in rows["65536 0"]["problem"][0]
    assert "16384 of 32768 elements differ" in rows["1024 16384"]["problem"][0]
    assert rows["1024 16384"]["cycles"] is None


def test_it_fails_if_no_value_passes(tunable, cli):
    shown = cli("profile", "./my_op", *CALL, "--sweep", "undone=16", status=1).out
    assert "FAILED" in shown and "undone=16 fails:" in shown


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (
            ["--sweep", "buffers=1,2"],
            "no parameter buffers with a default value; it has tile, undone",
        ),
        (["--sweep", "tile=8,big"], "'big' is not an integer"),
        (["--sweep", "tile"], "NAME=A,B,C"),
        (["--sweep", "tile=1,024"], "not thousands"),
        (["--sweep", "tile=" + ",".join(map(str, range(257)))], "the limit is 256"),
        (["--sweep", "tile=8", "--trace", "a.json"], "no --trace"),
        (["--sweep", "tile=8", "--soc", "950"], "no kernel for ascend950"),
        (["--reference", "numpy:abs"], "for a --sweep"),
    ],
)
def test_a_wrong_sweep_is_refused(options, cause, tunable, cli):
    assert cause in cli("profile", "./my_op", *CALL, *options, status=2).err


def test_a_macro_of_a_cpp_kernel(cli, sweep):
    cli("new", "my_op", "--lang", "cpp")
    replace_in("my_op/src/my_op/kernel.cpp", "tile = split.tileDataNum", "tile = TILE")
    assert list(sweep("./my_op", *CALL, "--sweep", "TILE=64,1024")) == ["1024", "64"]


@pytest.mark.slow
def test_a_macro_of_a_cann_folder(sweep):
    shutil.copytree(ROOT / "examples/scaled_add", "add")
    replace_in(
        "add/op_host/scaled_add_tiling.cpp", "data->alpha = ", "data->tile = TILE;\ndata->alpha = "
    )
    rows = sweep("./add", *CALL, "--dtype", "fp16", "--sweep", "TILE=64,2^16,1024")
    assert [(key, row["passed"]) for key, row in rows.items()] == [
        ("1024", True),
        ("64", True),
        ("65536", False),
    ]
    assert rows["64"]["check"] == "reference"


@pytest.mark.slow
def test_a_macro_of_a_program(sweep):
    Path("main.asc").write_text("""
        #include "acl/acl.h"
        #include "kernel_operator.h"
        __global__ __vector__ void fill() {
          AscendC::LocalTensor<float> t(AscendC::TPosition::VECCALC, 0, COUNT);
          AscendC::Duplicate(t, 1.0f, COUNT);
        }
        int main() {
          aclInit(nullptr), aclrtSetDevice(0);
          fill<<<1, nullptr, nullptr>>>();
          aclrtSynchronizeDevice(), aclrtResetDevice(0), aclFinalize();
          return COUNT == 128;
        }""")
    rows = sweep("main.asc", "--sweep", "COUNT=4096,128,64")
    assert list(rows) == ["64", "4096", "128"]
    assert rows["128"]["problem"] == ["The program exits with 1."]


def test_named_options_describe_a_projects_call(cli):
    call = [SCALED_SUM, "--shape", "b=2^12", "--dtype", "index=int32", "--attr", "scale=4"]
    assert "scaled_sum (4096,) float32" in cli("profile", *call).out
    huge = [SCALED_SUM, "--shape", "2^40", "--attr", "scale=4", "--json"]
    assert json.loads(cli("tiling", *huge).out)["tiling_data"]["scale"] == 4
    assert "one shape" in cli("tiling", *huge, "--shape", "b=2^41", status=2).err
    assert "no attribute 'alpha'" in cli("profile", *call, "--attr", "alpha=1", status=2).err


@pytest.mark.parametrize("command", ["verify", "tiling", "profile"])
def test_no_cores_is_named(command, cli):
    shown = cli(command, SCALED_SUM, "--shape", "8", "--cores", "0", status=2).err
    assert "--cores must be 1 or more" in shown

"""`ascot verify` on a CANN operator folder whose attribute `fault` plants a fault."""

import json
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

TWICE = Path(__file__).with_name("twice")
REFUSES_ALL, REFUSES_ODD, HOST_CRASH, KEEPS_STATE, NO_BLOCKS = -1, -2, -3, -4, -5
DROPS_TAIL, WRONG_VALUE, ACCUMULATES, BY_CORES, WRITES_INPUT = range(-10, -15, -1)
BY_DTYPE, CRASHES, HANGS, PADDED, IN_PLACE = range(-15, -20, -1)


def line_of(comment, file="op_kernel/twice.cpp"):
    lines = (TWICE / file).read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))


@pytest.fixture
def verify(cli):
    def run(fault, *options, status=1, folder=TWICE):
        done = cli("verify", folder, "--attr", f"fault={fault}", "--json", *options, status=status)
        (result,) = json.loads(done.out)["results"]
        return result

    return run


@pytest.fixture
def reference():
    Path("golden.py").write_text("def twice(x, fault):\n    return 2 * x\n")
    return "--reference", "golden.py:twice"


def places(result):
    return {(each["kind"], each["line"]) for each in result["findings"]}


def test_a_right_kernel_passes_and_the_output_says_how(cli, verify, reference):
    shown = cli("verify", TWICE, "--quick").out
    assert "consistency" in shown and "NOT checked" in shown
    assert "The attribute fault was 0 in every case" in shown
    result = verify(0, *reference, "--report", "report.md", status=0)
    assert (result["status"], result["values"]) == ("passed", "reference")
    assert result["cases"] > 60
    assert result["max_error"] == {"absolute": 0, "relative": 0, "ulp": 0}
    # The tiling data has a field `tile` of 1024.
    assert "| (1, 3073) | float16 | 1 |" in Path("report.md").read_text()


def test_a_wrong_value_needs_a_reference_and_is_shrunk(cli, verify, reference):
    assert verify(WRONG_VALUE, "--shape", "50", status=0)["max_error"] is None
    result = verify(WRONG_VALUE, "--quick", "--dtype", "fp32", *reference)
    first = result["failures"][0]
    assert first["origin"] == "a guess, and was then shrunk"
    assert "got 99" in first["problem"][1]
    rows, columns = map(int, first["case"].split("(")[1].split(")")[0].split(","))
    assert 40 < rows * columns < 50
    assert 89 <= result["max_error"]["absolute"] <= 109
    assert first["problem"][1] in cli(*shlex.split(first["command"])[1:], status=1).out


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (DROPS_TAIL, "y: 1 of 1000 elements are never written; the first is at [999]"),
        (ACCUMULATES, "depend on what the outputs or the workspace held"),
        (BY_CORES, "change with the number of cores"),
        (WRITES_INPUT, "input x:"),
        (NO_BLOCKS, "asks for no blocks, so nothing writes the outputs"),
        (KEEPS_STATE, "a global or static variable"),
    ],
)
def test_what_must_hold_without_a_reference(fault, words, verify):
    result = verify(fault, "--shape", "x=1000", "--dtype", "x=float32")
    assert result["status"] == "failed" and words in result["failures"][0]["problem"][0]


def test_each_distinct_fault_is_listed(verify):
    result = verify(BY_DTYPE, "--quick")
    assert places(result) == {("race", line_of("race")), ("misaligned", line_of("misaligned"))}


@pytest.mark.parametrize(
    ("fault", "kinds", "line"),
    [
        (CRASHES, ("crash", "out-of-bounds"), line_of("wild store")),
        (HOST_CRASH, ("crash",), line_of("host crash", "op_host/twice.cpp")),
        (HANGS, ("timeout",), line_of("hang")),
    ],
)
def test_a_crash_or_a_hang_is_one_cases_finding(fault, kinds, line, verify):
    Path("cases.csv").write_text(
        "input_shapes,input_dtypes\n(30001,),fp16\n(64,),fp16\n".replace(",)", ")")
    )
    result = verify(fault, "--cases", "cases.csv", "--timeout", "3")
    ((kind, found),) = places(result)
    assert kind in kinds and found == line
    assert (result["cases"], len(result["failures"])) == (2, 1)
    assert result["failures"][0]["origin"].startswith("row line2 of cases.csv:2")


def test_a_guess_that_the_kernel_does_not_take_is_replaced(verify):
    """This operator needs square matrices and does not say so. The first guess is (8, 32)."""
    folder = shutil.copytree(TWICE, Path("square"))
    host = folder / "op_host/twice.cpp"
    flat = "= gert::Shape({context->GetInputShape(0)->GetShapeSize()});"
    square = "GetStorageShape()[0];\n  data->total *= data->total;"
    square += "\n  if (context->GetInputShape(0)->GetStorageShape().GetDimNum() != 2) return 1;"
    text = host.read_text().replace("= *context->GetInputShape(0);", flat)
    host.write_text(text.replace("GetStorageShape().GetShapeSize();", square))
    result = verify(0, "--quick", "--dtype", "fp32", status=0, folder=folder)
    assert result["cases"] == 3 and not result["refused"]


def test_refused_cases_are_counted_apart(verify):
    some = verify(REFUSES_ODD, "--quick", status=0)
    assert some["cases"] and some["refused"] and "commonest refusal" in some["notes"][-2]
    assert verify(REFUSES_ALL, "--quick")["status"] == "no-cases"


@pytest.mark.parametrize(
    ("fault", "kind", "comment"),
    [(PADDED, "padded-access", "padded"), (IN_PLACE, "invalid-argument", "in place")],
)
def test_what_working_kernels_do_passes_unless_the_user_says_otherwise(
    fault, kind, comment, verify
):
    assert places(verify(fault, "--shape", "9", status=0)) == {(kind, line_of(comment))}
    assert verify(fault, "--shape", "9", "--allow", "none")["status"] == "failed"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--shape", "z=3"], "Twice has no tensor 'z'; it has x, y"),
        (["--attr", "fault=big"], "'big' is not an integer"),
        (["--dtype", "int8"], "the definition takes float32, float16"),
        (["--soc", "ascend950"], "does not register ascend950"),
        (["--case", "row7"], "no case is named 'row7'"),
        (["--reference", "numpy:sine"], "numpy has no function sine"),
        (["--cores", "0"], "--cores must be 1 or more"),
        (["--junit", "results.txt"], "must be a .xml file"),
    ],
)
def test_a_wrong_call_names_its_cause(options, message, cli):
    assert message in cli("verify", TWICE, *options, status=2).err


def test_a_tree_with_a_golden_a_table_and_a_folder_that_does_not_build(cli):
    good = shutil.copytree(TWICE, Path("tree/math/twice"))
    (good / "tests/assets").mkdir(parents=True)
    (good / "tests/assets/golden.py").write_text(
        '__golden__ = {"kernel": {"twice": "golden"}}\n'
        "def golden(x, *, fault=0, **kwargs):\n"
        '    return (x + x).astype(kwargs["output_dtypes"][0])\n'
    )
    (good / "tests/st").mkdir()
    (good / "tests/st/ttk_kernel_twice.csv").write_text(
        'testcase_name;input_shapes;input_dtypes\nodd;((7, 11),);("float32",)\n'
    )
    shutil.copytree(TWICE, good / "tests/copy")
    broken = shutil.copytree(TWICE, Path("tree/broken"))
    (broken / "op_host/more.cpp").write_text("int a = <b\x01>;\n")
    before = set(Path("tree").rglob("*"))

    done = cli("verify", "tree", "--quick", "--dtype", "fp32", "--junit", "ci.xml", status=1)
    assert done.out.splitlines()[-1] == "2 results: 1 build-error, 1 passed"
    assert "more.cpp:1" in done.out and "reference" in done.out and "[2/2] " in done.err
    suite = ElementTree.parse("ci.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["2", "0", "1"]
    assert set(Path("tree").rglob("*")) == before


def test_a_tree_shows_its_notes_and_allowed_findings(cli):
    shutil.copytree(TWICE, "tree/a")
    assets = shutil.copytree(TWICE, Path("tree/b")) / "tests/assets"
    assets.mkdir(parents=True)
    (assets / "golden.py").write_text("def (")
    shown = cli(
        "verify", "tree", "--shape", "9", "--dtype", "fp32", "--attr", f"fault={PADDED}"
    ).out
    assert "The golden is not used" in shown
    assert "Allowed in Twice: padded-access" in shown


def test_the_command_for_no_cases_keeps_the_call(verify):
    (failure,) = verify(REFUSES_ALL, "--shape", "9", "--dtype", "fp16")["failures"]
    assert "--shape 9 --dtype float16 --attr fault=-1" in failure["command"]

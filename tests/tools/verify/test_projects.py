"""`ascot verify`'s options and verdicts on a project."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from ascot.tools.compare import max_error

ADD = "asc.add(out_tile, x_tile, x_tile, count)"
SCALED_SUM = Path(__file__).parents[2] / "cli/scaled_sum.json"


@pytest.fixture
def verify(cli):
    def run(*options, status=1):
        return json.loads(cli("verify", *options, "--json", status=status).out)["results"][0]

    return run


def test_errors_are_absolute_relative_and_in_last_places():
    # The last place of a float16 is 1 at 1024, and 2^-24 at 0.
    expected = np.float16([1024, 0.5, 0, np.inf])
    assert max_error(expected, np.float16([1027, 0.5, 0, 1])) == (3, 3 / 1024, 3)
    assert max_error(expected, np.float16([1024, 0.75, 2**-10, np.inf])) == (0.25, 0.5, 2**14)
    assert max_error(expected, np.float16([np.nan, 0.5, 0, np.inf])) == (np.inf,) * 3
    assert max_error(np.int8([-100, 0]), np.int8([100, 1])) == (200, 2, 200)


def test_different_faults_are_each_shown_and_shrinking_keeps_the_kind(edit, cli):
    # One element alone is misaligned. A shrinker that took any failure would end there.
    faults = [
        "if count == 1:\n            asc.add(out_tile[1:], x_tile, x_tile, 1)",
        "if x.dtype == asc.float16 and count > 8:\n            x_gm.get_value(10**9)",
        "if x.dtype == asc.float32:\n            out_tile.set_value(0, 99)",
    ]
    edit("kernel.py", ADD, "\n        ".join([ADD, *faults]))
    shown = cli("verify", "./my_op", "--quick", status=1).out
    assert "shape (9,), float16" in shown and "out-of-bounds" in shown
    assert "shape (2,), float32" in shown and "got 99" in shown
    assert "misaligned" not in shown


def test_named_shapes_dtypes_and_attributes_reach_the_case_and_its_command(cli, verify):
    cli("new", "--from", SCALED_SUM)
    Path("ref.py").write_text("def f(a, b, index, axis, scale):\n    return a + b + axis, index\n")
    call = ["./scaled_sum", "--shape", "7", "--shape", "B=7", "--dtype", "index=int32"]
    call += ["--reference", "ref.py:f", "--attr", "scale=1e-3"]
    assert verify(*call, "--attr", "axis=0", status=0)["cases"] == 1
    (failure,) = verify(*call, "--attr", "axis = 2")["failures"]
    assert {"a: float32 (7,)", "axis = 2", "scale = 0.001"} <= set(failure["arguments"])
    assert verify(*shlex.split(failure["command"])[2:])["failures"] == [failure]
    assert verify("./scaled_sum", "--shape", "7", "--shape", "b=8")["status"] == "no-cases"
    assert "The attribute scale was 0.5 in every" in cli("verify", "./scaled_sum", "--quick").out


def test_a_table_and_a_librarys_function(project, verify):
    Path("cases.csv").write_text(
        "testcase_name,input_shapes,input_dtypes,input_data_ranges\n"
        'twos,"((5, 3),)",fp32,"((2, 2),)"\nthrees,"((9,),)",fp16,"((3, 3),)"\nints,(4),int8,\n'
    )
    # The kernel doubles, which is the square only of 2.
    result = verify("./my_op", "--cases", "cases.csv", "--reference", "numpy:square")
    (failure,) = result["failures"]
    assert (result["cases"], failure["origin"]) == (2, "row threes of cases.csv")
    assert result["max_error"] == {"absolute": 3, "relative": 1 / 3, "ulp": 3 * 2**7}
    assert "has no int8" in result["notes"][0]
    assert verify(*shlex.split(failure["command"])[2:])["cases"] == 1


def test_a_python_kernel_is_held_to_a_time_limit(edit, verify):
    line = edit("kernel.py", ADD, f"while count == 7: pass\n        {ADD}")
    (finding,) = verify("./my_op", "--shape", "7", "--dtype", "fp16", "--timeout", "1")["findings"]
    assert (finding["kind"], f"kernel.py:{finding['line']}") == ("timeout", line)


def test_a_cpp_kernel_that_overruns_fails_one_case(cli, verify):
    cli("new", "my_op", "--lang", "cpp")
    file = Path("my_op/src/my_op/kernel.cpp")
    store = "  if (data.totalDataNum == 40003) ((__gm__ DTYPE_OUT*)outAddr)[40003] = 1;\n"
    before, process, after = file.read_text().partition("  op.Process();")
    file.write_text(before + store + process + after)
    result = verify("./my_op", "--quick", "--dtype", "fp32")
    (finding,) = result["findings"]
    assert (finding["kind"], finding["line"]) == ("out-of-bounds", before.count("\n") + 1)
    assert (result["cases"], len(result["failures"])) == (2, 1)


def test_the_report_has_the_errors(project, cli):
    Path("ref.py").write_text("def f(x):\n    return x * 0 + 8\n")
    Path("cases.csv").write_text('input_shapes,input_dtypes,input_data_ranges\n(4),fp16,"(3, 3)"\n')
    call = ["verify", "./my_op", "--cases", "cases.csv", "--reference", "ref.py:f"]
    cli(*call, "--report", "old.md", status=1)
    old = Path("old.md").read_text()
    assert "| float16 | 2 | 0.25 | 256 |" in old


def test_a_ub_overflow_names_no_tile_size_since_later_buffers_are_unknown(edit, verify):
    scratch = "pipe.init_buffer(asc.TBuf(asc.TPosition.VECCALC), tiling.tile * 4)"
    edit("kernel.py", "pipe = asc.TPipe()", f"pipe = asc.TPipe()\n    {scratch}\n    {scratch}")
    (finding,) = verify("./my_op", "--shape", "9", "--dtype", "fp16")["findings"]
    # The only figure in the advice is the size of a 910B's UB.
    assert (finding["kind"], re.findall(r"\d+", finding["fix"])) == ("ub-overflow", ["196608"])


def test_the_commonest_refusal_is_named(edit, verify):
    rule = "def infer_shape(x):\n    if len(x) == 1:\n        raise ValueError('x has no rows')\n"
    edit("definition.py", "OPERATOR = Operator(", f"{rule}    return x\n\n\nOPERATOR = Operator(")
    edit("definition.py", "    reference=", "    infer_shape=infer_shape,\n    reference=")
    result = verify("./my_op", "--quick", status=0)
    assert (result["cases"], result["refused"]) == (2, 2)
    assert result["notes"] == ["The commonest refusal (2 of 4 cases): my_op: x has no rows"]

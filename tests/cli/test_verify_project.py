"""`ascot verify` and the other commands on a user's project, with faults planted in it."""

import json
import shlex
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from ascot.tools.compare import differences, poisoned

ADD = "asc.add(out_tile, x_tile, x_tile, count)"
RECORD_END = "    kernel=kernel.my_op,\n"


def errors_in(size, dtype, value, errors, tolerance=None):
    expected = np.full(size, value, dtype)
    actual = expected.copy()
    actual[: len(errors)] = np.add(value, errors)
    return bool(differences("y", expected, actual, tolerance))


@pytest.mark.parametrize(
    ("dtype", "bits"), [(np.float16, 10), (ml_dtypes.bfloat16, 7), (np.float32, 13)]
)
def test_canns_tolerance_for_each_dtype(dtype, bits):
    # At 1, atol + rtol is twice the figure.
    assert not errors_in(8, dtype, 1, [2 * 2.0**-bits] * 8)
    assert errors_in(8, dtype, 1, [3 * 2.0**-bits])


def test_one_in_a_hundred_may_be_outside_up_to_the_cap():
    assert not errors_in(200, np.float32, 1, [0.009] * 2)
    assert errors_in(200, np.float32, 1, [0.009] * 3)
    assert errors_in(200, np.float32, 1, [0.011])
    # At 1024, float16's last place is 1.
    assert not errors_in(200, np.float16, 1024, [32])
    assert errors_in(200, np.float16, 1024, [33])


def test_a_records_own_tolerance_holds_for_every_element():
    assert not errors_in(200, np.float32, 1, [0.15] * 200, tolerance=0.1)
    assert errors_in(200, np.float32, 1, [0.25], tolerance=0.1)
    assert errors_in(200, np.float32, 1, [2**-23], tolerance=0)
    assert errors_in(200, np.int32, 10**6, [1], tolerance=0.1)


@pytest.mark.parametrize("value", [0, 1e-7, 1, -2, 65504, np.inf, np.nan])
def test_one_unwritten_element_always_fails(value):
    expected = np.full(1000, value, np.float16)
    actual = expected.copy()
    assert not differences("y", expected, actual, None)
    actual[5] = poisoned(expected)[5]
    assert differences("y", expected, actual, None)


def test_inf_and_nan_match_only_themselves():
    specials = np.float32([np.nan, np.inf, -np.inf, 3e38])
    assert not differences("y", specials[:1], -specials[:1], None)
    assert "4 of 4" in differences("y", specials, np.roll(specials, 1), None)[0]


def test_a_wrong_result_is_shrunk_and_its_command_repeats_it(edit, cli):
    edit("kernel.py", ADD, f"{ADD}\n        if count > 40:\n            out_tile.set_value(40, 99)")
    (result,) = json.loads(cli("verify", "./my_op", "--quick", "--json", status=1).out)["results"]
    first = result["failures"][0]
    assert first["case"].startswith("shape (41,), float16")
    assert "at [40]" in cli(*shlex.split(first["command"])[1:], status=1).out


def test_a_finding_has_the_projects_line(edit, cli):
    line = edit(
        "kernel.py", "kit.copy_in(x_tile, x_gm[start:]", "kit.copy_in(x_tile, x_gm[start + 99 :]"
    )
    assert f"{line}: out-of-bounds" in cli("verify", "my_op", "--quick", status=1).out
    assert f"{line}: out-of-bounds" in cli("example", "my_op", status=1).err


@pytest.mark.parametrize(
    ("file", "old", "new", "status", "cause"),
    [
        ("definition.py", "return x + x", "return x + y", 1, "NameError"),
        ("tiling.py", "2 * x.dtype.sizeof()", "1 // 0", 1, "ZeroDivisionError"),
        ("kernel.py", "pipe = asc.TPipe()", "pipe = = 1", 2, "SyntaxError"),
        ("definition.py", "from . import", "from my_op import", 2, "ModuleNotFoundError"),
    ],
)
def test_an_exception_has_the_projects_line(file, old, new, status, cause, edit, cli):
    line = edit(file, old, new)
    done = cli("verify", "./my_op", "--quick", status=status)
    assert f"{line}: {cause}" in done.out + done.err


@pytest.mark.parametrize(
    ("file", "old", "new", "called_with"),
    [
        ("definition.py", "def reference(x)", "def reference(a)", "(x)"),
        ("tiling.py", "def my_op_tiling(", "def my_op_tiling(extra,", "(platform, x, out)"),
        (
            "kernel.py",
            "@asc.jit\ndef my_op(",
            "@asc.jit\ndef my_op(a,",
            "(x, out, workspace, tiling)",
        ),
        ("example.py", "def arguments()", "def arguments(a)", "()"),
        ("definition.py", RECORD_END, f"cases=lambda: 0,{RECORD_END}", "(case)"),
        ("definition.py", RECORD_END, f"infer_shape=lambda x, y: x,{RECORD_END}", "(x)"),
    ],
)
def test_wrong_parameters_have_the_functions_line(file, old, new, called_with, edit, cli):
    line = edit(file, old, new)
    message = cli("verify", "./my_op", "--quick", status=2).err
    assert f"is called with {called_with}" in message and f"{line} takes" in message


def test_a_reference_of_the_wrong_shape(edit, cli):
    edit("definition.py", "return x + x", "return x.sum()")
    assert "but infer_shape gives it" in cli("verify", "./my_op", "--quick", status=1).out


def test_cases_of_another_dtype_are_named(edit, cli):
    cases = "cases=lambda case: {'x': case.numbers(dtype='fp16') * 2},"
    edit("definition.py", RECORD_END, RECORD_END + cases)
    cli("verify", "./my_op", "--shape", "()", "--dtype", "float16")
    assert "cases gives x as float16" in cli("verify", "./my_op", "--quick", status=1).out


def test_a_variant_that_cannot_be_exported_is_not_skipped(edit, cli):
    variants = "variants={'other': {'tiling': lambda *all: tiling.my_op_tiling(*all)}},"
    edit("definition.py", RECORD_END, RECORD_END + variants)
    assert "definition.py" in cli("verify", "./my_op", "--backend", "exported", status=2).err


def test_refused_shapes_are_counted_and_cannot_make_a_pass(edit, cli):
    rule = "def rows(x):\n    if len(x) != 2:\n        raise ValueError('2 axes')\n    return x\n"
    edit("definition.py", "OPERATOR = Operator(", f"{rule}OPERATOR = Operator(infer_shape=rows,")
    assert "2 (2 more refused)" in cli("verify", "./my_op", "--quick").out
    assert "my_op: 2 axes" in cli("verify", "./my_op", "--shape", "5", status=1).out


def test_every_variant_is_verified_unless_one_is_named(edit, cli):
    tight = "lambda platform, x, out: tiling.kit.elementwise_tiling(platform, x, 1)"
    edit("definition.py", RECORD_END, f"{RECORD_END}variants={{'tight': {{'tiling': {tight}}}}},")
    assert "--variant tight" in cli("verify", "./my_op", "--quick", status=1).out
    cli("verify", "./my_op", "--quick", "--variant", "spec")
    assert (
        "ub-overflow"
        in cli("tiling", "./my_op", "--shape", "9", "--variant", "tight", status=1).err
    )
    assert "spec, tight" in cli("verify", "./my_op", "--variant", "fast", status=2).err


def test_a_users_cpu_back_end_is_verified_too(edit, cli):
    edit("definition.py", 'dtypes={"', 'cpu=lambda x, out: out.fill(0), dtypes={"cpu": ["int8"], "')
    assert "my_op on cpu fails" in cli("verify", "./my_op", "--quick", status=1).out


def test_the_report(project, cli):
    cli("verify", "./my_op", "--quick", "--report", "self-test.md")
    report = Path("self-test.md").read_text()
    assert "not on an NPU" in report and "Result: **passed**" in report
    assert "| float32 | atol = rtol = 2^-13 for 99% of the elements" in report
    assert "| 4 | (40003,) | float32 | 1 | 4 | passed |" in report
    assert ".md file" in cli("verify", "./my_op", "--report", "no/where.md", status=2).err


def test_the_report_of_a_failure(edit, cli):
    edit("kernel.py", ADD, "raise ValueError('a | b\\n# c')")
    cli("verify", "./my_op", "--quick", "--report", "self-test.md", status=1)
    report = Path("self-test.md").read_text()
    assert "Result: **FAILED**" in report and "| passed |" not in report
    assert "\n    # c\n" in report


def test_tiling_shows_a_projects_shares_and_buffers(project, cli):
    shown = json.loads(cli("tiling", "./my_op", "--shape", "1000", "--cores", "2", "--json").out)
    assert shown["cores"] == [{"start": 0, "count": 512}, {"start": 512, "count": 488}]
    queue_bytes = 2 * 2 * shown["tiling_data"]["tileDataNum"]
    table = cli("tiling", "./my_op", "--shape", "6102,8192").out
    assert [line.split()[-1] for line in table.splitlines() if "queue of kernel.py" in line] == [
        str(queue_bytes)
    ] * 2


def test_profile_and_export_take_a_project(project, cli):
    assert "kernel.py" in cli("profile", "./my_op", "--shape", "4096").out
    cli("export", "./my_op", "--out", "exported")
    assert "AscendC::Add(" in Path("exported/op_kernel/my_op.h").read_text()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 1", "format = 2", "upgrade ascot"),
        ("format = 1", "", "format = 1"),
        ("format = 1", "format = = 1", "line"),
        ('"ascot.operators"', "other", "lists no operator"),
        ("my_op.definition:OPERATOR", "../x:y", "package.module:RECORD"),
        (":OPERATOR", ":reference", "not an ascot.Operator"),
        (":OPERATOR", ":ABSENT", "definition.py has no ABSENT"),
        ("my_op = ", "other = ", "that record's name is my_op"),
    ],
)
def test_a_bad_pyproject_is_named(old, new, cause, project, cli):
    file = project / "pyproject.toml"
    file.write_text(file.read_text().replace(old, new))
    assert cause in cli("verify", "./my_op", status=2).err


def test_a_folder_that_is_no_project(cli):
    assert "not an operator project" in cli("verify", ".", status=2).err


def test_the_examples_of_the_built_in_operators(cli):
    values = [10, 2, 20, 4, 30, 6, 40, 8]
    lines = [f"result[{index}] is: {value}.000000" for index, value in enumerate(values)]
    assert cli("example", "MaskedScatter").out.splitlines() == lines
    assert cli("example", "sign").out.startswith("result[0] is: -1.000000")
    assert "result[1] is: -1.000000" in cli("example", "select_with_bytes_mask").out
    # The first of the values that Huawei publishes for PhiloxRandom.
    assert cli("example", "StatelessRandomUniformV2").out.startswith("result[0] is: 0.311793")

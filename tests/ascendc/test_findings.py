"""Faulty kernels give the same findings from C++ as from Python, at the C++ line."""

import re
import runpy
import threading
from pathlib import Path

import numpy as np
import pytest

from ascot import sim

SOURCE = Path(__file__).with_name("kernels") / "pitfalls.cpp"
SETTINGS = {
    "read_into_the_padding": {"size": 20},
    "read_past_the_padding": {"size": 20},
    "read_before_the_start": {"size": 20},
    "scalar_read_after_a_vector_barrier": {"auto_sync": False},
    "idle_core_skips_the_barrier": {"blocks": 3},
    "fault_while_other_cores_wait": {"blocks": 3},
    "scalars_4_bytes_apart": {"blocks": 16},
    "scalars_32_bytes_apart": {"blocks": 16},
}
LACKING_AND_HAVING = {
    "bfloat16_add": ("ascend910b", "ascend950"),
    "philox": ("ascend910b", "ascend950"),
    "padded_copy": ("ascend310p", "ascend910b"),
    "buffers_of_200_kib": ("ascend910b", "ascend950"),
}
TEXT = SOURCE.read_text()
MARKS = [
    (mark[1], str(SOURCE), TEXT.count("\n", 0, mark.start()) + 1)
    for mark in re.finditer(r"// finds ([\w-]+)", TEXT)
]
EXPECTED = dict(zip(re.findall(r"^TWIN\((\w+)\)", TEXT, re.MULTILINE), MARKS, strict=True))


@pytest.fixture
def findings(kernels):
    def launch(name, faulty, size=1024, blocks=1, soc="ascend910b", **options):
        kernel = getattr(kernels(SOURCE.name), name)
        with sim.Device(soc, **options):
            try:
                return kernel[blocks](np.ones(size, np.float32), faulty).warnings
            except sim.KernelError as error:
                return [error.finding]

    return launch


@pytest.mark.parametrize("name", EXPECTED)
def test_fault_is_found_at_its_line_and_the_next_launch_is_clean(findings, name):
    lacking, having = LACKING_AND_HAVING.get(name, ("ascend910b",) * 2)
    options, threads = SETTINGS.get(name, {}), threading.active_count()
    (finding,) = findings(name, True, soc=lacking, **options)
    assert (finding.kind, finding.file, finding.line) == EXPECTED[name]
    assert threading.active_count() == threads
    assert findings(name, False, soc=having, **options) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("call_that_is_not_modelled", "does not model Fixpipe."),
        ("call_with_no_arguments_that_is_not_modelled", "does not model GetSsbufBaseAddr."),
        ("cube_position", "does not model TPosition::A1."),
        ("too_little_scratch", "size it with GetSelectMaxMinTmpSize."),
        ("failed_assertion", "Assertion failed: !faulty"),
        ("division_by_zero", "by zero"),
        ("division_that_overflows", "by -1"),
        ("compute_straight_after_a_copy", "Abs on V reads"),
        ("compute_straight_after_a_copy", "DataCopy on MTE2 writes them at pitfalls.cpp:"),
        ("compute_straight_after_a_copy", "SetFlag and WaitFlag of HardEvent::MTE2_V"),
        ("tensor_never_freed", "call FreeTensor"),
        ("copy_of_half_a_block", "use DataCopyPad"),
    ],
)
def test_report_speaks_ascend_c(findings, name, text):
    assert text in str(*findings(name, True))


def test_too_many_blocks(findings):
    (finding,) = findings("failed_assertion", False, blocks=65_536)
    assert (finding.kind, finding.file) == ("invalid-argument", __file__)


def test_the_example_prints_the_report_that_the_docs_show(capsys):
    root = Path(__file__).parents[2]
    runpy.run_path(str(root / "examples" / "find_race.py"))
    printed = capsys.readouterr().out.replace(f"{root}/", "")
    assert "race on core 0" in printed
    assert printed in (root / "docs" / "ascend-c.md").read_text()

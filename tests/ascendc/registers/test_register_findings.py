"""Each fault of a register kernel is found at its line, and its corrected twin is clean."""

from pathlib import Path

import numpy as np
import pytest

from ascot import sim

SOURCE = Path(__file__).parents[1] / "kernels" / "register_faults.cpp"
COPY_OUT = "copies out"

# The kernel, its finding's kind and words, and the comment on its line if that is not its name.
FAULTS = [
    ("load_after_store", "race", "LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>", None),
    ("load_into_another_register", "race", "DataCopy reads", None),
    ("store_after_load", "race", "LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>", None),
    ("store_after_store", "race", "LocalMemBar<MemType::VEC_STORE, MemType::VEC_STORE>", None),
    ("scalar_load_after_store", "race", "<MemType::VEC_STORE, MemType::SCALAR_LOAD>", None),
    ("load_after_scalar_store", "race", "<MemType::SCALAR_STORE, MemType::VEC_LOAD>", None),
    ("no_such_barrier", "invalid-argument", "no form for these two MemTypes", None),
    ("unordered_copy", "race", "MTE2_V", None),
    ("misaligned_load", "misaligned", "multiple of 32 bytes, but has UB address 16", None),
    ("not_in_ub", "invalid-argument", "does not point into UB", None),
    ("one_register_too_many", "out-of-bounds", "no buffer that the function was given", None),
    ("across_the_end", "out-of-bounds", "bytes 288 to 544 of a buffer that has 512", None),
    ("scatter_past_the_end", "out-of-bounds", "bytes 512 to 516", None),
    ("unordered_store", "race", "V_MTE3", None),
    ("unordered_scalars", "race", "MTE2_V", None),
    ("scalar_past_the_end", "out-of-bounds", "in no buffer that is allocated", None),
    ("stale_scalar", "uninitialized", "", None),
    ("outside_a_function", "invalid-argument", "outside a vector function", None),
    ("threads", "unsupported", "SIMT", None),
    ("complex_scalar", "unsupported", "not plain numbers", None),
    ("two_functions", "uninitialized", "", COPY_OUT),
    ("lanes_past_the_buffer", "uninitialized", "", COPY_OUT),
    ("stale_choice", "uninitialized", "", COPY_OUT),
    ("stale_bits", "uninitialized", "", COPY_OUT),
    ("stale_index", "uninitialized", "index in lane 0", None),
    ("unprepared_load", "invalid-argument", "LoadUnAlignPre", None),
    ("unfinished_store", "invalid-argument", "last 12 bytes", None),
    ("no_such_type", "unsupported", "Exp does not take bfloat16_t", None),
]


def line_of(comment):
    lines = enumerate(SOURCE.read_text().splitlines(), 1)
    return next(n for n, text in lines if f" {comment} " in f"{text.partition('  //')[2]} ")


@pytest.fixture
def module(kernels):
    with sim.Device("ascend950"):
        yield kernels(SOURCE.name)


@pytest.mark.parametrize(("name", "kind", "words", "comment"), FAULTS)
def test_a_fault_is_found_at_its_line(module, name, kind, words, comment):
    x = np.arange(128, dtype=np.float32)
    assert getattr(module, name)[1](x, True).warnings == []
    assert x.tolist() == list(range(128))
    with pytest.raises(sim.KernelError) as raised:
        getattr(module, name)[1](x, False)
    finding = raised.value.finding
    assert (finding.kind, finding.line) == (kind, line_of(comment or name))
    assert words in str(raised.value)


def test_saturation_reaches_tensors_and_leaks(module):
    x = np.full(16, 60000, np.float16)
    (leak,) = module.saturate[1](x).warnings
    assert (leak.kind, leak.line) == ("leak", line_of("saturates"))
    assert x.tolist() == [65504] * 16


def test_registers_and_pointers_can_be_printed(module, capsys):
    module.dump[1](np.arange(128, dtype=np.float32), False)
    register, memory = capsys.readouterr().out.splitlines()
    assert register.startswith("core 0, desc 1: RegTensor([120.0 121.0 ")
    assert register.endswith(" 127.0 --], float32)")
    assert memory.startswith("core 0, desc 2: LocalTensor([8.0 9.0]")


def test_a_missing_barrier_names_the_earlier_access(module):
    with pytest.raises(
        sim.KernelError, match=f"{SOURCE.name}:{line_of('the earlier store')} wrote"
    ):
        module.load_after_store[1](np.ones(128, np.float32), False)


def test_an_allowed_race_is_a_warning_and_the_kernel_goes_on(module):
    with sim.Device("ascend950", allow=["race"]):
        launch = module.load_after_store[1](np.ones(128, np.float32), False)
    assert [warning.kind for warning in launch.warnings] == ["race"]

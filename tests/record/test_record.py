"""The Operator record: its defaults, its checks, and calls through it and through aclnn."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ascot
from ascot.record.variants import with_variant
from ascot.runtime.two_phase import phase_one, phase_two
from ascot.tools.verify.targets import find_targets

SCALED_SUM = ascot.get_operator(Path(__file__).parents[1] / "catalog/format_1/scaled_sum")
A, INDEX = np.float16([1, 2, 3]), np.int64([7, 8, 9])


def test_dtypes_and_socs_as_people_spell_them():
    operator = replace(SCALED_SUM, dtypes={"Ascend910B4": ["FP16", np.float32]})
    assert operator.dtypes == {"ascend910b": (np.float16, np.float32)}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"name": "a-b"}, "cannot be a name"),
        ({"inputs": "abc"}, "inputs must be like"),
        ({"outputs": ["a", "kept"]}, "named a"),
        ({"optional_inputs": "b"}, "optional_inputs must be like"),
        ({"optional_inputs": ["bias"]}, "must be in inputs too"),
        ({"optional_inputs": ["a"]}, "first input"),
        ({"op_type": "Scaled Sum"}, "cannot be a name"),
        ({"attributes": ["axis"]}, "attributes must be like"),
        ({"attributes": {"axis": dict}}, "attribute axis"),
        ({"attributes": {"axis": None}}, "attribute axis"),
        ({"cases": None}, "axis has no default"),
        ({"dtypes": ["float16"]}, "dtypes must be like"),
        ({"dtypes": {"ascend910b": "float16"}}, "must be a list"),
        ({"dtypes": {"ascend910b": ["float17"]}}, "float17"),
        ({"dtypes": {"ascend999": ["float16"]}}, "ascend999"),
        ({"dtypes": {"ascend910b": [("float16", "int32")]}}, "each of a, b, index, total, kept"),
        ({"kernel": "kernel.cpp"}, "Path"),
        ({"kernel": lambda: None}, "@asc.jit"),
        ({"tiling": None}, "go together"),
        ({"cpu": print}, '"cpu"'),
        ({"tolerance": -1}, "tolerance"),
        ({"variants": {"spec": {"tiling": print}}}, "variant's name"),
        ({"variants": {"fast": {"reference": print}}}, "kernel, tiling, dtypes"),
        ({"variants": {"fast": {"kernel": 3}}}, "@asc.jit"),
    ],
)
def test_a_slip_is_named(changes, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        replace(SCALED_SUM, **changes)


def test_infer_shape_may_call_an_inputs_shape_what_an_attribute_is_called():
    operator = replace(SCALED_SUM, infer_shape=lambda axis, b, index: axis)
    assert operator.check_supported((3,), (3,), (3,), axis=0)


def test_the_default_shape_rule():
    assert SCALED_SUM.infer_shape((2, 3), (2, 3), (2, 3)) == (2, 3)
    assert SCALED_SUM.check_supported((2, 3), (2, 3), (2, 3)) is True
    assert SCALED_SUM.check_supported((2, 3), (3,), (2, 3)) is False
    assert SCALED_SUM.check_supported((-1, 3), (2, 3), (2, 3)) is None


def test_a_shape_for_each_output():
    operator = replace(SCALED_SUM, infer_shape=lambda a, b, index, axis: [a, a[:axis]])
    x = np.empty((2, 3, 4))
    assert operator.output_shapes({"a": x, "b": x, "index": x, "axis": 1}) == [(2, 3, 4), (2,)]


def test_a_call_returns_each_output_in_its_dtype():
    total, kept = SCALED_SUM(A, 10 * A, INDEX, axis=0)
    assert (total.dtype, total.tolist()) == (np.float16, [11, 22, 33])
    assert (kept.dtype, kept.tolist()) == (np.int64, [7, 8, 9])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((A, A, INDEX), "missing a required argument: axis"),
        ((A, A, INDEX, 0.5), "axis must be an integer"),
        ((A, A, INDEX, 2**63), "int64 cannot hold"),
        ((A, A, INDEX, 0, "big"), "scale must be a number"),
        ((A, A, INDEX.astype(np.int32), 0), "index is int32; it must be int64"),
        ((A, A.astype(np.float32), INDEX, 0), "b is float32; it must be float16"),
        ((A, A[:2], INDEX, 0), r"one shape, got a \(3,\), b \(2,\)"),
    ],
)
def test_a_wrong_call_is_refused(arguments, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        SCALED_SUM(*arguments)


def test_two_phases_take_defaults_and_check_each_output():
    seen = []

    def tiling(*arguments):
        seen.append(arguments[4:6])
        return SCALED_SUM.tiling(*arguments)

    operator = replace(SCALED_SUM, tiling=tiling)
    total, kept = np.zeros_like(A), np.zeros_like(INDEX)
    size, executor = phase_one(operator)(A, A, INDEX, -1, total=total, kept=kept)
    phase_two(operator)(None, size, executor)
    assert (total.tolist(), kept.tolist(), seen[0]) == ([2, 4, 6], [7, 8, 9], (-1, 0.5))
    with pytest.raises(ascot.AclError, match="kept") as refused:
        phase_one(operator)(A, A, INDEX, -1, 2.0, total, kept.astype(np.int32))
    assert refused.value.status == 161002


def test_verify_finds_the_tile_inside_a_projects_own_struct():
    # Two buffers each of three float32 and two int32 tensors, in UB less Select's 8 KB.
    tile = (196_352 - 8192) // 40 // 64 * 64
    (target,) = find_targets(SCALED_SUM)
    assert ((2 * tile,), np.float32) in [(case.shape, case.dtype) for case in target.cases]


def test_a_variant_replaces_its_own_fields():
    operator = replace(SCALED_SUM, variants={"wide": {"dtypes": {"ascend950": ["float32"]}}})
    assert with_variant(operator, " Wide ").socs == ("ascend950",)
    assert with_variant(operator, "spec") is with_variant(operator, None) is operator
    with pytest.raises(ValueError, match="it has spec, wide"):
        with_variant(operator, "fast")

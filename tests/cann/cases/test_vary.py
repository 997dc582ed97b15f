"""Variations of a known call stay valid calls."""

from dataclasses import replace

import numpy as np
import pytest

from ascot.base.dtypes import BFLOAT16, FLOAT16, FLOAT32
from ascot.cann.cases.case import FolderCase, Typing, own_case
from ascot.cann.cases.roles import Roles
from ascot.cann.cases.sample import Operand, Sample, Span
from ascot.cann.cases.sizes import Sizes
from ascot.cann.cases.smaller import smaller_twins
from ascot.cann.cases.values import draw_inputs, prefill
from ascot.cann.cases.vary import variations
from ascot.cann.folder import Refused


def operands(tensors):
    arrays = {n: np.ones(t, FLOAT32) if isinstance(t, tuple) else t for n, t in tensors.items()}
    return {name: (Operand(a.shape, a.dtype, values=a),) for name, a in arrays.items()}


def case_of(inputs, outputs, **attributes):
    sample = Sample(
        "example", "", operands(inputs), operands(outputs), attributes, is_inferable=False
    )
    dtypes = {name: sample.tensors[name][0].dtype for name in (*inputs, *outputs)}
    return FolderCase(sample, Typing(0, dtypes, dict.fromkeys(dtypes, "ND")), sample.input_shapes)


def roles(indices=(), constants=()):
    return Roles(frozenset(indices), frozenset(constants))


def varied(case, known=None):
    """Each variation's inputs, and its outputs' shapes."""
    known = known or roles()
    cases = variations(case, Sizes(case.sample, known), [case.typing], 48, {0: [100]})
    for each in cases:
        if each.elements < 100_000:
            inputs = {name: group[0] for name, group in draw_inputs(each, known).items()}
            yield inputs, {name: group[0] for name, group in each.known_outputs.items()}


def test_a_vector_meets_the_edges_of_blocks_and_tiles():
    calls = list(varied(case_of({"x": (8,), "rate": (1,)}, {"y": (8,)})))
    assert {1, 15, 16, 17, 255, 256, 257, 200, 301} <= {i["x"].size for i, _ in calls}
    assert all(i["rate"].shape == (1,) and o["y"] == i["x"].shape for i, o in calls)


def test_equal_sizes_stay_equal():
    case = case_of({"x": (4, 6), "gamma": (6,)}, {"y": (4, 6), "mean": (4, 1), "flat": (24,)})
    shapes = set()
    for inputs, outputs in varied(case):
        rows, columns = shape = inputs["x"].shape
        shapes.add(shape)
        assert inputs["gamma"].shape == (columns,)
        assert outputs == {"y": shape, "mean": (rows, 1), "flat": (rows * columns,)}
    assert len({rows for rows, _ in shapes}) > 4 < len({columns for _, columns in shapes})
    assert all(len(set(i["x"].shape)) == 1 for i, _ in varied(case_of({"x": (3, 3)}, {"y": (1,)})))


@pytest.mark.parametrize(
    ("inputs", "output", "attributes", "free"),
    [
        ({"a": (2, 3), "b": (2, 4)}, (2, 7), {"axis": 1}, [2]),
        ({"x": (1, 4, 4)}, (1, 2, 2), {"window": (2, 2)}, []),
        ({"x": (2, 3, 4, 5)}, (4, 5, 6, 7), {"pad": 1}, []),
        ({"x": (2, 3)}, (3, 2), {"perm": (1, 0), "dim": 2}, [2, 3]),
        ({"x": (5, 6)}, (5, 6), {"normalized_shape": (6,)}, [5]),
    ],
)
def test_a_size_that_others_are_computed_from_is_kept(inputs, output, attributes, free):
    sample = case_of(inputs, {"y": output}, **attributes).sample
    assert [each.size for each in Sizes(sample, roles()).free] == free


def test_an_axis_of_one_in_a_table_of_indices_may_be_two_less_one():
    sample = case_of({"x": (5, 2, 7), "labels": np.zeros((5, 1), np.int32)}, {"y": (5,)}).sample
    assert [each.size for each in Sizes(sample, roles(["labels"])).free] == [5, 7]


def test_an_axis_that_counts_a_list_is_kept():
    sample = case_of({"x": (3, 5)}, {"y": (3, 3, 5)}).sample
    sample = replace(sample, inputs={"x": sample.inputs["x"] * 3})
    assert [each.size for each in Sizes(sample, roles()).free] == [5]


def test_a_size_stays_a_multiple_of_an_attribute_that_divides_it():
    sizes = {i["x"].size for i, _ in varied(case_of({"x": (12,)}, {"y": (12,)}, groups=4))}
    assert len(sizes) > 10 and all(size % 4 == 0 for size in sizes)


def test_indices_stay_in_range():
    case = case_of({"x": (6, 9), "target": np.int32([0, 7, 7, 2, 1, 0])}, {"loss": (6,)})
    calls = list(varied(case, roles(["target"])))
    assert len({i["x"].shape for i, _ in calls}) > 10
    assert all(0 <= i["target"].min() <= i["target"].max() < i["x"].shape[1] for i, _ in calls)
    narrow = replace(case, shapes={"x": ((50, 3),), "target": ((50,),)})
    assert draw_inputs(narrow, roles(["target"]))["target"][0].max() < 3


def test_indices_that_are_all_different_stay_so():
    case = case_of({"x": (6, 8), "index": np.int64([4, 0, 2, 5, 1, 3])}, {"y": (6, 8)})
    calls = list(varied(case, roles(["index"])))
    assert all(i["index"].tolist() == [4, 0, 2, 5, 1, 3] and len(i["x"]) == 6 for i, _ in calls)


def test_an_output_is_prefilled_as_the_samples_caller_did():
    x = np.float32([1, 2, 3])
    sample = case_of({"x": x}, {"copy": x.copy(), "total": np.float32([7, 7, 7])}).sample
    inputs, output = {"x": [np.float16([4, 5, 6, 8])]}, np.zeros(4, FLOAT16)
    prefill(sample, "copy", output, inputs)
    assert output.tolist() == [4, 5, 6, 8]
    prefill(sample, "total", output, inputs)
    assert output.tolist() == [7] * 4


def test_another_dtype_gets_no_zero_divisor_and_its_attribute_follows():
    case = case_of({"x": (4,), "d": np.float32([0.1, -0.2, 3, 1])}, {"y": (4,)}, dst_type=0, n=0)
    whole = replace(case.typing, dtypes=dict.fromkeys("xdy", np.dtype(np.int32)))
    for shape in ((4,), (500,)):
        other = replace(case, typing=whole, shapes={"x": (shape,), "d": (shape,)}, seed=1)
        assert draw_inputs(other, roles())["d"][0].all()
    # In CANN, 0 is DT_FLOAT and 3 is DT_INT32.
    assert other.attributes == {"dst_type": 3, "n": 0}


@pytest.mark.parametrize("dtype", [FLOAT16, BFLOAT16, FLOAT32, np.dtype(np.int8)])
def test_a_tables_range_is_kept_to(dtype):
    def drawn(span):
        sample = Sample(
            "row", "", {"x": (Operand((400,), dtype, values=span),)}, has_fixed_ranges=True
        )
        case = FolderCase(sample, Typing(0, {"x": dtype}, {"x": "ND"}), sample.input_shapes, seed=3)
        return draw_inputs(case, roles())["x"][0].astype(np.float64)

    assert 2 <= drawn(Span(2, 9)).min() < 3 and 8 < drawn(Span(2, 9)).max() <= 9
    assert (drawn(Span(5, 5)) == 5).all() and 77 in drawn(Span(0, 1, (77,)))
    assert np.isfinite(drawn(Span(-np.inf, np.inf))).all()


def row_of(inputs, outputs, **attributes):
    def shaped(tensors):
        return {
            n: (Operand(t, FLOAT32),) if isinstance(t, tuple) else (t,) for n, t in tensors.items()
        }

    return Sample("big", "a table", shaped(inputs), shaped(outputs), attributes)


def test_a_large_row_has_a_smaller_twin_whose_sizes_still_agree():
    row = row_of({"x": (4096, 3, 60_000), "bias": (60_000,)}, {"y": (4096, 3)}, axis=2)
    (twin,) = smaller_twins([row, row_of({"x": (500, 500)}, {})], roles())
    ((rows, three, columns),), (bias,) = twin.input_shapes.values()
    assert twin.name == "big.smaller"
    assert (three, bias, twin.outputs["y"][0].shape) == (3, (columns,), (rows, 3))
    assert 2**16 < rows * 3 * columns <= 2**17


def test_a_twin_keeps_the_positions_that_its_row_names():
    start = Operand((1,), np.dtype(np.int64), values=np.array([300_000]))
    row = row_of({"x": (10**7,), "start": start}, {"y": (10**7,)})
    (twin,) = smaller_twins([row], roles(constants=["start"]))
    assert 300_000 < twin.input_shapes["x"][0][0] <= 600_000
    assert twin.inputs["start"][0].values.tolist() == [300_000]


def test_a_table_may_name_any_dtype_for_a_constant_but_not_for_data():
    row = row_of({"x": (8,), "axis": Operand((1,), FLOAT32, values=np.array([0.0]))}, {})
    typing = Typing(0, {"x": FLOAT32, "axis": np.dtype(np.int32)}, {"x": "ND", "axis": "ND"})
    case = own_case(row, [typing], ["axis"])
    assert draw_inputs(case, roles(constants=["axis"]))["axis"][0].dtype == np.int32
    with pytest.raises(Refused, match="axis is float32"):
        own_case(row, [typing])

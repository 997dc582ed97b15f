"""An optional input, from op.json to a call: where it is left out, everything gets None."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ascot
from ascot.runtime.two_phase import phase_one, phase_two
from ascot.tools.new.create import create_project
from ascot.tools.new.msopgen import read_prototype

# The stand-in is out = x + x + bias. It loads the mask, but does not use it.
BIASED = {
    "op": "Biased",
    "input_desc": [
        {"name": "x", "type": "float"},
        {"name": "bias", "param_type": "optional", "type": "float"},
        {"name": "mask", "param_type": "optional", "type": "bool"},
    ],
    "output_desc": [{"name": "out", "type": "float"}],
    "attr": [{"name": "scale", "type": "float", "default_value": 1}],
}
X, BIAS = np.float32([1, 2]), np.float32([10, 20])


@pytest.fixture(scope="module", params=["python", "cpp"])
def biased(request, tmp_path_factory):
    parent = tmp_path_factory.mktemp(request.param)
    (parent / "op.json").write_text(json.dumps(BIASED))
    name = "biased_in_cpp" if request.param == "cpp" else None
    return create_project(read_prototype(parent / "op.json", name), request.param, parent)[0]


python_only = pytest.mark.parametrize("biased", ["python"], indirect=True)


def notes(cli, *arguments):
    return " ".join(json.loads(cli("verify", *arguments, "--json").out)["results"][0]["notes"])


def test_a_call_may_leave_it_out(biased):
    operator = ascot.get_operator(biased)
    assert operator.optional_inputs == ("bias", "mask")
    assert operator(X, BIAS).tolist() == [12, 24]
    assert operator(X).tolist() == operator(X, None, X > 1, 2.0).tolist() == [2, 4]


def test_the_commands_take_it(biased, cli):
    assert "bias was left out" in notes(cli, biased, "--quick", "--shape", "bias=none")
    cli("verify", biased, "--shape", "9", "--shape", "bias=9", "--shape", "mask=9", "--seed", "1")
    assert "[7] is: 24.000000" in cli("example", biased).out
    assert "has_bias" in cli("tiling", biased, "--shape", "9").out


@python_only
def test_it_is_checked_where_it_is_given(biased):
    operator = ascot.get_operator(biased)
    with pytest.raises(TypeError, match="bias is float16"):
        operator(X, BIAS.astype(np.float16))
    with pytest.raises(ValueError, match=r"one shape, got x \(2,\), bias \(1,\)$"):
        operator(X, BIAS[:1])
    assert operator.check_supported((2,)) is operator.check_supported((2,), None, (2,)) is True
    assert operator.check_supported((2,), (-1,)) is None


@python_only
def test_aclnn_takes_none_for_it_alone(biased):
    operator, out = ascot.get_operator(biased), np.zeros_like(X)
    size, executor = phase_one(operator)(X, None, out=out)
    phase_two(operator)(None, size, executor)
    assert out.tolist() == [2, 4]
    with pytest.raises(ascot.AclError, match="x is None"):
        phase_one(operator)(None, BIAS, out=out)


@python_only
def test_the_default_cases_try_both_ways(biased):
    from ascot.tools.verify.check import try_case
    from ascot.tools.verify.targets import find_targets

    def forgetful(x, bias, mask, scale):
        return x + x

    operator = replace(ascot.get_operator(biased), cases=None, reference=forgetful)
    (target,) = find_targets(operator, quick=True)
    cases = [ascot.Case((9,), X.dtype, seed=seed) for seed in range(8)]
    trials = [try_case(operator, target, case) for case in cases]
    assert {(each.absent["bias"], each.result) for each in trials} == {
        (True, "passed"),
        (False, "failed"),
    }


@python_only
def test_a_required_input_cannot_be_left_out(biased, cli):
    assert "x is not optional" in cli("verify", biased, "--shape", "x=none", status=2).err


@python_only
def test_cpp_passes_a_null_pointer(biased, cli, tmp_path, monkeypatch):
    info = tmp_path / "biased-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: biased\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[ascot.operators]\nbiased = biased.definition:OPERATOR")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(biased / "src")
    Path("main.cpp").write_text("""
        #include "aclnnop/aclnn_biased.h"
        #include "device.h"
        int main() {
          freopen("printed", "w", stdout);
          auto x = Floats({1, 2}), out = Floats({9, 9});
          CALL(aclnnBiased, x, nullptr, nullptr, 1.0, out);
          out.Print("without");
          CALL(aclnnBiased, x, Floats({10, 20}), nullptr, 1.0, out);
          out.Print("with");
        }""")
    cli("run", "-I", Path(__file__).parents[1] / "cann/aclnn/programs", "main.cpp")
    assert Path("printed").read_text() == "without: 2 4\nwith: 12 24\n"

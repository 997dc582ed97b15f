"""The manual's operators pass, and the slips that their authors would make are told."""

import json
import re
import shutil
from pathlib import Path

import pytest
import torch

import ascot.torch

ROOT = Path(__file__).parents[3]


@pytest.fixture
def verify(cli):
    def run(*options, status=1):
        return json.loads(cli("verify", *options, "--json", status=status).out)["results"][0]

    return run


@pytest.fixture
def total(project):
    """Writes the page's sum into the project, with some text replaced."""
    page = (ROOT / "docs/sum-across-cores.md").read_text()
    source = "\n".join(re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    source = source.partition("\nassert ")[0].replace('"total"', '"my_op"')

    def write(old="", new=""):
        assert old in source
        (project / "src/my_op/definition.py").write_text(source.replace(old, new))
        return project

    return write


def test_the_sum_passes_with_float32_in_its_workspace(total, verify):
    assert verify(total(), "--quick", status=0)["cases"] == 2


def test_a_missing_sync_all_is_not_shrunk_to_one_core(total, verify):
    # The last core adds the parts. On one core that is a race of two pipes, which has another fix.
    last = "if core: kit.order(asc.HardEvent.MTE3_MTE2)\n    if core == asc.get_block_num() - 1"
    failure = verify(total("asc.sync_all()\n    if core == 0", last), "--quick")["failures"][0]
    assert "gm-race" in failure["problem"][0] and failure["command"].endswith("--cores 2")


def test_a_missing_sync_all_is_named_even_if_the_core_races_with_itself(total, verify):
    (finding,) = verify(total("    asc.sync_all()\n"), "--quick")["findings"]
    assert finding["kind"] == "race" and "sync_all" in finding["fix"]


def test_add_rms_norm_in_a_model():
    norm = ascot.torch.operator(ROOT / "examples/add_rms_norm")
    values = torch.randn(4, 2, 20_003, generator=torch.Generator().manual_seed(0)).bfloat16()
    x1, x2, gamma, beta = *values[:2], *values[2:, 0]
    expected = torch.rms_norm((x1 + x2).float(), [20_003], gamma.float(), 0.5)
    y, _, x = norm(x1, x2, gamma, epsilon=0.5)
    torch.testing.assert_close((y, x), (expected.bfloat16(), x1 + x2))
    torch.testing.assert_close(norm(x1, x2, gamma, beta, 0.5)[0], (expected + beta).bfloat16())


@pytest.mark.slow
def test_add_rms_norm_fails_with_its_epsilon_deleted(verify):
    shutil.copytree(ROOT / "examples/add_rms_norm", "norm")
    kernel = Path("norm/src/add_rms_norm/kernel.cpp")
    kernel.write_text(kernel.read_text().replace(" + data.epsilon", ""))
    assert verify("./norm", "--quick", "--dtype", "fp32")["status"] == "failed"
    # With the stand-in's one value and plain data it passes, and so verify says what it left out.
    definition = kernel.with_name("definition.py")
    shutil.copytree("norm", "naive")
    naive = definition.read_text().replace(", 1e-3]", "]").replace(", 0.5]", "]")
    Path("naive/src/add_rms_norm/definition.py").write_text(naive)
    notes = verify("./naive", "--quick", "--dtype", "fp32", status=0)["notes"]
    assert "The attribute epsilon was 1e-06 in every case" in notes[0]

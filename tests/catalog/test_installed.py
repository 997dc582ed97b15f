"""Other packages' operators, found through their entry points."""

import json
import sys

import numpy as np
import pytest

import ascot
from ascot.catalog import installed

SOURCE = """
from dataclasses import replace
import ascot
OPERATOR = replace(ascot.get_operator("sign"), name={name!r}, variants={{}}, cpu=None, gpu=None)
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    modules = []

    def add(package, entry, source=SOURCE):
        site = tmp_path / f"site-{package}"
        info = site / f"{package}-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[ascot.operators]\n{entry} = {package}:OPERATOR\n")
        (site / f"{package}.py").write_text(source.format(name=entry.rpartition(".")[2]))
        monkeypatch.syspath_prepend(site)
        modules.append(package)

    yield add
    installed._load.cache_clear()
    for module in modules:
        sys.modules.pop(module, None)


def through_aclnn(namespace, name):
    out = np.zeros(2, np.float32)
    size, executor = getattr(namespace, f"{name}_get_workspace_size")(np.float32([-3, 5]), out)
    getattr(namespace, name)(None, size, executor)
    return out.tolist()


@pytest.mark.parametrize("name", ["signum", "plan"])
def test_it_is_known_everywhere(name, install, cli):
    install("acme_ops", name)
    assert f"\n{name} " in cli("info").out
    assert (
        "passed" in cli("verify", name.upper(), "--quick", "--soc", "910b", "--dtype", "fp16").out
    )
    assert "blocks: 1" in cli("tiling", f"acme-ops.{name}", "--shape", "8").out
    assert through_aclnn(ascot.aclnn, name) == [-1, 1]
    assert "taken" in cli("new", name, status=2).err


def test_a_name_that_two_claim_needs_its_vendor(install, cli):
    install("first", "acme.signum")
    install("second", "signum")
    with pytest.raises(ValueError, match=r"call it acme\.signum or second\.signum"):
        ascot.get_operator("signum")
    assert ascot.get_operator("acme.signum") is sys.modules["first"].OPERATOR
    assert ascot.get_operator("second.signum") is sys.modules["second"].OPERATOR
    assert through_aclnn(ascot.aclnn.acme, "signum") == [-1, 1]
    shown = cli("info").out
    assert "acme.signum" in shown and "second.signum" in shown
    assert "Acme.Signum" in cli("verify", "Acme.Signum", "--soc", "910b", "--shape", "1").out


def test_an_unreadable_list_of_entry_points_is_one_broken_package(install, cli, tmp_path):
    install("bad", "broken")
    install("good", "signum")
    next(tmp_path.glob("site-bad/*/entry_points.txt")).write_text("[ascot.operators]\nnonsense\n")
    shown = cli("info").out
    assert "BROKEN: the installed package bad" in shown and "signum" in shown


def test_ours_keep_the_bare_name(install, cli):
    ours = ascot.get_operator("sign")
    install("rival", "sign")
    assert ascot.get_operator("sign") is ours
    assert ascot.get_operator("rival.sign") is sys.modules["rival"].OPERATOR
    assert "rival.sign" in cli("info").out


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_there", "bad.py:1: ModuleNotFoundError"),
        ("raise SystemExit(3)", "bad.py:1: SystemExit"),
        ("def (", "bad.py:1: SyntaxError"),
        ("OPERATOR = 3", "not an ascot.Operator"),
    ],
)
def test_a_broken_one_is_reported_and_the_others_work(source, cause, install, cli):
    install("bad", "broken", source)
    install("good", "signum")
    shown = cli("info").out
    assert cause in shown and "signum" in shown and "masked_scatter" in shown
    assert through_aclnn(ascot.aclnn, "signum") == [-1, 1]
    assert cause in cli("verify", "broken", status=2).err
    with pytest.raises(AttributeError, match="installed package bad"):
        ascot.aclnn.broken  # noqa: B018

    everything = ("verify", "--soc", "910_93", "--shape", "9", "--json")
    report = json.loads(cli(*everything, status=1).out)
    assert list(report["broken"]) == ["broken"]
    assert {each["operator"]: each["failures"] for each in report["results"]} == {
        "sign": [],
        "signum": [],
    }

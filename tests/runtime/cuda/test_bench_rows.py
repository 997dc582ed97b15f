"""`ascot bench`'s GPU rows, with the CPU standing in for the device."""

import json

import pytest
import torch
from typer.testing import CliRunner

from ascot.cli import bench
from ascot.cli.app import app
from ascot.tools.bench import gpu, timing


@pytest.fixture
def waits(monkeypatch):
    """Grows at each wait for the device."""
    seen = []
    monkeypatch.setattr(bench, "describe_gpu", lambda: "A stand-in")
    monkeypatch.setattr(gpu, "DEVICE", "cpu")
    monkeypatch.setattr(gpu, "COPY_BYTES", 2**20)
    monkeypatch.setattr(timing, "TURN_SECONDS", 1e-4)
    monkeypatch.setattr(torch.cuda, "synchronize", lambda: seen.append(None))
    return seen


def test_gpu_rows_are_timed_between_waits_beside_pytorch_alone(waits):
    result = CliRunner().invoke(app, ["bench", "--device", "GPU", "--only", "(640,4096)", "--json"])
    report = json.loads(result.stdout)
    assert report["machine"] == "A stand-in"
    peers = ["torch.masked_scatter_", "torch nonzero + index_copy_"]
    assert [(r["device"], list(r["peer_seconds"])) for r in report["rows"]] == [("cuda", peers)] * 2
    assert len(waits) >= 2 * 3 * 2 * timing.ROUNDS


def test_a_gpu_adds_its_table_to_the_cpus(waits):
    result = CliRunner().invoke(app, ["bench", "--only", "(1,3584)"])
    assert result.stdout.count("masked_scatter") == 2
    assert "masked_scatter, GPU" in result.stdout


def test_the_gpus_rows_are_refused_without_one(monkeypatch):
    monkeypatch.setattr(bench, "describe_gpu", lambda: None)
    with pytest.raises(ValueError, match="needs a CUDA device"):
        bench.bench(device="cuda")

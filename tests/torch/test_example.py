import runpy
from pathlib import Path


def test_llava_is_unchanged(calls, capsys):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "multimodal_merge.py"))
    example["compare_model"]()
    assert calls["masked_scatter"] == calls["masked_compact"] == 1
    example["time_merge"]()
    printed = capsys.readouterr().out
    assert "identical" in printed and "ms" in printed

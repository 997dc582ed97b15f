"""The headers, stubs and reference pages in the repository are what the declarations give."""

from pathlib import Path

from ascot.tools.generate import generated_files, stale_files

ROOT = Path(__file__).parents[2]


def test_no_generated_file_is_stale():
    stale = [str(path.relative_to(ROOT)) for path in stale_files(ROOT)]
    assert stale == [], "run `python -m ascot.tools.generate`"


def test_edited_missing_and_surplus_files_are_all_stale(tmp_path):
    for path, text in generated_files().items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    pages = tmp_path / "docs/reference"
    (pages / "README.md").write_text("Written by hand.")
    assert stale_files(tmp_path) == {}
    (pages / "vector.md").write_text("edited")
    (pages / "vector-masks.md").unlink()
    (pages / "old.md").write_text("")
    assert {path.name: text is None for path, text in stale_files(tmp_path).items()} == {
        "vector.md": False,
        "vector-masks.md": False,
        "old.md": True,
    }

"""Brings the generated files of the checkout that this module is in up to date."""

from pathlib import Path

from ascot.tools.generate import stale_files

_ROOT = Path(__file__).resolve().parents[4]

if not (_ROOT / "pyproject.toml").exists():
    raise SystemExit("This command works only in a checkout of ascot, not in an installed copy.")
for path, text in stale_files(_ROOT).items():
    if text is None:
        path.unlink()
    else:
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    print("removed" if text is None else "wrote", path.relative_to(_ROOT))

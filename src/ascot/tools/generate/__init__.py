"""Writes the C++ headers, the type stubs and the reference pages that declarations describe.

Run it as `python -m ascot.tools.generate` in a checkout.
"""

from pathlib import Path

from ascot.tools.generate import headers, library, reference, stubs
from ascot.tools.generate.families import families

# Everything in these folders is generated, except for a README.
FOLDERS = headers.FOLDER, reference.FOLDER


def generated_files() -> dict[Path, str]:
    """Return the text of every generated file, by its path in the repository."""
    found = families()
    return headers.files(found) | stubs.files(found) | reference.files(found) | library.files()


def stale_files(root: Path) -> dict[Path, str | None]:
    """Return the right text of each file that differs. It is None for a file that should go."""
    wanted = {root / path: text for path, text in generated_files().items()}
    present = (path for folder in FOLDERS for path in (root / folder).glob("*"))
    surplus = [path for path in present if path not in wanted and path.name != "README.md"]
    changed = {
        path: text for path, text in wanted.items() if not path.exists() or path.read_text() != text
    }
    return {**changed, **dict.fromkeys(surplus)}

"""`--header`: a licence or other plain text, as a comment at the top of each source file."""

import codecs
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from ascot.ascendc.translate.spelling import comment

MAX_HEADER_BYTES = 2**16

_NO_COMMENTS = (".md", ".csv", ".json")
_CHINESE_WINDOWS = "gb18030"


def read_header(path: Path) -> str:
    """Read a text file in UTF-8, in UTF-16 with a byte-order mark, or in GBK."""
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(MAX_HEADER_BYTES + 1)
    except OSError as error:
        raise ValueError(f"--header: cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_HEADER_BYTES:
        raise ValueError(f"--header: {path} is past the limit of {MAX_HEADER_BYTES >> 10} KiB")
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if is_wide else ["utf-8-sig", _CHINESE_WINDOWS]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if not text.strip():
            raise ValueError(f"--header: {path} is empty")
        if "\0" not in text:
            return text
    raise ValueError(f"--header: {path} is not plain text in UTF-8, UTF-16 or GBK")


def with_header(files: Mapping[str, str], header: str) -> dict[str, str]:
    """Return the files, with `header` on each one that can hold a comment."""
    lines = comment(header.expandtabs().strip("\r\n"))
    return {path: _headed(PurePosixPath(path), text, lines) for path, text in files.items()}


def _headed(path: PurePosixPath, text: str, lines: list[str]) -> str:
    if not lines or path.suffix in _NO_COMMENTS:
        return text
    if path.suffix == ".py" or path.name == "CMakeLists.txt":
        # Python would take "coding: x" in the header's first lines for the file's encoding.
        first = ["# -*- coding: utf-8 -*-"] * (path.suffix == ".py")
        lines = first + [f"#{line.removeprefix('//')}" for line in lines]
    head = ("\r\n" if "\r\n" in text else "\n").join([*lines, "", ""])
    if any("\udc80" <= character <= "\udcff" for character in text):
        # A copied file that is not UTF-8 should not end up with two encodings.
        head = head.encode(_CHINESE_WINDOWS).decode("ascii", "surrogateescape")
    return head + text

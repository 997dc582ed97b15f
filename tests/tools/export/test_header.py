"""`ascot export --header`: whatever the text is, it stays a comment."""

import ast
import shutil
import subprocess

import pytest

import ascot
from ascot.tools.export.deliverables import export_operator
from ascot.tools.export.header import read_header, with_header

AWKWARD = (
    "coding: no-such-codec\n版权所有 (c) 2026 */ int oops;\n\n"
    "#error {{ op }}\\\nends in a space \\ \n"
    "a trigraph ??/\nfeed\fint form;\rint carriage;\u2028int line;\n#[[ bracket\n]] '''\"\"\"\\"
)


@pytest.fixture(scope="module")
def plain():
    return export_operator(ascot.get_operator("sign")).files


def test_every_source_gets_it_and_means_the_same(plain, tmp_path):
    headed = with_header(plain, AWKWARD)
    sources = {path for path in plain if path.endswith((".cpp", ".h", ".py", ".txt"))}
    assert {path for path in plain if "版权所有 (c) 2026" in headed[path]} == sources
    assert all(headed[path].endswith(plain[path]) for path in plain)

    def head_of(path):
        return headed[path].removesuffix(plain[path])

    assert ast.parse(head_of("tests/assets/golden.py").encode()).body == []
    command = ["c++", "-xc++", "-trigraphs", "-E", "-P", "-w", "-"]
    text = head_of("op_kernel/sign.h").rstrip() + "\nkept"
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True)
    assert done.stdout.split() == ["kept"]
    if shutil.which("cmake"):
        (tmp_path / "a.cmake").write_text(head_of("CMakeLists.txt") + "message(kept)", "utf-8")
        done = subprocess.run(["cmake", "-P", tmp_path / "a.cmake"], capture_output=True)
        assert done.stderr.split() == [b"kept"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_encodings(encoding, tmp_path):
    (tmp_path / "licence").write_bytes("版权所有\r\n\r\n\tMIT\r\n".encode(encoding))
    headed = with_header({"a.h": "int a;\n"}, read_header(tmp_path / "licence"))
    assert headed == {"a.h": "// 版权所有\n//\n//         MIT\n\nint a;\n"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read"),
        (b" \n", "empty"),
        (b"\x7fELF\0", "not plain"),
        (b"a" * 2**17, "limit"),
    ],
    ids=["missing", "empty", "binary", "large"],
)
def test_a_file_that_is_no_header(content, cause, tmp_path):
    if content is not None:
        (tmp_path / "licence").write_bytes(content)
    with pytest.raises(ValueError, match=f"--header: .*{cause}"):
        read_header(tmp_path / "licence")

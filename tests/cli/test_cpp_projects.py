"""No command is taken down by a project's C++ kernel, by its name, or by the state of the cache."""

import json
import os
from pathlib import Path

import pytest

slow = pytest.mark.slow
STORE = "((__gm__ DTYPE_OUT*)outAddr)"


@pytest.fixture
def new(cli_fd):
    """Makes a C++ project with a statement added to its kernel, and returns that line's number."""

    def make(name="my_op", statement=""):
        cli_fd("new", name, "--lang", "cpp")
        file = Path(name, "src", name, "kernel.cpp")
        before, process, after = file.read_text().partition("  op.Process();")
        file.write_bytes(f"{before}  {statement}\n{process}{after}".encode("gbk"))
        return before.count("\n") + 1

    return make


@pytest.fixture
def verify(cli_fd):
    def run(name, *options, status):
        done = cli_fd("verify", name, "--dtype", "fp32", "--json", *options, status=status)
        return json.loads(done.out)["results"][0]

    return run


@pytest.mark.parametrize("name", ["exp", pytest.param("erf", marks=slow)])
def test_a_kernel_may_have_the_name_of_a_c_function(new, verify, name):
    new(name)
    assert verify(f"./{name}", "--shape", 100, status=0)["cases"]


@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        (f"{STORE}[1L << 34] = 1;", "crash"),
        pytest.param("for (uint8_t i = 0; i < 256; ++i) {}", "timeout", marks=slow),
    ],
)
def test_one_case_fails_at_its_line_and_the_others_run(new, verify, statement, kind):
    line = new(statement=f"if (data.totalDataNum == 40003) {statement}")
    result = verify("./my_op", "--quick", "--timeout", 3, status=1)
    assert [(each["kind"], each["line"]) for each in result["findings"]] == [(kind, line)]
    assert (result["cases"], len(result["failures"])) == (2, 1)


@pytest.mark.parametrize(
    "command", [["example"], ["profile", "--shape", 8], pytest.param(["build"], marks=slow)]
)
def test_a_raw_store_past_the_output_in_a_gbk_file(new, cli_fd, command):
    line = new(statement=f"{STORE}[data.totalDataNum] = 1;  // 越界")
    done = cli_fd(*command, "./my_op", status=1)
    assert f"kernel.cpp:{line}: out-of-bounds" in done.out + done.err
    assert "= 1;  // 越界" in done.out + done.err


def test_a_warning_that_fails_a_command_says_how_to_allow_it(new, cli_fd):
    new(statement="AscendC::SetAtomicAdd<float>();")
    done = cli_fd("example", "./my_op", status=1)
    assert "To go on: --allow leak" in done.err
    cli_fd("example", "./my_op", "--allow", "leak")


def test_export_keeps_the_bytes_of_a_gbk_file(new, cli_fd):
    new(statement="// 注释")
    cli_fd("export", "./my_op", "-o", "out")
    kernels = [file.read_bytes() for file in Path("out").rglob("op_kernel/*")]
    assert any("// 注释".encode("gbk") in text for text in kernels)


def test_files_of_the_cache_that_were_cut_short_are_made_again(cli_fd, monkeypatch):
    monkeypatch.setenv("ASCOT_CACHE_DIR", "cache")
    Path("p.cpp").write_text("int main() { return 9; }")
    cli_fd("run", "p.cpp", status=9)
    for file in (*Path("cache").rglob("*.so"), *Path("cache").rglob("*.o")):
        os.truncate(file, 1000)
    cli_fd("run", "p.cpp", status=9)


@pytest.mark.parametrize("command", [["verify", "./my_op", "--quick"], ["run", "p.cpp"]])
def test_a_cache_that_cannot_be_written_is_named(new, cli_fd, monkeypatch, tmp_path, command):
    new()
    Path("p.cpp").write_text("int main() {}")
    monkeypatch.setenv("ASCOT_CACHE_DIR", "p.cpp/cache")  # even root cannot write there
    assert f"cache folder {tmp_path}/p.cpp/cache" in cli_fd(*command, status=2).err

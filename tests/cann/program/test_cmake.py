"""Projects that build with find_package(ASC), and run on the simulator."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[3] / "examples/program"

pytestmark = pytest.mark.skipif(not shutil.which("cmake"), reason="cmake is not installed")


def call(*command, status=0, **variables):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture
def build(cli_fd):
    def run(source, *options):
        package = cli_fd("info", "--cmake-dir").out.strip()
        call("cmake", "-S", source, "-B", "build", f"-DASC_DIR={package}", *options)
        call("cmake", "--build", "build")

    return run


@pytest.mark.parametrize("shared", ["OFF", pytest.param("ON", marks=pytest.mark.slow)])
def test_a_library_of_kernels_and_a_plain_main(build, cli_fd, shared):
    source = shutil.copytree(EXAMPLE, Path("a b"))
    with (source / "CMakeLists.txt").open("a") as project:
        project.write("install(TARGETS demo DESTINATION bin)\n")
    build(source, f"-DBUILD_SHARED_LIBS={shared}")
    call("cmake", "--install", "build", "--prefix", "installed")
    assert call("installed/bin/demo", "9").stdout == "9 of 9 results are right\n"
    assert call("build/demo", "77").stdout == "77 of 77 results are right\n"
    assert "leaky_relu[2]" in cli_fd("profile", "build/demo", "--", 2000).out
    assert "built for ascend910b" in cli_fd("run", "--soc", "950", "build/demo", status=2).err
    # An edit of a header builds the kernel again.
    with (source / "leaky_relu.h").open("a") as header:
        header.write("#define BUG\n")
    call("cmake", "--build", "build")
    assert "leaky_relu.cpp:45: out-of-bounds" in call("build/demo", status=1).stderr
    allowed = call("build/demo", ASCOT_OPTIONS="--allow out-of-bounds")
    assert (allowed.stdout, allowed.stderr[:8]) == ("5000 of 5000 results are right\n", "warning:")


@pytest.mark.slow
def test_asc_files_their_architecture_and_a_tool_with_no_kernel(build):
    Path("CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.16)
        find_package(ASC REQUIRED)
        project(sample LANGUAGES ASC CXX)
        add_executable(demo demo.asc)
        target_compile_definitions(demo PRIVATE TEXT="a b")
        target_link_libraries(demo PRIVATE tiling_api m ${ASCEND_HOME_PATH}/lib64/libacl_rt.so)
        add_executable(tool tool.cpp)
    """)
    main = 'int main() { printf("%s %d %s", TEXT, __NPU_ARCH__, aclrtGetSocName()); }'
    Path("demo.asc").write_text(f'#include "acl/acl.h"\n{main}\n')
    Path("tool.cpp").write_text("int main() { return 4; }\n")
    build(".", "-DCMAKE_ASC_ARCHITECTURES=dav-3510")
    assert call("build/demo").stdout.startswith("a b 3510 Ascend950")
    call("build/tool", status=4)
    assert not Path("build/tool").read_bytes().startswith(b"#!")

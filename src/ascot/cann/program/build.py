"""Compiling a program's files, and linking them into a library that exports its `main`."""

import re
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from ascot.ascendc.loader import marks
from ascot.ascendc.loader.cache import cached_text
from ascot.ascendc.loader.compiler import Compiled, Options, compile_source, link, preprocess
from ascot.ascendc.loader.options import architecture_macros, kernel_options
from ascot.ascendc.loader.support import build_support
from ascot.ascendc.loader.toolchain import CompileError
from ascot.cann.program.rewrite import ARCHITECTURE_SYMBOL, HostLaunches, architecture_symbol
from ascot.cann.program.run import Program
from ascot.sim.soc import SOCS, Architecture

# Nearly every program includes these, and they take longer to compile than it does.
_PRELUDE = ("acl/acl.h", "algorithm", "cstring", "fstream", "iostream", "vector")
_KERNEL_WORDS = re.compile(rb"kernel_operator\.h|tikicpulib\.h|__global__|__aicore__|\bAscendC::")
_INCLUDES_GTEST = re.compile(rb'^#include *["<]gtest/gtest\.h', re.MULTILINE)
_KERNEL_TEST_MACRO = "__CCE_KT_TEST__"  # CANN's build defines it, and tests ask for it
_CUBE_WORDS = re.compile(rb"__cube__|__mix__\s*\(\s*1|KERNEL_TYPE_\w*AIC_|matmul_intf\.h|\bMmad\b")
# What these hold is in ascot's headers, so there is nothing to link.
CANN_LIBRARIES = (
    *("acl_rt", "alog", "ascendalog", "ascendc_runtime", "ascendcl", "c_sec", "cust_opapi"),
    *("error_manager", "exe_graph", "graph", "graph_base", "mmpa", "nnopbase", "npu_drv", "opapi"),
    *("opapi_math", "opapi_nn", "platform", "profapi", "register", "runtime", "runtime_camodel"),
    *("tiling_api", "unified_dlog"),
)
_START = Path(__file__).with_name("start.cc")
# The functions that start.cc stands in front of.
_WRAPPED = "malloc calloc realloc free _Znwm _Znam _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm"
_WRAP_FLAGS = [f"-Wl,--wrap={name}" for name in _WRAPPED.split() if sys.platform != "darwin"]


def compile_file(source: Path, options: Options, architecture: Architecture) -> Compiled:
    """Compile one file of a program. Pure host code is kept clear of the kernel API's names."""
    text, rewrite = source.read_bytes(), HostLaunches(architecture.number)
    options = replace(options, prelude=(*_PRELUDE, *options.prelude))
    if _INCLUDES_GTEST.search(text):
        defines = {_KERNEL_TEST_MACRO: "1", **options.defines}
        options = replace(options, prelude=(*options.prelude, "gtest/gtest.h"), defines=defines)
    if source.suffix.lower() != ".asc" and not _KERNEL_WORDS.search(text):
        defines = {**architecture_macros(architecture), **options.defines, **marks.global_macro()}
        host = replace(options, defines=defines, includes=(marks.HEADER, *options.includes))
        try:
            return compile_source(source, host, rewrite)
        except CompileError:
            if marks.ENTRY not in preprocess(source, host):  # no header of its own has a kernel
                raise
    options = replace(options, prelude=(*options.prelude, "ascot/closures.h"))
    try:
        return compile_source(source, kernel_options(options, architecture), rewrite)
    except CompileError as error:
        if word := _CUBE_WORDS.search(text):
            cause = f"unsupported: it has {word[0].decode()}, and the cube unit is not modelled."
            raise CompileError(f"{error}\n{source}: {cause}") from None
        raise


def is_cann_library(name: str) -> bool:
    """Say whether a linker's word, such as NAME, -lNAME or DIR/libNAME.so, is one of CANN's."""
    return re.sub(r"^-l|^(.*/)?lib(?=\w+\.so$)|\.so$", "", name) in CANN_LIBRARIES


def built_for(binary: bytes) -> Architecture | None:
    """Return the architecture that an object, archive or library of ours was compiled for."""
    found = re.search(rb"%b(\d+)" % ARCHITECTURE_SYMBOL.encode(), binary)
    known = (soc.architecture for soc in SOCS if found and soc.architecture.number == int(found[1]))
    return next(known, None)


def _start(architecture: Architecture | None) -> Path:
    symbol = architecture_symbol(architecture.number) if architecture else ""
    # With no line numbers, a finding in it is given the line of its caller.
    options = Options(flags=["-g0", "-fno-sanitize=all"])
    return compile_source(cached_text(_START.name, _START.read_text() + symbol), options).object


def link_program(
    objects: Sequence[Path],
    architecture: Architecture | None,
    libraries: Iterable[str] = (),
    flags: Iterable[str] = (),
) -> Path:
    """Link objects, one of which has `main`, into a library for `run_main`."""
    own = [name for name in libraries if not is_cann_library(name)]
    try:
        return link([_start(architecture), *objects], own, [*flags, *_WRAP_FLAGS])
    except CompileError as error:
        if re.search(r"\b_?main['\"\n]", str(error)) and "multiple" not in str(error):
            raise CompileError(
                "the program has no main(). To launch a bare kernel, load it from Python with "
                "ascot.ascendc.load; for a gtest file, add -l gtest_main -l gtest"
            ) from None
        raise


def build_program(program: Program, architecture: Architecture) -> Path:
    """Compile a program's files side by side, and link them."""
    with ThreadPoolExecutor() as threads:
        threads.submit(build_support)  # a first run then need not wait for it afterwards
        start = threads.submit(_start, architecture)
        made = threads.map(
            lambda source: compile_file(source, program.options, architecture).object,
            program.sources,
        )
        objects = list(made)
        start.result()
        return link_program(objects, architecture, program.libraries)

"""Compiling and linking C++ against our headers, through the cache."""

import codecs
import ctypes
import os
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ascot.ascendc.loader import toolchain
from ascot.ascendc.loader.branches import without_unknown_names
from ascot.ascendc.loader.cache import (
    cache_dir,
    cached,
    cached_text,
    digest,
    is_whole,
    recall,
    remember,
)
from ascot.ascendc.loader.forwarding import forwarding_folder
from ascot.ascendc.loader.prelude import END_HEADER, prelude_flags, split_prelude
from ascot.ascendc.loader.support import support
from ascot.ascendc.loader.toolchain import (
    BARE_LINK_FLAGS,
    LINK_FLAGS,
    CompileError,
    Compiler,
    find_compiler,
)

INCLUDE_DIR = Path(__file__).parents[1] / "include"
HOST_INCLUDE_DIR = Path(__file__).parents[2] / "cann" / "include"

_INCLUDED = re.compile(rb'^# 1 "([^<\n].*)" 1\b', re.MULTILINE)
_SEARCH_VARIABLES = "CPATH", "CPLUS_INCLUDE_PATH"


@dataclass(frozen=True)
class Options:
    """How to compile a file.

    The headers named in `prelude` are included first, and precompiled. The files in `includes`
    follow them, and are not. `compiler` is used if it is installed and CXX names no other.
    """

    defines: Mapping[str, str] = field(default_factory=dict)
    include_dirs: Sequence[Path] = ()
    prelude: Sequence[str] = ()
    includes: Sequence[Path | str] = ()
    flags: Sequence[str] = ()
    compiler: str = ""


class Rewrite(Protocol):
    """Turns a file's preprocessed text into plain C++. Its repr must say all that it depends on."""

    def __call__(self, text: str, prelude: str) -> tuple[str, Any]:
        """Return the text to compile, and notes on it that JSON can hold."""


class Compiled(NamedTuple):
    """An object file, the notes of its `Rewrite`, and every file that it was made from."""

    object: Path
    notes: Any
    files: list[str]


def compile_source(source: Path, options: Options, rewrite: Rewrite | None = None) -> Compiled:
    """Compile one file. If none of its inputs has changed, no compiler runs."""
    compiler = find_compiler(options.compiler)
    flags = (*compiler.flags, *options.flags)

    def make(prelude: bytes, text: bytes) -> tuple[Path, Any]:
        if not rewrite:
            return _compile_text(source, prelude, text, compiler, flags), None
        code, notes = rewrite(os.fsdecode(text), os.fsdecode(prelude))
        while True:
            try:
                return _compile_text(source, prelude, os.fsencode(code), compiler, flags), notes
            except CompileError as error:
                if code == (code := without_unknown_names(code, str(error))):
                    raise

    return Compiled(*_from_text(source, options, (flags, rewrite), make))


def preprocess(source: Path, options: Options) -> str:
    """Return a file's text after its prelude, with headers and macros expanded. It is cached."""

    def make(prelude: bytes, text: bytes) -> tuple[Path, None]:
        return cached_text("expanded.ii", os.fsdecode(text)), None

    return os.fsdecode(_from_text(source, options, "the text", make)[0].read_bytes())


def _from_text(
    source: Path, options: Options, recipe: object, make: Callable[[bytes, bytes], tuple[Path, Any]]
) -> tuple[Path, Any, list[str]]:
    """Return what `make` gives for a file's prelude and text, and the files that were read."""
    compiler = find_compiler(options.compiler)
    arguments = _preprocessor_arguments(source.absolute(), options)
    key = digest(compiler, arguments, recipe, [*map(os.environ.get, _SEARCH_VARIABLES)])
    if (known := recall(key)) and is_whole(cache_dir() / known[0]):
        return cache_dir() / known[0], known[1], known[2]
    started = time.time_ns()
    with toolchain.while_compiling():
        preprocessed = compiler.run(source, *arguments)
        made, notes = make(*split_prelude(preprocessed, compiler))
    included = (codecs.escape_decode(name)[0] for name in set(_INCLUDED.findall(preprocessed)))
    files = [str(source.absolute()), *sorted(map(os.fsdecode, included))]
    # A header that is added to one of these folders could hide one that was used.
    folders = {*map(os.path.dirname, files), *map(str, options.include_dirs)}
    rewriters = map(str, Path(__file__).parent.glob("*.py"))
    value = [str(made.relative_to(cache_dir())), notes, files]
    remember(key, value, [*files, *rewriters], folders, started)
    return made, notes, files


def _preprocessor_arguments(source: Path, options: Options) -> list[str]:
    # Ours come first, so that a CANN include folder may be on the list.
    folders = INCLUDE_DIR, HOST_INCLUDE_DIR, forwarding_folder(), *options.include_dirs
    folders += (HOST_INCLUDE_DIR / "op_common",)  # last, since users have an op_kernel folder too
    # The compiler would look for a bare name in the working directory first.
    first = (
        next((ours / name for ours in folders[:2] if (ours / name).is_file()), name)
        for name in (*options.prelude, END_HEADER, *options.includes)
    )
    return [
        *("-std=c++17", "-E", "-w", *options.flags),
        *(word for name in first for word in ("-include", str(name))),
        *(f"-D{name}={value}" for name, value in options.defines.items()),
        *(f"-I{folder.absolute()}" for folder in folders),
        *("-x", "c++", str(source)),
    ]


def _compile_text(
    source: Path, prelude: bytes, text: bytes, compiler: Compiler, flags: Sequence[str]
) -> Path:
    def make(draft: Path) -> None:
        first = prelude_flags(prelude, compiler, flags)
        compiler.run(source, *flags, *first, "-c", "-x", "c++", "-", "-o", draft, text=text)

    return cached(cache_dir() / "objects" / digest(compiler, flags, prelude, text) / "code.o", make)


def link(
    objects: Sequence[Path], libraries: Iterable[str] = (), flags: Iterable[str] = BARE_LINK_FLAGS
) -> Path:
    """Link objects into a shared library. Each of `libraries` is a name for -l, or a file."""
    compiler = find_compiler()
    arguments = [
        *(*LINK_FLAGS, *map(str, objects), *flags),
        *(os.path.abspath(name) if os.path.isfile(name) else f"-l{name}" for name in libraries),
    ]
    # What is in the cache is named after its content, and any other file may change.
    theirs = [Path(word) for word in arguments if os.path.isfile(word)]
    contents = [path.read_bytes() for path in theirs if not path.is_relative_to(cache_dir())]

    def make(draft: Path) -> None:
        with toolchain.while_compiling():
            compiler.run("the program", *arguments, "-o", draft)

    key = digest(compiler, arguments, *contents)
    return cached(cache_dir() / "libraries" / key / "code.so", make)


def build_library(sources: Iterable[Path], options: Options, libraries: Iterable[str] = ()) -> Path:
    """Compile plain C++ files, and link them into a shared library."""
    return link([compile_source(source, options).object for source in sources], libraries)


def open_library(library: Path, subject: object = "the code") -> ctypes.CDLL:
    """Load a library that `link` made. Only functions marked ASCOT_EXPORT are visible."""
    support()
    try:
        return ctypes.CDLL(str(library))
    except OSError as error:
        reason = str(error).removeprefix(f"{library}: ")
        reason = re.sub(r"\b_Z\w+", lambda symbol: _demangled(symbol[0]), reason)
        raise CompileError(f"{subject} compiles but does not load: {reason}") from None


def _demangled(symbol: str) -> str:
    demangle = support()["__cxa_demangle"]
    demangle.restype = ctypes.c_char_p
    return os.fsdecode(demangle(symbol.encode(), None, None, None) or symbol)

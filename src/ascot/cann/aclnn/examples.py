"""Finds a folder's aclnn examples, and builds each with the folder's aclnn."""

import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ascot.ascendc.loader.cache import cached_text
from ascot.ascendc.loader.compiler import Options, compile_source
from ascot.cann.aclnn import declarations
from ascot.cann.folder import Folder, Unsupported
from ascot.cann.folder.calls import signatures_for
from ascot.cann.folder.discover import code_of, cpp_files
from ascot.cann.folder.sources import chip_directories, includes_of, reached_from
from ascot.cann.program.build import compile_file, link_program
from ascot.sim.soc import find_soc

_L0OP_SOURCE = Path(__file__).with_name("l0op.cpp")
# Nearly every file of a hand-written aclnn includes these, so they are precompiled.
_ACLNN_PRELUDE = tuple(
    f"opdev/{name}.h"
    for name in ("make_op_executor", "shape_utils", "format_utils", "tensor_view_utils")
)
_PHASE_ONE = re.compile(r'"(?:\\.|[^"\\\n])*"|\b(aclnn\w+)GetWorkspaceSize\b')


def _aclnn_functions(files: Sequence[Path]) -> set[str]:
    """Return the functions whose phase one these files name, outside strings and comments."""
    return {name for file in files for name in _PHASE_ONE.findall(code_of(file)) if name}


def find_examples(folder: Path, family: str) -> list[Path]:
    """Return the programs that make an aclnn call. A chip's own directory has those for it."""
    programs = [
        file
        for directory in sorted(folder.glob("example*"))
        for file in cpp_files(directory, headers=False)
        if re.search(r"\bmain\s*\(", code_of(file)) and _aclnn_functions([file])
    ]
    own = [file for file in programs if file.parent.name in chip_directories(family)]
    shared = [file for file in programs if not re.fullmatch(r"arch\d+", file.parent.name)]
    # The one that is named after the folder is the most likely to be the plain call.
    return sorted(own or shared or programs, key=lambda f: f.stem != f"test_aclnn_{folder.name}")


def build_example(folder: Folder, example: Path, family: str) -> Path:
    """Return a library with the example's `main`. This loads the folder's host code."""
    signatures_for(folder.prototype, family)  # It refuses a chip that the operator is not for.
    architecture = find_soc(family).architecture
    name, called = folder.prototype.name, _aclnn_functions([example])
    plain = {f"aclnn{name}", f"aclnn{name}Tensor"}
    directories = [
        d for d in (folder.path / "op_api", folder.path / "op_host/op_api") if d.is_dir()
    ]
    if called <= plain and _asks_for_generated(folder.path):
        directories = []
    written = [file for each in directories for file in cpp_files(each, headers=False)]
    named = _aclnn_functions(written)
    if not called & (named | plain):
        raise Unsupported(
            f"{example.name} calls only {', '.join(sorted(called))}, which this folder does not "
            "define. CANN's own operators are not modelled"
        )
    # The inner one is there for a hand-written aclnn to call.
    generated = {f"aclnn{name}"} - named | {f"aclnnInner{name}"}
    forms = declarations.forms_of(folder.prototype, family)
    texts = {each: declarations.header(each, name, forms) for each in sorted(generated)}
    installed = _install_headers(texts, directories, includes_of(example))
    options = Options(dict(folder.defines), [*directories, installed, *_search_path(folder)])
    objects = [compile_file(example, options, architecture).object]
    if called & named:
        options = replace(options, prelude=_ACLNN_PRELUDE)
        objects += [compile_source(file, options).object for file in written]
        objects.append(compile_source(_L0OP_SOURCE, Options()).object)
    missing = _undefined(objects)
    if helpers := _helpers(missing, written, options.include_dirs):
        objects += [compile_source(file, options).object for file in helpers]
        missing = _undefined(objects)
    if missing:
        source = cached_text("missing.cpp", "".join(_missing_definitions(missing, texts)))
        objects.append(compile_source(source, Options()).object)
    return link_program(objects, architecture)


def _asks_for_generated(folder: Path) -> bool:
    """CANN's build then leaves out a hand-written aclnn of the same name."""
    lists = (each / "CMakeLists.txt" for each in (folder, folder / "op_host"))
    texts = (file.read_text("utf-8", "replace") for file in lists if file.is_file())
    return any(re.search(r"^[^#\n]*\bACLNNTYPE\s+aclnn\b", text, re.MULTILINE) for text in texts)


def _search_path(folder: Folder) -> list[Path]:
    common = ("common/inc/external", "common/stub/op_api") if folder.repository else ()
    return [
        *folder.search_path,
        *(folder.repository / each for each in common if folder.repository),
    ]


def _install_headers(generated: dict[str, str], own: Sequence[Path], wanted: Sequence[str]) -> Path:
    """Return a directory that has the operator's headers where CANN's installer puts them."""
    texts = {declarations.header_name(function): text for function, text in generated.items()} | {
        file.name: f'#include "{file.absolute()}"\n'
        for directory in own
        for file in sorted(directory.glob("aclnn_*.h"))
    }
    # A package also has one header that includes all of its others.
    whole = "".join(f'#include "{name}"\n' for name in texts)
    texts |= {Path(each).name: whole for each in wanted if Path(each).match("aclnn_ops_*.h")}
    return declarations.install(texts)


def _undefined(objects: Sequence[Path]) -> list[str]:
    """Return the aclnn, l0op and op functions that the objects call and do not define."""
    listed = subprocess.run(
        ["nm", "-P", "-g", *objects], capture_output=True, text=True, check=True
    )
    symbols = re.findall(r"^(_?(?:aclnn|_ZN4l0op|_ZN2op)\w+) (\w)", listed.stdout, re.MULTILINE)
    defined = {name for name, kind in symbols if kind != "U"}
    return sorted({name for name, _ in symbols} - defined)


def _cpp_name(symbol: str) -> str:
    name = symbol.lstrip("_")
    mangled = re.match(r"ZN\d(l0op|op)(\d+)(\w+)", name)
    return f"{mangled[1]}::{mangled[3][: int(mangled[2])]}" if mangled else name


def _helpers(missing: Sequence[str], written: Sequence[Path], path: Sequence[Path]) -> list[Path]:
    """Return the sources of the helpers in namespace op that the repository's operators share."""
    names = [name[4:] for name in map(_cpp_name, missing) if name.startswith("op::")]
    beside = (each.with_suffix(".cpp") for each in (reached_from(written, path) if names else ()))
    return [
        file
        for file in beside
        if file not in written and file.is_file() and any(name in code_of(file) for name in names)
    ]


def _missing_definitions(symbols: Sequence[str], generated: dict[str, str]) -> Iterator[str]:
    """A call to what is not modelled fails by name, and only if the program reaches it."""
    yield '#define ASCOT_ACLNN extern "C" __attribute__((weak))\n#include "aclnn/two_phase.h"\n'
    # A finding names the first line on the stack that is not in ascot's own files.
    yield f"#line 1 {json.dumps(str(_L0OP_SOURCE), ensure_ascii=False)}\n"
    names = {symbol: _cpp_name(symbol) for symbol in symbols}
    declared = {f for f in generated if f in names.values()}
    yield from (generated[function].removeprefix("#pragma once") for function in sorted(declared))
    for index, (symbol, name) in enumerate(names.items()):
        if re.sub("(Tensor)?GetWorkspaceSize$", "", name) in declared:
            continue
        yield f'void Missing{index}() asm("{symbol}");\n'
        yield f'void Missing{index}() {{ ascot::Host("aclnnNotModelled", "CANN\'s {name}"); }}\n'

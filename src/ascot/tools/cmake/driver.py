"""The compiler and linker that CMake calls for the language ASC.

An executable is a script that has `ascot run` run the library which follows it in the same file.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ascot.ascendc.loader.compiler import Options, link
from ascot.cann.program.build import built_for, compile_file, is_cann_library, link_program
from ascot.sim.soc import SOCS, find_soc
from ascot.tools import installed_headers
from ascot.tools.cmake.install import shell_script
from ascot.tools.programs import LIBRARY_MARK

_WITH_VALUE = "-o", "-c", "-MT", "-MF", "-D", "-U", "-I", "-isystem", "-include"
_SHARED = re.compile(r"/.*\.(so(\.\d+)*|dylib)")
_LINKER_OPTION = re.compile(r"-(l|L|Wl,|pthread)")


def _options(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each option that has a value with that value, and any other word with ""."""
    rest = iter(words)
    for word in rest:
        if word in _WITH_VALUE:
            yield word, next(rest, "")
        elif word.startswith(("-D", "-U", "-I")):
            yield word[:2], word[2:]
        else:
            yield word.partition("=")[::2] if word.startswith("--npu-") else (word, "")


def _is_canns(word: str) -> bool:
    """A user's own library may have the name of one of CANN's, but it is not in a lib64."""
    return is_cann_library(word) and (word.startswith("-l") or "/lib64/" in word)


def _compile(words: Sequence[str]) -> None:
    """Compile one file. The options that only tune Huawei's compiler are dropped."""
    given = list(_options(words))
    last = dict(given)
    defines: dict[str, str] = {}
    for option, value in given:
        name, equals, text = value.partition("=")
        if option == "-D":
            defines[name] = text if equals else "1"
        elif option == "-U":
            defines.pop(name, None)
    source = Path(last["-c"])
    path = [Path(value) for option, value in given if option in ("-I", "-isystem")]
    options = Options(
        defines,
        include_dirs=[*path, *installed_headers.include_dirs([source], path)],
        includes=[value for option, value in given if option == "-include"],
        flags=["-fvisibility=default"] * ("-fPIC" in last),  # a shared library must export
    )
    soc = find_soc(last.get("--npu-soc") or last.get("--npu-arch") or SOCS[0].name)
    made = compile_file(source, options, soc.architecture)
    shutil.copyfile(made.object, last["-o"])
    if "-MF" in last:
        files = (re.sub(r"([ #])", r"\\\1", file).replace("$", "$$") for file in made.files)
        Path(last["-MF"]).write_bytes(os.fsencode(f"{last['-MT']}: {' '.join(files)}\n"))


def _link(words: Sequence[str], is_program: bool) -> None:
    given = list(_options(words))
    target = Path(dict(given)["-o"])
    inputs = [
        os.path.abspath(word) if os.path.isfile(word) else word
        for word, _ in given
        if (os.path.isfile(word) or _LINKER_OPTION.match(word))
        and not _is_canns(word)
        and "--dependency-file" not in word
    ]
    # CMake cannot edit a script's search path when it installs one, so the path is set here.
    folders = dict.fromkeys(os.path.dirname(word) for word in inputs if _SHARED.fullmatch(word))
    folders |= dict.fromkeys(os.path.abspath(word[2:]) for word in inputs if word[:2] == "-L")
    inputs += [f"-Wl,-rpath,{folder}" for folder in folders]
    if is_program:
        found = (built_for(Path(word).read_bytes()) for word in inputs if os.path.isfile(word))
        library = link_program([], next(filter(None, found), None), flags=inputs)
        start = shell_script("ascot", 'run $ASCOT_OPTIONS "$0" -- "$@"') + LIBRARY_MARK
    else:
        library, start = link([], flags=[*inputs, *_library_name(target)]), b""
    target.unlink(missing_ok=True)  # a running program may have it mapped
    target.write_bytes(start + library.read_bytes())
    target.chmod(0o755)


def _library_name(library: Path) -> list[str]:
    if sys.platform == "darwin":
        return [f"-Wl,-install_name,@rpath/{library.name}"]
    return [f"-Wl,-soname,{library.name}"]


def main(action: str, *words: str) -> int:
    """Do one of compile, link, link-shared and link-cxx, and return the exit status."""
    if action == "link-cxx":
        split = words.index("--")
        compiler, words = words[:split], words[split + 1 :]
        files = [Path(word) for word, _ in _options(words) if os.path.isfile(word)]
        if not any(b"ascot_host_call" in file.read_bytes() for file in files):
            rest = (word for word in words if not _is_canns(word))
            return subprocess.run([*compiler, *rest], check=False).returncode
    try:
        if action == "compile":
            _compile(words)
        else:
            _link(words, is_program=action != "link-shared")
    except (ValueError, OSError) as error:
        print(f"ascot: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

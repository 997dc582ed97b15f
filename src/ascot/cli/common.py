"""What several commands share: arguments, the console and the progress bar."""

import json
import math
import os
import re
import sys
import unicodedata
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from ascot.base.arrays import Shape
from ascot.base.dtypes import parse_dtype
from ascot.catalog import registry
from ascot.cli.projects import project_meant, users_code
from ascot.record.given import Given
from ascot.record.variants import with_variant
from ascot.runtime.operator import Operator

FAILED_CHECK = 1
# In a file or pipe there is no edge to wrap at.
_UNWRAPPED_COLUMNS = 200


def _positive(seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds < math.inf:
        raise ValueError(f"--timeout must be a positive number of seconds, got {seconds:g}")
    return seconds


def _cores(cores: int | None) -> int | None:
    if cores is not None and cores < 1:
        raise ValueError(f"--cores must be 1 or more, got {cores}")
    return cores


OperatorNames: TypeAlias = Annotated[
    list[str] | None,
    typer.Argument(metavar="[OP]...", help="Names or projects' paths; all installed, by default."),
]
JsonFlag: TypeAlias = Annotated[bool, typer.Option("--json", help="Print JSON instead.")]
OperatorName: TypeAlias = Annotated[
    str, typer.Argument(metavar="OP", help="A name, or a project's path.")
]
SocOption: TypeAlias = Annotated[
    str | None, typer.Option("--soc", help="A simulated SoC, such as ascend910b or Ascend910B4.")
]
CoresOption: TypeAlias = Annotated[
    int | None,
    typer.Option(
        "--cores", callback=_cores, help="Simulate this many cores, not the SoC's number."
    ),
]
VariantOption: TypeAlias = Annotated[
    str | None, typer.Option("--variant", help="Which of the operator's kernels, such as spec.")
]
ShapesOption: TypeAlias = Annotated[
    list[str] | None,
    typer.Option("--shape", metavar="[NAME=]S", help="Sizes, such as 6102,8192 or x=2^22."),
]
DtypesOption: TypeAlias = Annotated[
    list[str] | None,
    typer.Option("--dtype", metavar="[NAME=]D", help="Such as float32 or x=bf16."),
]
AttrsOption: TypeAlias = Annotated[
    list[str] | None, typer.Option("--attr", metavar="NAME=VALUE", help="An attribute's value.")
]
AllowOption: TypeAlias = Annotated[
    list[str] | None,
    typer.Option("--allow", metavar="KIND[,KIND]", help="Report these findings, but pass."),
]
TimeoutOption: TypeAlias = Annotated[
    float | None,
    typer.Option(
        "--timeout", metavar="SECONDS", callback=_positive, help="For one case or program."
    ),
]
IncludeOption: TypeAlias = Annotated[
    list[Path] | None,
    typer.Option(
        "-I", metavar="DIR", exists=True, file_okay=False, help="Look for headers here too."
    ),
]
DefineOption: TypeAlias = Annotated[
    list[str] | None, typer.Option("-D", metavar="NAME=VALUE", help="Define a macro.")
]

_MAX_RANK = 32
_SIZE = re.compile(r"([0-9]{1,19})(?:\^([0-9]{1,2}))?")


def parse_shape(text: str, max_elements: int) -> Shape:
    """Reads "6102,8192", "(6102, 8192)", "6102x8192", "2^22" and the like. "()" has no axes."""
    plain = unicodedata.normalize("NFKC", text).lower().replace("**", "^").replace("_", "")
    words = re.split(r"\s*[,x*\N{MULTIPLICATION SIGN}]\s*|\s+", plain.strip("()[] \t"))
    sizes = []
    for word in words if words[-1] else words[:-1]:
        found = _SIZE.fullmatch(word)
        if not found:
            raise ValueError(f"--shape: cannot read {text!r}; give sizes such as 6102,8192 or 2^22")
        if len(found[1]) > 1 and word.startswith("0"):
            raise ValueError(f"--shape: in {text!r}, a comma separates axes, not thousands")
        sizes.append(int(found[1]) ** int(found[2] or 1))
    if len(sizes) > _MAX_RANK or math.prod(filter(None, sizes)) > max_elements:
        raise ValueError(
            f"--shape: {text!r} is past the limit of {_MAX_RANK} axes and {max_elements} elements"
        )
    return tuple(sizes)


def split_list(text: str | None, option: str) -> list[str]:
    """Read an option such as `--soc A,B`."""
    words = re.findall(r"[^\s,;\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}]+", text or "")
    if text is not None and not words:
        raise ValueError(f"{option} is empty")
    return words


def _named(text: str) -> tuple[str, str]:
    """Split "NAME=VALUE". The name is empty if the text has none."""
    name, equals, value = text.replace("\N{FULLWIDTH EQUALS SIGN}", "=", 1).partition("=")
    return (name.strip(), value.strip()) if equals else ("", text)


def read_given(
    shapes: Sequence[str] | None,
    dtypes: Sequence[str] | None,
    attributes: Sequence[str] | None,
    max_elements: int,
) -> Given:
    """Read `--shape`, `--dtype` and `--attr`.

    A name with several shapes is a list of tensors, and NAME=none leaves a tensor out.
    """
    sizes: dict[str, list[Shape]] = {}
    for name, text in map(_named, shapes or ()):
        is_absent = name and text.lower() == "none"
        sizes.setdefault(name, []).extend([] if is_absent else [parse_shape(text, max_elements)])
    kinds = {name: parse_dtype(text) for name, text in map(_named, dtypes or ())}
    texts = dict(map(_named, attributes or ()))
    if "" in texts:
        raise ValueError(f"--attr: write NAME=VALUE, got {texts['']!r}")
    bare = sizes.pop("")[-1] if "" in sizes else None
    return Given(bare, kinds.pop("", None), sizes, kinds, texts)


def read_defines(texts: Sequence[str] | None) -> dict[str, str]:
    """Read `-D`. As for a compiler, a name without a value means 1."""
    defines = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not (name.strip().isidentifier() and name.isascii()):
            raise ValueError(f"-D: {name!r} is not the name of a macro")
        defines[name.strip()] = value if equals else "1"
    return defines


@users_code()
def find_operators(text: str, quiet: bool = False) -> dict[str, Operator]:
    """What one OP means, each under the text that means it alone. A project may have several.

    It says what else here has that name, unless it is `quiet`, as for a command's second look.
    """
    path = text if registry.is_path(text) else project_meant(text)
    if not quiet and path != text and os.path.isdir(Path(text, "op_host")):
        warn(f"{text} is taken as a name; for the operator folder here, write ./{text}")
    if path and (path == text or not registry.is_installed(text)):
        return registry.project_operators(path)
    operator = registry.installed_operator(text)
    if path and not quiet:
        warn(f"{text} means the installed operator; for the project here, write {path}")
    return {text.strip() if "." in text else operator.name: operator}


@users_code()
def load_installed() -> tuple[dict[str, Operator], dict[str, str]]:
    """By name, the operators that load, and why each of the others does not."""
    loaded, broken = {}, {}
    for name in registry.operator_names():
        try:
            loaded[name] = registry.installed_operator(name)
        except ValueError as error:
            broken[name] = str(error)
    return loaded, broken


def load_operators(texts: Sequence[str] | None) -> tuple[dict[str, Operator], dict[str, str]]:
    """As `load_installed`, unless some are named. Those must all load."""
    if not texts:
        return load_installed()
    return {key: each for text in texts for key, each in find_operators(text).items()}, {}


def load_operator(text: str, variant: str | None = None, quiet: bool = False) -> Operator:
    return with_variant(registry.only_one(find_operators(text, quiet)), variant)


def warn(message: str) -> None:
    print(f"ascot: {message}", file=sys.stderr)


def show(*lines: Any) -> None:
    """Prints tables and text. Text is never read as markup."""
    width = None if sys.stdout.isatty() else _UNWRAPPED_COLUMNS
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    for line in lines:
        console.print(line, soft_wrap=isinstance(line, str))


def show_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def new_table(*headers: str) -> Table:
    return Table(*headers, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)


def progress_bar() -> Progress:
    """On standard error, and only in a terminal."""
    console = Console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        refresh_per_second=2,
        disable=not console.is_terminal,
    )


def require_plot_path(path: Path) -> None:
    """Refuses before the work is done, not after."""
    if not find_spec("matplotlib"):
        raise ValueError("--plot needs matplotlib; install ascot's `plot` extra")
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"--plot: {path} must end in .png, .svg or .pdf")
    if not path.parent.is_dir():
        raise ValueError(f"--plot: there is no folder {path.parent}")

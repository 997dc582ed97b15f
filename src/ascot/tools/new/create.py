"""Renders a prototype into a project's files, and writes them."""

import json
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ascot.asc.structs import Struct
from ascot.ascendc.translate.spelling import identifier
from ascot.catalog.project import FORMAT, GROUP
from ascot.catalog.registry import is_installed
from ascot.record.record import camel_case
from ascot.tools.export.folder import write_folder
from ascot.tools.markdown import as_text
from ascot.tools.new import starter
from ascot.tools.new.prototype import Prototype, read_name, snake_case

_KERNEL_FILES = {"python": "kernel.py", "cpp": "kernel.cpp"}
_LANGUAGES = {"python": "python", "py": "python", "cpp": "cpp", "c++": "cpp"}
_FIELD_DTYPES = {int: "int64", float: "float32", bool: "uint8"}

# The names that the templates use for themselves. Where a parameter is passed by position, one
# that has such a name gets an underscore.
_TEMPLATE_NAMES = """
    asc kit min range int float bool str tuple platform tiling pipe first end start count split
    plan bytes_per_element
"""
_REFUSED_NAMES = ("np", "workspace")
_SUFFIXES = ("gm", "queue", "tile")


def _code_name(name: str) -> str:
    is_taken = name in (*_TEMPLATE_NAMES.split(), *vars(Struct), *Struct.__annotations__)
    return f"{name}_" if is_taken or identifier(name) == f"{name}_" else name


def _literal(value: Any) -> str:
    """Python source for a value. A string stays one, whatever is in it."""
    plain = isinstance(value, str) and value.isprintable()
    return json.dumps(value, ensure_ascii=False) if plain else repr(value)


def _check_name(name: str, folder: Path) -> None:
    if folder.exists() or folder.is_symlink():
        raise FileExistsError(f"{folder} already exists; ascot new never overwrites")
    if is_installed(name):
        raise ValueError(f"the name {name} is taken by an installed operator")
    # Any folder on the path has a spec, but with no origin.
    if name in sys.stdlib_module_names or getattr(find_spec(name), "origin", None):
        raise ValueError(f"the name {name} is taken by a Python module; try {name}_op")
    if identifier(name) == f"{name}_":
        raise ValueError(f"the name {name} is taken by C++; try {name}_op")


def _check_arguments(prototype: Prototype) -> None:
    names = [each.name for each in prototype.tensors]
    names += [each.name for each in prototype.attributes]
    derived = {f"{each.name}_{suffix}" for each in prototype.tensors for suffix in _SUFFIXES}
    derived |= {f"has_{each.name}" for each in prototype.inputs if each.optional}
    for name in names:
        # DTYPE_X would not tell x from X.
        if sum(other.lower() == name.lower() for other in names) > 1:
            raise ValueError(f"two of the inputs, attributes and outputs are named {name}")
        if name in (*_REFUSED_NAMES, *derived):
            raise ValueError(f"the generated code needs the name {name} itself; choose another")
    if len(prototype.outputs) > starter.QUEUE_BUFFERS:
        raise ValueError(f"a new project has at most {starter.QUEUE_BUFFERS} outputs")


def _render(prototype: Prototype, op_type: str, language: str) -> dict[str, str]:
    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(code=_code_name, literal=_literal, text=as_text)
    name, kernel_file = prototype.name, _KERNEL_FILES[language]
    rows = list(dict.fromkeys(zip(*(each.dtypes for each in prototype.tensors), strict=True)))
    fields = [each for each in prototype.attributes if each.type in _FIELD_DTYPES]
    optional = [each for each in prototype.inputs if each.optional]
    values = {
        "op": prototype,
        "name": name,
        "camel": op_type,
        "is_usual_type": op_type == camel_case(name),
        "kernel_file": kernel_file,
        "rows": rows,
        "one_dtype": all(len(set(row)) == 1 for row in rows),
        "fields": [(each, _FIELD_DTYPES[each.type]) for each in fields],
        "optional": optional,
        "has_struct": bool(fields or optional),
        "required": [each for each in prototype.attributes if each.required],
        "loaded": starter.loaded_inputs(prototype),
        "buffers": starter.buffers_per_queue(prototype),
        "steps": starter.starter_steps(prototype),
        "format": FORMAT,
        "group": GROUP,
    }
    sources = ("__init__.py", "definition.py", "tiling.py", kernel_file, "example.py")
    templates = {
        "pyproject.toml": "pyproject.toml",
        ".gitignore": "gitignore",
        "docs/design.md": "design.md",
        f"tests/test_{name}.py": "test.py",
        **{f"src/{name}/{file}": file for file in sources},
    }
    return {
        path: environment.get_template(f"{template}.jinja").render(values)
        for path, template in templates.items()
    }


def create_project(prototype: Prototype, language: str | None, parent: Path) -> list[Path]:
    """Returns the project's folder, then its files."""
    chosen = _LANGUAGES.get((language or prototype.language or "python").strip().lower())
    if chosen is None:
        raise ValueError(f"--lang must be python or cpp, got {language!r}")
    written = read_name(prototype.name, "the name")
    name = read_name(snake_case(written), "the name")
    # A name in camel case is CANN's, and snake case may have lost its capitals.
    op_type = written if written[0].isupper() and "_" not in written else camel_case(name)
    folder = parent / name
    _check_name(name, folder)
    _check_arguments(prototype)
    files = _render(replace(prototype, name=name), op_type, chosen)
    write_folder(folder, files)
    return [folder, *(folder / path for path in sorted(files))]

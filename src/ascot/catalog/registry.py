"""Finds operators: built in, installed by other packages, or in a project's folder."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from ascot.base.spelling import spelling
from ascot.runtime.built_in import built_in
from ascot.runtime.operator import Operator

if TYPE_CHECKING:
    from ascot.catalog.folder import FolderOperator
    from ascot.catalog.installed import Claim

_BUILT_IN = ("masked_scatter", "select_with_bytes_mask", "stateless_random_uniform", "sign")
_CANN_NAMES = {"StatelessRandomUniformV2": "stateless_random_uniform"}
_BY_SPELLING = {spelling(name): name for name in _BUILT_IN} | {
    spelling(cann): name for cann, name in _CANN_NAMES.items()
}


def _claims() -> list["Claim"]:
    # Importing this takes longer than the rest of `import ascot`.
    from ascot.catalog.installed import claims

    return claims()


def _answering(name: str, claims: list["Claim"]) -> list["Claim"]:
    vendor, _, bare = spelling(name).rpartition(".")
    return [
        claim
        for claim in claims
        if spelling(claim.name) == bare
        and vendor in ("", spelling(claim.vendor), spelling(claim.package))
    ]


def _shortest_name(claim: "Claim", claims: list["Claim"]) -> str:
    for name in (claim.name, f"{claim.vendor}.{claim.name}"):
        if spelling(name) not in _BY_SPELLING and _answering(name, claims) == [claim]:
            return name
    return f"{claim.package}.{claim.name}"


def operator_names() -> list[str]:
    """Ours, then the others', as `vendor.name` where two have one name. Loads none."""
    claims = _claims()
    return [*_BUILT_IN, *(_shortest_name(claim, claims) for claim in claims)]


def is_installed(name: str) -> bool:
    return spelling(name) in _BY_SPELLING or bool(_answering(name, _claims()))


def is_vendor(name: str) -> bool:
    return any(spelling(name) in map(spelling, (c.vendor, c.package)) for c in _claims())


def is_path(text: str) -> bool:
    return "/" in text or os.sep in text or text.startswith((".", "~"))


def project_operators(path: str) -> dict[str, Operator]:
    """Those of "PATH", or the one of "PATH:NAME", each under the text that means it alone."""
    from ascot.catalog.project import open_project

    folder, colon, name = path.rpartition(":")
    if not colon or os.path.exists(os.path.expanduser(path)) or is_path(name):
        folder, name = path, ""
    project = open_project(folder)
    names = [project.find(name)] if name else project.targets
    several = len(project.targets) > 1
    return {f"{folder}:{each}" if several else folder: project.load(each) for each in names}


def only_one(operators: dict[str, Operator]) -> Operator:
    if len(operators) > 1:
        raise ValueError(f"the project has several operators; name one: {', '.join(operators)}")
    return next(iter(operators.values()))


def cann_folder(text: str | os.PathLike[str]) -> Path | None:
    """The CANN operator folder at this path, if it is one and not also one of ascot's projects."""
    path = Path(text).expanduser()
    if not os.path.isdir(path / "op_host") or os.path.isfile(path / "pyproject.toml"):
        return None
    from ascot.cann.folder import is_folder

    if not is_folder(path):
        raise ValueError(
            f"{path} is no operator folder: it needs an OP_ADD in op_host/, "
            "and a __global__ function in op_kernel/"
        )
    return path


def get_operator(name: str | os.PathLike[str]) -> "Operator | FolderOperator":
    """An installed operator by `name` or `vendor.name`, or a project or CANN folder by its path.

    CANN's spellings, such as "MaskedScatter", work too. A string is a path if it has a slash or
    starts with a dot.
    """
    if isinstance(name, os.PathLike) or (isinstance(name, str) and is_path(name)):
        if path := cann_folder(name):
            from ascot.cann.folder import Folder
            from ascot.catalog.folder import FolderOperator

            folder = Folder(path)
            folder.reread()
            return FolderOperator(folder)
        return only_one(project_operators(os.fspath(name)))
    if not isinstance(name, str):
        raise TypeError(f"get_operator: name must be a string or a path, got {name!r}")
    return installed_operator(name)


def installed_operator(name: str) -> Operator:
    if ours := _BY_SPELLING.get(spelling(name)):
        return built_in(ours)
    claims = _claims()
    found = _answering(name, claims)
    if not found:
        raise ValueError(f"unknown operator {name!r}; installed: {', '.join(operator_names())}")
    if len(found) > 1:
        choices = " or ".join(_shortest_name(claim, claims) for claim in found)
        raise ValueError(f"several packages have an operator {name}; call it {choices}")
    return found[0].load()

"""Packs a project's operators, with their Ascend C, into a wheel."""

import json
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w
from flit_core import buildapi, common, config  # type: ignore[import-untyped]

from ascot.catalog.installed import SOCS_FILE
from ascot.catalog.project import GROUP, Project
from ascot.record.variants import DEFAULT_VARIANT, variant_names, with_variant
from ascot.runtime.operator import Operator
from ascot.runtime.simulated import choose_device
from ascot.sim.allowing import read_allow
from ascot.tools.example import run_example
from ascot.tools.export.deliverables import Export, export_operator
from ascot.tools.export.folder import write_folder
from ascot.tools.new.prototype import read_name

_ASCEND_C_FOLDER = "ascend_c"


@dataclass(frozen=True)
class Build:
    project: Project
    # By the names that the project lists them under.
    operators: Mapping[str, Operator]
    # As the user named them. Empty means all that each operator has.
    socs: Sequence[str]
    vendor: str | None


def plan_build(
    project: Project, names: Sequence[str], socs: Sequence[str], vendor: str | None
) -> Build:
    if vendor is not None:
        vendor = read_name(vendor.replace("-", "_"), "--vendor-name").lower()
    chosen = list(map(project.find, names)) or project.targets
    operators = {name: project.load(name) for name in chosen}
    for operator in operators.values():
        for soc in socs:
            choose_device(operator, soc)
        _require_kernels_inside(project.package, operator)
    return Build(project, operators, socs, vendor)


def _require_kernels_inside(package: Path, operator: Operator) -> None:
    for variant in variant_names(operator):
        kernel = with_variant(operator, variant).kernel
        # A relative path would be read from wherever the installed operator is called.
        if isinstance(kernel, Path) and not Path(os.path.normpath(kernel)).is_relative_to(package):
            raise ValueError(
                f"{operator.name}: the installed operator would not find {kernel}; keep it in "
                f'{package}, and name it as in Path(__file__).with_name("{kernel.name}")'
            )


def _families(build: Build, operator: Operator) -> list[str]:
    return [choose_device(operator, soc).soc.family for soc in build.socs]


def run_examples(build: Build, allow: Sequence[str]) -> None:
    """They are installed too, and `ascot verify` does not run them."""
    for operator in build.operators.values():
        if operator.example and operator.socs:
            run_example(operator, allow=read_allow(allow))


def exports_of(build: Build) -> dict[str, Export]:
    """Each export, by its path in the wheel: SOC/OPERATOR, or SOC/OPERATOR-VARIANT."""
    exports = {}
    for operator in build.operators.values():
        families = _families(build, operator)
        for variant in variant_names(operator):
            record = with_variant(operator, variant)
            folder = operator.name + ("" if variant == DEFAULT_VARIANT else f"-{variant}")
            for soc in (each for each in record.socs if not families or each in families):
                exports[f"{soc}/{folder}"] = export_operator(record, [soc])
    return exports


def _settings(build: Build, package: str) -> dict[str, Any]:
    """The wheel's own pyproject.toml. A vendor's name keeps it apart from another vendor's."""
    metadata, vendor = dict(build.project.settings["project"]), build.vendor
    entries = {
        f"{vendor}.{name}" if vendor else name: "{}{}:{}".format(
            package, *build.project.targets[name]
        )
        for name in build.operators
    }
    metadata["entry-points"] = metadata["entry-points"] | {GROUP: entries}
    metadata.setdefault("description", "Operators for Ascend NPUs")
    for key in ("name", "version"):
        if not isinstance(metadata.get(key), str):
            raise ValueError(f"{build.project.folder / 'pyproject.toml'}: [project] needs a {key}")
    if vendor:
        metadata["name"] = f"{vendor}-{metadata['name']}"
    return {"project": metadata, "tool": {"flit": {"module": {"name": package}}}}


def _stage(build: Build, exports: Mapping[str, Export], stage: Path) -> None:
    project = build.project
    package = stage / "src" / "_".join(filter(None, [build.vendor, project.package.name]))
    shutil.copytree(project.package, package, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    # The metadata may name a readme and licences.
    for file in (*project.folder.iterdir(), *project.folder.glob("docs/*.md")):
        if file.is_file() and file.suffix != ".py" and file.name != "pyproject.toml":
            copy = stage / file.relative_to(project.folder)
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
    for path, export in exports.items():
        write_folder(package / _ASCEND_C_FOLDER / path, export.files)
    if build.socs:
        families = _families(build, next(iter(build.operators.values())))
        (package / SOCS_FILE).write_text(json.dumps(families))
    settings = tomli_w.dumps(_settings(build, package.name))
    (stage / "pyproject.toml").write_text(settings, encoding="utf-8")


def write_wheel(build: Build, exports: Mapping[str, Export], scratch: Path) -> Path:
    """Returns the wheel, which lies in the empty folder `scratch`."""
    _stage(build, exports, scratch)
    with chdir(scratch):
        try:
            return scratch / str(buildapi.build_wheel(str(scratch)))
        except (config.ConfigError, common.InvalidVersion) as error:
            raise ValueError(f"{build.project.folder / 'pyproject.toml'}: {error}") from None


def publish(wheel: Path, folder: Path) -> Path:
    """Moves it there whole or not at all."""
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".ascot-", dir=folder) as scratch:
        return Path(shutil.copy(wheel, scratch)).replace(folder / wheel.name)

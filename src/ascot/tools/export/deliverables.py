"""A whole operator folder, with what CANN's repositories ask a contribution to bring."""

import csv
import inspect
import io
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ascot.ascendc.loader.ge import c_type
from ascot.base.arrays import Array
from ascot.base.dtypes import BFLOAT16, FLOATS
from ascot.cann.aclnn.declarations import header_name
from ascot.cann.cases.reference import GOLDEN
from ascot.record.extras import extras
from ascot.runtime.operator import Operator
from ascot.runtime.simulated import platform_of
from ascot.sim import Device
from ascot.tools.compare import limits
from ascot.tools.example import StaleExample, example_arguments
from ascot.tools.export.golden import Bundle, NotCopied
from ascot.tools.export.header import with_header
from ascot.tools.export.prototype import Prototype
from ascot.tools.export.rendering import render
from ascot.tools.export.samples import Sample, Sampler
from ascot.tools.export.sources import Sources, export_sources

UNIT_TESTS = "tests/ut/op_kernel"
_UNIT_TEST_CORES = {"one_core": 1, "three_cores": 3}
# As the README of every operator in CANN's repositories names them.
_PRODUCTS = {
    "ascend950": "Ascend 950PR/Ascend 950DT",
    "ascend910_93": "Atlas A3 训练系列产品/Atlas A3 推理系列产品",
    "ascend910b": "Atlas A2 训练系列产品/Atlas A2 推理系列产品",
    "ascend310p": "Atlas 推理系列产品",
}


@dataclass
class Export:
    prototype: Prototype
    # By path, relative to the operator's folder.
    files: dict[str, str]
    # What could not be written, and why.
    notes: list[str] = field(default_factory=list)
    # The SoC family that the example and the unit test are for, if there are any.
    tested_on: str = ""

    @property
    def unit_test(self) -> str:
        return f"{UNIT_TESTS}/test_{self.prototype.name}.cpp"


def export_operator(operator: Operator, socs: Sequence[str] = (), header: str = "") -> Export:
    """Return one folder for these SoCs, or for the default one. `header` is plain text."""
    sources = export_sources(operator, socs)
    prototype, name = sources.prototype, sources.prototype.name
    export, sampler = Export(prototype, dict(sources.files)), Sampler(operator, prototype)
    files = export.files
    try:
        call = example_arguments(operator, operator.socs[0]) if operator.example else None
    except StaleExample as error:
        call = None
        export.notes.append(f"The aclnn example is a generated case. {error}")
    if example := sampler.example(call):
        _add_programs(export, operator, sources, sampler, example)
    else:
        export.notes.append(
            "There is no aclnn example and no unit test, because the operator refuses every "
            "small case. Give the record an `example` that is small and that the kernel takes."
        )
    try:
        files[GOLDEN.as_posix()] = _golden(operator, prototype)
    except NotCopied as reason:
        export.notes.append(f"There is no golden. The reference cannot be copied: {reason}.")
    if rows := list(sampler.table()) or [*filter(None, [example])]:
        files[f"tests/st/ttk_kernel_{name}_st.csv"] = _table(prototype, rows)
    files["CMakeLists.txt"] = render("CMakeLists.txt", op=prototype)
    files["README.md"] = render(
        "README.md",
        op=prototype,
        products=_PRODUCTS,
        summary=_summary(operator),
        refusals=sources.refusals,
        needs_one_shape=sources.host.needs_one_shape,
        files=files,
    )
    files[f"{name}.json"] = prototype.as_json()
    export.files = with_header(dict(sorted(files.items())), header)
    return export


def _add_programs(
    export: Export, operator: Operator, sources: Sources, sampler: Sampler, example: Sample
) -> None:
    """Add the aclnn example and the kernel's unit test. Each holds the reference's results."""
    prototype, name = sources.prototype, sources.prototype.name
    families = sampler.families(example.row)
    export.tested_on = family = "ascend910b" if "ascend910b" in families else families[0]

    def context(sample: Sample) -> dict[str, Any]:
        values = sample.tensors | sampler.expected(sample)
        rules = {t.key: limits(t.dtypes[sample.row], operator.tolerance) for t in prototype.outputs}
        return {"sample": sample, "values": values, "rules": rules}

    export.files[f"examples/test_aclnn_{name}.cpp"] = sources.render(
        "example.cpp", aclnn_header=header_name(f"aclnn{prototype.op_type}"), **context(example)
    )
    sample = sampler.unit_test(example)
    defines = {tensor.macro: tensor.dtypes[sample.row] for tensor in prototype.tensors}
    tests = []
    for title, cores in _UNIT_TEST_CORES.items():
        key = sampler.tiling(sample, Device(family, cores=cores)).key
        tests.append((title, cores, key, sources.entry.template_arguments(key, defines)))
    c_types = {macro: c_type(dtype) for macro, dtype in defines.items()}
    export.files[export.unit_test] = sources.render(
        "unit_test.cpp",
        family=family,
        chip=platform_of(Device(family)),
        c_types=c_types,
        tests=tests,
        **context(sample),
    )
    export.files[f"{UNIT_TESTS}/CMakeLists.txt"] = render(
        "unit_test.CMakeLists.txt", op=prototype, family=family, c_types=c_types
    )


def _golden(operator: Operator, prototype: Prototype) -> str:
    of_launch = extras(operator).launch_reference
    bundle = Bundle(of_launch or operator.reference)
    passed = [a for a in prototype.attributes if of_launch or a.name in operator.attributes]
    parameters = [t.name for t in prototype.inputs] + [a.name for a in prototype.attributes]
    if bundle.name in parameters:
        raise NotCopied(f"it has the name of one of its arguments, {bundle.name}")
    imports = {*bundle.imports, "import numpy as np"} - {"from __future__ import annotations"}
    if "import ml_dtypes" not in imports and any(BFLOAT16 in t.dtypes for t in prototype.outputs):
        imports.add('import ml_dtypes  # noqa: F401 (It gives NumPy the name "bfloat16".)')
    name = f"{prototype.name}_golden"
    return render(
        "golden.py",
        op=prototype,
        bundle=bundle,
        name=name + "_" * (name in bundle.names),
        imports=sorted(imports, key=lambda line: (line.startswith("from"), line)),
        signature=_golden_signature(prototype),
        passed=passed,
        tolerance=operator.tolerance,
    )


def _golden_signature(prototype: Prototype) -> str:
    """Python allows a default only if every later parameter has one too."""
    defaults = [(each.name, "None" * each.is_optional) for each in prototype.inputs]
    defaults += [(each.name, _python_default(each.default)) for each in prototype.attributes]
    return "".join(
        f"{name}={default}, " if all(text for _, text in defaults[place:]) else f"{name}, "
        for place, (name, default) in enumerate(defaults)
    )


def _python_default(value: Any) -> str:
    if isinstance(value, float) and not np.isfinite(value):
        return f'float("{value}")'
    return "" if value is None else repr(value)


def _span(array: Array | None) -> tuple[Any, Any] | None:
    if array is None:
        return None
    if array.dtype not in FLOATS:
        return int(array.min()), int(array.max())
    numbers = array.astype(np.float64)
    finite = numbers[np.isfinite(numbers)]
    return (float(f"{finite.min():.4g}"), float(f"{finite.max():.4g}")) if finite.size else (0, 1)


def _table(prototype: Prototype, samples: Iterable[Sample]) -> str:
    """Return the cases in the columns of CANN's test toolkit."""
    rows = []
    for number, sample in enumerate(samples):
        row: dict[str, Any] = {
            "testcase_name": f"{prototype.name}_{number}",
            "op_name": prototype.name,
        }
        for side, tensors in (("input", prototype.inputs), ("output", prototype.outputs)):
            arrays = [sample.tensors[each.key] for each in tensors]
            row[f"{side}_shapes"] = tuple(None if each is None else each.shape for each in arrays)
            row[f"{side}_dtypes"] = tuple(each.dtypes[sample.row].name for each in tensors)
            row[f"{side}_formats"] = ("ND",) * len(tensors)
        row["attributes"] = ascii(sample.attributes)
        row["input_data_ranges"] = tuple(_span(sample.tensors[t.key]) for t in prototype.inputs)
        rows.append(row)
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _summary(operator: Operator) -> str:
    """Return the first paragraph of the reference's docstring, or else of its module's."""
    module = sys.modules.get(getattr(operator.reference, "__module__", ""))
    text = inspect.getdoc(operator.reference) or (module and inspect.getdoc(module)) or ""
    return text.partition("\n\n")[0]

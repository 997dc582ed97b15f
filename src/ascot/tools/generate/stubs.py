"""Type stubs, from which an editor shows each instruction's forms."""

import inspect
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ascot.asc.declare import Form, Instruction
from ascot.asc.declare.instructions import python_literal
from ascot.asc.declare.parameters import REQUIRED, Parameter
from ascot.tools.generate.families import NOTICE, Family, by_package

_START = f"""\
# {NOTICE}
# fmt: off
# ruff: noqa
# mypy: disable-error-code="overload-cannot-match, overload-overlap"
from collections.abc import Sequence
from typing import Any, SupportsFloat as Number, overload

from ascot.asc.dtypes import DataType
from ascot.asc.memory.tensors import GlobalTensor, LocalTensor"""


def _annotated(parameter: Parameter, may_default: bool) -> str:
    default = parameter.default
    hint = f"{parameter.name}: {parameter.hint}{' | None' if default is None else ''}"
    if default is REQUIRED:
        return f"{hint} = ..." if may_default else hint
    return f"{hint} = {'...' if parameter.hint == 'DataType' else python_literal(default)}"


def _result(form: Form) -> str:
    c_types = [form.returns] * bool(form.returns) + [each.result_type for each in form.outs]
    hints = ["int" if "int" in each else "bool" if each == "bool" else "Any" for each in c_types]
    return f"tuple[{', '.join(hints)}]" if len(hints) > 1 else "".join(hints) or "None"


def _overloads(name: str, call: Instruction) -> Iterator[str]:
    forms = [form for form in call.forms if form.only != "cpp"]
    doc = inspect.cleandoc(call.doc).partition("\n\n")[0].replace("\n", " ")
    for form in forms:
        parameters, after_default = [], False
        for each in form.parameters:
            parameters.append(_annotated(each, after_default))
            after_default |= each.default is not REQUIRED
        if len(forms) > 1:
            yield "@overload"
        yield f"def {name}({', '.join(parameters)}) -> {_result(form)}:"
        yield f"    {doc!r}"


def _home(package: str, name: str, value: Any) -> str:
    """Return the module that defines one of a package's public names."""
    if getattr(sys.modules.get(getattr(value, "__module__", "")), name, None) is value:
        return str(value.__module__)
    inside = sorted(module for module in sys.modules if module.startswith(f"{package}."))
    return next(module for module in inside if getattr(sys.modules[module], name, None) is value)


def _stub(package: str, members: Sequence[Family]) -> str:
    module = sys.modules[package]
    declared = {call.function: call for family in members for call in family.instructions}
    public = {name: getattr(module, name) for name in module.__all__}
    calls = {
        name: declared[value]
        for name, value in public.items()
        if inspect.isfunction(value) and value in declared
    }
    used = {each.cls for call in calls.values() for form in call.forms for each in form.parameters}
    imported = {cls.__name__: cls for cls in used if cls} | public
    imports = sorted(
        f"from {_home(package, name, value)} import {name} as {name}"
        for name, value in imported.items()
        if name not in calls
    )
    listed = ["__all__ = [", *(f'    "{name}",' for name in public), "]"]
    functions = ["\n".join(["", *_overloads(name, call)]) for name, call in calls.items()]
    return "\n".join([_START, *imports, "", *listed, *functions, ""])


def files(families: Sequence[Family]) -> dict[Path, str]:
    """Return a stub for each package that declares instructions by their forms."""
    return {
        Path(f"src/ascot/asc/{package}/__init__.pyi"): _stub(f"ascot.asc.{package}", members)
        for package, members in by_package(families).items()
        if package != "common" and any(family.instructions for family in members)
    }

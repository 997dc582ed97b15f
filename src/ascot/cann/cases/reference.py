"""The function that gives expected values: `--reference`, or a folder's golden."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ascot.base.blame import blame
from ascot.base.dtypes import BFLOAT16, FLOAT16, FLOAT32
from ascot.base.spelling import spelling

GOLDEN = Path("tests/assets/golden.py")

_MODULES = {"np": "numpy"}


@dataclass(frozen=True)
class Reference:
    """A function in a module, or in a file. With no name, it is a golden file's own choice."""

    source: str
    function: str = ""
    # The operator whose golden it is, for a file that has several.
    operator: str = ""

    def __str__(self) -> str:
        return f"{self.source}:{self.function}" if self.function else self.source

    def load(self) -> Callable[..., Any]:
        """Raises a ValueError that says why it cannot be had."""
        module = _module(self.source)
        name = self.function or _listed(module, "__golden__", self.operator)
        name = name or _golden_of_class(module, self.operator)
        if not name:
            raise ValueError(f"{self.source} names no kernel golden in __golden__ or __spec__")
        try:
            function: Callable[..., Any] = attrgetter(name)(module)
        except AttributeError:
            raise ValueError(f"{self.source} has no function {name}") from None
        return function

    def __call__(
        self, inputs: Sequence[Any], attributes: Mapping[str, Any], context: Mapping[str, Any]
    ) -> list[Any]:
        """The outputs, for the inputs in the definition's order.

        A function that takes `**kwargs` also gets `context`, as CANN's goldens expect.
        """
        function = self.load()
        if self.source.partition(".")[0] == "torch":
            return _listed_results(_call_torch(function, inputs, attributes))
        if not _is_file(self.source):
            # A library computes in the inputs' own precision, and may not know bfloat16.
            inputs = [_widened(each) for each in inputs]
        elif _takes_any_keyword(function):
            attributes = {**context, **attributes}
        with np.errstate(all="ignore"):  # inf and NaN are results, not faults.
            return _listed_results(function(*inputs, **attributes))

    @property
    def tolerance(self) -> float | None:
        """A golden's own `__tolerance__`, which means what a record's does."""
        tolerance = getattr(_module(self.source), "__tolerance__", None)
        if tolerance is not None and not (isinstance(tolerance, int | float) and tolerance >= 0):
            raise ValueError(f"{self.source}: __tolerance__ must be a number that is 0 or more")
        return tolerance

    def prepared(self, inputs: Sequence[Any], keywords: Mapping[str, Any]) -> list[Any]:
        """The inputs, after the function that a golden file lists in `__input__`, if any."""
        module = _module(self.source)
        name = "" if self.function else _listed(module, "__input__", self.operator)
        changed = getattr(module, name)(*inputs, **keywords) if name else None
        return list(inputs) if changed is None else _listed_results(changed)


def read_reference(text: str) -> Reference:
    """Read "numpy:sign", "torch:nn.functional.gelu", "file.py:function" or a golden's path."""
    plain = text.strip().replace("\N{FULLWIDTH COLON}", ":")
    source, _, function = (plain, "", "") if _is_file(plain) else plain.rpartition(":")
    source, function = source.strip(), function.strip()
    if not source or not (function or _is_file(source)):
        raise ValueError(f"--reference: write numpy:sign or file.py:function, got {text!r}")
    if not _is_file(source):
        known = source.lower() in ("numpy", "np", "torch")
        return Reference(
            _MODULES.get(source.lower(), source.lower()) if known else source, function
        )
    if not Path(source).expanduser().is_file():
        raise ValueError(f"--reference: there is no file {source}")
    return Reference(str(Path(source).expanduser()), function)


def _is_file(source: str) -> bool:
    return source.lower().endswith(".py")


def _module(source: str) -> ModuleType:
    return _import(str(Path(source).absolute()) if _is_file(source) else source)


@cache
def _import(source: str) -> ModuleType:
    # A folder is only read, so no __pycache__ may appear in it.
    writes_nothing, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        if not _is_file(source):
            return importlib.import_module(source)
        path = Path(source)
        spec = importlib.util.spec_from_file_location(f"reference_{abs(hash(path))}", path)
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        sys.path.append(str(path.parent))
        spec.loader.exec_module(module)
        return module
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot load {source}: {blame(error)}") from None
    finally:
        sys.dont_write_bytecode = writes_nothing


def _listed(module: ModuleType, table: str, operator: str) -> str:
    kernels: dict[str, str] = getattr(module, table, {}).get("kernel", {})
    named = (name for key, name in kernels.items() if spelling(key) == spelling(operator))
    return next(named, next(iter(kernels.values()), ""))


def _golden_of_class(module: ModuleType, operator: str) -> str:
    """Newer files put a table of classes in `__spec__`, in place of what Python keeps there."""
    classes: Any = module.__spec__
    if not isinstance(classes, dict):
        return ""
    named = (name for key, name in classes.items() if spelling(key) == spelling(operator))
    return next((f"{name}.golden" for name in named), "")


def _takes_any_keyword(function: Callable[..., Any]) -> bool:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # A compiled function may have no signature.
        return False
    return inspect.isfunction(function) and any(p.kind is p.VAR_KEYWORD for p in parameters)


def _widened(value: Any) -> Any:
    if isinstance(value, list):
        return [_widened(each) for each in value]
    is_narrow = isinstance(value, np.ndarray) and value.dtype in (FLOAT16, BFLOAT16)
    return value.astype(FLOAT32) if is_narrow else value


def _call_torch(
    function: Callable[..., Any], inputs: Sequence[Any], attributes: Mapping[str, Any]
) -> Any:
    import torch

    def to_torch(value: Any) -> Any:
        if isinstance(value, list):
            return [to_torch(each) for each in value]
        return None if value is None else torch.from_numpy(np.array(_widened(value), order="C"))

    return function(*map(to_torch, inputs), **attributes)


def _listed_results(results: Any) -> list[Any]:
    def as_array(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [as_array(each) for each in value]
        if type(value).__module__.partition(".")[0] == "torch":
            return (value.float() if "bfloat16" in str(value.dtype) else value).detach().numpy()
        return None if value is None else np.asarray(value)

    return list(as_array(results if isinstance(results, list | tuple) else [results]))

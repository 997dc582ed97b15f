"""Running an export: its kernel on the simulator, and its host code beside the Python one."""

import ctypes
import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from ascot import asc, ascendc
from ascot.ascendc.loader.compiler import Options, build_library, open_library
from ascot.ascendc.loader.host import services
from ascot.ascendc.loader.module import Module
from ascot.base.dtypes import DType
from ascot.kit.tiling import Platform, Tiling
from ascot.record.signatures import signature_of
from ascot.runtime.operator import Operator
from ascot.tools.export.folder import cached_folder
from ascot.tools.export.prototype import Attribute, Tensor, kernel_dtype
from ascot.tools.export.sources import export_sources

_PROBE = "probe.cpp"
# Python computes in float64, and the export in float32.
_FLOAT_TOLERANCE = 1e-6


class CompiledExport:
    """An operator's export for one SoC, compiled on first use. It launches like a kernel."""

    def __init__(self, operator: Operator, soc: str | None = None) -> None:
        self._operator = operator
        self._sources = export_sources(operator, [soc] if soc else [])
        self._prototype = self._sources.prototype
        self._modules: dict[tuple[tuple[DType, ...], int], Module] = {}
        self._tiling_key = 0  # of the launch that was planned last

    @cached_property
    def _folder(self) -> Path:
        probe = self._sources.render(_PROBE, platform_fields=len(Platform.struct_fields))
        return cached_folder(self._prototype.name, self._sources.files | {_PROBE: probe})

    @cached_property
    def _host(self) -> ctypes.CDLL:
        services.append("ascot.cann.platform")  # for a tiling that calls the library
        options = Options(prelude=["kernel_operator.h"])
        return open_library(build_library([self._folder / _PROBE], options))

    def __getitem__(self, blocks: int) -> Callable[..., Any]:
        return partial(self._launch, blocks)

    def _launch(self, blocks: int, *arguments: Any) -> Any:
        prototype, entry, key = self._prototype, self._sources.entry, self._tiling_key
        tensors = arguments[: len(prototype.tensors)]
        dtypes = tuple(signature_of(self._operator, next(iter(prototype.socs)), tensors).values())
        if (dtypes, key) not in self._modules:
            defines = {t.macro: dtype for t, dtype in zip(prototype.tensors, dtypes, strict=True)}
            self._modules[dtypes, key] = ascendc.load(
                self._folder / f"op_kernel/{prototype.name}.cpp",
                defines,
                template_args=entry.template_arguments(key, defines),
            )
        return getattr(self._modules[dtypes, key], entry.name)[blocks](*arguments, tiling_key=key)

    def cpp_tiling(self, struct: type[asc.Struct], platform: Platform, *arguments: Any) -> Tiling:
        """Return the C++ tiling function's result, whose data is a `struct`."""
        words = list(platform.as_dict().values())
        for parameter, value in zip(self._prototype.tiling_arguments, arguments, strict=True):
            words += _words(parameter, value)
        layout = np.dtype([("numbers", np.int64, 4), ("data", struct.struct_layout)])
        function, memory = self._host["ascot_tiling"], ctypes.create_string_buffer(layout.itemsize)
        function.restype = ctypes.c_char_p
        if reason := function((ctypes.c_int64 * len(words))(*words), memory):
            raise ValueError(
                f"{self._operator.name}: the exported host code refuses this call: "
                f"{reason.decode(errors='replace')}"
            )
        result = np.frombuffer(memory.raw, layout)[0]
        return Tiling(_read_struct(struct, result["data"]), *result["numbers"].tolist())

    def tiling(self, platform: Platform, *arguments: Any) -> Tiling:
        """Return the C++ tiling function's result, which must be the Python one's."""
        assert self._operator.tiling
        # Python goes first: it raises where C++ would divide by zero.
        expected = self._operator.tiling(platform, *arguments)
        found = self.cpp_tiling(type(expected.data), platform, *arguments)
        same_data = _agree(asc.Struct.as_dict(found.data), asc.Struct.as_dict(expected.data))
        if not same_data or replace(found, data=expected.data) != expected:
            raise ValueError(f"the exported tiling gives {found}, but Python's gives {expected}")
        self._tiling_key = found.key
        return found


def _words(parameter: Tensor | Attribute, value: Any) -> list[int]:
    if isinstance(parameter, Tensor):
        if value is None:
            return [0]
        dtype = [kernel_dtype(each) for each in parameter.dtypes].index(value.dtype)
        return [*[1] * parameter.is_optional, value.rank, *value.shape, value.size, dtype]
    if parameter.kind == "ListInt":
        return [len(value), *value]
    if parameter.kind == "String":
        return [len(value.encode()), *value.encode()]
    return [int(np.float64(value).view(np.int64) if parameter.kind == "Float" else value)]


def _read_struct(struct: type[asc.Struct], record: Any) -> asc.Struct:
    return struct(
        **{
            name: _read_struct(field.struct_cls, record[name])
            if isinstance(field, asc.StructField)
            else record[name]
            for name, field in struct.struct_fields.items()
        }
    )


def _agree(found: Any, expected: Any) -> bool:
    if isinstance(expected, dict):
        return _agree(list(found.values()), list(expected.values()))
    if isinstance(expected, list):
        return all(map(_agree, found, expected))
    if isinstance(expected, float):
        return math.isclose(found, expected, rel_tol=_FLOAT_TOLERANCE) or (
            math.isnan(found) and math.isnan(expected)
        )
    return bool(found == expected)


def exported(operator: Operator, soc: str | None = None) -> Operator:
    """Return the operator with its export for a kernel and a tiling function."""
    compiled = CompiledExport(operator, soc)
    return replace(operator, kernel=compiled, tiling=compiled.tiling, variants={})

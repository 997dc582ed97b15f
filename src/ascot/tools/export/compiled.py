"""Running an export: its kernel on the simulator, and its host code beside the Python one."""

import ctypes
import hashlib
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from ascot import asc, ascendc
from ascot.ascendc.loader.cache import cache_dir
from ascot.ascendc.loader.compiler import Options, build_library, open_library
from ascot.ascendc.loader.module import Module
from ascot.base.arrays import Shape
from ascot.base.dtypes import DType, native
from ascot.kit.tiling import Platform, Tiling
from ascot.runtime.operator import Operator
from ascot.tools.export.folder import write_folder
from ascot.tools.export.prototype import Attribute, Tensor, kernel_dtype
from ascot.tools.export.sources import prepare_export

_PROBE = "probe.cpp"
_MAX_RANK = 64
# Python computes in float64, and the export in float32.
_FLOAT_TOLERANCE = 1e-6


class CompiledExport:
    """An operator's export for one SoC, compiled on first use. It launches like a kernel."""

    def __init__(self, operator: Operator, soc: str | None = None) -> None:
        self._operator = operator
        self._export = prepare_export(operator, soc)
        self._prototype = self._export.prototype
        self._modules: dict[tuple[DType, ...], Module] = {}
        self._tiling_key = 0  # of the launch that was planned last

    @cached_property
    def _folder(self) -> Path:
        """In the cache, so that builds are reused and findings name files that last."""
        files = self._export.files | {_PROBE: self._export.probe}
        digest = hashlib.sha256(repr(files).encode()).hexdigest()[:16]
        folder = cache_dir() / f"{self._prototype.name}-{digest}"
        with suppress(FileExistsError):
            write_folder(folder, files)
        return folder

    @cached_property
    def _host(self) -> ctypes.CDLL:
        options = Options(prelude=["kernel_operator.h"])
        return open_library(build_library([self._folder / _PROBE], options))

    def __getitem__(self, blocks: int) -> Callable[..., Any]:
        return partial(self._launch, blocks)

    def _launch(self, blocks: int, *arguments: Any) -> Any:
        tensors, name = self._prototype.tensors, self._prototype.name
        dtypes = tuple(native(array.dtype) for array in arguments[: len(tensors)])
        if dtypes not in self._modules:
            defines = {f"DTYPE_{t.name.upper()}": d for t, d in zip(tensors, dtypes, strict=True)}
            self._modules[dtypes] = ascendc.load(self._folder / f"op_kernel/{name}.cpp", defines)
        entries = dir(self._modules[dtypes])
        entry = getattr(self._modules[dtypes], entries[0] if len(entries) == 1 else name)
        return entry[blocks](*arguments, tiling_key=self._tiling_key)

    def _call(self, name: str, words: Sequence[int], size: int) -> bytes:
        function, result = self._host[name], ctypes.create_string_buffer(size)
        function.restype = ctypes.c_bool
        if not function((ctypes.c_int64 * len(words))(*words), result):
            raise ValueError(f"{self._operator.name}: the exported host code refuses this call")
        return result.raw

    def cpp_tiling(self, struct: type[asc.Struct], platform: Platform, *arguments: Any) -> Tiling:
        """Return the C++ tiling function's result, whose data is a `struct`."""
        words = list(platform.as_dict().values())
        for parameter, value in zip(self._prototype.tiling_arguments, arguments, strict=True):
            if isinstance(parameter, Tensor):
                dtypes = [kernel_dtype(dtype) for dtype in parameter.dtypes]
                words += [*_words(parameter, value.shape), value.size, dtypes.index(value.dtype)]
            else:
                words += _words(parameter, value)
        layout = np.dtype([("numbers", np.int64, 4), ("data", struct.struct_layout)])
        result = np.frombuffer(self._call("ascot_tiling", words, layout.itemsize), layout)[0]
        return Tiling(_read_struct(struct, result["data"]), *result["numbers"].tolist())

    def tiling(self, platform: Platform, *arguments: Any) -> Tiling:
        """Return the C++ tiling function's result, which must be the Python one's."""
        assert self._operator.tiling
        # Python goes first: it raises where C++ would divide by zero.
        expected = self._operator.tiling(platform, *arguments)
        found = self.cpp_tiling(type(expected.data), platform, *arguments)
        same_data = _agree(found.data.as_dict(), expected.data.as_dict())
        if not same_data or replace(found, data=expected.data) != expected:
            raise ValueError(f"the exported tiling gives {found}, but Python's gives {expected}")
        self._tiling_key = found.key
        return found

    def output_shape(self, *arguments: Any, output: int = 0) -> Shape:
        """Return the C++ shape inference's result for input shapes, then its attributes."""
        pairs = zip(self._prototype.shape_arguments, arguments, strict=True)
        words = [word for pair in pairs for word in _words(*pair)]
        raw = self._call("ascot_infer_shape", [*words, output], 8 * (1 + _MAX_RANK))
        rank, *sizes = np.frombuffer(raw, np.int64).tolist()
        return tuple(sizes[:rank])


def _words(parameter: Tensor | Attribute, value: Any) -> list[int]:
    if isinstance(parameter, Tensor) or parameter.kind == "ListInt":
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

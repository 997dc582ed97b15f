"""Building a folder's host code, and calling its definition, shape inference and tiling."""

import ctypes
import json
import os
import re
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ascot.ascendc.loader import ge
from ascot.ascendc.loader.cache import digest, recall, remember
from ascot.ascendc.loader.compiler import Options, compile_source, link, open_library
from ascot.ascendc.loader.toolchain import CompileError
from ascot.base.arrays import Shape
from ascot.base.spelling import spelling
from ascot.cann.folder.calls import Call, Plan, specs_of
from ascot.cann.folder.errors import HostFault, NoBlocks, Refused
from ascot.cann.folder.prototype import Attribute, read_prototype
from ascot.cann.folder.sources import OUR_DIRECTORIES, companions, reached_from
from ascot.cann.platform import platform_infos
from ascot.sim.device import Device

T = TypeVar("T")

_DRIVER = Path(__file__).with_name("driver.cc")
# The driver turns these checks into answers. Host code touches no simulated memory.
_FLAGS = ("-g1", "-fno-sanitize=kernel-address,signed-integer-overflow,bool")
# Nearly all host code includes these, and CANN's headers bring them to the rest.
_PRELUDE = (
    *("cmath", "cstring", "limits", "array", "numeric"),
    *("register/op_def_registry.h", "register/tilingdata_base.h"),
    "tiling/platform/platform_ascendc.h",
)
_LOG_HEADER = "op_common/log/log.h"
_TILING_CAPACITY_BYTES = 65536
_NUMBER_TYPES = {"bool": np.bool_, "int": np.int64, "float": np.float32}
_MAX_REASONS = 3
# CANN builds host code with this compiler, which accepts some code that clang does not.
_CANNS_COMPILER = "g++"
_CONSTANT_CONTAINER = re.compile(r"^( *const std::(?:\w*map|\w*set|vector)<.*> \w+);", re.MULTILINE)


@dataclass(frozen=True)
class _InitialiseConstantContainers:
    """Clang 14 needs braces on a member like `const std::map m;`.

    The repositories' shared headers have one, and g++ would take four times as long over them.
    """

    def __call__(self, text: str, prelude: str) -> tuple[str, None]:
        return _CONSTANT_CONTAINER.sub(r"\1{};", text), None


_FOR_CLANG = _InitialiseConstantContainers()


class HostCode:
    """The loaded host code of one folder, for the chips that share its sources."""

    def __init__(self, folder: Path, sources: Sequence[Path], options: Options) -> None:
        self.options = host_options(options)
        self._library = _build(folder, sources, self.options)
        self._lock = threading.Lock()
        self._folder = folder
        described = self._ask("describe", "The definition")
        own = [n for n, d in described["definitions"].items() if d["file"].startswith(str(folder))]
        if not own:
            raise CompileError(f"{folder} compiles, but its OP_ADD is not among what is compiled")
        name = min(own, key=lambda each: spelling(each) != spelling(folder.name))
        self._definition = described["definitions"][name]
        self.prototype = read_prototype(name, self._definition)
        # The classes that REGISTER_TILING_DATA_CLASS names, by "Type" or by "Type_KEY".
        self.layouts: dict[str, Any] = described["layouts"]

    @property
    def infers_shapes(self) -> bool:
        return bool(self._definition["infers_shape"])

    def layout_for(self, key: int) -> Any:
        name = self.prototype.name
        return self.layouts.get(f"{name}_{key}", self.layouts.get(name))

    def output_dtypes(self, call: Call) -> list[int]:
        """Return what InferDataType makes of the dtypes of the call's outputs."""
        return list(self._ask("infer_dtypes", "InferDataType", self._record(call))["dtypes"])

    def output_shapes(self, call: Call) -> list[Shape]:
        shapes = self._ask("infer_shapes", "InferShape", self._record(call))["shapes"]
        return list(map(tuple, shapes))

    def tile(self, call: Call, device: Device) -> Plan:
        name = self.prototype.name
        if not self._definition["tiles"]:
            raise CompileError(
                f"{self._folder} has no tiling of {name} for {device.soc.family}: "
                f"it needs IMPL_OP_OPTILING({name}), or SetTiling in its definition"
            )
        data = ctypes.create_string_buffer(_TILING_CAPACITY_BYTES)
        platform = ctypes.byref(platform_infos(device))
        with device:  # PlatformAscendCManager describes the active device
            answer = self._ask(
                "tile", "The tiling", self._record(call), platform, data, ctypes.c_int64(len(data))
            )
        if not answer["blocks"]:
            raise NoBlocks(f"{name}: the tiling asks for no blocks")
        return Plan(
            call,
            device.soc,
            answer["blocks"],
            answer["key"],
            sum(answer["workspaces"]),
            data.raw[: answer["size"]],
            answer["data_type"].partition("T = ")[2].removesuffix("]"),
        )

    def _ask(self, function: str, subject: str, *arguments: object) -> Any:
        run = self._library[f"ascot_{function}"]
        run.restype = ctypes.c_char_p
        with self._lock:
            answer = json.loads(run(*arguments).decode(errors="replace"))
        if "fault" in answer:
            site = answer.get("file", str(self._folder / "op_host")), answer.get("line", 0)
            fault = answer["fault"]
            raise HostFault.at(*site, fault if site[1] else fault.replace("This", subject, 1))
        if answer.get("status"):
            logged = (each.split("\t", 2) for each in answer["errors"][:_MAX_REASONS])
            reasons = [
                f"{text.strip()} ({os.path.basename(file)}:{line})" for file, line, text in logged
            ]
            because = "; ".join(reasons) or "it logs no reason"
            raise Refused(
                f"{self.prototype.name}: {subject.replace('The', 'the')} fails: {because}"
            )
        return answer

    def _record(self, call: Call) -> "_Words":
        """Return driver.cc's CallRecord."""
        prototype, tensors = self.prototype, []
        for place, specs in enumerate(specs_of(prototype, call)):
            is_output = place >= len(prototype.inputs)
            for spec in specs:
                if spec.format not in ge.FORMAT_NUMBERS:
                    raise Refused(f"{prototype.name}: there is no format {spec.format!r}")
                is_read = prototype.tensors[place].value_dependent and spec.data is not None
                tensors += [
                    *(is_output, place - len(prototype.inputs) * is_output),
                    *(ge.DTYPE_NUMBERS[spec.dtype], ge.FORMAT_NUMBERS[spec.format]),
                    *(len(spec.shape), _Words(*spec.shape)),
                    _Memory(np.asarray(spec.data).tobytes()) if is_read else 0,
                ]
        attributes = [_attribute(each, call.attributes[each.name]) for each in prototype.attributes]
        return _Words(
            _Memory(prototype.name.encode()),
            *(len(prototype.inputs), len(prototype.outputs)),
            *(sum(map(len, specs_of(prototype, call))), _Words(*tensors)),
            *(len(attributes), _Words(*attributes)),
        )


class _Memory:
    """Bytes for C++ to read. Zeros follow them, as in CANN, where code reads a bool as an int."""

    def __init__(self, data: bytes) -> None:
        self._as_parameter_ = ctypes.create_string_buffer(data, len(data) + 8)


class _Words(_Memory):
    """An array of 64-bit integers and pointers, which keeps alive what it points to."""

    def __init__(self, *items: "int | _Memory") -> None:
        self._items = items
        words = [ctypes.addressof(i._as_parameter_) if isinstance(i, _Memory) else i for i in items]
        super().__init__(np.array(words, np.int64).tobytes())


def _attribute(attribute: Attribute, value: Any) -> _Memory:
    """Lay a value out as runtime_attrs.h reads it: a list is a pointer and a length."""
    if attribute.type == "str":
        return _Memory(value.encode())
    dtype = _NUMBER_TYPES[attribute.type.rpartition("[")[2].rstrip("]")]

    def numbers(values: Any) -> _Memory:
        with np.errstate(over="ignore"):
            return _Memory(np.array(values, dtype).tobytes())

    if attribute.type.startswith("list[list"):
        rows = (word for row in value for word in (numbers(row), len(row)))
        return _Words(_Words(*rows), len(value))
    return _Words(numbers(value), len(value)) if "list" in attribute.type else numbers(value)


def host_options(options: Options) -> Options:
    defines = {"ASCOT_FOLDER_HOST": "1", **options.defines}
    return replace(options, defines=defines, prelude=_PRELUDE, flags=_FLAGS)


def _build(folder: Path, sources: Sequence[Path], options: Options) -> ctypes.CDLL:
    """Link the sources, and if they lack a function, those of the siblings that they include."""
    driver = compile_source(_DRIVER, host_options(Options(include_dirs=OUR_DIRECTORIES))).object
    objects = [driver, *_compile(sources, options)]
    with suppress(CompileError):
        return open_library(link(objects), folder)

    def with_companions(widely: bool) -> ctypes.CDLL:
        more = companions(sources, options.include_dirs, widely)
        # The folder's own registrations come last, and so win.
        theirs = [_object(each, options) for each in more]
        return open_library(link([*theirs, *objects]), folder)

    with suppress(CompileError):
        return with_companions(widely=False)
    return with_companions(widely=True)


def _compile(sources: Sequence[Path], options: Options) -> list[Path]:
    """One translation unit takes half the time, but fails if two files have a name in common."""
    # A source that another includes is not compiled again.
    inner = {file for each in sources for file in reached_from([each], options.include_dirs)[1:]}
    sources = [each for each in sources if each not in inner]
    together = replace(options, prelude=(*_PRELUDE, _LOG_HEADER), includes=sources[:-1])
    return _first_that_compiles(
        sources,
        options,
        lambda: [compile_source(sources[-1], together, _FOR_CLANG).object],
        lambda: [_object(each, options) for each in sources],
    )


def _object(source: Path, options: Options) -> Path:
    return _first_that_compiles(
        source,
        options,
        lambda: compile_source(source, options, _FOR_CLANG),
        lambda: compile_source(source, replace(options, compiler=_CANNS_COMPILER)),
    ).object


def _first_that_compiles(
    sources: Path | Sequence[Path], options: Options, fast: Callable[[], T], sure: Callable[[], T]
) -> T:
    """The cache remembers where only the second way works, until a source changes."""
    key, started = digest("the second way", sources, options), time.time_ns()
    if recall(key):
        return sure()
    with suppress(CompileError):
        return fast()
    made = sure()
    remember(key, True, map(str, [sources] if isinstance(sources, Path) else sources), (), started)
    return made

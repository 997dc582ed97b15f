"""Building a folder's kernel for the chip, the dtypes and the tiling key of one plan."""

import ctypes
import linecache
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ascot.ascendc.loader import ge
from ascot.ascendc.loader.arguments import Parameter, read_parameters
from ascot.ascendc.loader.cache import cached_text
from ascot.ascendc.loader.compiler import Options, compile_source, link, open_library
from ascot.ascendc.loader.entries import Entry
from ascot.ascendc.loader.keys import InstanceForKey, UnreadableKey
from ascot.ascendc.loader.options import kernel_options
from ascot.ascendc.loader.toolchain import CompileError
from ascot.base.spelling import spelling
from ascot.cann.folder.calls import Plan
from ascot.cann.folder.cmake import kernel_settings
from ascot.cann.folder.discover import code_of, cpp_files
from ascot.cann.folder.errors import HostFault, Unsupported
from ascot.cann.folder.host import HostCode
from ascot.cann.folder.installed import kernel_files
from ascot.cann.folder.prototype import Signature
from ascot.cann.folder.sources import chip_directories, reached_from
from ascot.cann.folder.structs import struct_definitions
from ascot.sim.findings import KernelError
from ascot.sim.soc import find_soc

# Elsewhere the key is tested at run time, so one build serves every key.
_NEEDS_CONSTANT_KEY = re.compile(r"TILING_KEY_VAR|(#\s*(el)?if|constexpr)\b.*TILING_KEY_IS")


class Kernel(NamedTuple):
    """A built entry point."""

    name: str
    source: Path
    run: Any
    parameters: list[Parameter]
    auto_sync: bool


class KernelSource:
    """A folder's kernel for one family of chips, and the builds of it that are loaded."""

    def __init__(self, folder: Path, host: HostCode, family: str, options: Options) -> None:
        self._host = host
        self._architecture = find_soc(family).architecture
        self._chip = host.prototype.settings[family]
        self._settings = kernel_settings(folder, host.prototype.name, family)
        root = folder / "op_kernel"
        path = [root, *options.include_dirs]
        self._entry = self._entry_file(root, family, path)
        self.files, path = kernel_files(self._entry, folder, path)
        self.text = "\n".join(map(code_of, self.files))
        defines = {self._settings.mode: "1", **dict(self._settings.defines), **options.defines}
        self._options = replace(options, include_dirs=path, defines=defines)
        self._builds: dict[tuple[Signature, int], Kernel | CompileError] = {}

    def _entry_file(self, root: Path, family: str, path: list[Path]) -> Path:
        """File names cannot be relied on, so they only rank the files that have an entry point."""
        named = self._chip.get("opFile.value", self._host.prototype.name)

        def rank(file: Path) -> tuple[bool, ...]:
            return (
                file == root / (self._settings.source or ""),
                spelling(file.stem) == spelling(named),
                file.parent.name in chip_directories(family),
                file.stem.endswith("_apt") == (family == "ascend950"),
                file.parent == root,
            )

        for file in sorted(cpp_files(root, headers=False), key=rank, reverse=True):
            if any("__global__" in code_of(each) for each in reached_from([file], path)):
                return file
        raise CompileError(f"{root} has no source file with a __global__ function")

    def build(self, plan: Plan) -> Kernel:
        prototype = self._host.prototype
        signature = prototype.signatures(plan.soc.family)[plan.call.signature or 0]
        if (signature, plan.key) not in self._builds:
            try:
                self._builds[signature, plan.key] = self._compile(signature, plan.key)
            except CompileError as error:  # Every case would wait for the same message.
                self._builds[signature, plan.key] = error
        if isinstance(built := self._builds[signature, plan.key], CompileError):
            raise built
        return built

    def _compile(self, signature: Signature, key: int) -> Kernel:
        defines = {"ASCOT_FOLDER_KERNEL": "1", **self._tensor_macros(signature)}
        if _NEEDS_CONSTANT_KEY.search(self.text):
            defines["TILING_KEY_VAR"] = f"{key}ULL"
        options = replace(
            self._options,
            defines=defines | {**self._options.defines},
            includes=[cached_text("tiling_data.h", self._tiling_structs(key))],
        )
        try:
            made = compile_source(
                self._entry, kernel_options(options, self._architecture), InstanceForKey(key)
            )
        except UnreadableKey as error:
            raise Unsupported(str(error)) from None
        except KernelError as error:  # The tiling chose a key that has no kernel.
            raise HostFault(error.finding) from None
        linecache.checkcache()  # findings quote their line, and the file may have been edited
        entries = [Entry(*fields) for fields in made.notes]
        if not entries:
            raise CompileError(f"{self._entry} has no __global__ function for this chip")
        wanted = spelling(self._chip.get("opInterface.value", self._host.prototype.name))
        entry = min(entries, key=lambda each: (spelling(each.name) != wanted, not each.template))
        library, number = open_library(link([made.object]), self._entry), entries.index(entry)
        if not hasattr(library, f"ascot_run_{number}"):
            raise CompileError(
                f"{self._entry}: {entry.name} takes <{', '.join(entry.template)}>, but "
                f"ASCENDC_TPL_ARGS_DECL gives it {entry.instance}"
            )
        run = library[f"ascot_run_{number}"]
        run.restype = ctypes.c_bool
        parameters = read_parameters(library[f"ascot_parameters_{number}"], entry.parameters)
        return Kernel(entry.name, self._entry, run, parameters, self._settings.auto_sync)

    def _tensor_macros(self, signature: Signature) -> dict[str, str]:
        macros = {f"FORMAT_{name}": str(number) for number, name in ge.FORMATS.items()}
        macros |= {f"DT_{name}": str(number) for number, name in ge.DTYPE_NAMES.items()}
        for tensor, dtype, form in zip(self._host.prototype.tensors, *signature, strict=True):
            name = tensor.name.upper() + "_REF" * tensor.in_place
            macros[f"DTYPE_{name}"] = ge.c_type(dtype)
            macros[f"ORIG_DTYPE_{name}"] = str(ge.DTYPE_NUMBERS[dtype])
            macros[f"FORMAT_{name}"] = str(ge.FORMAT_NUMBERS[form])
        # Signatures that differ only in what the kernel never names then share a build.
        return {name: v for name, v in macros.items() if name in self.text or "##" in self.text}

    def _tiling_structs(self, key: int) -> str:
        """Return what CANN generates from the host's tiling data classes."""
        own = re.findall(r"\b(?:struct|class)\s+(?:alignas\s*\(\w+\)\s*)?(\w+)\s*[{:]", self.text)
        lines = list(struct_definitions(self._host.layouts.values(), own))
        layout = self._host.layout_for(key)
        if layout and "REGISTER_TILING_DEFAULT" not in self.text:
            lines.append(f"#define AscotDefaultTiling {layout['name']}")
        return "\n".join([*lines, ""])

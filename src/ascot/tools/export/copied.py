"""A kernel that is in Ascend C already, as the files of op_kernel/.

It is copied byte for byte, but for the few lines that CANN needs and the simulator does not.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ascot import asc
from ascot.ascendc.struct_source import struct_definition
from ascot.runtime.kernel_file import split_template
from ascot.runtime.kernel_text import EntryHead, KernelText
from ascot.runtime.operator import Operator
from ascot.tools.export.entry import Entry
from ascot.tools.export.prototype import Prototype
from ascot.tools.export.rendering import render

_GET_TILING_DATA = re.compile(r"^([ \t]*)(?=GET_TILING_DATA\s*\()", re.MULTILINE)


def kernel_source(operator: Operator) -> Path | None:
    """The kernel's file, if it is written in Ascend C."""
    kernel = operator.kernel
    return kernel if isinstance(kernel, Path) else getattr(kernel, "source", None)


class CopiedKernel:
    """The file, and the headers that it includes from its own folder and below."""

    def __init__(self, source: Path, prototype: Prototype, struct: type[asc.Struct]) -> None:
        self._prototype, self._struct = prototype, struct
        self._text = text = KernelText(source)
        self._edits: dict[Path, list[tuple[int, int, str]]] = {path: [] for path in text.texts}
        self._paths = {text.source: f"{prototype.name}.cpp"}
        for path in list(text.texts)[1:]:
            if not path.is_relative_to(text.source.parent):
                raise ValueError(
                    f"{prototype.name}: the kernel includes {path}; move that into {source.parent}"
                )
            self._paths[path] = path.relative_to(text.source.parent).as_posix()
        self.own_structs = text.own_structs(struct)
        self.data_header = self._free_name("tiling_data")

    def _free_name(self, part: str) -> str:
        name = f"{self._prototype.name}_{part}.h"
        return f"exported_{name}" if name in self._paths.values() else name

    def _insert(self, file: Path, place: int, text: str) -> None:
        self._edits[file].append((place, place, text))

    def copy(
        self, operator: str, known_keys: Callable[[], Sequence[int]]
    ) -> tuple[Entry, dict[str, str]]:
        """Return the entry point and the files, less the header of the host's own struct."""
        files = self._give_struct()
        entry = self._give_keys(self._text.entry(operator), known_keys)
        if entry.key_header:
            self._insert(self._text.source, 0, f'#include "{entry.key_header}"\n')
        for path, text in self._text.texts.items():
            newline = "\r\n" if "\r\n" in text else "\n"
            for start, end, new in sorted(self._edits[path], reverse=True):
                text = text[:start] + new.replace("\n", newline) + text[end:]
            files[self._paths[path]] = text
        return replace(entry, synchronizes_cores=self._text.has("SyncAll")), files

    def _give_struct(self) -> dict[str, str]:
        """On the simulator a kernel is given its struct. In CANN it must define and register it."""
        text, files = self._text, {}
        rest = struct_definition(self._struct, but=[each.cls for each in self.own_structs])
        if rest:
            self._insert(text.source, 0, f'#include "{self.data_header}"\n')
            context = {"file": self.data_header, "code": rest.strip()}
            files[self.data_header] = render("tiling_data.h", op=self._prototype, **context)
        if checks := [line for each in self.own_structs for line in each.checks()]:
            lines = ["", "// The host code fills a struct of this layout.", *checks, ""]
            self._insert(text.source, len(text.texts[text.source]), "\n".join(lines))
        if not text.has(r"\bREGISTER_TILING_DEFAULT\b"):
            own = (each.qualified_name for each in self.own_structs if each.cls is self._struct)
            registration = f"REGISTER_TILING_DEFAULT({next(own, self._struct.__name__)});\n"
            for path, code in text.code.items():
                for found in _GET_TILING_DATA.finditer(code):
                    self._insert(path, found.end(), registration + found[1])
        return files

    def _give_keys(self, head: EntryHead | None, known_keys: Callable[[], Sequence[int]]) -> Entry:
        """Add a key for an empty output, under which the kernel returns at once."""
        text, header = self._text, self._free_name("tiling_key")
        name = head.name if head else self._prototype.name
        if text.declares_keys:
            return Entry(name, "own", known_keys=known_keys(), declaration=text.source)
        tests_keys = text.has(r"\bTILING_KEY_(IS|VAR)\b")
        if head and tests_keys and not head.template:
            test = f"TILING_KEY_IS({self._prototype.name.upper()}_EMPTY_KEY)"
            self._insert(head.file, head.body, f"\n    if ({test}) {{\n        return;\n    }}")
            return Entry(name, "tested", header)
        # A template cannot stand in an `extern "C" {` block.
        if not head or text.has(r'extern\s*"C"\s*\{'):
            return Entry(name, "own")
        element, mode = split_template(head)
        kept = [each.text for each in head.template if each != element]
        template = f"template <{', '.join([*kept, 'bool isEmpty = false'])}>\n"
        self._edits[head.file].append((*head.head, template))
        lines = ["if constexpr (isEmpty) {", "    return;", "}"]
        lines += [f"using {element.name} = {self._prototype.tensors[0].macro};"] if element else []
        self._insert(head.file, head.body, "".join(f"\n    {line}" for line in lines))
        if not mode:
            return Entry(name, "exported", header)
        return Entry(name, "exported", header, mode.name, "bool" in mode.text.split(), known_keys())

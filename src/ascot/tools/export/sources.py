"""What CANN compiles into the operator: op_host/, op_kernel/ and op_graph/."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ascot.ascendc.translate.functions import translate
from ascot.ascendc.translate.program import Linker, Program
from ascot.kit.tiling import Tiling
from ascot.runtime.operator import Operator
from ascot.runtime.simulated import choose_device, platform_of
from ascot.sim import Device
from ascot.tools.export.copied import CopiedKernel, kernel_source
from ascot.tools.export.entry import EMPTY_KEY, Entry
from ascot.tools.export.host_code import HostCode
from ascot.tools.export.prototype import Prototype, read_prototype
from ascot.tools.export.rendering import render
from ascot.tools.export.samples import Sampler
from ascot.tools.export.translated import translate_kernel

# CANN's host code calls a 910_93 a 910B. A 950 is the chip that is neither of these.
_SOC_VERSIONS = {"ascend310p": "ASCEND310P", "ascend910b": "ASCEND910B"}
_SOC_VERSIONS["ascend910_93"] = _SOC_VERSIONS["ascend910b"]


@dataclass(frozen=True)
class Sources:
    prototype: Prototype
    entry: Entry
    # By path, relative to the operator's folder.
    files: dict[str, str]
    # The messages with which the host code refuses a call.
    refusals: list[str]
    host: HostCode
    linker: Linker

    def render(self, template: str, **more: Any) -> str:
        """Fill a template of C++ that uses the host code."""
        text = render(template, op=self.prototype, entry=self.entry, host=self.host, **more)
        return self.linker.named(text)


def families_of(operator: Operator, socs: Sequence[str]) -> list[str]:
    """Return the families that the user's names mean. With no name, it is the default SoC's."""
    names: Sequence[str | None] = socs or [None]
    return list(dict.fromkeys(choose_device(operator, name).soc.family for name in names))


def export_sources(operator: Operator, socs: Sequence[str] = ()) -> Sources:
    """A kernel in Ascend C is copied, and one in Python is translated."""
    if not (operator.kernel and operator.tiling):
        raise ValueError(f"{operator.name}: there is no Ascend kernel to export")
    prototype = read_prototype(operator, families_of(operator, socs))
    program, name = Program(translate, records=[Tiling]), prototype.name
    host, linker = HostCode(program, operator, prototype), Linker(program)

    source = kernel_source(operator)
    copied = CopiedKernel(source, prototype, host.data.cls) if source else None
    # If the kernel has a struct of its own, the host keeps a second one in its namespace.
    shared = "" if copied and copied.own_structs else linker.define(host.data.c)
    header = copied.data_header if copied else f"{name}_tiling_data.h"
    if copied:
        entry, kernel = copied.copy(operator.name, Sampler(operator, prototype).keys)
    else:
        entry, kernel = translate_kernel(operator, prototype, program, linker.fork(), host.data)
    if shared:
        kernel[header] = render("tiling_data.h", op=prototype, file=header, code=shared)
    if entry.key_header:
        kernel[entry.key_header] = render("tiling_key.h", op=prototype, entry=entry, key=EMPTY_KEY)

    files = {f"op_kernel/{path}": text for path, text in kernel.items()}
    sources = Sources(prototype, entry, files, list(program.refusals), host, linker)
    code = linker.define(*host.definitions)
    chips = {_SOC_VERSIONS.get(each, ""): platform_of(Device(each)) for each in prototype.socs}
    files |= {
        f"op_host/{name}_host.h": sources.render("host.h", code=code, header=shared and header),
        f"op_host/{name}_def.cpp": sources.render("def.cpp"),
        f"op_host/{name}_infershape.cpp": sources.render("infershape.cpp"),
        f"op_host/{name}_tiling.cpp": sources.render(
            "tiling.cpp", chips=sorted(chips.items(), key=lambda chip: not chip[0])
        ),
        f"op_graph/{name}_proto.h": sources.render("proto.h"),
    }
    return sources

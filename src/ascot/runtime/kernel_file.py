"""Launches a record's kernel that is an Ascend C file, compiled as CANN would for each dtype."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from ascot import asc, ascendc
from ascot.ascendc.loader.cache import cached_text
from ascot.ascendc.loader.compiler import Options, preprocess
from ascot.ascendc.loader.keys import InstanceForKey
from ascot.ascendc.loader.options import kernel_options, user_macros
from ascot.ascendc.struct_source import struct_definition
from ascot.base.arrays import Array
from ascot.base.dtypes import DType
from ascot.kit.tiling import Tiling
from ascot.record.record import Record
from ascot.record.signatures import Signature
from ascot.runtime.kernel_text import EntryHead, KernelText, TemplateParameter
from ascot.runtime.macros import added_macros
from ascot.sim.device import active_device, default_device


def declared_arguments(path: Path, defines: Mapping[str, DType], key: int) -> list[str]:
    """Return the template arguments that a key stands for in the file's ASCENDC_TPL_ARGS_DECL."""
    options = Options({"ASCOT_FOLDER_KERNEL": "1", **user_macros(defines, None)})
    architecture = (active_device() or default_device()).soc.architecture
    return InstanceForKey(key).arguments(preprocess(path, kernel_options(options, architecture)))


def split_template(head: EntryHead) -> tuple[TemplateParameter | None, TemplateParameter | None]:
    """Return the parameters that take the first tensor's dtype and the tiling key, if any.

    This is the rule for an entry point that has no ASCENDC_TPL_ARGS_DECL.
    """
    types = [each for each in head.template if each.is_type]
    numbers = [each for each in head.template if not each.is_type]
    if len(types) > 1 or len(numbers) > 1:
        raise ascendc.CompileError(
            f"{head.file}: {head.name} may take one type, which is the first tensor's, and one "
            "number, which is the tiling key. For more, use the DTYPE_ macros, or say with "
            "ASCENDC_TPL_ARGS_DECL how the key holds the arguments"
        )
    return next(iter(types), None), next(iter(numbers), None)


def _template_arguments(
    text: KernelText, operator: str, defines: Mapping[str, DType], key: int
) -> Sequence[object]:
    if text.declares_keys:
        return declared_arguments(text.source, defines, key)
    if not (head := text.entry(operator)):
        return []
    split_template(head)
    return [next(iter(defines.values())) if each.is_type else key for each in head.template]


def _load(
    path: Path, operator: str, defines: Mapping[str, DType], struct: type[asc.Struct], key: int
) -> Any:
    text = KernelText(path)
    arguments = _template_arguments(text, operator, defines, key)
    if not (own := text.own_structs(struct)):
        return ascendc.load(path, defines, template_args=arguments, tiling=struct)
    # The kernel's own structs stand, and the compiler compares them with the Python ones.
    given = struct_definition(struct, but=[each.cls for each in own]).replace("\n", " ")
    *scopes, name = next(
        (each.qualified_name for each in own if each.cls is struct), struct.__name__
    ).split("::")
    given += "".join(f"namespace {each} {{ " for each in scopes) + f"struct {name};"
    given += " }" * len(scopes) + f" using AscotDefaultTiling = {'::'.join([*scopes, name])};"
    checks = [line for each in own for line in each.checks(as_if_there=True)]
    source = cached_text(f"checked_{path.name}", "\n".join([f'#include "{path.name}"', *checks]))
    macros = {**defines, "ASCOT_TILING_DEFINITION": given}
    try:
        return ascendc.load(source, macros, [path.parent], arguments)
    except ascendc.CompileError as error:
        # The compiler repeats itself for each field, which would bury the cause.
        mismatches = (each.mismatch(str(error)) for each in own)
        raise next(map(ascendc.CompileError, filter(None, mismatches)), error) from None


@lru_cache(maxsize=64)
def _compile(
    path: Path,
    changed: int,
    operator: str,
    defines: tuple[tuple[str, DType], ...],
    struct: Any,
    key: int,
) -> Any:
    """The module, or the error, so that the next of many cases does not wait for it again."""
    try:
        return _load(path, operator, dict(defines), struct, key)
    except ascendc.CompileError as error:
        return error


def launch_file(
    operator: Record,
    path: Path,
    signature: Signature,
    tensors: Sequence[Array | None],
    workspace: Array,
    tiling: Tiling,
) -> None:
    dtypes = ((f"DTYPE_{name.upper()}", dtype) for name, dtype in signature.items())
    defines: Any = (*dtypes, *added_macros.get())
    struct: Any = type(tiling.data)
    module = _compile(path, path.stat().st_mtime_ns, operator.name, defines, struct, tiling.key)
    if isinstance(module, Exception):
        raise module.with_traceback(None)
    entries = dir(module)
    entry = getattr(module, entries[0] if len(entries) == 1 else operator.name)
    entry[tiling.blocks](*tensors, workspace, tiling.data, tiling_key=tiling.key)

"""Turning `load`'s options, and the chip's architecture, into macros and C++ text."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ascot import asc
from ascot.ascendc.loader import marks
from ascot.ascendc.loader.compiler import Options
from ascot.ascendc.names import C_TYPES
from ascot.ascendc.struct_source import struct_definition
from ascot.base.dtypes import BOOL, parse_dtype
from ascot.sim.soc import ARCH_310P, ARCH_910B, ARCH_950, Architecture

_ARCHITECTURE_MACROS = {
    ARCH_910B: {"__CCE_AICORE__": "220", "__DAV_C220_VEC__": "1", "__DAV_VEC__": "1"},
    ARCH_310P: {"__CCE_AICORE__": "200", "__DAV_M200__": "1"},
    ARCH_950: {"__CCE_AICORE__": "310", "__DAV_C310__": "1", "__DAV_VEC__": "1"},
}
_NOT_FINITE = {"inf": "__builtin_inf()", "-inf": "(-__builtin_inf())", "nan": '__builtin_nan("")'}
_DT_NAMES = {"half": "DT_FLOAT16", "bfloat16_t": "DT_BF16"} | {
    c_type: f"DT_{c_type.removesuffix('_t').upper()}"
    for c_type in ("bool", *C_TYPES.values())
    if c_type not in ("half", "bfloat16_t")
}


def architecture_macros(architecture: Architecture) -> dict[str, str]:
    """Return the macros by which a kernel tells which chip it is compiled for."""
    return {"__NPU_ARCH__": str(architecture.number), **_ARCHITECTURE_MACROS[architecture]}


def kernel_options(
    options: Options, architecture: Architecture, template_args: Sequence[str] = ()
) -> Options:
    """Add to `options` what a file of Ascend C needs: the kernel API, and the marks to rewrite."""
    return replace(
        options,
        defines={
            **architecture_macros(architecture),
            **options.defines,
            **marks.global_macro(template_args),
        },
        prelude=("kernel_operator.h", *options.prelude),
        includes=(marks.HEADER, *options.includes),
    )


def user_macros(defines: Mapping[str, object], tiling: type[asc.Struct] | None) -> dict[str, str]:
    """Return the macros for `defines` and `tiling`. As in CANN, DTYPE_X brings ORIG_DTYPE_X."""
    if not isinstance(defines, Mapping):
        raise TypeError(
            f'load: defines must be a dict, as in {{"DTYPE_X": "half"}}, got {defines!r}'
        )
    macros = {}
    for name, value in defines.items():
        if not (isinstance(name, str) and name.isidentifier()):
            raise ValueError(f"load: the name of a define must be an identifier, got {name!r}")
        macros[name] = "1" if value is None else _cpp_text(value, f"defines[{name!r}]")
        if name.startswith("DTYPE_"):
            macros[name] = _as_c_type(macros[name])
            if macros[name] in _DT_NAMES:
                macros.setdefault(f"ORIG_{name}", _DT_NAMES[macros[name]])
    if tiling is not None:
        if not (isinstance(tiling, type) and issubclass(tiling, asc.Struct)):
            raise TypeError(f"load: tiling must be a subclass of asc.Struct, got {tiling!r}")
        definition = f"{struct_definition(tiling)} using AscotDefaultTiling = {tiling.__name__};"
        macros["ASCOT_TILING_DEFINITION"] = definition.replace("\n", " ")
    return macros


def template_argument(value: object) -> str:
    """Spell one of `template_args`."""
    return _as_c_type(_cpp_text(value, "a template argument"))


def _cpp_text(value: object, where: str) -> str:
    """Spell a string of C++, a number or a dtype."""
    if isinstance(value, str):
        if "\n" in value or "\r" in value:
            raise ValueError(f"load: {where} must be one line, got {value!r}")
        return value.strip()
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, numbers.Real):
        return _NOT_FINITE.get(str(value), str(value))
    try:
        return _c_type(value.numpy if isinstance(value, asc.DataType) else value)
    except TypeError:
        raise TypeError(
            f"load: {where} must be C++ text, a number or a dtype, got {value!r}"
        ) from None


def _c_type(dtype: object) -> str:
    return "bool" if parse_dtype(dtype) == BOOL else C_TYPES[asc.DataType(dtype)]


def _as_c_type(text: str) -> str:
    """Take "float16" or "bf16" for the C++ type, and leave any other text as it is."""
    try:
        return _c_type(text)
    except TypeError:
        return text

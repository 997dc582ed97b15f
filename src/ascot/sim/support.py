"""Which instructions and dtypes each architecture has, from Huawei's API reference."""

from ascot.sim.soc import ARCH_310P, ARCH_910B, ARCH_950, Architecture

_FLOATS = "float16 float32"
_INT16 = "int16 uint16"
_INT32 = "int32 uint32"
_INTEGERS = f"int8 uint8 {_INT16} {_INT32} int64 uint64"
_ARITHMETIC = f"{_FLOATS} int16 int32"
_SIGNED = f"{_ARITHMETIC} int8 int64"
_WORDS = f"{_FLOATS} {_INT16} {_INT32}"
_WORDS_BF16 = f"{_WORDS} bfloat16"
_ALL = f"{_FLOATS} bfloat16 {_INTEGERS}"

_COLUMNS = (ARCH_910B, ARCH_310P, ARCH_950)
_INSTRUCTIONS = {
    "data_copy": (f"{_ALL} float64", f"{_FLOATS} {_INTEGERS} float64", f"{_ALL} float64"),
    "data_copy_pad": (f"{_ALL} float64", "", f"{_ALL} float64"),
}

DTYPES: dict[Architecture, dict[str, tuple[str, ...]]] = {
    architecture: {
        name: tuple(row[column].split())
        for names, row in _INSTRUCTIONS.items()
        for name in names.split()
    }
    for column, architecture in enumerate(_COLUMNS)
}

# The chip has these for more dtypes than the table above.
PARTLY_MODELLED: dict[Architecture, set[str]] = {}

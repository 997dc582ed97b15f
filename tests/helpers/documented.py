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
    "add sub max min": (_ARITHMETIC, _ARITHMETIC, _ALL),
    "mul": (_ARITHMETIC, _ARITHMETIC, f"{_WORDS_BF16} int64 uint64"),
    "adds maxs mins": (_ARITHMETIC, _ARITHMETIC, f"{_ARITHMETIC} bfloat16 int8 uint8 int64 uint64"),
    "muls": (_ARITHMETIC, _ARITHMETIC, f"{_ARITHMETIC} bfloat16 int64 uint64"),
    "div axpy leaky_relu exp ln sqrt rsqrt reciprocal sign": (_FLOATS, _FLOATS, _FLOATS),
    "abs": (_FLOATS, _FLOATS, _SIGNED),
    "relu": (f"{_FLOATS} int32", f"{_FLOATS} int32", f"{_FLOATS} int32 int64"),
    "bitwise_and bitwise_or bitwise_not": (_INT16, _INT16, _INTEGERS),
    "shift_left shift_right": (f"{_INT16} {_INT32}", "", _INTEGERS),
    "compare compare_scalar": (f"{_FLOATS} int32", _FLOATS, _ALL),
    "select": (_FLOATS, _FLOATS, _ALL),
    "duplicate": (_WORDS_BF16, _WORDS_BF16, _ALL),
    "brcb gather": (_WORDS_BF16, _WORDS, _ALL),
    "gather_mask": (_WORDS_BF16, _WORDS, _WORDS_BF16),
    "create_vec_index": (_ARITHMETIC, _ARITHMETIC, _SIGNED),
    "transpose": (f"float16 {_INT16}", f"float16 {_INT16}", f"float16 {_INT16}"),
    "block_reduce_sum": (_FLOATS, _FLOATS, _FLOATS),
    "whole_reduce_sum reduce_sum": (_FLOATS, _FLOATS, f"{_FLOATS} {_INT32}"),
    "whole_reduce_max whole_reduce_min reduce_max reduce_min": (_FLOATS, _FLOATS, _WORDS),
    "copy": (_WORDS_BF16, "", _WORDS_BF16),
    "data_copy": (f"{_ALL} float64", f"{_FLOATS} {_INTEGERS} float64", f"{_ALL} float64"),
    "data_copy_pad": (f"{_ALL} float64", "", f"{_ALL} float64"),
    "philox_random": ("", "", f"float32 {_INT32}"),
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
PARTLY_MODELLED = {
    ARCH_950: {
        "div",
        "axpy",
        "reciprocal",
        "bitwise_not",
        "copy",
        "gather_mask",
        "compare",
        "compare_scalar",
    }
    | {"whole_reduce_sum", "reduce_sum", "reduce_max", "reduce_min"}
}

_DIRECTED = "FLOOR CEIL ROUND TRUNC"
_FIVE = f"RINT {_DIRECTED}"
_CASTS = {
    "int8 uint8 > float16": ("NONE", "NONE", "NONE"),
    "int16 > float16": (f"NONE {_FIVE}", "NONE", _FIVE),
    "int16 bfloat16 > float32": ("NONE", "", "NONE"),
    "float16 > float32": ("NONE", "NONE", "NONE"),
    "float16 > int8 uint8": (f"NONE {_FIVE}", f"NONE {_DIRECTED}", _FIVE),
    "float16 > int16": (_FIVE, "RINT", _FIVE),
    # For a 310P the reference prints float32 > int64 here, but CANN's cast_to page has int32.
    "float16 float32 > int32": (_FIVE, _FIVE, _FIVE),
    "bfloat16 > int32": (_FIVE, "", _FIVE),
    "int32 > float32": (f"NONE {_FIVE}", "NONE", _FIVE),
    "int32 > int16": ("NONE", "NONE", "NONE"),
    "int32 > int64": ("NONE", "", "NONE"),
    "int64 > int32": ("NONE", "", "NONE"),
    "int64 > float32": (_FIVE, "", _FIVE),
    "float32 > float16": (f"NONE {_FIVE} ODD", "NONE ODD", f"NONE {_FIVE} ODD"),
    "float32 > bfloat16 int16 int64 float32": (_FIVE, "", _FIVE),
    "float16 > bfloat16": ("", "", _FIVE),
    "bfloat16 > float16": ("", "", _FIVE),
    "int8 > int16 int32": ("", "", "NONE"),
    "uint8 > uint16 uint32": ("", "", "NONE"),
    "int16 > uint8 int32 uint32": ("", "", "NONE"),
    "uint16 > uint8 uint32": ("", "", "NONE"),
    "int32 > uint8 uint16": ("", "", "NONE"),
    "uint32 > uint8 int16 uint16": ("", "", "NONE"),
}

# (source dtype, destination dtype) -> rounding modes
CASTS: dict[Architecture, dict[tuple[str, str], tuple[str, ...]]] = {
    architecture: {
        (source, target): tuple(f"CAST_{mode}" for mode in row[column].split())
        for pairs, row in _CASTS.items()
        for source in pairs.partition(">")[0].split()
        for target in pairs.partition(">")[2].split()
        if row[column]
    }
    for column, architecture in enumerate(_COLUMNS)
}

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
_LONG = "int64 uint64"
_BYTES = "int8 uint8"
_PRODUCTS = "float16/float16 float32/float32 float32/float16"
_LONG_PRODUCTS = f"{_PRODUCTS} int64/int64 uint64/uint64"
_NARROWED = "int8/float16 int8/int16 float16/float32"
_FROM_LONG = "float32/int64 int32/int64"
_TO_BYTES = "int8/float16 uint8/float16"
_QUANTIZED = "int8/int16 uint8/int16"

# A pair is the destination's dtype, then the source's. Complex and 8-bit floats are left out.
_INSTRUCTIONS = {
    "add sub max min": (_ARITHMETIC, _ARITHMETIC, _ALL),
    "mul": (_ARITHMETIC, _ARITHMETIC, f"{_WORDS_BF16} {_LONG}"),
    "div": (_FLOATS, _FLOATS, f"{_WORDS} {_LONG}"),
    "adds maxs mins": (_ARITHMETIC, _ARITHMETIC, f"{_ARITHMETIC} bfloat16 {_BYTES} {_LONG}"),
    "muls": (_ARITHMETIC, _ARITHMETIC, f"{_ARITHMETIC} bfloat16 {_LONG}"),
    "subs": ("", "", f"{_ARITHMETIC} bfloat16 {_LONG}"),
    "divs": ("", "", f"{_FLOATS} {_LONG}"),
    "ands ors": ("", "", f"{_INT16} {_LONG}"),
    "leaky_relu exp ln sqrt rsqrt reciprocal": (_FLOATS, _FLOATS, _FLOATS),
    "abs": (_FLOATS, _FLOATS, _SIGNED),
    "neg": ("", "", _SIGNED),
    "prelu abs_sub": ("", "", _FLOATS),
    "mull": ("", "", _INT32),
    "relu": (f"{_FLOATS} int32", f"{_FLOATS} int32", f"{_FLOATS} int32 int64"),
    "bitwise_and bitwise_or": (f"{_INT16} {_INT32}", _INT16, _INTEGERS),
    "bitwise_not": (_INT16, _INT16, f"{_INTEGERS} {_FLOATS}"),
    "shift_left shift_right": (f"{_INT16} {_INT32}", "", _INTEGERS),
    "axpy": (_PRODUCTS, _PRODUCTS, f"{_LONG_PRODUCTS} bfloat16/bfloat16"),
    "mul_add_dst": (_PRODUCTS, _PRODUCTS, _LONG_PRODUCTS),
    "fused_mul_add": (_FLOATS, _FLOATS, f"{_FLOATS} bfloat16 {_LONG}"),
    "fused_mul_add_relu": (_FLOATS, _FLOATS, f"{_FLOATS} {_LONG}"),
    "add_relu sub_relu": (f"{_FLOATS} int16", f"{_FLOATS} int16", f"{_FLOATS} int16 {_LONG}"),
    "add_relu_cast sub_relu_cast": (_NARROWED, _NARROWED, f"{_NARROWED} {_FROM_LONG}"),
    "mul_cast": (_TO_BYTES, _TO_BYTES, f"{_TO_BYTES} {_FROM_LONG}"),
    "muls_cast": ("", "", "float16/float32"),
    "exp_sub": ("", "", "float32/float32 float32/float16"),
    "cast_deq": (f"{_QUANTIZED} float16/int32", _QUANTIZED, f"{_QUANTIZED} float16/int32"),
    "add_deq_relu": ("float16/int32",) * 3,
    "truncate": ("", "", f"{_FLOATS} bfloat16"),
    "compare compare_scalar": (f"{_FLOATS} int32", _FLOATS, f"{_ALL} float64"),
    "select": (_FLOATS, _FLOATS, _ALL),
    "duplicate": (_WORDS_BF16, _WORDS_BF16, _ALL),
    "brcb gather": (_WORDS_BF16, _WORDS, _ALL),
    "gatherb": ("uint16 uint32", "", _ALL),
    "scatter": ("", f"{_FLOATS} uint16 uint32", _ALL),
    "bilinear_interpolation": ("float16",) * 3,
    "gather_mask": (_WORDS_BF16, _WORDS, f"{_WORDS_BF16} {_BYTES}"),
    "create_vec_index": (_ARITHMETIC, _ARITHMETIC, _SIGNED),
    "transpose trans_data_to_5hd": (*[f"{_WORDS} {_BYTES}"] * 2, f"{_WORDS_BF16} {_BYTES}"),
    "interleave de_interleave": ("", "", _ALL),
    "block_reduce_sum block_reduce_max block_reduce_min reduce_data_block": (_FLOATS,) * 3,
    "pair_reduce_sum reduce_pair_elem": (_FLOATS,) * 3,
    "whole_reduce_sum repeat_reduce_sum": (_FLOATS, _FLOATS, f"{_FLOATS} {_INT32}"),
    "whole_reduce_max whole_reduce_min reduce_repeat": (_FLOATS, _FLOATS, _WORDS),
    "reduce_sum": (_FLOATS, _FLOATS, f"{_FLOATS} {_LONG}"),
    "reduce_max reduce_min": (_FLOATS, _FLOATS, f"{_WORDS} {_LONG}"),
    "get_acc_val sort32 mrg_sort sort concat extract": (_FLOATS, "", _FLOATS),
    "get_reduce_max_min_count": (_FLOATS, _FLOATS, ""),
    "get_sort_len get_sort_offset": (_FLOATS,) * 3,
    "rp_sort16 mrg_sort4 proposal_concat proposal_extract": ("", _FLOATS, ""),
    "scalar_cast": ("float16 int32",) * 3,
    "copy": (_WORDS_BF16, "", _ALL),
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

_DIRECTED = "FLOOR CEIL ROUND TRUNC"
_FIVE = f"RINT {_DIRECTED}"
_CASTS = {
    "int8 uint8 > float16": ("NONE", "NONE", "NONE"),
    "int4 > float16": ("NONE", "", "NONE"),
    "int4 > int16 bfloat16": ("", "", "NONE"),
    "int16 > int4": ("", "", "NONE"),
    "float16 > int4": (f"NONE {_FIVE}", "NONE", _FIVE),
    "int32 > float16": (f"NONE {_FIVE} ODD",) * 3,  # The page says that the mode is ignored.
    "int64 > float64": ("", "", _FIVE),
    "float64 > bfloat16 float32": ("", "", _FIVE),
    "float64 > int32 int64": ("", "", "TRUNC"),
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

# A 950's implementation also takes CAST_NONE for these, as CAST_RINT.
UNLISTED_NONE_ON_A_950 = [
    ("int16", "float16"),
    ("int32", "float32"),
    *(("float16", target) for target in ("int4", "int8", "uint8")),
]

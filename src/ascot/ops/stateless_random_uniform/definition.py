"""StatelessRandomUniformV2: value i comes from word i mod 4 of Philox(offset + i div 4)."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import BFLOAT16, FLOAT16, FLOAT32, DType, bits_dtype, parse_dtype

NAME = "stateless_random_uniform"
# The mantissa bits kept from a word, and the exponent field that makes them a number in [1, 2).
FORMATS = {FLOAT32: (23, 127), FLOAT16: (10, 15), BFLOAT16: (7, 127)}
CPU_DTYPES = ASCEND_DTYPES = tuple(FORMATS)
WORD = 0xFFFFFFFF

# The indices wanted along each axis of the whole draw.
Region: TypeAlias = tuple[range, ...]
# The operator's documents give bfloat16 the code 2, and aclDataType gives it 27.
_DTYPE_CODES = {0: FLOAT32, 1: FLOAT16, 2: BFLOAT16, 27: BFLOAT16}


def read_dtype_code(dtype: Any) -> DType:
    """CANN's calls take a code as well as a dtype."""
    with suppress(KeyError, TypeError):
        is_code = hasattr(type(dtype), "__index__")
        found = _DTYPE_CODES[int(dtype)] if is_code else parse_dtype(dtype)
        if found in FORMATS:
            return found
    choices = "0 (float32), 1 (float16), or 2 or 27 (bfloat16)"
    raise TypeError(f"{NAME}: dtype must be {choices}, got {dtype!r}")


def infer_shape(shape: int | Sequence[int]) -> Shape:
    return tuple(np.atleast_1d(shape).tolist())


def locate(shape: Shape, region: Region) -> tuple[int, tuple[int, ...]]:
    """The place in the stream of the region's first value, and the stream's step on each axis."""
    first, stride, strides = 0, 1, []
    for size, indices in zip(shape[::-1], region[::-1], strict=True):
        first += indices.start * stride
        strides.append(stride)
        stride *= size
    return first, tuple(strides[::-1])


def philox(seed: int, offset: int, steps: Array) -> list[Array]:
    """The four Philox4x32-10 words of each counter `offset + steps`, as uint64 arrays."""
    counter: list[Array] = []
    carry: Array = steps.astype(np.uint64)
    for word in range(4):
        total = carry + (offset >> 32 * word & WORD)
        counter.append(total & WORD)
        carry = total >> 32
    c0, c1, c2, c3 = counter
    k0, k1 = seed & WORD, seed >> 32
    for _ in range(10):
        p0, p1 = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = (p1 >> 32) ^ c1 ^ k0, p1 & WORD, (p0 >> 32) ^ c3 ^ k1, p0 & WORD
        k0, k1 = (k0 + 0x9E3779B9) & WORD, (k1 + 0xBB67AE85) & WORD
    return [c0, c1, c2, c3]


def to_uniform(words: Array, dtype: DType) -> Array:
    bits, exponent = FORMATS[dtype]
    one_to_two = (exponent << bits | words & (1 << bits) - 1).astype(bits_dtype(dtype)).view(dtype)
    return np.subtract(one_to_two, np.ones((), dtype))


def reference(
    shape: Shape, seed: int, offset: int, dtype: DType, *, region: Region | None = None
) -> Array:
    region = region or tuple(range(size) for size in shape)
    if not all(region):
        return np.empty([len(indices) for indices in region], dtype)
    places = np.zeros((), np.int64)
    for size, indices in zip(shape, region, strict=True):
        places = np.add.outer(places * size, np.arange(indices.start, indices.stop))
    flat = places.reshape(-1)
    words = np.choose(flat % 4, philox(seed, offset, flat // 4))
    return to_uniform(words, dtype).reshape(places.shape)


def launch_reference(
    seed: int, offset_low: int, offset_high: int, shape: Shape, dtype: int
) -> Array:
    """Uniform numbers in [0, 1), from the Philox4x32-10 stream of a seed and a 128-bit offset."""
    offset = offset_low % 2**64 | offset_high % 2**64 << 64
    return reference(shape, seed % 2**64, offset, _DTYPE_CODES[dtype])

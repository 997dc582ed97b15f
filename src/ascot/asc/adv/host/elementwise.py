"""Scratch sizes of the elementwise calls."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ascot.asc.adv.enums import SinAlgo
from ascot.asc.adv.host.declaration import (
    FLOAT_BYTES,
    HALF_BYTES,
    NO_SCRATCH,
    SOC,
    Dims,
    Factors,
    Sizes,
    exactly,
    host,
    is_310p,
    is_950,
    spell,
)
from ascot.asc.adv.records import CosConfig, SinConfig
from ascot.base.integers import round_up
from ascot.sim.soc import BLOCK_BYTES, REPEAT_BYTES


class Parts(NamedTuple):
    """How many buffers as large as its source a call works in, for float16 and for float32."""

    half: int
    single: int
    saved_by_reuse: int = 0  # of float32's, if the call may overwrite its source

    def count(self, type_size: int, is_reuse_source: bool = False) -> int:
        if type_size != FLOAT_BYTES:
            return self.half
        return self.single - self.saved_by_reuse * is_reuse_source

    def sizes(self, count: int, type_size: int, is_reuse_source: bool = False) -> Sizes:
        parts = self.count(type_size, is_reuse_source)
        return Sizes(parts * max(count * type_size, REPEAT_BYTES), parts * REPEAT_BYTES)


Formula = Callable[[int, int, bool, str], Sizes]  # of the count, type size, reuse and SoC

_NONE = Parts(0, 0)
_PARTS = {
    "Acos Asin Cosh": Parts(6, 2),
    "Acosh Ceil Trunc": Parts(2, 1),
    "Asinh Sign": Parts(3, 3),
    "Atan": Parts(12, 5),
    "Atanh Axpy Sinh Tanh": Parts(4, 1),
    "Clamp Sigmoid Xor": Parts(1, 1),
    "Cos Exp Sin": Parts(8, 3, 1),
    "Digamma": Parts(16, 7, 1),
    "Erf": Parts(8, 3),
    "Erfc": Parts(16, 7),
    "Floor Log2": Parts(2, 0),
    "Fmod": Parts(8, 1),
    "Frac GeGLU": Parts(4, 0),
    "Hypot Log Log10": _NONE,
    "Lgamma": Parts(13, 8, 1),
    "ReGlu SwiGLU": Parts(6, 0),
    "Round": Parts(1, 0),
    "SinCos": Parts(4, 2),
    "Tan": Parts(10, 4),
}
_ONLY_ON_950 = """BitwiseAnd BitwiseNot BitwiseOr BitwiseXor Fma IsInf IsNan LogicalAnd LogicalAnds
    LogicalNot LogicalOr LogicalOrs LogicalXor Rint Where"""
PARTS = {name: parts for names, parts in _PARTS.items() for name in names.split()}
PARTS |= dict.fromkeys(_ONLY_ON_950.split(), _NONE)


def _parts(c_name: str, soc: str) -> Parts:
    if c_name == "Round":
        return _NONE if is_950(soc) else Parts(2, 1) if is_310p(soc) else PARTS[c_name]
    return Parts(4, 0) if c_name == "Digamma" and is_950(soc) else PARTS[c_name]


def _reduced_angles(count: int, *_: Any) -> Sizes:
    return exactly(2 * FLOAT_BYTES * round_up(count, BLOCK_BYTES) + BLOCK_BYTES)


def _acosh(count: int, size: int, reuse: bool, soc: str) -> Sizes:
    parts = PARTS["Acosh"].count(size)
    return Sizes(max(parts * count, REPEAT_BYTES) * size, parts * REPEAT_BYTES)


def _clamp(count: int, size: int, reuse: bool, soc: str) -> Sizes:
    least = REPEAT_BYTES // (FLOAT_BYTES if size == FLOAT_BYTES else HALF_BYTES)
    return Sizes(max(count, least), least)


def _digamma(count: int, size: int, reuse: bool, soc: str) -> Sizes:
    sizes = _parts("Digamma", soc).sizes(count, size, reuse and not is_950(soc))
    return exactly(sizes.greatest) if is_950(soc) else sizes


def _exp(count: int, size: int, reuse: bool, soc: str) -> Sizes:
    parts = Parts(4, 3, 1).count(size, reuse)
    return Parts(parts, parts).sizes(count, FLOAT_BYTES)


def _lgamma(count: int, size: int, reuse: bool, soc: str) -> Sizes:
    if is_950(soc):
        return exactly(count * FLOAT_BYTES)
    return Parts(26, 8, 1).sizes(count, size, reuse)


# The calls whose sizes do not follow from their parts.
_FORMULAS: dict[str, Formula] = {
    "Acosh": _acosh,
    "Axpy": lambda count, size, *_: Parts(4, 0).sizes(count, size),
    "Clamp": _clamp,
    "Digamma": _digamma,
    "Exp": _exp,
    "Lgamma": _lgamma,
    "Log2": lambda count, size, *_: Parts(0, size == HALF_BYTES).sizes(count, FLOAT_BYTES),
    "ReGlu": lambda count, size, *_: (
        exactly(REPEAT_BYTES) if size == FLOAT_BYTES else PARTS["ReGlu"].sizes(count, size)
    ),
    "SinCos": _reduced_angles,
}


def scratch_sizes(c_name: str, count: int, size: int, reuse: bool, soc: str) -> Sizes:
    """Return the scratch for `count` elements of `size` bytes, by the call's Ascend C name."""
    if c_name in _FORMULAS:
        return _FORMULAS[c_name](count, size, reuse, soc)
    return _parts(c_name, soc).sizes(count, size, reuse)


def _declare_sizes(c_name: str, name: str) -> None:
    takes_platform = c_name in (*_ONLY_ON_950.split(), "Round", "SinCos")

    @host(
        f"Get{c_name}MaxMinTmpSize",
        name=f"get_{name}_max_min_tmp_size",
        doc=f"The scratch that {c_name} needs for a source of this shape and element size.",
        takes_platform=takes_platform,
        returns_success=c_name == "Exp",
        results_before="is_reuse_source" if c_name == "SwiGLU" else "",
    )
    def sizes(
        src_shape: Dims, type_size: int, is_reuse_source: bool = False, *, soc: str = SOC
    ) -> Sizes:
        return scratch_sizes(c_name, math.prod(src_shape), type_size, is_reuse_source, soc)

    def factors(type_size: int, *, soc: str = SOC) -> Factors:
        extra = BLOCK_BYTES if c_name == "SinCos" and type_size == FLOAT_BYTES else 0
        return Factors(_parts(c_name, soc).count(type_size), extra)

    if c_name not in ("ReGlu", "Sigmoid"):
        host(
            f"Get{c_name}TmpBufferFactorSize",
            name=f"get_{name}_tmp_buffer_factor_size",
            doc=f"The greatest scratch of {c_name}, as a multiple of its source.",
            takes_platform=takes_platform,
        )(factors)


def python_name(c_name: str) -> str:
    """Return the Python name of an elementwise call."""
    if c_name.upper().endswith("GLU"):
        return c_name.lower()
    return "".join(f"_{c.lower()}" if c.isupper() else c for c in c_name)[1:]


def _declare_radian_sizes(c_name: str, config_class: Any) -> None:
    name = c_name.lower()

    @host(f"Get{c_name}MaxMinTmpSize", name=f"get_{name}_config_max_min_tmp_size")
    def sizes(
        config: config_class, src_shape: Dims, type_size: int, is_reuse_source: bool = False
    ) -> Sizes:
        """The scratch on a 950, for the approximation in `config`."""
        reduces = config.algo == SinAlgo.RADIAN_REDUCTION
        return _reduced_angles(math.prod(src_shape)) if reduces else NO_SCRATCH

    @host(f"Get{c_name}TmpBufferFactorSize", name=f"get_{name}_config_tmp_buffer_factor_size")
    def factors(config: config_class, type_size: int) -> Factors:
        """The scratch on a 950 for the approximation in `config`, as a multiple of the source."""
        if config.algo != SinAlgo.RADIAN_REDUCTION:
            return Factors(0)
        return Factors(2, BLOCK_BYTES) if type_size == FLOAT_BYTES else Factors(4)


for _c_name in sorted(PARTS):
    _declare_sizes(_c_name, python_name(_c_name))
_declare_radian_sizes("Sin", SinConfig)
_declare_radian_sizes("Cos", CosConfig)


@host("GetGeluMaxMinTmpSize", "GetGelu{}TmpSize")
def get_gelu_max_min_tmp_size(src_shape: Dims, type_size: int) -> Sizes:
    """The scratch of Gelu, FasterGelu and FasterGeluV2."""
    return Parts(3, 3).sizes(math.prod(src_shape), FLOAT_BYTES)


@host("GetSiluTmpSize")
def get_silu_tmp_size(src_shape: Dims, type_size: int, is_reuse_source: bool = False) -> Sizes:
    """Silu and Swish need no scratch."""
    return NO_SCRATCH


spell(get_silu_tmp_size, "GetSwishTmpSize")


@host("GetPowerTmpBufferFactorSize")
def get_power_tmp_buffer_factor_size(
    base_is_tensor: bool, exp_is_tensor: bool, type_is_int: bool, type_size: int, *, soc: str = SOC
) -> Factors:
    """The greatest scratch of Power, as a multiple of its source."""
    if is_950(soc):
        return Factors(0 if type_is_int else Parts(6, 3).count(type_size))
    more = is_310p(soc) + (not (base_is_tensor and exp_is_tensor))
    if type_is_int:
        return Factors(6 + more)
    return Factors(Parts(16 if is_310p(soc) else 14, 4 + more).count(type_size), REPEAT_BYTES)


@host("GetPowerMaxMinTmpSize")
def get_power_max_min_tmp_size(
    src0_shape: Dims,
    src1_shape: Dims,
    type_is_int: bool,
    type_size: int,
    is_reuse_source: bool = False,
    *,
    soc: str = SOC,
) -> Sizes:
    """The scratch of Power. The shape (1,) stands for a scalar."""
    base_is_tensor, exp_is_tensor = tuple(src0_shape) != (1,), tuple(src1_shape) != (1,)
    count = math.prod(src0_shape if base_is_tensor else src1_shape)
    if is_950(soc):
        return exactly(0 if type_is_int else 3 * FLOAT_BYTES * count)
    parts, extra = get_power_tmp_buffer_factor_size(
        base_is_tensor, exp_is_tensor, type_is_int, type_size, soc=soc
    )
    part = REPEAT_BYTES if type_size == FLOAT_BYTES else REPEAT_BYTES // 2
    least = parts * (REPEAT_BYTES if type_is_int else part) + extra
    return Sizes(parts * max(count * type_size, part) + extra, least)


if TYPE_CHECKING:  # for the functions that are declared from a table

    def __getattr__(name: str) -> Any: ...

"""The library's enumerations."""

from enum import IntEnum

from ascot.asc.registry import enumeration


@enumeration()
class AntiQuantizePolicy(IntEnum):
    """The elements that share one scale."""

    PER_TENSOR = 0
    PER_CHANNEL = 1
    PER_TOKEN = 2
    PER_GROUP = 3


@enumeration()
class AtanAlgo(IntEnum):
    """The approximations of `atan`."""

    TAYLOR_EXPANSION = 0
    POLYNOMIAL_APPROXIMATION = 1


@enumeration()
class CosAlgo(IntEnum):
    """The approximations of `cos`. RADIAN_REDUCTION takes any argument."""

    POLYNOMIAL_APPROXIMATION = 0
    RADIAN_REDUCTION = 1


@enumeration()
class CumSumAlgorithm(IntEnum):
    """The orders in which `cum_sum` adds."""

    CUMSUM_ALGORITHM_LINEBYLINE = 0
    CUMSUM_ALGORITHM_SKLANSKY = 1


@enumeration()
class DeQuantMode(IntEnum):
    """Whether `dequant` takes one long row for several rows."""

    DEQUANT_WITH_SINGLE_ROW = 0
    DEQUANT_WITH_MULTI_ROW = 1


@enumeration()
class DequantizePolicy(IntEnum):
    """The elements that share one scale."""

    PER_TENSOR = 0
    PER_CHANNEL = 1
    PER_TOKEN = 2
    PER_GROUP = 3


@enumeration()
class ErfAlgo(IntEnum):
    """The approximations of `erf`."""

    PADE_APPROXIMATION = 0
    SUBSECTION_POLYNOMIAL_APPROXIMATION = 1


@enumeration()
class FmodAlgo(IntEnum):
    """The methods of `fmod`."""

    NORMAL = 0
    ITERATION_COMPENSATION = 1


@enumeration()
class PowerAlgo(IntEnum):
    """The approximations of `power`."""

    INTRINSIC = 0
    DOUBLE_FLOAT_TECH = 1


@enumeration()
class QuantizePolicy(IntEnum):
    """The elements that share one scale."""

    PER_TENSOR = 0
    PER_CHANNEL = 1
    PER_TOKEN = 2
    PER_GROUP = 3


@enumeration()
class ReducePattern(IntEnum):
    """The axis that is reduced is R, and the one that is kept is A. No chip has R alone."""

    AR = 0
    RA = 1
    R = 2


@enumeration()
class SinAlgo(IntEnum):
    """The approximations of `sin`. RADIAN_REDUCTION takes any argument."""

    POLYNOMIAL_APPROXIMATION = 0
    RADIAN_REDUCTION = 1


@enumeration()
class SoftmaxMode(IntEnum):
    """Whether the statistic of a row fills a block, or is one element."""

    SOFTMAX_NORMAL = 0
    SOFTMAX_OUTPUT_WITHOUT_BRC = 1


@enumeration()
class SortType(IntEnum):
    """The methods of `sort`. Both are stable."""

    RADIX_SORT = 0
    MERGE_SORT = 1


@enumeration()
class TanhAlgo(IntEnum):
    """The approximations of `tanh`."""

    INTRINSIC = 0
    SUBSECTION_COMPENSATION = 1


@enumeration()
class TopKAlgo(IntEnum):
    """The methods of `top_k`."""

    RADIX_SELECT = 0
    MERGE_SORT = 1


@enumeration()
class TopKMode(IntEnum):
    """TOPK_NSMALL is for rows of 32, and packs its results."""

    TOPK_NORMAL = 0
    TOPK_NSMALL = 1


@enumeration()
class TopKOrder(IntEnum):
    """Which end `top_k` takes."""

    UNSET = 0
    LARGEST = 1
    SMALLEST = 2

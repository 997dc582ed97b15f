"""The kernel API's enumerations. Their values are Ascend C's."""

from enum import IntEnum

from ascot.asc.registry import enumeration


@enumeration(in_header=True)
class TPosition(IntEnum):
    """Where a tensor lives. The three VEC positions are all in UB."""

    GM = 0
    VECIN = 9
    VECOUT = 10
    VECCALC = 11


@enumeration(in_header=True)
class HardEvent(IntEnum):
    """`A_B` makes pipe B wait for pipe A."""

    MTE2_V = 4
    V_MTE2 = 5
    MTE3_V = 6
    V_MTE3 = 7
    V_V = 10
    MTE3_MTE2 = 19
    MTE2_MTE3 = 20
    S_V = 21
    V_S = 22
    S_MTE2 = 23
    MTE2_S = 24
    S_MTE3 = 25
    MTE3_S = 26


@enumeration("pipe_t", scoped=False, in_header=True)
class PipeID(IntEnum):
    """The pipe that `pipe_barrier` drains."""

    PIPE_S = 0
    PIPE_V = 1
    PIPE_MTE2 = 4
    PIPE_MTE3 = 5
    PIPE_ALL = 6


@enumeration()
class RoundMode(IntEnum):
    """How `cast` rounds. NONE and RINT take ties to even, ROUND away from zero."""

    UNKNOWN = -1
    CAST_NONE = 0
    CAST_RINT = 1
    CAST_FLOOR = 2
    CAST_CEIL = 3
    CAST_ROUND = 4
    CAST_TRUNC = 5
    CAST_ODD = 6
    CAST_HYBRID = 7


@enumeration()
class CMPMODE(IntEnum):
    """The relation that `compare` tests."""

    LT = 0
    GT = 1
    EQ = 2
    LE = 3
    GE = 4
    NE = 5


@enumeration("SELMODE")
class SelMode(IntEnum):
    """What `select` chooses between. With CMPMASK_SPR every repeat reuses the first one's bits."""

    VSEL_CMPMASK_SPR = 0
    VSEL_TENSOR_SCALAR_MODE = 1
    VSEL_TENSOR_TENSOR_MODE = 2


@enumeration()
class ReduceOrder(IntEnum):
    """What `whole_reduce_max` and `whole_reduce_min` store for each repeat."""

    ORDER_VALUE_INDEX = 0
    ORDER_INDEX_VALUE = 1
    ORDER_ONLY_VALUE = 2
    ORDER_ONLY_INDEX = 3


@enumeration()
class CacheLine(IntEnum):
    """How much of the data cache `data_cache_clean_and_invalid` writes back."""

    SINGLE_CACHE_LINE = 0
    ENTIRE_DATA_CACHE = 1


@enumeration()
class DcciDst(IntEnum):
    """The memory that `data_cache_clean_and_invalid` makes the cache agree with."""

    CACHELINE_ALL = 0
    CACHELINE_UB = 1
    CACHELINE_OUT = 2
    CACHELINE_ATOMIC = 3


@enumeration()
class CacheMode(IntEnum):
    """Whether copies of a GlobalTensor pass through the L2 cache."""

    CACHE_MODE_DISABLE = 0
    CACHE_MODE_NORMAL = 1
    CACHE_MODE_LAST = 2
    CACHE_MODE_PERSISTENT = 4


@enumeration()
class CacheRwMode(IntEnum):
    """The copies that a CacheMode is for."""

    READ = 1
    WRITE = 2
    RW = 3


@enumeration()
class MemDsbT(IntEnum):
    """The memory whose scalar accesses `data_sync_barrier` waits for."""

    ALL = 0
    DDR = 1
    UB = 2
    SEQ = 3


@enumeration()
class MaskMode(IntEnum):
    """Whether the mask register holds a bit for each lane, or a number of elements."""

    NORMAL = 0
    COUNTER = 1


@enumeration()
class ReduceType(IntEnum):
    """What `reduce_repeat`, `reduce_data_block` and `reduce_pair_elem` compute."""

    SUM = 0
    MAX = 1
    MIN = 2


@enumeration()
class GatherMaskMode(IntEnum):
    """The generation of `gather_mask`. Each chip has only its own, so this changes nothing."""

    VERSION_V1 = 0
    VERSION_V2 = 1
    DEFAULT = 2


@enumeration()
class DataFormat(IntEnum):
    """The layouts of a tensor."""

    ND = 0
    NZ = 1
    NCHW = 2
    NC1HWC0 = 3
    NHWC = 4
    NCDHW = 5
    NDC1HWC0 = 6
    FRACTAL_Z_3D = 7


@enumeration()
class TransposeType(IntEnum):
    """The kinds of transpose."""

    TRANSPOSE_TYPE_NONE = 0
    TRANSPOSE_NZ2ND_0213 = 1
    TRANSPOSE_NZ2NZ_0213 = 2
    TRANSPOSE_NZ2NZ_012_WITH_N = 3
    TRANSPOSE_NZ2ND_012_WITH_N = 4
    TRANSPOSE_NZ2ND_012_WITHOUT_N = 5
    TRANSPOSE_NZ2NZ_012_WITHOUT_N = 6
    TRANSPOSE_ND2ND_ONLY = 7
    TRANSPOSE_ND_UB_GM = 8
    TRANSPOSE_GRAD_ND_UB_GM = 9
    TRANSPOSE_ND2ND_B16 = 10
    TRANSPOSE_NCHW2NHWC = 11
    TRANSPOSE_NHWC2NCHW = 12
    TRANSPOSE_ND2ND_021 = 13
    TRANSPOSE_ND2ND_102 = 14
    TRANSPOSE_ND2ND_210 = 15
    TRANSPOSE_ND2NZ_WITH_INTLV = 16

"""The records that give a library call its shapes and its options."""

from dataclasses import dataclass
from typing import Annotated

from ascot.asc.adv.enums import (
    AntiQuantizePolicy,
    AtanAlgo,
    CosAlgo,
    CumSumAlgorithm,
    DequantizePolicy,
    ErfAlgo,
    FmodAlgo,
    PowerAlgo,
    QuantizePolicy,
    ReducePattern,
    SinAlgo,
    SoftmaxMode,
    SortType,
    TanhAlgo,
    TopKAlgo,
    TopKOrder,
)
from ascot.asc.enums import DataFormat, RoundMode
from ascot.asc.registry import record

Int32 = Annotated[int, "int32_t"]


@record(aggregate=True)
@dataclass(slots=True)
class AtanConfig:
    """The approximation that a 950 uses for `atan`."""

    algo: AtanAlgo = AtanAlgo.TAYLOR_EXPANSION


@record(aggregate=True)
@dataclass(slots=True)
class CosConfig:
    """The approximation that a 950 uses for `cos`."""

    algo: CosAlgo = CosAlgo.POLYNOMIAL_APPROXIMATION


@record(aggregate=True)
@dataclass(slots=True)
class SinConfig:
    """The approximation that a 950 uses for `sin`."""

    algo: SinAlgo = SinAlgo.POLYNOMIAL_APPROXIMATION


@record(aggregate=True)
@dataclass(slots=True)
class ErfConfig:
    """The approximation that a 950 uses for `erf`."""

    algo: ErfAlgo = ErfAlgo.PADE_APPROXIMATION


@record(aggregate=True)
@dataclass(slots=True)
class TanhConfig:
    """The approximation that a 950 uses for `tanh`."""

    algo: TanhAlgo = TanhAlgo.INTRINSIC


@record(aggregate=True)
@dataclass(slots=True)
class PowerConfig:
    """The approximation that a 950 uses for `power`."""

    algo: PowerAlgo = PowerAlgo.INTRINSIC


@record(aggregate=True)
@dataclass(slots=True)
class FmodConfig:
    """The method that a 950 uses for `fmod`."""

    algo: FmodAlgo = FmodAlgo.NORMAL
    iteration_num: int = 11


@record(aggregate=True)
@dataclass(slots=True)
class LogicalAndsConfig:
    """If both sources are tensors, this says which one gives only its first element."""

    is_reuse_source: bool = False
    scalar_tensor_index: int = 1


@record(aggregate=True)
@dataclass(slots=True)
class LogicalOrsConfig:
    """If both sources are tensors, this says which one gives only its first element."""

    is_reuse_source: bool = False
    scalar_tensor_index: int = 1


@record(aggregate=True)
@dataclass(slots=True)
class CumSumConfig:
    """The axis of `cum_sum`, and whether it also writes its last row."""

    is_last_axis: bool = True
    is_reuse_source: bool = False
    output_last_row: bool = False
    algorithm: CumSumAlgorithm = CumSumAlgorithm.CUMSUM_ALGORITHM_LINEBYLINE


@record(aggregate=True)
@dataclass(slots=True)
class CumSumInfo:
    """The number of rows, and the elements in each."""

    outter: int = 0
    inner: int = 0


@record(aggregate=True)
@dataclass(slots=True)
class SumParams:
    """`outter` rows that are `inner` elements apart. The first `n` of each row count."""

    outter: int = 1
    inner: int = 0
    n: int = 0


@record(aggregate=True)
@dataclass(slots=True)
class MeanParams:
    """`outter` rows that are `inner` elements apart. The first `n` of each row count."""

    outter: int = 1
    inner: int = 0
    n: int = 0


@record(aggregate=True)
@dataclass(slots=True)
class TopKInfo:
    """`outter` rows that are `inner` elements apart. The first `n` of each row count."""

    outter: Int32 = 1
    inner: Int32 = 0
    n: Int32 = 0


@record(aggregate=True)
@dataclass(slots=True)
class TopKConfig:
    """How a 950 selects. An `order` that is set overrides `is_largest`."""

    algo: TopKAlgo = TopKAlgo.MERGE_SORT
    order: TopKOrder = TopKOrder.UNSET
    sorted: bool = True


@record(aggregate=True)
@dataclass(slots=True)
class SortConfig:
    """How a 950 sorts. The last two fields matter only to the size of the scratch."""

    type: SortType = SortType.RADIX_SORT
    is_descend: bool = False
    has_src_index: bool = False
    has_dst_index: bool = False


@record(aggregate=True)
@dataclass(slots=True)
class PhiloxRandomParams:
    """`row` runs of `column` numbers, which start `stride` apart in the stream."""

    stride: int = 0
    row: int = 0
    column: int = 0


@record(aggregate=True)
@dataclass(slots=True)
class SelectWithBytesMaskShapeInfo:
    """The number of rows, and the elements in a row of the source and of the mask."""

    first_axis: int = 0
    src_last_axis: int = 0
    mask_last_axis: int = 0


@record(aggregate=True)
@dataclass(slots=True)
class DropOutShapeInfo:
    """The number of rows, the elements in a row of the source, and the bytes in one of the mask."""

    first_axis: int = 0
    src_last_axis: int = 0
    mask_last_axis: int = 0


@record()
@dataclass(slots=True)
class PadParams:
    """The columns to add on each side, and the value for them."""

    left_pad: int = 0
    right_pad: int = 0
    pad_value: Int32 = 0


@record()
@dataclass(slots=True)
class UnPadParams:
    """The columns to remove. Only `right_pad` has an effect."""

    left_pad: int = 0
    right_pad: int = 0


@record(aggregate=True)
@dataclass(slots=True)
class TransDataConfig:
    """The two layouts that `trans_data` converts between."""

    src_format: DataFormat = DataFormat.NCDHW
    dst_format: DataFormat = DataFormat.NDC1HWC0


@record(aggregate=True)
@dataclass(slots=True)
class SoftMaxShapeInfo:
    """The rows and columns as they are stored, and then without their padding."""

    src_m: int = 0
    src_k: int = 0
    ori_src_m: int = 0
    ori_src_k: int = 0


@record(aggregate=True)
@dataclass(slots=True)
class SoftMaxParams:
    """The shape for `softmax_flash_v3`, the number of this step, and its shift."""

    src_m: int = 0
    src_k: int = 0
    ori_src_m: int = 0
    ori_src_k: int = 0
    loop_cnt: int = 1
    split_mean_cnt: int = 8
    alpha: float = 0.9375


@record()
@dataclass(slots=True)
class SoftmaxConfig:
    """A shape that is fixed at compile time, and whether row statistics fill whole blocks."""

    is_check_tiling: bool = True
    ori_src_m: int = 0
    ori_src_k: int = 0
    mode: SoftmaxMode = SoftmaxMode.SOFTMAX_NORMAL


@record(aggregate=True)
@dataclass(slots=True)
class LayerNormConfig:
    """Which of gamma and beta `layer_norm` leaves out, and what its third output is."""

    is_no_beta: bool = False
    is_no_gamma: bool = False
    is_only_output: bool = False
    is_output_rstd: bool = True


@record(aggregate=True)
@dataclass(slots=True)
class LayerNormPara:
    """The number of rows, the elements in each, and the distance between them."""

    a_length: int = 0
    r_length: int = 0
    r_length_with_padding: int = 0


@record(aggregate=True)
@dataclass(slots=True)
class LayerNormGradShapeInfo:
    """The layout of the data, which must be ND."""

    data_format: DataFormat = DataFormat.ND


@record(aggregate=True)
@dataclass(slots=True)
class NormalizeConfig:
    """Which of gamma and beta `normalize` leaves out."""

    reduce_pattern: ReducePattern = ReducePattern.AR
    a_length: Int32 = -1
    is_no_beta: bool = False
    is_no_gamma: bool = False
    is_only_output: bool = False


@record(aggregate=True)
@dataclass(slots=True)
class NormalizePara:
    """The number of rows, the elements in each, and the distance between them."""

    a_length: int = 0
    r_length: int = 0
    r_length_with_padding: int = 0


@record()
@dataclass(slots=True)
class WelfordUpdateConfig:
    """Whether the elements past the computed ones are copied to the outputs."""

    is_inplace: bool = False


@record(aggregate=True)
@dataclass(slots=True)
class WelfordUpdateParam:
    """The elements in all and those to update, and 1 over the number of this step."""

    rn_length: int = 1
    ab_length: int = 0
    ab_compute_length: int = 0
    n_rec: float = 0.0


@record()
@dataclass(slots=True)
class WelfordFinalizeConfig:
    """Whether a 950 scales the variance by `r_rec_with_correction`."""

    is_correction: bool = False


@record(aggregate=True)
@dataclass(slots=True)
class WelfordFinalizePara:
    """How many values each partial result stands for, and two reciprocals."""

    rn_length: int = 0
    ab_length: int = 0
    head_count: int = 0
    head_count_length: int = 0
    tail_count: int = 0
    tail_count_length: int = 0
    ab_rec: float = 0.0
    r_rec: float = 0.0
    r_rec_with_correction: float = 0.0


@record("AscendQuantConfig")
@dataclass(slots=True)
class QuantConfig:
    """Counts for `quant` that are fixed at compile time. They apply if they are not 0."""

    calc_count: int = 0
    offset_count: int = 0
    scale_count: int = 0
    work_local_size: int = 0


@record(aggregate=True)
@dataclass(slots=True)
class DequantParams:
    """`m` rows that are `n` elements apart. The first `cal_count` of each row count."""

    m: int = 0
    n: int = 0
    cal_count: int = 0


@record(aggregate=True)
@dataclass(slots=True)
class AntiQuantShapeInfo:
    """The shapes of the offsets and the scales."""

    offset_height: int = 0
    offset_width: int = 0
    scale_height: int = 0
    scale_width: int = 0


@record(aggregate=True)
@dataclass(slots=True)
class QuantizeConfig:
    """What shares a scale in `quantize`. Groups lie along axis `k_dim`."""

    policy: QuantizePolicy = QuantizePolicy.PER_TENSOR
    has_offset: bool = False
    round_mode: RoundMode = RoundMode.CAST_RINT
    k_dim: Int32 = 1


@record(aggregate=True)
@dataclass(slots=True)
class DequantizeConfig:
    """What shares a scale in `dequantize`. Groups lie along axis `k_dim`."""

    policy: DequantizePolicy = DequantizePolicy.PER_TENSOR
    has_offset: bool = False
    k_dim: Int32 = 1


@record(aggregate=True)
@dataclass(slots=True)
class AntiQuantizeConfig:
    """What shares a scale in `anti_quantize`. Groups lie along axis `k_dim`."""

    policy: AntiQuantizePolicy = AntiQuantizePolicy.PER_TENSOR
    has_offset: bool = False
    k_dim: Int32 = 1


@record(aggregate=True)
@dataclass(slots=True)
class QuantizeParams:
    """The rows, the columns, and the elements in a group."""

    m: int = 0
    n: int = 0
    group_size: int = 0


@record(aggregate=True)
@dataclass(slots=True)
class DequantizeParams:
    """The rows, the columns, and the elements in a group."""

    m: int = 0
    n: int = 0
    group_size: int = 0


@record(aggregate=True)
@dataclass(slots=True)
class AntiQuantizeParams:
    """The rows, the columns, and the elements in a group."""

    m: int = 0
    n: int = 0
    group_size: int = 0

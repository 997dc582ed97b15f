"""The library's tiling structs. The host fills one in, and the kernel passes it to a call.

They are `Struct`s, so one may be a field of a kernel's own tiling. In Python their fields are in
snake_case: `srcM` is `src_m`.
"""

import re
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ascot.asc.dtypes import DataType
from ascot.asc.structs import Field, Struct

TILINGS: dict[str, type["LibraryTiling"]] = {}  # by Ascend C name

_WORD_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class LibraryTiling(Struct):
    """A subclass lists its `fields` by their C names. One with no `:dtype` is a uint32."""

    c_name: ClassVar[str]

    def __init_subclass__(cls, fields: str = "", c_name: str = "") -> None:
        for text in fields.split():
            name, _, dtype = text.partition(":")
            attribute = _WORD_BOUNDARY.sub("_", name).lower()
            field = Field(DataType(dtype or "uint32"), 0, name)
            field.__set_name__(cls, attribute)
            setattr(cls, attribute, field)
        super().__init_subclass__()
        if fields:
            cls.c_name = c_name or cls.__name__
            TILINGS[cls.c_name] = cls

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read the struct as C lays it out."""
        tiling = cls.__new__(cls)
        values = np.frombuffer(data, cls.struct_layout)[0].item()
        vars(tiling).update(zip(cls.struct_fields, values, strict=True))
        return tiling

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


_SOFTMAX = """srcM srcK srcSize outMaxM outMaxK outMaxSize splitM splitK splitSize reduceM reduceK
    reduceSize rangeM tailM tailSplitSize tailReduceSize"""
_PARTS = "tmpBufSize oneTmpSize firstTmpStartPos secondTmpStartPos thirdTmpStartPos loopRound"
_ROUNDS = f"""varianceTmpTensorPos varianceTmpTensorSize {_PARTS} inputRoundSize inputTailSize
    inputTailPos meanVarRoundSize meanVarTailSize meanVarTailPos"""
_NORM = f"""inputXSize meanVarSize numberOfTmpBuf meanTmpTensorPos meanTmpTensorSize {_ROUNDS}
    bshCurLength bsCurLength"""
_BSH = "bLength sLength hLength originalHLength"
_LAYER_NORM = f"{_BSH} {_NORM} lastDimValueBack:float32"
_SEPARATE = f"""aLength rLength halfAddRepeatTimes rHeadLength k2Rec:float32 k2RRec:float32
    inputXSize meanVarSize numberOfTmpBuf {_ROUNDS} arCurLength aCurLength rValueBack:float32"""
_GROUP_NORM = f"n c hw g d hwAlignSize dhwAlignSize {_NORM} factor:float32 smallShape:uint8"
_BATCH_NORM = f"""originalBLength meanVarSize meanTmpTensorPos varianceTmpTensorPos {_PARTS}
    inputTailSize inputTailPos meanVarTailSize meanVarTailPos bshCurLength shCurLength
    firstDimValueBack:float32 castHalfRepStride shCurLengthBlockNum castHalfOutRepStride"""
_RMS_NORM = f"""{_BSH} reciprocalOfHLength:float32 mainBshLength mainBsLength mainBsLengthAlign
    loopRound inputTailPos tailBshLength tailBsLength"""
GRADIENT_PARTS = [
    "tmpTensorBSH",
    "pdVarTensor",
    "pdMeanTensor",
    "x1Tensor",
    "x2Tensor",
    "x3Tensor",
    "tmpTensor",
    "tmpTensor1",
    "tmpTensor2",
]
_GRADIENT = f"""stackBufferSize {_BSH} oneCalSize nohCalSize loopNum tailSize nohTailSize
    {" ".join(f"{part}Pos {part}Size" for part in GRADIENT_PARTS)}
    lastDimValueBack lastDimValueBackMulTwo"""
_GRADIENT_BETA = f"""stackBufferSize {_BSH} bshLength bsLength oneCalSize numberOfTmpBuf loopRound
    inputTailSize inputTailPos bsTailSize bshCurLength bsCurLength gammaTempTensorPos
    betaTempTensorPos inputDyTmpTensorPos resForGammaTmpTensorPos reserved"""
_COLUMNS = """tmpBuffer1BlockNum tmpBuffer1RowNum tmpBuffer2Offset widthTiling widthFractal
    widthFractalTail"""
_PAD = f"""srcHeight srcWidth srcOriWidth widthWithoutLastBlock blocksPerRow heightTiling
    heightFractal heightFractalTail mainLoopOffset tailBlockOffset {_COLUMNS}
    widthFractalTailAlingned brcbTiling brcbFractal brcbFractalTail maxRepeatTimes
    brcbTilingRepeatTimes brcbTilingRepeatTimesTail brcbFractalTailRepeatTimes
    brcbFractalTailRepeatTimesTail reserved"""
_TOP_K = f"""tmpLocalSize allDataSize innerDataSize sortRepeat mrgSortRepeat kAlignFourBytes
    kAlignTwoBytes maskOffset maskVreducev2FourBytes maskVreducev2TwoBytes mrgSortSrc1offset
    mrgSortSrc2offset mrgSortSrc3offset mrgSortTwoQueueSrc1Offset mrgFourQueueTailPara1
    mrgFourQueueTailPara2 srcIndexOffset copyUbToUbBlockCount topkMrgSrc1MaskSizeOffset
    topkNSmallSrcIndexOffset vreduceValMask0 vreduceValMask1 vreduceIdxMask0 vreduceIdxMask1
    {" ".join(f"vreducehalfValMask{index}:uint16" for index in range(8))}"""


class SoftmaxTiling(LibraryTiling, fields=_SOFTMAX, c_name="SoftMaxTiling"):
    """How every softmax call but `log_softmax` splits its rows."""


class LogSoftmaxTiling(LibraryTiling, fields=_SOFTMAX, c_name="LogSoftMaxTiling"):
    """How `log_softmax` splits its rows."""


class LayerNormTiling(LibraryTiling, fields=_LAYER_NORM):
    """The shape and the split for the `layer_norm` that gives the variance."""


class LayerNormSeparateTiling(LibraryTiling, fields=_SEPARATE):
    """The split for the `layer_norm` that gives the reciprocal of the standard deviation."""


class LayerNormGradTiling(LibraryTiling, fields=_GRADIENT):
    """The shape and the split for `layer_norm_grad`."""


class LayerNormGradBetaTiling(LibraryTiling, fields=_GRADIENT_BETA):
    """The shape and the split for `layer_norm_grad_beta`."""


class DeepNormTiling(LibraryTiling, fields=_LAYER_NORM):
    """The shape and the split for `deep_norm`."""


class GroupNormTiling(LibraryTiling, fields=_GROUP_NORM):
    """The shape and the split for `group_norm`."""


class BatchNormTiling(LibraryTiling, fields=_BATCH_NORM):
    """The shape and the split for `batch_norm`."""


class RmsNormTiling(LibraryTiling, fields=_RMS_NORM):
    """The shape and the split for `rmsnorm`."""


class PadTiling(LibraryTiling, fields=_PAD):
    """The shape and the split for `pad`."""


class UnPadTiling(LibraryTiling, fields=f"srcHeight srcWidth {_COLUMNS}"):
    """The shape and the split for `unpad`."""


class TopkTiling(LibraryTiling, fields=_TOP_K):
    """The sizes that `top_k` works with."""


class ConfusionTransposeTiling(LibraryTiling, fields=" ".join(f"param{i}" for i in range(18))):
    """The sizes that `transpose` works with. Their meaning depends on the kind of transpose."""

"""pyasc's names for what is not simulated.

A program may mention them, as in an annotation. Calling one fails, and says what it needs.
"""

from typing import Any, NoReturn

from ascot.asc.context import current
from ascot.sim.core import running

_BLAMES_CALLER = True

_CUBE = """
    BlockMode DataCopyEnhancedParams DeqScale TOTAL_L0C_SIZE TOTAL_L1_SIZE pad_t
    BatchMode CO2Layout CubeFormat DataCopyCO12DstParams FixpipeConfig FixpipeParamsV220
    InitConstValueParams IterateMode IterateOrder LayoutMode LoadData2DParams LoadData2DParamsV2
    LoadData2dTransposeParams LoadData2dTransposeParamsV2 LoadData3DParamsV1 LoadData3DParamsV2
    LoadData3DParamsV2Pro LoadDataRepeatParam MatmulConfigMode MmadParams QuantModes ScheduleType
    fixpipe init_const_value load_data load_data_with_sparse load_data_with_transpose mmad
    mmad_with_sparse set_fix_pipe_pre_quant_flag set_hf32_mode set_hf32_trans_mode
    set_load_data_boundary set_load_data_padding_value set_load_data_repeat set_mm_layout_transform
"""
_IMAGE = """
    AippChannelPaddingParams AippColorSpaceConvParams AippDataTypeConvParams AippInputFormat
    AippPaddingParams AippParams AippSingleLineParams AippSwapParams LoadImageToLocalParams
    load_image_to_local set_aipp_functions
"""
_MATMUL = """
    Matmul MatmulApiStaticTiling MatmulBatchParams MatmulConfig MatmulFuncParams MatmulQuantParams
    MatmulShapeParams MatmulType TCubeTiling get_basic_config get_ib_share_norm_config
    get_matmul_api_tiling get_mdl_config get_mm_config get_normal_config get_special_basic_config
    get_special_mdl_config register_matmul
"""
_MATMUL_TILING = """
    BatchMatmulTiling CubeFormat DataType DequantType MatmulApiTiling MatmulConfigParams
    MatrixMadType MatrixTraverse MultiCoreMatmulTiling PlatformAscendC PlatformAscendCManager
    ScheduleType TPosition get_ascendc_platform
"""


class _Absent:
    def __init__(self, name: str, needs: str) -> None:
        self._name, self._needs = name, needs

    def __getattr__(self, member: str) -> "_Absent":
        if member.startswith("_"):
            raise AttributeError(member)
        return _Absent(f"{self._name}.{member}", self._needs)

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        message = f"{self._name} needs {self._needs}, which the simulator does not model."
        if running.core:
            current().fail("unsupported", message)
        raise NotImplementedError(message)


def _absent(module: str, names: str, needs: str) -> dict[str, Any]:
    return {name: _Absent(f"{module}.{name}", needs) for name in names.split()}


BASIC = (
    _absent("asc", _CUBE, "the cube unit")
    | _absent("asc", _IMAGE, "the image unit")
    | _absent("asc", "get_hccl_context set_hccl_context", "a link between several chips")
    | _absent("asc", "inline", "C++ text inside a Python kernel")
)
LIBRARY = _absent("asc.adv", _MATMUL, "the cube unit")
HOST = _absent("asc.lib.host", _MATMUL_TILING, "the cube unit")

"""pyasc's names for the units that are not simulated.

A program may mention them, as in an annotation. Calling one fails, and names the unit.
"""

from typing import Any, NoReturn

from ascot.asc.context import current
from ascot.sim.core import running

_BLAMES_CALLER = True

_CUBE = """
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
    def __init__(self, name: str, unit: str) -> None:
        self._name, self._unit = name, unit

    def __getattr__(self, member: str) -> "_Absent":
        if member.startswith("_"):
            raise AttributeError(member)
        return _Absent(f"{self._name}.{member}", self._unit)

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        message = f"{self._name} needs the {self._unit} unit, which the simulator does not model."
        if running.core:
            current().fail("unsupported", message)
        raise NotImplementedError(message)


def _absent(module: str, names: str, unit: str) -> dict[str, Any]:
    return {name: _Absent(f"{module}.{name}", unit) for name in names.split()}


BASIC = _absent("asc", _CUBE, "cube") | _absent("asc", _IMAGE, "image")
LIBRARY = _absent("asc.adv", _MATMUL, "cube")
HOST = _absent("asc.lib.host", _MATMUL_TILING, "cube")

"""The many names under which CANN offers parts of its API. Each one forwards to our header.

There are hundreds of them, so they are written to the cache and not kept in the package.
"""

from pathlib import Path

from ascot.ascendc.loader.cache import cache_dir, cached, digest

_HEADERS = {
    "activation": """geglu gelu logsoftmax reglu sigmoid silu simplesoftmax softmax softmaxflash
        softmaxflashv2 softmaxflashv3 softmaxgrad swiglu swish""",
    "filter": "dropout",
    "index": "arithprogression",
    "math": """acos acosh asin asinh atan atanh axpy bitwise_and bitwise_not bitwise_or bitwise_xor
        ceil clamp cos cosh cumsum digamma erf erfc exp floor fma fmod frac hypot is_finite is_inf
        is_nan lgamma log logical_and logical_ands logical_not logical_or logical_ors logical_xor
        philox power rint round sign sin sincos sinh tan tanh trunc where xor""",
    "normalization": """batchnorm deepnorm groupnorm layernorm layernorm_grad layernorm_grad_beta
        layernormgrad layernormgradbeta normalize rmsnorm welfordfinalize""",
    "pad": "broadcast pad",
    "quantization": """antiquantize ascend_antiquant ascend_dequant ascend_quant dequantize
        quantize""",
    "reduce": "mean reduce reduce_xor_sum sum",
    "select": "selectwithbytesmask",
    "sort": "sort topk",
    "transpose": "confusion_transpose transdata",
}
_KERNEL, _HOST, _CUBE = "kernel_operator.h", "tiling/tiling_api.h", "ascot/cube.h"
_SPELLINGS = {
    "{}.h": _KERNEL,
    "kernel_operator_{}_intf.h": _KERNEL,
    "{}_tiling.h": _HOST,
    "{}_tiling_intf.h": _HOST,
}
_SINGLE_FILES = {
    "kernel_api.h": _KERNEL,
    "utils/init_global_memory.h": _KERNEL,
    "tiling_api.h": _HOST,
    "matmul_intf.h": _CUBE,
    **{f"matmul/{name}.h": _CUBE for name in ("matmul", "matmul_intf", "matmul_tiling", "tiling")},
    "matrix/matmul/matmul.h": _CUBE,
}
_BASIC_PARTS = """atomic block_sync cache common data_copy determine_compute_sync dump_tensor
    fixpipe limits list_tensor mm proposal scalar set_atomic sys_var utils vec_bilinearinterpolation
    vec_binary vec_binary_scalar vec_brcb vec_cmpsel vec_createvecindex vec_duplicate vec_gather
    vec_gather_mask vec_mulcast vec_reduce vec_scatter vec_ternary_scalar vec_transpose vec_unary
    vec_vconv vec_vpadding"""
_BASIC_NAMES = [
    *(f"operator_{part}_intf" for part in _BASIC_PARTS.split()),
    *("base_types", "basic_intf", "common", "operator_intf", "tensor", "tpipe", "type", "vec_intf"),
]
# The functions that would use these are dropped, since the SIMT mode is not modelled.
_SIMT_NAMES = """asc_bf16 asc_fp16 asc_fp8 asc_simt common_functions cooperative_groups
    cpp/kernel_simt_intf device_atomic_functions device_functions device_sync_functions device_types
    device_warp_functions math_constants math_functions vector_functions"""
_REGISTER_PARTS = """addrreg_intf common_intf copy_intf datacopy_intf gather_mask_intf
    histograms_intf intf maskreg_intf membar_intf pack_intf struct_intf utils vec_arange_intf
    vec_binary_intf vec_binary_scalar_intf vec_cmpsel_intf vec_duplicate_intf vec_fused_intf
    vec_reduce_intf vec_ternary_scalar_intf vec_unary_intf vec_vconv_intf"""
_BASIC_FILES = [
    *(f"{folder}kernel_{name}.h" for folder in ("", "basic_api/") for name in _BASIC_NAMES),
    *(f"utils/debug/asc_{name}.h" for name in ("assert", "dump", "printf", "time")),
    *(f"utils/std/{name}.h" for name in ("algorithm", "cmath", "tuple", "type_traits", "utility")),
    *(f"simt_api/{name}.h" for name in _SIMT_NAMES.split()),
    *(f"basic_api/reg_compute/kernel_reg_compute_{name}.h" for name in _REGISTER_PARTS.split()),
]


def _write(root: Path) -> None:
    files = _SINGLE_FILES | {
        f"{family}/{spelling.format(name)}": target
        for family, names in _HEADERS.items()
        for name in names.split()
        for spelling, target in _SPELLINGS.items()
    }
    files = {f"adv_api/{name}": target for name, target in files.items()}
    for name, target in (files | dict.fromkeys(_BASIC_FILES, _KERNEL)).items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#include <{target}>\n")
    # Under tiling/, a family's folder goes by its own name and by that of each header in it.
    links = {"lib": "adv_api"} | {
        f"tiling/{name}": f"../adv_api/{family}"
        for family, names in _HEADERS.items()
        for name in (family, *names.split())
    }
    (root / "tiling").mkdir(exist_ok=True)
    for name, target in links.items():
        (root / name).unlink(missing_ok=True)
        (root / name).symlink_to(target)


def forwarding_folder() -> Path:
    """Return the folder to search for these headers."""
    root = cache_dir() / "forwarding" / digest(_HEADERS, _SPELLINGS, _SINGLE_FILES, _BASIC_FILES)

    def make(mark: Path) -> None:
        _write(root)
        mark.touch()

    return cached(root / "written", make).parent

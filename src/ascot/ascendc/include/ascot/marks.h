// Turns keywords into marks in the preprocessed text, which ascendc/loader/marks.py then rewrites.
#undef __aicore__
#undef __vector__
#undef __cube__
#undef __ubuf__
#undef __mix__
#undef KERNEL_TASK_TYPE_DEFAULT
#undef KERNEL_TASK_TYPE

// clang-format off
#define __aicore__ ascot_device_code @@
#define __vector__ ascot_device_code @@
#define __cube__ ascot_cores @1@
#define __ubuf__ ascot_ub_pointer @@
#define __mix__(cubes, vectors) ascot_cores @cubes, vectors@
#define KERNEL_TASK_TYPE_DEFAULT(type) ascot_task_type @type@
#define KERNEL_TASK_TYPE(key, type) ascot_task_type @type, TILING_KEY_VAR == (key)@
#if __NPU_ARCH__ == 3510
#define __simd_vf__ ascot_vector_function @@
#define __simd_callee__ ascot_device_code @@
#define __simt_vf__ ascot_simt_code @@
#define __simt_callee__ ascot_simt_code @@
#endif
// clang-format on

// The sizes that CANN gives names to.
#pragma once

#include <stdint.h>

namespace AscendC {

inline constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

inline constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4;
inline constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
inline constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;
inline constexpr int32_t DEFAULT_REDUCE_DST_REP_STRIDE = 1;
inline constexpr int32_t MAX_REPEAT_TIMES = 255, MAX_BLOCK_COUNT = 4095, MAX_BLOCK_LEN = 65535;

inline constexpr uint16_t ONE_BLK_SIZE = 32, TWO_BLK_SIZE = 64;
inline constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256, DEFAULT_BLOCK_SIZE = 256;
inline constexpr int32_t ONE_BYTE_BIT_SIZE = 8, B32_BIT_SIZE = 32;
inline constexpr int32_t BLOCK_CUBE = 16, DEFAULT_C0_SIZE = 32, CUBE_MAX_SIZE = 256;
inline constexpr uint8_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
inline constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr uint32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;
inline constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64;
inline constexpr uint32_t HALF_REPEAT_SIZE = 128, FLOAT_REPEAT_SIZE = 64;
inline constexpr uint32_t MAX_REPEAT_HALF_SIZE = 128 * 255, MAX_REPEAT_FLOAT_SIZE = 64 * 255;

inline constexpr uint64_t FULL_MASK = ~0ULL, MASK_PLACEHOLDER = 0, MASK_PLACEHOLDER_LIST[2] = {};
inline constexpr int32_t FULL_MASK_LEN = 128, HALF_MASK_LEN = 64;
inline constexpr uint32_t F32_INF = 0x7F800000, F32_NEG_INF = 0xFF800000, F32_NAN = 0x7FC00000;

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16, K_MAX_DIM = 8;
inline constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4, VDEQ_TENSOR_SIZE = 16;
inline constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;

inline constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
#if __NPU_ARCH__ == 3510
inline constexpr uint32_t TOTAL_UB_SIZE = 248 * 1024, TMP_UB_OFFSET = TOTAL_UB_SIZE;
inline constexpr uint32_t ONE_BLOCK_SIZE = 32;
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
constexpr uint32_t GetRuntimeUBSize() { return TOTAL_UB_SIZE; }
#elif __NPU_ARCH__ == 2002
inline constexpr uint32_t TOTAL_UB_SIZE = 256 * 1024, TMP_UB_OFFSET = TOTAL_UB_SIZE - TMP_UB_SIZE;
#else
inline constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024, TMP_UB_OFFSET = TOTAL_UB_SIZE - TMP_UB_SIZE;
#endif
inline constexpr int32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;

}  // namespace AscendC

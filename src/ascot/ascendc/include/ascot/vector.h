// The vector instructions: the generated ones, and the few forms that are written by hand.
#pragma once

#include <limits>

#include "constants.h"
#include "params.h"
#include "tensors.h"

namespace AscendC {

template <class T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& src1, const LocalTensor<T>& src2, const LocalTensor<T>& src3,
                 const LocalTensor<T>& src4)
      : src1(src1), src2(src2), src3(src3), src4(src4) {}

  LocalTensor<T> src1, src2, src3, src4;

  // A list that takes no part may never have been assigned.
  friend void Put(ascot::Writer& out, const MrgSortSrcList& p) {
    const auto assigned = [&](const LocalTensor<T>& list) {
      return list.GetSize() ? list : p.src1;
    };
    out.Record("MrgSortSrcList", ascot::Dtype<T>(), p.src1, assigned(p.src2), assigned(p.src3),
               assigned(p.src4));
  }
};

}  // namespace AscendC

#include "generated/vector.h"

namespace AscendC {

using BinaryDefaultType = void;
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG;
inline constexpr DivConfig DEFAULT_DIV_CONFIG;
inline constexpr ExpConfig DEFAULT_EXP_CONFIG;
inline constexpr LnConfig DEFAULT_LN_CONFIG;
inline constexpr ReciprocalConfig DEFAULT_RECIPROCAL_CONFIG;
inline constexpr RsqrtConfig DEFAULT_RSQRT_CONFIG;
inline constexpr SqrtConfig DEFAULT_SQRT_CONFIG;
inline constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::DEFAULT;

template <class T>
void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>&, int64_t,
            ASCOT_SITE) {
#if __NPU_ARCH__ == 2002
  ascot::NotModelled(site, "Concat on the ascend310p");
#endif
  concat = src;
}

template <class T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const uint16_t* counts,
             uint32_t* sortedNum, int64_t validBit, int64_t repeatTime, ASCOT_SITE) {
  MrgSort(dst, lists, MrgSort4Info(counts, isExhaustedSuspension, validBit, repeatTime), site);
  if (!isExhaustedSuspension) return;
  uint16_t taken[MRG_SORT_ELEMENT_LEN];
  GetMrgSortResult(taken[0], taken[1], taken[2], taken[3], site);
  for (int i = 0; i < MRG_SORT_ELEMENT_LEN; ++i) sortedNum[i] = taken[i];
}

// CANN's own helpers, which operators call too.
struct AscendCUtils {
  template <class T, bool isSetMask = true>
  static void SetMask(int64_t lanes, ASCOT_SITE) {
    if (isSetMask) SetVectorMask<T>(lanes, site);
  }
  template <class T, bool isSetMask = true>
  static void SetMask(uint64_t high, uint64_t low, ASCOT_SITE) {
    if (isSetMask) SetVectorMask<T>(high, low, site);
  }
  static void ResetMask(ASCOT_SITE) { AscendC::ResetMask(site); }
  static void SetOverflow(uint64_t keepsInfinity, ASCOT_SITE) {
#if __NPU_ARCH__ == 2201
    SetSaturationFlag<SaturationMode::FLOAT>(!keepsInfinity, site);
#endif
  }
  static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * ONE_BYTE_BIT_SIZE; }
  static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
  static constexpr int32_t GetC0Count(int32_t bytes) { return DEFAULT_C0_SIZE / bytes; }
};

// Each limit is a value, or a call that fills a tensor with that value.
template <class T>
struct NumericLimits {
#define ASCOT_LIMIT(Name, standard, half_bits, bfloat16_bits)                                      \
  static constexpr T Name() {                                                                      \
    if constexpr (std::is_class_v<T>) {                                                            \
      return __builtin_bit_cast(T, uint16_t(std::is_same_v<T, half> ? half_bits : bfloat16_bits)); \
    } else {                                                                                       \
      return standard;                                                                             \
    }                                                                                              \
  }                                                                                                \
  static void Name(const LocalTensor<T>& dst, int64_t count, ASCOT_SITE) {                         \
    Duplicate(dst, Name(), count, site);                                                           \
  }
  using Standard = std::numeric_limits<T>;
  ASCOT_LIMIT(Max, Standard::max(), 0x7BFF, 0x7F7F)
  ASCOT_LIMIT(Lowest, Standard::lowest(), 0xFBFF, 0xFF7F)
  ASCOT_LIMIT(Min, Standard::min(), 0x0400, 0x0080)
  ASCOT_LIMIT(Infinity, Standard::infinity(), 0x7C00, 0x7F80)
  ASCOT_LIMIT(NegativeInfinity, -Standard::infinity(), 0xFC00, 0xFF80)
  ASCOT_LIMIT(QuietNaN, Standard::quiet_NaN(), 0x7E00, 0x7FC0)
  ASCOT_LIMIT(SignalingNaN, Standard::signaling_NaN(), 0x7D00, 0x7FA0)
  ASCOT_LIMIT(DeNormMin, Standard::denorm_min(), 1, 1)
#undef ASCOT_LIMIT
};

}  // namespace AscendC

// The compiler's own names for the mask register's instructions.
inline void set_mask_count(ASCOT_SITE) { AscendC::SetMaskCount(site); }
inline void set_mask_norm(ASCOT_SITE) { AscendC::SetMaskNorm(site); }
inline void set_vector_mask(uint64_t high, uint64_t low, ASCOT_SITE) {
  AscendC::SetVectorMask<half>(high, low, site);
}

// Parameter structs. Fields that have 8 or 16 bits in CANN have 32 here, so that a value which the
// chip would cut short is reported.
#pragma once

#include "declared.h"

namespace ascot {

// The `mask` of a repeat form: a lane count, or an array with a bit for each lane.
class Mask {
 public:
  template <class T, std::enable_if_t<std::is_convertible_v<T, uint64_t>, int> = 0>
  Mask(const T& lanes) : words_{static_cast<uint64_t>(lanes)}, bitwise_(false) {}

  template <class T, std::enable_if_t<std::is_convertible_v<const T&, const uint64_t*>, int> = 0>
  Mask(const T& words) : words_{words[0]}, bitwise_(true) {
    if constexpr (std::extent_v<T> != 1) words_[1] = words[1];
  }

  friend void Put(Writer& out, const Mask& mask) {
    mask.bitwise_ ? Put(out, List<uint64_t>{mask.words_, 2}) : Put(out, mask.words_[0]);
  }

 private:
  uint64_t words_[2];
  bool bitwise_;
};

}  // namespace ascot

namespace AscendC {

struct DataCopyParams {
  constexpr DataCopyParams() {}
  constexpr DataCopyParams(uint32_t count, uint32_t len, uint32_t src, uint32_t dst)
      : blockCount(count), blockLen(len), srcStride(src), dstStride(dst) {}

  uint32_t blockCount = 1, blockLen = 0;
  union {
    uint32_t srcStride = 0;
    uint32_t srcGap;
  };
  union {
    uint32_t dstStride = 0;
    uint32_t dstGap;
  };
  ASCOT_RECORD(DataCopyParams, p.blockCount, p.blockLen, p.srcStride, p.dstStride)
};

struct DataCopyExtParams {
#if __NPU_ARCH__ == 3510
  using Stride = int64_t;
#else
  using Stride = uint32_t;
#endif

  constexpr DataCopyExtParams() {}
  constexpr DataCopyExtParams(uint32_t count, uint32_t len, Stride src, Stride dst,
                              uint32_t reserved)
      : blockCount(count), blockLen(len), srcStride(src), dstStride(dst), rsv(reserved) {}

  uint32_t blockCount = 1, blockLen = 0;
  Stride srcStride = 0, dstStride = 0;
  uint32_t rsv = 0;
};

struct DataCopyPadParams {
  constexpr DataCopyPadParams() {}
  constexpr DataCopyPadParams(bool pad, uint32_t left, uint32_t right, uint64_t value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint32_t leftPadding = 0, rightPadding = 0;
  uint64_t paddingValue = 0;
};

template <class T>
struct DataCopyPadExtParams {
  constexpr DataCopyPadExtParams() {}
  constexpr DataCopyPadExtParams(bool pad, uint32_t left, uint32_t right, T value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint32_t leftPadding = 0, rightPadding = 0;
  T paddingValue = 0;
};

// CANN still declares these fields, but no instruction reads them.
struct ReservedRepeatFields {
  uint32_t blockNumber = 8;
  bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;
};

struct UnaryRepeatParams : ReservedRepeatFields {
  constexpr UnaryRepeatParams() {}
  constexpr UnaryRepeatParams(uint32_t dstBlk, uint32_t srcBlk, uint32_t dstRep, uint32_t srcRep,
                              bool = false)
      : dstBlkStride(dstBlk), srcBlkStride(srcBlk), dstRepStride(dstRep), srcRepStride(srcRep) {}

  uint32_t dstBlkStride = 1, srcBlkStride = 1, dstRepStride = 8, srcRepStride = 8;
  ASCOT_RECORD(UnaryRepeatParams, p.dstBlkStride, p.srcBlkStride, p.dstRepStride, p.srcRepStride)
};

struct BinaryRepeatParams : ReservedRepeatFields {
  constexpr BinaryRepeatParams() {}
  constexpr BinaryRepeatParams(uint32_t dstBlk, uint32_t src0Blk, uint32_t src1Blk, uint32_t dstRep,
                               uint32_t src0Rep, uint32_t src1Rep)
      : dstBlkStride(dstBlk),
        src0BlkStride(src0Blk),
        src1BlkStride(src1Blk),
        dstRepStride(dstRep),
        src0RepStride(src0Rep),
        src1RepStride(src1Rep) {}

  uint32_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
  uint32_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
  ASCOT_RECORD(BinaryRepeatParams, p.dstBlkStride, p.src0BlkStride, p.src1BlkStride, p.dstRepStride,
               p.src0RepStride, p.src1RepStride)
};

struct CopyRepeatParams {
  constexpr CopyRepeatParams() {}
  constexpr CopyRepeatParams(uint32_t dst, uint32_t src, uint32_t dstRep, uint32_t srcRep)
      : dstStride(dst), srcStride(src), dstRepeatSize(dstRep), srcRepeatSize(srcRep) {}

  uint32_t dstStride = 0, srcStride = 0, dstRepeatSize = 8, srcRepeatSize = 8;
  ASCOT_RECORD(CopyRepeatParams, p.dstStride, p.srcStride, p.dstRepeatSize, p.srcRepeatSize)
};

struct BrcbRepeatParams {
  constexpr BrcbRepeatParams() {}
  constexpr BrcbRepeatParams(uint32_t dstBlk, uint32_t dstRep)
      : dstBlkStride(dstBlk), dstRepStride(dstRep) {}

  uint32_t dstBlkStride = 1, dstRepStride = 8;
  ASCOT_RECORD(BrcbRepeatParams, p.dstBlkStride, p.dstRepStride)
};

struct MrgSort4Info {
  constexpr MrgSort4Info() {}
  constexpr MrgSort4Info(const uint16_t* lengths, bool suspends, uint32_t valid, uint32_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(suspends),
        validBit(valid),
        repeatTimes(repeats) {}

  uint16_t elementLengths[4] = {};
  bool ifExhaustedSuspension = false;
  uint32_t validBit = 0, repeatTimes = 1;
  ASCOT_RECORD(MrgSort4Info, ascot::List<uint16_t>{p.elementLengths, 4}, p.ifExhaustedSuspension,
               p.validBit, p.repeatTimes)
};

struct VdeqInfo {
  constexpr VdeqInfo() {}
  constexpr VdeqInfo(const float* scales, const int16_t* offsets, const bool* signModes) {
    for (int i = 0; i < 16; ++i) {
      vdeqScale[i] = scales[i], vdeqOffset[i] = offsets[i], vdeqSignMode[i] = signModes[i];
    }
  }

  float vdeqScale[16] = {};
  int16_t vdeqOffset[16] = {};
  bool vdeqSignMode[16] = {};
  ASCOT_RECORD(VdeqInfo, ascot::List<float>{p.vdeqScale, 16},
               ascot::List<int16_t>{p.vdeqOffset, 16}, ascot::List<bool>{p.vdeqSignMode, 16})
};

struct GatherMaskParams {
  constexpr GatherMaskParams() {}
  constexpr GatherMaskParams(uint32_t src0Blk, uint32_t repeats, uint32_t src0Rep, uint32_t src1Rep)
      : src0BlockStride(src0Blk),
        repeatTimes(repeats),
        src0RepeatStride(src0Rep),
        src1RepeatStride(src1Rep) {}

  uint32_t src0BlockStride = 1, repeatTimes = 0, src0RepeatStride = 8, src1RepeatStride = 8;
  ASCOT_RECORD(GatherMaskParams, p.src0BlockStride, p.repeatTimes, p.src0RepeatStride,
               p.src1RepeatStride)
};

}  // namespace AscendC

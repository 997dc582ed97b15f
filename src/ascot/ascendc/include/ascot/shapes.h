// The shape that a tensor may carry. Some library calls and copies read it.
#pragma once

#include "enums.h"

namespace AscendC {

struct ShapeInfo {
  static constexpr uint8_t kMostAxes = 8;

  ShapeInfo() {}
  ShapeInfo(uint8_t axes, const uint32_t* sizes, DataFormat format = DataFormat::ND, ASCOT_SITE)
      : ShapeInfo(axes, sizes, axes, sizes, format, site) {}
  ShapeInfo(uint8_t axes, const uint32_t* sizes, uint8_t originalAxes,
            const uint32_t* originalSizes, DataFormat format, ASCOT_SITE)
      : shapeDim(axes), originalShapeDim(originalAxes), dataFormat(format) {
    if (axes > kMostAxes || originalAxes > kMostAxes) {
      ascot::Fail(site, "invalid-argument", "A ShapeInfo has at most 8 axes.");
    }
    for (int axis = 0; axis < axes; ++axis) shape[axis] = sizes[axis];
    for (int axis = 0; axis < originalAxes; ++axis) originalShape[axis] = originalSizes[axis];
  }

  // These are wider than CANN's, so that the struct has no padding and compares as bytes.
  uint16_t shapeDim = 0, originalShapeDim = 0;
  uint32_t shape[kMostAxes] = {}, originalShape[kMostAxes] = {};
  DataFormat dataFormat = DataFormat::ND;
};

inline uint64_t GetShapeSize(const ShapeInfo& info) {
  uint64_t size = 1;
  for (int axis = 0; axis < info.shapeDim; ++axis) size *= info.shape[axis];
  return size;
}

}  // namespace AscendC

namespace ascot {

// Returns a lasting copy of a shape, so that a tensor needs only a pointer to it.
inline const AscendC::ShapeInfo* Keep(const AscendC::ShapeInfo& shape) {
  struct Kept {
    AscendC::ShapeInfo shape;
    const Kept* older;
  };
  static const Kept* latest = nullptr;
  const Kept* kept = latest;
  while (kept && memcmp(&kept->shape, &shape, sizeof shape)) kept = kept->older;
  return &(kept ? kept : latest = new Kept{shape, latest})->shape;
}

// The part of a tensor that holds its ShapeInfo.
class Shaped {
 public:
  void SetShapeInfo(const AscendC::ShapeInfo& shape) { shape_ = Keep(shape); }
  AscendC::ShapeInfo GetShapeInfo() const { return shape_ ? *shape_ : AscendC::ShapeInfo(); }

 protected:
  void PutShape(Writer& out) const {
    out.Write('S');
    Put(out, List<uint32_t>{shape_->shape, shape_->shapeDim});
    Put(out, List<uint32_t>{shape_->originalShape, shape_->originalShapeDim});
  }

  const AscendC::ShapeInfo* shape_ = nullptr;
};

}  // namespace ascot

// Reads a mask of any integer type and any strides without expanding it.
#pragma once

#include "native/cursor.h"

namespace ascot::ASCOT_ISA {

// A stretch of a mask: one byte an element, or, where bytes is null, one value for all.
struct MaskRun {
  int64_t length;
  const uint8_t* bytes;
  bool value;
};

// Whether the mask is read as stretches of one value.
inline bool is_row_mask(const Operand& mask) {
  constexpr int64_t SHORTEST_ROW = 32;
  return mask.strides[0] == 0 && mask.shape[0] >= SHORTEST_ROW;
}

class MaskReader {
 public:
  MaskReader(const Operand& mask, int64_t element) : mask_(mask), cursor_(mask, element) {}

  // The next 1 to `limit` elements. The bytes last until the next call.
  MaskRun next(int64_t limit) {
    if (!is_row_mask(mask_) && mask_.itemsize == 1 && mask_.strides[0] == 1 &&
        cursor_.run() >= least(limit, SHORTEST_DIRECT_RUN)) {
      const MaskRun run = {least(limit, cursor_.run()), cursor_.address(), false};
      cursor_.advance(run.length);
      return run;
    }
    return with_width(mask_.itemsize, [&](auto width) {
      using M = decltype(width);
      return is_row_mask(mask_) ? equal_rows<M>(limit) : gather<M>(least(limit, BUFFER_BYTES));
    });
  }

 private:
  static constexpr int64_t BUFFER_BYTES = 4096;
  static constexpr int64_t SHORTEST_DIRECT_RUN = 1024;
  static constexpr int SPLAT_BYTES = 32;

  template <class M>
  MaskRun equal_rows(int64_t limit) {
    MaskRun run = {0, nullptr, load<M>(cursor_.address()) != 0};
    do {
      const int64_t length = least(limit - run.length, cursor_.run());
      cursor_.advance(length);
      run.length += length;
    } while (run.length < limit && (load<M>(cursor_.address()) != 0) == run.value);
    return run;
  }

  template <class M>
  MaskRun gather(int64_t length) {
    const int64_t stride = mask_.strides[0];
    for (int64_t done = 0; done < length;) {
      const int64_t count = least(length - done, cursor_.run());
      const uint8_t* __restrict from = cursor_.address();
      uint8_t* __restrict to = buffer_ + done;
      if (stride == 0) {
        memset(to, load<M>(from) != 0, SPLAT_BYTES);
      } else if (stride == sizeof(M)) {
        for (int64_t i = 0; i < count; ++i) to[i] = load<M>(from + i * sizeof(M)) != 0;
      } else {
        for (int64_t i = 0; i < count; ++i) to[i] = load<M>(from + i * stride) != 0;
      }
      cursor_.advance(count);
      done += count;
    }
    return {length, buffer_, false};
  }

  const Operand& mask_;
  Cursor cursor_;
  alignas(LINE_BYTES) uint8_t buffer_[BUFFER_BYTES + SPLAT_BYTES];
};

ASCOT_INLINE int64_t count_set(const uint8_t* mask, int64_t length) {
  constexpr int AHEAD_BYTES = 2048;
  int64_t count = 0, i = 0;
  for (; i + BLOCK <= length; i += BLOCK) {
    __builtin_prefetch(mask + i + AHEAD_BYTES);
    count += count_bits(mask_bits(mask + i));
  }
  for (; i < length; ++i) count += mask[i] != 0;
  return count;
}

inline int64_t count_selected(const Operand& mask, int64_t begin, int64_t end) {
  MaskReader reader(mask, begin);
  int64_t count = 0;
  while (begin < end) {
    const MaskRun run = reader.next(end - begin);
    count += run.bytes ? count_set(run.bytes, run.length) : run.value * run.length;
    begin += run.length;
  }
  return count;
}

// Calls visit(x, run, out) for each stretch of [begin, end) that is contiguous in all three.
template <class Visit>
ASCOT_INLINE void walk_masked(const Operand& x, const Operand& mask, const Operand& out,
                              int64_t begin, int64_t end, Visit visit) {
  Cursor from(x, begin), to(out, begin);
  MaskReader reader(mask, begin);
  while (begin < end) {
    const MaskRun run = reader.next(least(end - begin, least(from.run(), to.run())));
    visit(from.address(), run, to.address());
    from.advance(run.length);
    to.advance(run.length);
    begin += run.length;
  }
}

}  // namespace ascot::ASCOT_ISA

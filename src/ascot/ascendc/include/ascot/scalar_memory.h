// The data cache, the accesses that pass it by, and atomic updates of GM.
#pragma once

#include "generated/memory_atomics.h"
#include "tensors.h"

namespace ascot {

template <class T>
AscendC::GlobalTensor<std::remove_cv_t<T>> TensorAt(T* address) {
  AscendC::GlobalTensor<std::remove_cv_t<T>> tensor;
  tensor.SetGlobalBuffer(const_cast<std::remove_cv_t<T>*>(address));
  return tensor;
}

}  // namespace ascot

namespace AscendC {

template <class T, CacheLine lines, DcciDst memory = DcciDst::CACHELINE_OUT,
          template <class> class Tensor>
void DataCacheCleanAndInvalid(const Tensor<T>& dst, ASCOT_SITE) {
  if constexpr (lines == CacheLine::ENTIRE_DATA_CACHE) {
    ascot::Call(site, "DataCacheCleanAndInvalid", lines, memory);
  } else {
    ascot::Call(site, "DataCacheCleanAndInvalid", lines, memory,
                dst.template ReinterpretCast<uint8_t>());
  }
}

template <MemDsbT memory>
void DataSyncBarrier(ASCOT_SITE) {
  ascot::Call(site, "DataSyncBarrier", memory);
}

// It only keeps the compiler from moving code, and orders no pipe.
inline void Barrier() {}

template <class T>
T ReadGmByPassDCache(T* address, ASCOT_SITE) {
  return *ascot::Call(site, "ReadGmByPassDCache", ascot::TensorAt(address));
}

template <class T>
void WriteGmByPassDCache(T* address, ascot::As<T> value, ASCOT_SITE) {
  ascot::Call(site, "WriteGmByPassDCache", ascot::TensorAt(address), value);
}

#define ASCOT_ATOMIC_MODE(Name)                  \
  template <class T>                             \
  void Name(ASCOT_SITE) {                        \
    ascot::Call(site, #Name, ascot::Dtype<T>()); \
  }
ASCOT_ATOMIC_MODE(SetAtomicAdd)
ASCOT_ATOMIC_MODE(SetAtomicMax)
ASCOT_ATOMIC_MODE(SetAtomicMin)
ASCOT_ATOMIC_MODE(SetAtomicType)
#undef ASCOT_ATOMIC_MODE

inline void SetAtomicNone(ASCOT_SITE) { ascot::Call(site, "SetAtomicNone"); }
inline void DisableDmaAtomic(ASCOT_SITE) { SetAtomicNone(site); }

template <AtomicDtype type, AtomicOp op>
void SetStoreAtomicConfig(ASCOT_SITE) {
  ascot::Call(site, "SetStoreAtomicConfig", type, op);
}

inline void GetStoreAtomicConfig(uint16_t& type, uint16_t& op, ASCOT_SITE) {
  const int64_t* config = ascot::Call(site, "GetStoreAtomicConfig");
  type = config[0], op = config[1];
}

#define ASCOT_ATOMIC(Name)                                                               \
  template <class T>                                                                     \
  T Name(T* address, ascot::As<T> value, ASCOT_SITE) {                                   \
    return ascot::Result<T>(*ascot::Call(site, #Name, ascot::TensorAt(address), value)); \
  }
ASCOT_ATOMIC(AtomicAdd)
ASCOT_ATOMIC(AtomicMax)
ASCOT_ATOMIC(AtomicMin)
ASCOT_ATOMIC(AtomicExch)
#undef ASCOT_ATOMIC

template <class T>
T AtomicCas(T* address, ascot::As<T> expected, ascot::As<T> value, ASCOT_SITE) {
  return *ascot::Call(site, "AtomicCas", ascot::TensorAt(address), expected, value);
}

}  // namespace AscendC

// The compiler's own form of the flush.
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

inline void dcci(const volatile void* address, int64_t lines, int64_t memory = CACHELINE_OUT,
                 ASCOT_SITE) {
  const auto tensor = ascot::TensorAt(static_cast<const volatile uint8_t*>(address));
  ascot::Call(site, "DataCacheCleanAndInvalid", lines, memory, tensor);
}

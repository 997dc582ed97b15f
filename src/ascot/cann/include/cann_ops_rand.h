// CANN's random-number calls. They run ascot's StatelessRandomUniformV2 on a simulated Ascend 950.
#pragma once

// A program that builds this library itself has its own header.
#if __has_include_next(<cann_ops_rand.h>)
#include_next <cann_ops_rand.h>
#else

#include "acl/acl.h"
#include "ascot/host.h"

enum aclrandStatus_t {
  ACLRAND_STATUS_SUCCESS = 0,
  ACLRAND_STATUS_VERSION_MISMATCH = 100,
  ACLRAND_STATUS_NOT_INITIALIZED,
  ACLRAND_STATUS_ALLOCATION_FAILED,
  ACLRAND_STATUS_TYPE_ERROR,
  ACLRAND_STATUS_OUT_OF_RANGE,
  ACLRAND_STATUS_LENGTH_NOT_MULTIPLE,
  ACLRAND_STATUS_DOUBLE_PRECISION_REQUIRED,
  ACLRAND_STATUS_LAUNCH_FAILURE = 201,
  ACLRAND_STATUS_PREEXISTING_FAILURE,
  ACLRAND_STATUS_INITIALIZATION_FAILED,
  ACLRAND_STATUS_ARCH_MISMATCH,
  ACLRAND_STATUS_INTERNAL_ERROR = 999,
  ACLRAND_STATUS_NOT_IMPLEMENTED,
};

// As in CANN, only the default and Philox can generate.
enum aclrandRngType_t {
  ACLRAND_RNG_PSEUDO_DEFAULT,
  ACLRAND_RNG_PSEUDO_XORWOW,
  ACLRAND_RNG_PSEUDO_MRG32K3A,
  ACLRAND_RNG_PSEUDO_MTGP32,
  ACLRAND_RNG_PSEUDO_PHILOX4_32_10,
  ACLRAND_RNG_PSEUDO_MT19937,
};

// Fills `n` elements of host memory with values in [0, 1), and waits for them.
inline aclError _aclrandStatelessRandomUniformV2(uint64_t seed, uint64_t offset, int32_t alg,
                                                 void* output, uint64_t n, aclDataType dtype,
                                                 aclrtStream = nullptr) {
  return ascot::Host("aclrandFill", seed, offset, alg, output, n, dtype);
}

// The specification writes the dtype as a number.
inline aclError _aclrandStatelessRandomUniformV2(uint64_t seed, uint64_t offset, int32_t alg,
                                                 void* output, uint64_t n, int dtype,
                                                 aclrtStream = nullptr) {
  return ascot::Host("aclrandFill", seed, offset, alg, output, n, dtype);
}

struct aclrandGenerator_st {
  aclrandRngType_t type;
  uint64_t seed, offset;
};
using aclrandGenerator_t = aclrandGenerator_st*;

inline aclrandStatus_t aclrandGetVersion(size_t* version) {
  if (!version) return ACLRAND_STATUS_INTERNAL_ERROR;
  *version = 10000;
  return ACLRAND_STATUS_SUCCESS;
}

inline aclrandStatus_t aclrandCreateGenerator(aclrandGenerator_t* generator,
                                              aclrandRngType_t type) {
  if (!generator) return ACLRAND_STATUS_ALLOCATION_FAILED;
  *generator = new aclrandGenerator_st{type, 0, 0};
  return ACLRAND_STATUS_SUCCESS;
}

inline aclrandStatus_t aclrandSetGeneratorStream(aclrandGenerator_t generator, aclrtStream) {
  return generator ? ACLRAND_STATUS_SUCCESS : ACLRAND_STATUS_NOT_INITIALIZED;
}

inline aclrandStatus_t aclrandSetGeneratorSeed(aclrandGenerator_t generator, uint64_t seed) {
  if (!generator) return ACLRAND_STATUS_NOT_INITIALIZED;
  generator->seed = seed;
  return ACLRAND_STATUS_SUCCESS;
}

inline aclrandStatus_t aclrandSetGeneratorOffset(aclrandGenerator_t generator, size_t offset) {
  if (!generator) return ACLRAND_STATUS_NOT_INITIALIZED;
  generator->offset = offset;
  return ACLRAND_STATUS_SUCCESS;
}

// This moves the offset on by ceil(n / 4). CANN's leaves it, and so repeats itself.
inline aclrandStatus_t aclrandGenerateUniform(aclrandGenerator_t generator, float* output,
                                              size_t n) {
  if (!generator) return ACLRAND_STATUS_INTERNAL_ERROR;
  if (generator->type != ACLRAND_RNG_PSEUDO_DEFAULT &&
      generator->type != ACLRAND_RNG_PSEUDO_PHILOX4_32_10) {
    return ACLRAND_STATUS_TYPE_ERROR;
  }
  const aclError status =
      _aclrandStatelessRandomUniformV2(generator->seed, generator->offset, 1, output, n, ACL_FLOAT);
  if (!status) generator->offset += (n + 3) / 4;
  return static_cast<aclrandStatus_t>(status);
}

inline aclrandStatus_t aclrandDestroyGenerator(aclrandGenerator_t generator) {
  if (!generator) return ACLRAND_STATUS_NOT_INITIALIZED;
  delete generator;
  return ACLRAND_STATUS_SUCCESS;
}

#endif

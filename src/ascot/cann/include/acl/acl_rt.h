// ACL's devices, contexts, streams, events and memory.
#pragma once

#include "acl_base.h"

// clang-format off
enum aclrtMemMallocPolicy {
  ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY,
  ACL_MEM_MALLOC_HUGE_FIRST_P2P, ACL_MEM_MALLOC_HUGE_ONLY_P2P, ACL_MEM_MALLOC_NORMAL_ONLY_P2P,
  ACL_MEM_MALLOC_HUGE1G_ONLY, ACL_MEM_MALLOC_HUGE1G_ONLY_P2P,
  ACL_MEM_TYPE_LOW_BAND_WIDTH = 0x100, ACL_MEM_TYPE_HIGH_BAND_WIDTH = 0x1000
};
enum aclrtMemcpyKind {
  ACL_MEMCPY_HOST_TO_HOST, ACL_MEMCPY_HOST_TO_DEVICE, ACL_MEMCPY_DEVICE_TO_HOST,
  ACL_MEMCPY_DEVICE_TO_DEVICE, ACL_MEMCPY_DEFAULT, ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE,
  ACL_MEMCPY_INNER_DEVICE_TO_DEVICE, ACL_MEMCPY_INTER_DEVICE_TO_DEVICE
};
enum aclrtMemAttr {
  ACL_DDR_MEM, ACL_HBM_MEM, ACL_DDR_MEM_HUGE, ACL_DDR_MEM_NORMAL, ACL_HBM_MEM_HUGE,
  ACL_HBM_MEM_NORMAL
};
enum aclrtRunMode { ACL_DEVICE, ACL_HOST };
enum aclrtLastErrLevel { ACL_RT_THREAD_LEVEL };
enum aclrtStreamStatus { ACL_STREAM_STATUS_COMPLETE, ACL_STREAM_STATUS_NOT_READY };
enum aclrtEventRecordedStatus {
  ACL_EVENT_RECORDED_STATUS_NOT_READY, ACL_EVENT_RECORDED_STATUS_COMPLETE
};
enum aclrtDevAttr {
  ACL_DEV_ATTR_AICORE_CORE_NUM = 101, ACL_DEV_ATTR_CUBE_CORE_NUM,
  ACL_DEV_ATTR_VECTOR_CORE_NUM = 201
};
enum aclrtDevResLimitType { ACL_RT_DEV_RES_CUBE_CORE, ACL_RT_DEV_RES_VECTOR_CORE };

constexpr uint32_t ACL_EVENT_SYNC = 1, ACL_EVENT_CAPTURE_STREAM_PROGRESS = 2,
    ACL_EVENT_TIME_LINE = 8, ACL_STREAM_FAST_LAUNCH = 1, ACL_STREAM_FAST_SYNC = 2;

ASCOT_ACL(aclrtSetDevice, (int32_t device), device)
ASCOT_ACL(aclrtResetDevice, (int32_t device), device)
ASCOT_ACL(aclrtResetDeviceForce, (int32_t device), device)
ASCOT_ACL(aclrtGetDevice, (int32_t* device), device)
ASCOT_ACL(aclrtGetDeviceCount, (uint32_t* count), count)
ASCOT_ACL(aclrtGetRunMode, (aclrtRunMode* mode), mode)
ASCOT_ACL(aclrtGetDeviceInfo, (uint32_t device, aclrtDevAttr what, int64_t* value),
          device, what, value)
ASCOT_ACL(aclrtGetResInCurrentThread, (aclrtDevResLimitType what, uint32_t* value), what, value)
ASCOT_ACL(aclrtSynchronizeDevice, ())

ASCOT_ACL(aclrtCreateContext, (aclrtContext* context, int32_t device), context, device)
ASCOT_ACL(aclrtDestroyContext, (aclrtContext context), context)
ASCOT_ACL(aclrtSetCurrentContext, (aclrtContext context), context)
ASCOT_ACL(aclrtGetCurrentContext, (aclrtContext* context), context)

ASCOT_ACL(aclrtCreateStream, (aclrtStream* stream), stream)
ASCOT_ACL(aclrtDestroyStream, (aclrtStream stream), stream)
ASCOT_ACL(aclrtSynchronizeStream, (aclrtStream stream), stream)
ASCOT_ACL(aclrtStreamQuery, (aclrtStream stream, aclrtStreamStatus* status), stream, status)
ASCOT_ACL(aclrtStreamWaitEvent, (aclrtStream stream, aclrtEvent event), stream, event)

ASCOT_ACL(aclrtCreateEvent, (aclrtEvent* event), event)
ASCOT_ACL(aclrtDestroyEvent, (aclrtEvent event), event)
ASCOT_ACL(aclrtRecordEvent, (aclrtEvent event, aclrtStream stream), event, stream)
ASCOT_ACL(aclrtResetEvent, (aclrtEvent event, aclrtStream stream), event, stream)
ASCOT_ACL(aclrtSynchronizeEvent, (aclrtEvent event), event)
ASCOT_ACL(aclrtQueryEventStatus, (aclrtEvent event, aclrtEventRecordedStatus* status),
          event, status)
ASCOT_ACL(aclrtEventElapsedTime, (float* milliseconds, aclrtEvent start, aclrtEvent end),
          milliseconds, start, end)

ASCOT_ACL(aclrtMalloc, (void** pointer, size_t size, aclrtMemMallocPolicy), pointer, size)
ASCOT_ACL(aclrtMallocHost, (void** pointer, size_t size), pointer, size)
ASCOT_ACL(aclrtFree, (void* pointer), pointer)
ASCOT_ACL(aclrtFreeHost, (void* pointer), pointer)
ASCOT_ACL(aclrtGetMemInfo, (aclrtMemAttr, size_t* unused, size_t* total), unused, total)
ASCOT_ACL(aclrtMemset, (void* to, size_t room, int32_t value, size_t size), to, room, value, size)
ASCOT_ACL(aclrtMemsetAsync, (void* to, size_t room, int32_t value, size_t size, aclrtStream stream),
          to, room, value, size, stream)
ASCOT_ACL(aclrtMemcpy, (void* to, size_t room, const void* from, size_t size, aclrtMemcpyKind kind),
          to, room, from, size, kind)
ASCOT_ACL(aclrtMemcpyAsync, (void* to, size_t room, const void* from, size_t size,
                             aclrtMemcpyKind kind, aclrtStream stream),
          to, room, from, size, kind, stream)
ASCOT_ACL(aclrtMemcpy2d, (void* to, size_t to_pitch, const void* from, size_t from_pitch,
                          size_t width, size_t height, aclrtMemcpyKind kind),
          to, to_pitch, from, from_pitch, width, height, kind)
// clang-format on

// These add options that change nothing on a simulator.
inline aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy policy) {
  return aclrtMalloc(pointer, size, policy);
}
inline aclError aclrtMallocCached(void** pointer, size_t size, aclrtMemMallocPolicy policy) {
  return aclrtMalloc(pointer, size, policy);
}
inline aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) {
  return aclrtCreateStream(stream);
}
inline aclError aclrtDestroyStreamForce(aclrtStream stream) { return aclrtDestroyStream(stream); }
inline aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) {
  return aclrtSynchronizeStream(stream);
}
inline aclError aclrtSynchronizeDeviceWithTimeout(int32_t) { return aclrtSynchronizeDevice(); }
inline aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t) {
  return aclrtSynchronizeEvent(event);
}
inline aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) {
  return aclrtCreateEvent(event);
}
inline aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) {
  return aclrtCreateEvent(event);
}

// A kernel's fault ends the program, so none is ever left to ask about.
inline aclError aclrtGetLastError(aclrtLastErrLevel) { return ACL_SUCCESS; }
inline aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return ACL_SUCCESS; }

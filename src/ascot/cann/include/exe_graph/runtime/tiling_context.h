// What a tiling function is given, and where it leaves its results.
#pragma once

#include <cstring>

#include "../../platform/platform_infos_def.h"
#include "extended_kernel_context.h"
#include "stride.h"

namespace gert {

class TilingData {
 public:
  TilingData(void* data, size_t capacity) : data_(static_cast<char*>(data)), capacity_(capacity) {}

  size_t GetCapacity() const { return capacity_; }
  size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t size) { size_ = size; }
  void* GetData() { return data_; }
  const void* GetData() const { return data_; }

  void* Expand(size_t bytes) {
    if (size_ + bytes > capacity_) return nullptr;
    size_ += bytes;
    return data_ + size_ - bytes;
  }

  template <class T>
  ge::graphStatus Append(const T* values, size_t count) {
    void* end = Expand(count * sizeof(T));
    if (end) memcpy(end, values, count * sizeof(T));
    return end ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
  }

  template <class T>
  ge::graphStatus Append(const T& value) {
    return Append(&value, 1);
  }

 private:
  char* data_;
  size_t capacity_, size_ = 0;
};

class TilingParseContext : public ExtendedKernelContext {
 public:
  TilingParseContext(const ComputeNodeInfo& call, fe::PlatFormInfos* platform, void* compile_info)
      : ExtendedKernelContext(call), platform_(platform), compile_info_(compile_info) {}

  fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }
  const char* GetCompiledJson() const { return "{}"; }
  template <class T>
  T* GetCompiledInfo() {
    return static_cast<T*>(compile_info_);
  }

 private:
  fe::PlatFormInfos* platform_;
  void* compile_info_;
};

// Defines SetName and GetName over a member.
#define ASCOT_RESULT(Type, Name, member)  \
  ge::graphStatus Set##Name(Type value) { \
    member = value;                       \
    return ge::GRAPH_SUCCESS;             \
  }                                       \
  Type Get##Name() const { return member; }

// Every tensor reaches the kernel contiguous, so none is a view.
#define ASCOT_NO_VIEW(Which, ...)                                         \
  bool Which##IsView(__VA_ARGS__) const { return false; }                 \
  const Stride* Get##Which##Stride(__VA_ARGS__) const { return nullptr; } \
  int64_t Get##Which##Offset(__VA_ARGS__) const { return -1; }

class TilingContext : public ExtendedKernelContext {
  static const StorageShape* ShapeOf(const Tensor* tensor) {
    return tensor ? &tensor->GetShape() : nullptr;
  }

 public:
  static constexpr size_t kMaxWorkspaces = 16;

  TilingContext(const ComputeNodeInfo& call, fe::PlatFormInfos* platform, const void* compile_info,
                TilingData data)
      : ExtendedKernelContext(call),
        platform_(platform),
        compile_info_(compile_info),
        data_(data) {}

  ASCOT_INPUT_GETTERS(Shape, ShapeOf)
  const StorageShape* GetOutputShape(size_t index) const { return ShapeOf(node.outputs.At(index)); }

  ASCOT_NO_VIEW(Input, size_t)
  ASCOT_NO_VIEW(RequiredInput, size_t)
  ASCOT_NO_VIEW(OptionalInput, size_t)
  ASCOT_NO_VIEW(DynamicInput, size_t, size_t)
  ASCOT_NO_VIEW(Output, size_t)

  fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }
  int32_t GetDeterministic() const { return 0; }
  int32_t GetDeterministicLevel() const { return 0; }
  template <class T = void>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(compile_info_);
  }

  ASCOT_RESULT(uint64_t, TilingKey, key_)
  ASCOT_RESULT(uint32_t, BlockDim, blocks_)
  ASCOT_RESULT(uint32_t, SimdNumBlocks, blocks_)
  ASCOT_RESULT(uint32_t, ScheduleMode, schedule_mode_)
  ASCOT_RESULT(int32_t, TilingCond, condition_)
  ASCOT_RESULT(uint32_t, LocalMemorySize, local_bytes_)
  ASCOT_RESULT(uint32_t, DynUBufSize, local_bytes_)
  ASCOT_RESULT(bool, NeedAtomic, atomic_)
  bool NeedAtomic() const { return atomic_; }

  TilingData* GetRawTilingData() { return &data_; }

  template <class T>
  T* GetTilingData() {
    if (sizeof(T) > data_.GetCapacity()) return nullptr;
    data_.SetDataSize(sizeof(T));
    data_type = __PRETTY_FUNCTION__;
    return static_cast<T*>(data_.GetData());
  }

  size_t GetWorkspaceNum() const { return workspace_count_; }
  size_t* GetWorkspaceSizes(size_t count) {
    if (count > kMaxWorkspaces) return nullptr;
    workspace_count_ = count;
    return workspaces_;
  }

  // This holds "T = " and the name of the tiling data's struct.
  const char* data_type = "";

 private:
  fe::PlatFormInfos* platform_;
  const void* compile_info_;
  TilingData data_;
  uint64_t key_ = 0;
  uint32_t blocks_ = 0, schedule_mode_ = 0, local_bytes_ = 0;
  int32_t condition_ = 0;
  bool atomic_ = false;
  size_t workspace_count_ = 0, workspaces_[kMaxWorkspaces] = {};
};

#undef ASCOT_RESULT

}  // namespace gert

#pragma once
#include "exe_graph/runtime/shape.h"
#include "graph/types.h"

namespace fe {
struct PlatFormInfos {
  uint32_t vector_cores = 0;
  uint64_t ub_bytes = 0;
};
}  // namespace fe

#pragma GCC visibility push(default)
namespace ascend_model {
/// One call of an operator, as its host side sees and fills it.
struct Node;
}  // namespace ascend_model

// What is asked for by an index that does not exist is null.
namespace gert {

struct Tensor : StorageShape {
  ge::DataType GetDataType() const { return type; }
  ge::Format GetStorageFormat() const { return ge::FORMAT_ND; }
  ge::Format GetOriginFormat() const { return ge::FORMAT_ND; }
  ge::DataType type = ge::DT_UNDEFINED;
};
using CompileTimeTensorDesc = Tensor;

struct ContinuousVector {
  size_t GetSize() const { return size; }
  const void* GetData() const { return data; }
  const void* data = nullptr;
  size_t size = 0;
};

template <typename T>
struct TypedContinuousVector : ContinuousVector {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): as in the vendor's interface
  const T* GetData() const { return static_cast<const T*>(data); }
};

struct RuntimeAttrs {
  template <typename T>
  const T* GetAttrPointer(size_t index) const {
    return index < count ? static_cast<const T*>(values[index]) : nullptr;
  }
  const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
  }
  size_t GetAttrNum() const { return count; }

  const void* const* values = nullptr;
  size_t count = 0;
};

class TilingData {
 public:
  void* GetData() { return data_; }
  size_t GetCapacity() const { return sizeof(data_); }
  size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t size) { size_ = size; }

 private:
  alignas(16) uint8_t data_[32768] = {};
  size_t size_ = 0;
};

class ExtendedKernelContext {
 public:
  explicit ExtendedKernelContext(ascend_model::Node& node) : node_(&node) {}
  const char* GetNodeName() const;
  size_t GetComputeNodeInputNum() const;
  size_t GetComputeNodeOutputNum() const;
  const Tensor* GetInputDesc(size_t index) const;
  const Tensor* GetOutputDesc(size_t index) const;
  const Tensor* GetInputTensor(size_t index) const { return GetInputDesc(index); }
  const char* GetNodeType() const { return GetNodeName(); }
  const RuntimeAttrs* GetAttrs() const;

 protected:
  void* compile_info() const;

  ascend_model::Node* node_;
};

struct InferShapeContext : ExtendedKernelContext {
  using ExtendedKernelContext::ExtendedKernelContext;
  const Shape* GetInputShape(size_t index) const;
  Shape* GetOutputShape(size_t index);
};

struct InferDataTypeContext : ExtendedKernelContext {
  using ExtendedKernelContext::ExtendedKernelContext;
  ge::DataType GetInputDataType(size_t index) const;
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType type);
};

struct TilingParseContext : ExtendedKernelContext {
  using ExtendedKernelContext::ExtendedKernelContext;
  fe::PlatFormInfos* GetPlatformInfo() const;
  template <typename T>
  T* GetCompiledInfo() const {
    return static_cast<T*>(compile_info());
  }
};

struct TilingContext : ExtendedKernelContext {
  using ExtendedKernelContext::ExtendedKernelContext;
  const StorageShape* GetInputShape(size_t index) const { return GetInputDesc(index); }
  const StorageShape* GetOutputShape(size_t index) const { return GetOutputDesc(index); }
  fe::PlatFormInfos* GetPlatformInfo() const;
  template <typename T = void>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(compile_info());
  }

  ge::graphStatus SetBlockDim(uint32_t blocks);
  ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
  uint32_t GetBlockDim() const;
  ge::graphStatus SetTilingKey(uint64_t key);
  /// It orders launches of several streams, and the model has one.
  ge::graphStatus SetScheduleMode(uint32_t /*mode*/) { return ge::GRAPH_SUCCESS; }
  size_t* GetWorkspaceSizes(size_t count);

  TilingData* GetRawTilingData();
  template <typename T>
  T* GetTilingData() {
    TilingData* raw = GetRawTilingData();
    if (sizeof(T) > raw->GetCapacity()) return nullptr;
    raw->SetDataSize(sizeof(T));
    return static_cast<T*>(raw->GetData());
  }
};

}  // namespace gert
#pragma GCC visibility pop

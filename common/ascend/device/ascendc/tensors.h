#pragma once
#include "model.h"

namespace ascend_model {

/// What `tensor(index)` gives, so that the model sees it read or written.
template <typename Tensor, typename T>
struct Element {
  operator T() const { return tensor.GetValue(index, site); }
  Element& operator=(T value) {
    tensor.SetValue(index, value, site);
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies the value, and not the place
  Element& operator=(const Element& other) { return *this = static_cast<T>(other); }

  Tensor tensor;
  int64_t index;
  Site site;
};

}  // namespace ascend_model

namespace AscendC {

template <typename T>
class GlobalTensor {
 public:
  void SetGlobalBuffer(T* address, uint64_t count = 0) {
    address_ = address;
    count_ = count;
  }
  T* GetPhyAddr(uint64_t offset = 0) const { return address_ + offset; }
  uint64_t GetSize() const { return count_; }

  GlobalTensor operator[](int64_t offset) const {
    GlobalTensor view;
    view.SetGlobalBuffer(address_ + offset, count_ - offset);
    return view;
  }

  T GetValue(int64_t index, ASCEND_CALLER) const {
    std::remove_const_t<T> value;
    ascend_model::enter("GlobalTensor::GetValue", site);
    ascend_model::get_global(address_ + index, sizeof(T), &value);
    return value;
  }
  void SetValue(int64_t index, T value, ASCEND_CALLER) const {
    ascend_model::enter("GlobalTensor::SetValue", site);
    ascend_model::set_global(address_ + index, sizeof(T), &value);
  }
  ascend_model::Element<GlobalTensor, T> operator()(int64_t index, ASCEND_CALLER) const {
    return {*this, index, site};
  }

 private:
  T* address_ = nullptr;
  uint64_t count_ = 0;
};

template <typename T>
struct LocalTensor {
  LocalTensor() = default;
  explicit LocalTensor(const ascend_model::Local& untyped) : view(untyped) {
    view.type = ascend_model::kType<T>;
    view.width = sizeof(T);
  }

  uint32_t GetSize() const { return view.bytes / sizeof(T); }
  void SetSize(uint32_t count) { view.bytes = count * sizeof(T); }
  /// An address in the UB, which is no pointer on the host.
  uint64_t GetPhyAddr(int64_t offset = 0, ASCEND_CALLER) const {
    ascend_model::enter("GetPhyAddr", site);
    return ascend_model::address_of((*this)[offset].view);
  }

  LocalTensor operator[](int64_t offset) const {
    LocalTensor rest = *this;
    rest.view.offset += offset * view.width;
    rest.view.bytes -= offset * view.width;
    return rest;
  }
  template <typename U>
  LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(view);
  }

  T GetValue(int64_t index, ASCEND_CALLER) const {
    T value;
    ascend_model::enter("GetValue", site);
    ascend_model::get_local(view, index, &value);
    return value;
  }
  void SetValue(int64_t index, T value, ASCEND_CALLER) const {
    ascend_model::enter("SetValue", site);
    ascend_model::set_local(view, index, &value);
  }
  ascend_model::Element<LocalTensor, T> operator()(int64_t index, ASCEND_CALLER) const {
    return {*this, index, site};
  }

  ascend_model::Local view;
};

}  // namespace AscendC

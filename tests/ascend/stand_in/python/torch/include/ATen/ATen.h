#pragma once
#include <cstdint>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "host_launch.h"

// As much of ATen as a generated host file uses, with tensors in the host model's global memory.
#define TORCH_CHECK(condition, message) \
  if (!(condition)) throw std::runtime_error(message)

namespace at {

/// In the order of DTYPES in torch/__init__.py.
enum class ScalarType { Float, Half, BFloat16, Long, Bool };

inline int64_t elementSize(ScalarType type) {
  constexpr int64_t kSizes[] = {4, 2, 2, 8, 1};
  return kSizes[static_cast<int>(type)];
}

struct TensorOptions {
  ScalarType type;
  TensorOptions dtype(ScalarType other) const { return {other}; }
};

struct IntArrayRef {
  std::vector<int64_t> values;
  std::vector<int64_t> vec() const { return values; }
};

struct Tensor {
  ScalarType type;
  std::vector<int64_t> shape;
  void* data;

  ScalarType scalar_type() const { return type; }
  int device() const { return 0; }
  TensorOptions options() const { return {type}; }
  IntArrayRef sizes() const { return {shape}; }
  int64_t numel() const { return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies()); }
  Tensor contiguous() const { return *this; }
  void* data_ptr() const { return data; }
};

inline Tensor stand_in_tensor(const std::vector<int64_t>& shape, ScalarType type, const void* contents) {
  Tensor tensor{type, shape, nullptr};
  tensor.data = ascend_model::global_memory("a tensor", tensor.numel() * elementSize(type), contents);
  return tensor;
}

inline Tensor empty(const std::vector<int64_t>& shape, TensorOptions options) {
  return stand_in_tensor(shape, options.type, nullptr);
}

}  // namespace at

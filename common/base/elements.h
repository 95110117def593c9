#pragma once
// A tensor's elements as doubles, a block at a time. A whole copy is up to eight times the tensor's size, and
// faulting in its pages costs more than the work on them.
#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "base/tensor.h"

namespace opsmith {

inline constexpr std::size_t kElementsPerBlock = 1024;

/// Equal, or both NaN.
[[nodiscard]] inline bool same_value(double left, double right) {
  return left == right || (std::isnan(left) && std::isnan(right));
}

/// Calls `element(index)` in order, and converts what it returns as make_tensor does.
template <typename Element>
[[nodiscard]] Tensor generate_tensor(const TensorType& type, Element element) {
  Tensor tensor = zeros(type);
  const auto count = static_cast<std::size_t>(element_count(type.shape));
  std::array<double, kElementsPerBlock> block{};
  for (std::size_t first = 0; first < count; first += kElementsPerBlock) {
    const std::size_t size = std::min(kElementsPerBlock, count - first);
    for (std::size_t i = 0; i < size; ++i) block[i] = element(first + i);
    write_doubles(tensor, first, std::span(block).first(size));
  }
  return tensor;
}

/// Calls `visit(index, left's element, right's element)` in order.
template <typename Visit>
void for_each_pair(const Tensor& left, const Tensor& right, Visit visit) {
  if (element_count(left.type.shape) != element_count(right.type.shape))
    throw std::logic_error("cannot pair " + to_text(left.type) + " with " + to_text(right.type));
  const auto count = static_cast<std::size_t>(element_count(left.type.shape));
  std::array<double, kElementsPerBlock> lefts{};
  std::array<double, kElementsPerBlock> rights{};
  for (std::size_t first = 0; first < count; first += kElementsPerBlock) {
    const std::size_t size = std::min(kElementsPerBlock, count - first);
    read_doubles(left, first, std::span(lefts).first(size));
    read_doubles(right, first, std::span(rights).first(size));
    for (std::size_t i = 0; i < size; ++i) visit(static_cast<std::int64_t>(first + i), lefts[i], rights[i]);
  }
}

}  // namespace opsmith

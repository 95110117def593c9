#pragma once
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/dtype.h"

namespace opsmith {

/// Extents in elements, outermost first. Empty for a scalar.
using Shape = std::vector<std::int64_t>;

[[nodiscard]] std::int64_t element_count(const Shape& shape);
/// "[2,3]"
[[nodiscard]] std::string to_text(const Shape& shape);
/// The coordinates of the row-major element `index`.
[[nodiscard]] Shape coordinates_of(std::int64_t index, const Shape& shape);

struct TensorType {
  DType dtype = DType::Float32;
  Shape shape;
  auto operator<=>(const TensorType&) const = default;
};

[[nodiscard]] std::int64_t byte_count(const TensorType& type);
/// "float32[2,3]"
[[nodiscard]] std::string to_text(const TensorType& type);

/// Dense, row-major, little-endian.
struct Tensor {
  TensorType type;
  std::vector<std::byte> bytes;
  bool operator==(const Tensor&) const = default;

  /// Requires T to be as wide as an element.
  template <typename T>
  [[nodiscard]] std::span<T> as() {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  template <typename T>
  [[nodiscard]] std::span<const T> as() const {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
};

using TensorMap = std::map<std::string, Tensor>;

[[nodiscard]] std::vector<DType> dtypes_of(const std::vector<Tensor>& tensors);

[[nodiscard]] Tensor zeros(const TensorType& type);

/// Converts `values`, one per element, to the type's dtype. Floats round to nearest even and finite ones
/// stay finite; integers truncate and saturate.
[[nodiscard]] Tensor make_tensor(const TensorType& type, const std::vector<double>& values);

[[nodiscard]] std::vector<double> to_doubles(const Tensor& tensor);

/// As make_tensor and to_doubles, for the elements from `first` on. Require the tensor to have that many.
void write_doubles(Tensor& tensor, std::size_t first, std::span<const double> values);
void read_doubles(const Tensor& tensor, std::size_t first, std::span<double> values);

/// Converts as make_tensor does.
[[nodiscard]] Tensor cast(const Tensor& tensor, DType dtype);

}  // namespace opsmith

#include "base/tensor.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "base/text.h"

namespace opsmith {
namespace {

struct Bf16 {
  std::uint16_t bits;
  explicit operator double() const { return from_bf16_bits(bits); }
};

/// Files may hold any byte for true, which a bool must not.
struct Flag {
  std::uint8_t byte;
  explicit operator double() const { return byte != 0 ? 1 : 0; }
};

/// Calls `visitor` with a value of the C++ type that stores `dtype`.
template <typename Visitor>
void visit_dtype(DType dtype, Visitor visitor) {
  // clang-format off
  switch (dtype) {
    case DType::Float32: return visitor(float{});
    case DType::Float64: return visitor(double{});
    case DType::Float16: return visitor(_Float16{});
    case DType::BFloat16: return visitor(Bf16{});
    case DType::Int8: return visitor(std::int8_t{});
    case DType::UInt8: return visitor(std::uint8_t{});
    case DType::Int16: return visitor(std::int16_t{});
    case DType::UInt16: return visitor(std::uint16_t{});
    case DType::Int32: return visitor(std::int32_t{});
    case DType::UInt32: return visitor(std::uint32_t{});
    case DType::Int64: return visitor(std::int64_t{});
    case DType::UInt64: return visitor(std::uint64_t{});
    case DType::Bool: return visitor(Flag{});
  }
  // clang-format on
}

double keep_finite(double value, double largest) {
  return std::isinf(value) ? value : std::clamp(value, -largest, largest);
}

template <typename T>
T convert(double value) {
  if constexpr (std::is_same_v<T, Bf16>) {
    return {to_bf16_bits(convert<float>(value))};
  } else if constexpr (std::is_same_v<T, _Float16>) {
    return static_cast<T>(keep_finite(value, 65504.0));
  } else if constexpr (std::is_same_v<T, Flag>) {
    return {value != 0};
  } else if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    if (value >= static_cast<double>(Limits::max())) return Limits::max();
    if (value <= static_cast<double>(Limits::min())) return Limits::min();
    return std::isnan(value) ? 0 : static_cast<T>(value);
  } else {
    return static_cast<T>(keep_finite(value, std::numeric_limits<T>::max()));
  }
}

}  // namespace

std::int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

std::string to_text(const Shape& shape) {
  return sformat("[{}]", join(shape, ","));
}

Shape coordinates_of(std::int64_t index, const Shape& shape) {
  Shape coordinates(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    coordinates[axis] = index % shape[axis];
    index /= shape[axis];
  }
  return coordinates;
}

std::int64_t byte_count(const TensorType& type) {
  return element_count(type.shape) * size_of(type.dtype);
}

std::string to_text(const TensorType& type) {
  return sformat("{}{}", name_of(type.dtype), to_text(type.shape));
}

std::vector<DType> dtypes_of(const std::vector<Tensor>& tensors) {
  std::vector<DType> dtypes;
  for (const Tensor& tensor : tensors) dtypes.push_back(tensor.type.dtype);
  return dtypes;
}

Tensor zeros(const TensorType& type) {
  return {type, std::vector<std::byte>(byte_count(type))};
}

Tensor make_tensor(const TensorType& type, const std::vector<double>& values) {
  if (std::ssize(values) != element_count(type.shape)) {
    throw std::logic_error(sformat("{} values for a {} tensor", values.size(), to_text(type)));
  }
  Tensor tensor = zeros(type);
  write_doubles(tensor, 0, values);
  return tensor;
}

std::vector<double> to_doubles(const Tensor& tensor) {
  std::vector<double> values(element_count(tensor.type.shape));
  if (!tensor.bytes.empty()) read_doubles(tensor, 0, values);
  return values;
}

void write_doubles(Tensor& tensor, std::size_t first, std::span<const double> values) {
  visit_dtype(tensor.type.dtype, [&]<typename T>(T) {
    std::ranges::transform(values, tensor.as<T>().subspan(first).begin(),
                           [](double value) { return convert<T>(value); });
  });
}

void read_doubles(const Tensor& tensor, std::size_t first, std::span<double> values) {
  visit_dtype(tensor.type.dtype, [&]<typename T>(T) {
    std::ranges::transform(tensor.as<T>().subspan(first, values.size()), values.begin(),
                           [](T value) { return static_cast<double>(value); });
  });
}

Tensor cast(const Tensor& tensor, DType dtype) {
  if (tensor.type.dtype == dtype) return tensor;
  return make_tensor({dtype, tensor.type.shape}, to_doubles(tensor));
}

}  // namespace opsmith

#pragma once
#include <algorithm>
#include <array>
#include <string_view>

#include "base/dtype.h"

namespace opsmith::ascend {

struct ElementType {
  DType dtype;
  /// Its value as a ge::DataType.
  int number;
  std::string_view in_kernel;
};

inline constexpr auto kElementTypes = std::to_array<ElementType>({
    {DType::Float32, 0, "float"},
    {DType::Float16, 1, "half"},
    {DType::Int8, 2, "int8_t"},
    {DType::Int32, 3, "int32_t"},
    {DType::UInt8, 4, "uint8_t"},
    {DType::Int16, 6, "int16_t"},
    {DType::UInt16, 7, "uint16_t"},
    {DType::UInt32, 8, "uint32_t"},
    {DType::Int64, 9, "int64_t"},
    {DType::UInt64, 10, "uint64_t"},
    {DType::Float64, 11, "double"},
    {DType::Bool, 12, "bool"},
    {DType::BFloat16, 27, "bfloat16_t"},
});

[[nodiscard]] inline const ElementType& element_type_of(DType dtype) {
  return *std::ranges::find(kElementTypes, dtype, &ElementType::dtype);
}

/// Requires the number of one of kElementTypes.
[[nodiscard]] inline const ElementType& element_type_numbered(int number) {
  return *std::ranges::find(kElementTypes, number, &ElementType::number);
}

}  // namespace opsmith::ascend

#pragma once
#include <bit>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string_view>

namespace opsmith {

/// Element types, numbered as in ONNX's TensorProto.
enum class DType {
  Float32 = 1,
  UInt8 = 2,
  Int8 = 3,
  UInt16 = 4,
  Int16 = 5,
  Int32 = 6,
  Int64 = 7,
  Bool = 9,
  Float16 = 10,
  Float64 = 11,
  UInt32 = 12,
  UInt64 = 13,
  BFloat16 = 16,
};

/// NumPy's name: "float32", "bfloat16", "int8".
[[nodiscard]] std::string_view name_of(DType dtype);
[[nodiscard]] std::int64_t size_of(DType dtype);
[[nodiscard]] bool is_float(DType dtype);

/// Accepts NumPy's names, and ONNX's "float" and "double".
[[nodiscard]] std::optional<DType> parse_dtype(std::string_view name);
[[nodiscard]] std::optional<DType> dtype_from_onnx(int element_type);

void to_json(nlohmann::json& json, DType dtype);
void from_json(const nlohmann::json& json, DType& dtype);

/// The bits of the nearest bf16, ties to even. A finite value stays finite: masks of float32's lowest value
/// would otherwise become -inf, and 0 times that is NaN.
constexpr std::uint16_t to_bf16_bits(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const auto magnitude = static_cast<std::int32_t>(bits & 0x7FFFFFFF);
  const std::uint32_t rounded = bits + 0x7FFF + ((bits >> 16) & 1);
  const std::uint32_t kept = magnitude >= 0x7F7F0000 ? bits : rounded;
  // A NaN whose payload lies in the dropped half needs a bit set to stay one. Any other NaN keeps its bits.
  const bool would_lose_nan = magnitude > 0x7F800000 && magnitude < 0x7F810000;
  return static_cast<std::uint16_t>((would_lose_nan ? bits | 0x400000 : kept) >> 16);
}

constexpr float from_bf16_bits(std::uint16_t bits) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(bits) << 16);
}

}  // namespace opsmith

#include "base/dtype.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace opsmith {
namespace {

struct DTypeFacts {
  DType dtype;
  std::string_view name;
  std::int64_t bytes;
};

constexpr auto kDTypes = std::to_array<DTypeFacts>({
    {DType::Float32, "float32", 4},
    {DType::Float32, "float", 4},
    {DType::Float64, "float64", 8},
    {DType::Float64, "double", 8},
    {DType::Float16, "float16", 2},
    {DType::BFloat16, "bfloat16", 2},
    {DType::Int8, "int8", 1},
    {DType::UInt8, "uint8", 1},
    {DType::Int16, "int16", 2},
    {DType::UInt16, "uint16", 2},
    {DType::Int32, "int32", 4},
    {DType::UInt32, "uint32", 4},
    {DType::Int64, "int64", 8},
    {DType::UInt64, "uint64", 8},
    {DType::Bool, "bool", 1},
});

template <typename Key, typename Field>
std::optional<DTypeFacts> find_facts(const Key& key, Field field) {
  const auto found = std::ranges::find(kDTypes, key, field);
  return found == kDTypes.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

std::string_view name_of(DType dtype) {
  return find_facts(dtype, &DTypeFacts::dtype).value().name;
}

std::int64_t size_of(DType dtype) {
  return find_facts(dtype, &DTypeFacts::dtype).value().bytes;
}

bool is_float(DType dtype) {
  return name_of(dtype).find("float") != std::string_view::npos;
}

std::optional<DType> parse_dtype(std::string_view name) {
  const auto facts = find_facts(name, &DTypeFacts::name);
  return facts ? std::optional(facts->dtype) : std::nullopt;
}

std::optional<DType> dtype_from_onnx(int element_type) {
  const auto facts = find_facts(static_cast<DType>(element_type), &DTypeFacts::dtype);
  return facts ? std::optional(facts->dtype) : std::nullopt;
}

void to_json(nlohmann::json& json, DType dtype) {
  json = name_of(dtype);
}

void from_json(const nlohmann::json& json, DType& dtype) {
  dtype = parse_dtype(json.get<std::string>()).value();
}

}  // namespace opsmith

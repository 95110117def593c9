#include "project/node_attribute.h"

#include <charconv>

#include "base/text.h"

namespace opsmith::project {
namespace {

/// The value's items, if each is a Number.
template <typename Number>
std::optional<std::vector<Number>> items_as(const YamlValue& value) {
  std::vector<Number> numbers;
  for (const YamlValue& item : value.items()) {
    const std::string text = item.text();
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, numbers.emplace_back());
    if (item.is_quoted() || error != std::errc{} || stop != end) return std::nullopt;
  }
  return numbers;
}

std::string spelling(std::int64_t number) {
  return std::to_string(number);
}

std::string spelling(float number) {
  return sformat("{:#}", number);
}

std::string spelling(const std::string& text) {
  return quote(text);
}

template <typename Number>
std::string spelling(const std::vector<Number>& numbers) {
  std::vector<std::string> items;
  items.reserve(numbers.size());
  for (const Number number : numbers) items.push_back(spelling(number));
  return sformat("[{}]", join(items));
}

}  // namespace

NodeAttribute parse_attribute(const YamlValue& value) {
  if (value.key() == "shape" || value.key() == "data_type") {
    throw value.error("CFG002", sformat("the attribute {} comes from the spec", quote(value.key())),
                      "remove it");
  }
  return parse_attribute_value(value);
}

NodeAttribute parse_attribute_value(const YamlValue& value) {
  if (const auto integers = items_as<std::int64_t>(value))
    return value.is_list() ? NodeAttribute(*integers) : integers->front();
  if (const auto floats = items_as<float>(value))
    return value.is_list() ? NodeAttribute(*floats) : floats->front();
  if (value.is_list()) throw value.must_be("a number, text, or a list of numbers");
  return value.text();
}

std::string attribute_yaml(const NodeAttribute& attribute) {
  return std::visit([](const auto& value) { return spelling(value); }, attribute);
}

}  // namespace opsmith::project

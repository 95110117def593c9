#include "base/json_file.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

namespace opsmith {
namespace {

/// Stops at the first level past the limit, and builds nothing.
struct JsonGauge : nlohmann::json::json_sax_t {
  JsonExtent extent;
  /// For each object or array that is open.
  std::vector<std::int64_t> keys;

  bool open() {
    keys.push_back(0);
    extent.levels = std::max(extent.levels, std::ssize(keys));
    return extent.levels <= kNestingLevels.most;
  }

  bool close() {
    keys.pop_back();
    return true;
  }

  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& /*name*/) override {
    extent.most_keys = std::max(extent.most_keys, ++keys.back());
    return true;
  }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }
};

}  // namespace

JsonExtent measure_json(std::string_view text) {
  JsonGauge gauge;
  nlohmann::json::sax_parse(text, &gauge, nlohmann::json::input_format_t::json, /*strict=*/false,
                            /*ignore_comments=*/true);
  return gauge.extent;
}

}  // namespace opsmith

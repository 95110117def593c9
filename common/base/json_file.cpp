#include "base/json_file.h"

#include <nlohmann/json.hpp>

namespace opsmith {
namespace {

/// Stops at the first level past the limit, and builds nothing.
struct DepthGauge : nlohmann::json::json_sax_t {
  std::int64_t depth = 0;

  bool start_object(std::size_t /*size*/) override { return ++depth <= kNestingLevels.most; }
  bool start_array(std::size_t /*size*/) override { return ++depth <= kNestingLevels.most; }
  bool end_object() override { return --depth >= 0; }
  bool end_array() override { return --depth >= 0; }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool key(string_t& /*name*/) override { return true; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }
};

}  // namespace

void require_shallow_json(std::string_view text, std::string_view where) {
  DepthGauge gauge;
  nlohmann::json::sax_parse(text, &gauge, nlohmann::json::input_format_t::json, /*strict=*/false,
                            /*ignore_comments=*/true);
  require_within(kNestingLevels, gauge.depth, where);
}

}  // namespace opsmith

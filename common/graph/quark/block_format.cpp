#include "graph/quark/block_format.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/diagnostic.h"
#include "base/text.h"
#include "graph/analysis/shaped_node.h"

namespace opsmith::graph {
namespace {

/// The elements of an OCP microscaling format. Their exponents span `octaves` above that of the subnormals.
struct SmallFloat {
  std::string_view name;
  std::int64_t bits;
  std::int64_t octaves;
  double highest;
};

constexpr auto kSmallFloats = std::to_array<SmallFloat>({
    {"fp4_e2m1", 2, 2, 1.5},
    {"fp6_e2m3", 4, 2, 1.875},
    {"fp6_e3m2", 3, 6, 1.75},
    {"fp8_e4m3", 4, 14, 1.75},
    {"fp8_e5m2", 3, 29, 1.75},
});

InputError no_format(const ShapedNode& given, const std::string& why) {
  return InputError({.rule = "MOD004",
                     .where = given.model.origin(),
                     .what = sformat("{} describes no number format: {}", describe(given.node), why),
                     .fix = "quantise the model again, with attributes that Quark documents"});
}

std::int64_t attribute_within(const ShapedNode& given, const std::string& name, std::int64_t usual,
                              std::int64_t least, std::int64_t most) {
  const std::int64_t value = given.attribute(name, usual);
  if (least <= value && value <= most) return value;
  throw no_format(given, sformat("its {} is {}, and not from {} to {}", name, value, least, most));
}

/// Signed whole numbers of `bits` bits of magnitude, times one power of two.
BlockFormat whole_numbers(const ShapedNode& given, std::int64_t usual_block, std::int64_t bits) {
  const std::int64_t block = attribute_within(given, "block_size", usual_block, 1, 1 << 16);
  const double highest = 2 - std::exp2(1 - bits);
  return {.block = block,
          .sub_block = block,
          .bits = bits,
          .ties = static_cast<Ties>(attribute_within(given, "rounding_mode", 0, 0, 2)),
          .lowest = -highest,
          .highest = highest};
}

BlockFormat block_floats(const ShapedNode& given) {
  // The width counts a sign and an exponent too.
  BlockFormat format = whole_numbers(given, 8, attribute_within(given, "bit_width", 16, 10, 31) - 9);
  format.starts_from_bfloat16 = given.integer("convert_to_bfloat_before_bfp") != 0;
  const std::string method = given.attribute<std::string>("bfp_method", "to_bfp");
  if (method == "to_bfp") {
    format.widens_range = given.integer("use_compiler_version_cpu_kernel") != 0;
    return format;
  }
  if (method != "to_bfp_prime" && method != "to_bfp_prime_shared")
    throw no_format(given, "its bfp_method is " + quote(method));
  format.sub_block = given.attribute<std::int64_t>("sub_block_size", 2);
  format.most_shift = (1 << attribute_within(given, "sub_block_shift_bits", 1, 0, 6)) - 1;
  format.is_microexponent = true;
  return format;
}

BlockFormat microscaling(const ShapedNode& given) {
  BlockFormat format = whole_numbers(given, 32, 7);
  format.lowest = -2;
  const std::string name = given.attribute<std::string>("element_dtype", "int8");
  if (name == "int8") return format;
  const auto* element = std::ranges::find(kSmallFloats, name, &SmallFloat::name);
  if (element == kSmallFloats.end()) throw no_format(given, "its element_dtype is " + quote(name));
  return {.block = format.block,
          .most_shift = element->octaves,
          .bits = element->bits,
          .lowest = -element->highest,
          .highest = element->highest,
          .is_limited_by_block = true};
}

}  // namespace

BlockFormat block_format(const Model& model, const Node& node) try {
  const ShapedNode given{model, node};
  BlockFormat format = node.op_type == "MXQuantizeDequantize" ? microscaling(given) : block_floats(given);
  format.axis = given.attribute("axis", format.axis);
  if (format.block < 1 || format.sub_block < 1 || format.block % format.sub_block != 0)
    throw no_format(given, "its block_size is not a positive multiple of its sub_block_size");
  return format;
} catch (const std::bad_variant_access&) {
  throw no_format({model, node}, "an attribute has the wrong type");
}

}  // namespace opsmith::graph

// The operators whose outputs each combine a few neighbours along some axes.

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/text.h"
#include "graph/op_traits.h"
#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

/// What max_pool_indices has for a tap's place in the window.
constexpr int kPlaceBits = 16;

void require_one_of(const Lowering& node, const std::string& attribute,
                    const std::vector<std::string>& words) {
  if (std::ranges::count(words, node.word(attribute)) == 0)
    throw node.refusal(sformat("with the {} {}", attribute, quote(node.word(attribute))));
}

void copy_unless_zero(const Lowering& node, const std::string& attribute, Settings& settings) {
  if (node.has(attribute) && node.integer(attribute) != 0) settings[attribute] = node.integer(attribute);
}

Settings pool_settings(const Lowering& node) {
  Settings settings = window_settings(node, node.integers("kernel_shape"));
  copy_unless_zero(node, "ceil_mode", settings);
  copy_unless_zero(node, "count_include_pad", settings);
  return settings;
}

Terms lower_max_pool(const Lowering& node) {
  Settings settings = pool_settings(node);
  const Term values = map("max_pool", {node.operand()}, settings);
  if (!node.wants_result(1)) return {values};

  int bits = 0;
  for (const std::uint64_t extent : node.integers("kernel_shape")) bits += std::bit_width(extent - 1);
  if (bits > kPlaceBits) throw node.refusal("with Indices, for a kernel this large");
  copy_unless_zero(node, "storage_order", settings);
  return {values, map("max_pool_indices", {node.operand()}, settings, {}, DType::Int64)};
}

Terms lower_average_pool(const Lowering& node) {
  // With dilations came a kernel that does not use the MLAS library.
  constexpr int kFirstWithDilations = 19;
  return sum_of_taps(node, "average_pool", pool_settings(node),
                     node.opset() < kFirstWithDilations ? "mlas" : "row_major");
}

Terms interpolated(const Lowering& node, const Settings& settings) {
  const bool is_multilinear = node.word("mode") == "linear" && !settings.contains("antialias");
  return sum_of_taps(node, "interpolate", settings, is_multilinear ? "row_major" : "last_axis_first");
}

Terms lower_lp_pool(const Lowering& node) {
  const Term x = node.operand();
  const auto pooled = [&](Term terms) { return map("sum_pool", {terms}, pool_settings(node)); };
  const double p = node.opset() < 2 ? node.number("p") : static_cast<double>(node.integer("p"));
  if (p == 1) return {pooled(call("abs", {x}))};
  if (p == 2) return {call("sqrt", {pooled(x * x)})};
  return {call("pow", {pooled(call("pow", {call("abs", {x}), x.number(p)})), x.number(1 / p)})};
}

Terms lower_lrn(const Lowering& node) {
  // A pool over all axes but the batch, which spans only the channels.
  const std::int64_t axes = node.rank() - 1;
  const std::int64_t size = node.integer("size");
  std::vector<std::int64_t> kernel(axes, 1);
  std::vector<std::int64_t> pads(2 * axes, 0);
  kernel.at(0) = size;
  pads[0] = (size - 1) / 2;
  pads[axes] = size / 2;

  const Term x = node.operand();
  const Term squares = map("sum_pool", {x * x}, {{"kernel", kernel}, {"pads", pads}});
  const Term base = node.number("alpha") / static_cast<double>(size) * squares + node.number("bias");
  return {x * call("pow", {base, x.number(-node.number("beta"))})};
}

Axes from_the_end(const Lowering& node, Axes axes) {
  if (axes.empty()) return axes_from(-node.rank());
  for (std::int64_t& axis : axes) axis = node.from_end(axis);
  return axes;
}

Terms lower_pad(const Lowering& node) {
  require_one_of(node, "mode", {"constant", "edge", "reflect", "wrap"});
  Terms arguments{node.operand()};
  Settings settings{{"axes", from_the_end(node, node.has_operand(3) ? node.constant_integers(3) : Axes{})},
                    {"pads", node.has("pads") ? node.integers("pads") : node.constant_integers(1)},
                    {"mode", node.word("mode")}};
  if (node.word("mode") != "constant") return {map("pad", arguments, settings)};

  if (!node.has("value")) {
    arguments.push_back(node.operand(2));
  } else if (const auto* integer = std::get_if<std::int64_t>(&node.node().attributes.at("value"))) {
    settings["value"] = *integer;
  } else if (const double value = node.number("value"); value != 0 || std::signbit(value)) {
    settings["value"] = value;
  }
  return {map("pad", arguments, settings)};
}

/// Before opset 11 there is one way to resize, and Upsample is the same.
Terms lower_old_resize(const Lowering& node) {
  const bool has_attribute = node.has("scales");
  const auto* floats =
      has_attribute ? std::get_if<std::vector<float>>(&node.node().attributes.at("scales")) : nullptr;
  const std::vector<double> scales =
      floats != nullptr ? std::vector<double>(floats->begin(), floats->end()) : node.constant_numbers(1);
  Settings settings{
      {"axes", axes_from(-std::ssize(scales))}, {"scales", scales}, {"coordinates", "asymmetric"}};
  require_one_of(node, "mode", {"linear", "nearest"});
  const bool is_nearest = node.word("mode") == "nearest";
  if (!is_nearest && !is_float(node.operand().dtype())) throw node.refusal("that interpolates integers");
  settings["mode"] = is_nearest ? "legacy" : "linear";
  return is_nearest ? Terms{map("resize_nearest", {node.operand()}, settings)} : interpolated(node, settings);
}

/// What Resize's coordinates depend on.
Settings geometry_settings(const Lowering& node) {
  const std::string transformation = "coordinate_transformation_mode";
  require_one_of(node, transformation,
                 {"align_corners", "asymmetric", "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                  "tf_crop_and_resize", "tf_half_pixel_for_nn"});
  Settings settings{{"axes", from_the_end(node, node.integers("axes"))},
                    {"coordinates", node.word(transformation)}};
  // Exporters write an empty tensor for the one of the two that they do not mean.
  if (node.has_operand(3) && !node.constant_integers(3).empty()) {
    settings["sizes"] = node.constant_integers(3);
    require_one_of(node, "keep_aspect_ratio_policy", {"not_larger", "not_smaller", "stretch"});
    const std::string policy = node.word("keep_aspect_ratio_policy");
    if (policy != "stretch") settings["aspect_ratio"] = policy;
  } else {
    settings["scales"] = node.constant_numbers(2);
  }
  if (node.word(transformation) == "tf_crop_and_resize") {
    settings["roi"] = node.constant_numbers(1);
    const double outside = node.number("extrapolation_value");
    settings["extrapolation"] = outside;
    if (!is_float(node.operand().dtype())) settings["extrapolation"] = static_cast<std::int64_t>(outside);
  }
  return settings;
}

Terms lower_resize(const Lowering& node) {
  if (node.opset() < 11) return lower_old_resize(node);
  Settings settings = geometry_settings(node);
  require_one_of(node, "mode", {"cubic", "linear", "nearest"});
  if (node.word("mode") == "nearest") {
    require_one_of(node, "nearest_mode", {"ceil", "floor", "round_prefer_ceil", "round_prefer_floor"});
    settings["mode"] = node.word("nearest_mode");
    return {map("resize_nearest", {node.operand()}, settings)};
  }
  if (!is_float(node.operand().dtype())) throw node.refusal("that interpolates integers");
  settings["mode"] = node.word("mode");
  if (node.word("mode") == "cubic") settings["cubic_coefficient"] = node.number("cubic_coeff_a");
  copy_unless_zero(node, "antialias", settings);
  copy_unless_zero(node, "exclude_outside", settings);
  return interpolated(node, settings);
}

}  // namespace

Settings window_settings(const Lowering& node, const Axes& kernel) {
  Settings settings{{"kernel", kernel}};
  for (const auto& [name, plain] : {std::pair{"strides", 1}, {"dilations", 1}, {"pads", 0}}) {
    const std::vector<std::int64_t> values = node.integers(name);
    if (std::ranges::count(values, plain) < std::ssize(values)) settings[name] = values;
  }
  require_one_of(node, "auto_pad", {"NOTSET", "SAME_LOWER", "SAME_UPPER", "VALID"});
  if (node.word("auto_pad") != "NOTSET") settings["auto_pad"] = node.word("auto_pad");
  return settings;
}

Terms sum_of_taps(const Lowering& node, std::string_view name, Settings settings, const std::string& order) {
  if (!node.reaches(graph::quantizes_floats)) return {map(name, {node.operand()}, settings)};
  settings["order"] = order;
  return {map(name, {node.operand()}, settings, {"fine"})};
}

Rules window_rules() {
  return {{"AveragePool", lower_average_pool}, {"LRN", lower_lrn}, {"LpPool", lower_lp_pool},
          {"MaxPool", lower_max_pool},         {"Pad", lower_pad}, {"Resize", lower_resize},
          {"Upsample", lower_old_resize}};
}

}  // namespace opsmith::ir

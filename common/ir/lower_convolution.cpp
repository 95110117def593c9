// The convolutions. Their filters become the right factor of a product: [group, depth, channel of the group],
// where the depth runs over the group's input channels and, within each, the kernel's taps.

#include <algorithm>
#include <numeric>

#include "graph/op_traits.h"
#include "ir/factors.h"

namespace opsmith::ir {
namespace {

constexpr std::size_t kMostSpatialAxes = 3;

Axes kernel_of(const Lowering& node, std::size_t filters) {
  Axes kernel = node.integers("kernel_shape");
  if (kernel.empty()) {
    for (std::int64_t axis = 2; axis < node.rank(filters); ++axis)
      kernel.push_back(node.extent(filters, axis));
  }
  if (kernel.empty() || kernel.size() > kMostSpatialAxes)
    throw node.refusal("over no axis, or more than three");
  return kernel;
}

std::int64_t product_of(const Axes& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies{});
}

Term by_group(const Lowering& node, Term filters, const Axes& kernel) {
  return map("split_axis", {filters}, {{"axis", -std::ssize(kernel) - 2}, {"count", node.integer("group")}});
}

/// From [group, output channel, input channel, taps...].
Term as_matrices(Term filters) {
  return map("transpose", {map("reshape", {filters}, {{"shape", Axes{0, 0, -1}}})},
             {{"order", Axes{0, 2, 1}}});
}

/// Whether the windows are patches that tile the image, and large enough to repay the copy that lines them
/// up.
bool has_large_patches(const Lowering& node, const Axes& kernel) {
  constexpr std::int64_t kFewestPatchTaps = 64;
  const Settings plain{{"kernel", kernel}, {"strides", kernel}};
  Settings settings = window_settings(node, kernel);
  if (node.word("auto_pad") == "VALID") settings.erase("auto_pad");
  return settings == plain && node.integer("group") == 1 && product_of(kernel) >= kFewestPatchTaps;
}

/// Also gives the filters' zero point and scale the axes with which they broadcast to the result.
Term convolved(const Lowering& node, const Factor& input, Factor& filters, std::size_t position) {
  const Axes kernel = kernel_of(node, position);
  filters = with_unsqueezed_parameters(filters, std::ssize(kernel));
  filters.values = as_matrices(by_group(node, filters.values, kernel));
  if (is_float(input.values.dtype()) && has_large_patches(node, kernel))
    return unscaled_product(node, "patch_convolution", input, filters,
                            {{"kernel", kernel}, {"strides", kernel}});
  return unscaled_product(node, "convolution", input, filters, window_settings(node, kernel));
}

Term with_bias(const Lowering& node, Term sums, std::size_t position) {
  return node.has_operand(position) ? sums + unsqueeze(node.operand(position), node.rank() - 2) : sums;
}

/// Whether each filter sees one channel, and has a shape that the window family's tiles hold at any image
/// size.
bool is_small_depthwise(const Lowering& node, const Axes& kernel) {
  constexpr std::int64_t kFewestTaps = 3;
  constexpr std::int64_t kMostRows = 11;
  constexpr std::int64_t kLargestWindow = 128;
  constexpr std::int64_t kLargestStride = 2;
  const std::int64_t groups = node.integer("group");
  // With this many filters for each channel, a group fills a block of a matmul.
  constexpr std::int64_t kManyFilters = 8;
  if (groups == 1 || node.known_extent(1, 1) != 1 || node.known_extent(1, 0) >= kManyFilters * groups)
    return false;
  const Axes dilations = node.integers("dilations");
  const Axes pads = node.integers("pads");
  Axes spans;
  for (std::size_t axis = 0; axis < kernel.size(); ++axis) {
    spans.push_back((kernel[axis] - 1) * (dilations.empty() ? 1 : dilations.at(axis)) + 1);
    if (!pads.empty() && std::max(pads.at(axis), pads.at(axis + kernel.size())) >= spans.back()) return false;
  }
  const auto is_short = [](std::int64_t stride) { return stride <= kLargestStride; };
  return (kernel.size() == 1 || (kernel.size() == 2 && spans.front() <= kMostRows)) &&
         product_of(kernel) >= kFewestTaps && product_of(spans) <= kLargestWindow &&
         std::ranges::all_of(node.integers("strides"), is_short);
}

Terms lower_conv(const Lowering& node) {
  auto [input, filters] = dequantized_factors(node, -node.rank(1));
  // Only the matmul family multiplies bytes, and keeps the bits that a quantiser needs.
  if (const Axes kernel = kernel_of(node, 1);
      !input.scale && !node.reaches(graph::quantizes_floats) && is_small_depthwise(node, kernel)) {
    Terms arguments{input.values, filters.values};
    if (node.has_operand(2)) arguments.push_back(node.operand(2));
    return {map("depthwise_convolution", arguments, window_settings(node, kernel))};
  }
  const Term sums = convolved(node, input, filters, 1);
  return {with_bias(node, with_scales(sums, input, filters), 2)};
}

Terms lower_conv_integer(const Lowering& node) {
  Factor filters = integer_factor(node, 1, 3);
  return {convolved(node, integer_factor(node, 0, 2), filters, 1)};
}

Terms lower_qlinear_conv(const Lowering& node) {
  const Factor input = integer_factor(node, 0, 2, 1);
  Factor filters = integer_factor(node, 3, 5, 4);
  const Term sums = convolved(node, input, filters, 3);
  return {requantized(node, with_bias(node, sums, 8), input, filters)};
}

/// Whether a core can hold outputs at every place within the strides, and the rows that their taps meet in 8
/// channels, and so skip the zeros. The sums that make up for an integer's zero point count on those.
bool skips_zeros(const Lowering& node, const Factor& input, const Axes& kernel) {
  constexpr std::int64_t kMostPlaces = 16;
  constexpr std::int64_t kMostTaps = 64;
  constexpr std::int64_t kMostWindowRows = 9;
  const Axes strides = node.integers("strides");
  const std::int64_t places = product_of(strides);
  if (!is_float(input.values.dtype()) || places == 1 || product_of(node.integers("dilations")) > 1)
    return false;
  std::int64_t rows = 1;
  for (std::size_t axis = 0; axis + 1 < kernel.size(); ++axis)
    rows *= (kernel[axis] + strides.at(axis) - 1) / strides.at(axis) + 1;
  return places <= kMostPlaces && product_of(kernel) <= kMostTaps && rows <= kMostWindowRows;
}

/// It is a convolution, with reversed filters, of the input with zeros between its values.
Terms lower_conv_transpose(const Lowering& node) {
  const bool has_one_group = node.integer("group") == 1;
  auto [input, filters] =
      dequantized_factors(node, has_one_group ? std::optional(1 - node.rank(1)) : std::nullopt);
  const Axes kernel = kernel_of(node, 1);
  filters = with_unsqueezed_parameters(filters, std::ssize(kernel));
  const Term taps = map("reshape", {by_group(node, filters.values, kernel)}, {{"shape", Axes{0, 0, 0, -1}}});
  filters.values = as_matrices(map("transpose", {map("reverse", {taps})}, {{"order", Axes{0, 2, 1, 3}}}));

  Settings settings = window_settings(node, kernel);
  settings["transposed"] = 1;
  for (const char* name : {"output_padding", "output_shape"}) {
    if (node.has(name)) settings[name] = node.integers(name);
  }
  const std::string name = skips_zeros(node, input, kernel) ? "transposed_convolution" : "convolution";
  const Term sums = unscaled_product(node, name, input, filters, settings);
  return {with_bias(node, with_scales(sums, input, filters), 2)};
}

}  // namespace

Term convolution_by_codes(const Lowering& node, Term values) {
  Factor filters{cast(node.operand(1), DType::Float32)};
  if (node.has_operand(3)) {
    const Term zero_point = cast(node.operand(3), DType::Float32);
    filters.values =
        filters.values - (node.is_single(3) ? zero_point : unsqueeze(zero_point, node.rank(1) - 1));
  }
  filters.values = cast(filters.values, DType::BFloat16);
  return convolved(node, {values}, filters, 1);
}

Rules convolution_rules() {
  return {{"Conv", lower_conv},
          {"ConvInteger", lower_conv_integer},
          {"ConvTranspose", lower_conv_transpose},
          {"QLinearConv", lower_qlinear_conv}};
}

}  // namespace opsmith::ir

// The operators that interpolate an image at coordinates.

#include <numeric>

#include "base/text.h"
#include "graph/op_traits.h"
#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

/// The places from -1 to 1 of `count` pixels. An image's width magnifies any error here, so these keep all of
/// a float's bits.
Term centred(Term index, std::int64_t count, bool aligns) {
  // Whole numbers over a whole number, which is symmetric about the centre.
  const auto last = static_cast<double>(count - 1);
  const Term twice_off_centre = index + index - (aligns && count == 1 ? 1 : last);
  return call("fine_div", {twice_off_centre, index.number(aligns ? std::max(last, 1.0) : last + 1)});
}

Term counted_floats(Term like, std::int64_t count, std::int64_t trailing) {
  return cast(counting(like, {{"count", count}}, trailing), DType::Float32);
}

/// With its coordinates as planes, which any GridSample can read.
Term affine_planes(Term theta, const Axes& size, bool aligns) {
  const std::int64_t axes = std::ssize(size) - 2;
  const auto column = [&](std::int64_t place) { return unsqueeze(one_of(theta, -1, place), axes - 1); };
  // From the outermost axis in, so that only the last sum has the whole grid's size.
  Term planes = column(axes);
  for (std::int64_t place = axes - 1; place >= 0; --place) {
    const std::int64_t count = size[size.size() - 1 - place];
    const Term places = centred(counted_floats(theta, count, place), count, aligns);
    planes = planes + call("fine_mul", {column(place), places});
  }
  std::vector<std::int64_t> order(axes + 2);
  std::iota(order.begin() + 1, order.end(), 2);
  order.back() = 1;
  return map("transpose", {planes}, {{"order", order}});
}

/// A grid in two dimensions as it lies in memory, in rows whose values are x and y in turn.
Term affine_rows(Term theta, std::int64_t height, std::int64_t width, bool aligns) {
  const Term columns = with_axes(map("transpose", {theta}, {{"order", Axes{0, 2, 1}}}), {-2});
  const Term rows = map("reshape", {map("expand", {columns}, {{"shape", Axes{1, 1, width, 1}}})},
                        {{"shape", Axes{0, 0, -1}}});
  const Term x = centred(call("floor", {0.5 * counted_floats(theta, 2 * width, 0)}), width, aligns);
  const Term y = centred(counted_floats(theta, height, 0), height, aligns);
  // A view of a value has it computed once, and not again for each element that it is broadcast to.
  const Term first_row = one_of(rows, -2, 2) + call("fine_mul", {one_of(rows, -2, 0), with_axes(x, {-2})});
  const Term grid = first_row + call("fine_mul", {one_of(rows, -2, 1), unsqueeze(y, 1)});
  return map("reshape", {grid}, {{"shape", Axes{0, 0, -1, 2}}});
}

Terms lower_affine_grid(const Lowering& node) {
  const Axes size = node.constant_integers(1);
  const bool aligns = node.integer("align_corners") != 0;
  const bool is_sampled =
      node.reaches([](const graph::Node& later) { return later.op_type == "GridSample"; });
  if (is_sampled || size.size() != 4) return {affine_planes(node.operand(), size, aligns)};
  return {affine_rows(node.operand(), size[2], size[3], aligns)};
}

Terms lower_grid_sample(const Lowering& node) {
  constexpr std::int64_t kHighestRank = 5;
  if (node.rank() > kHighestRank) throw node.refusal("in more than three dimensions");
  const std::string mode = node.word("mode");
  const std::string kind = mode.ends_with("linear") ? "linear" : mode.ends_with("cubic") ? "cubic" : mode;
  const std::map<std::string, std::int64_t> taps{{"nearest", 1}, {"linear", 2}, {"cubic", 4}};
  const std::string padding = node.word("padding_mode");
  if (!taps.contains(kind)) throw node.refusal("with the mode " + quote(mode));
  if (padding != "zeros" && padding != "border" && padding != "reflection")
    throw node.refusal("with the padding " + quote(padding));
  if (!is_float(node.operand().dtype())) throw node.refusal("on an image that is not of floats");
  const std::int64_t aligns = node.integer("align_corners") != 0 ? 1 : 0;
  // Only the general kernel can keep all bits for a quantiser.
  if (node.rank() == 4 && kind == "linear" && padding != "reflection" &&
      !node.reaches(graph::quantizes_floats)) {
    return {map("bilinear_sample", {node.operand(1), node.operand()},
                {{"padding", padding}, {"align_corners", aligns}})};
  }
  return {map("sample", node.operands(),
              {{"taps", taps.at(kind)}, {"padding", padding}, {"align_corners", aligns}},
              {"sample_" + kind})};
}

Terms lower_roi_align(const Lowering& node) {
  constexpr std::int64_t kMostSamples = 1024;
  const std::string mode = node.word("mode");
  if (mode != "avg" && mode != "max") throw node.refusal("with the mode " + quote(mode));
  // Before opset 16 it has no such attribute.
  constexpr const char* kCoordinates = "coordinate_transformation_mode";
  const bool has_half_pixels = node.has(kCoordinates) && node.word(kCoordinates) == "half_pixel";
  const Axes bins{node.integer("output_height"), node.integer("output_width")};
  const std::int64_t ratio = node.integer("sampling_ratio");
  if (ratio < 0 || ratio > kMostSamples)
    throw node.refusal(sformat("with a sampling_ratio that is not from 0 to {}", kMostSamples));

  const Term boxes = cast(node.operand(1), DType::Float32);
  const Term scaled = call("fine_mul", {boxes, boxes.number(node.number("spatial_scale"))});
  const Term images = unsqueeze(cast(node.operand(2), DType::Float32), 1);
  return {
      map("roi_align", {concat({has_half_pixels ? scaled - 0.5 : scaled, images}, -1), node.operand()},
          {{"bins", bins}, {"sampling_ratio", ratio}, {"least_size", std::int64_t{has_half_pixels ? 0 : 1}}},
          {mode == "avg" ? "roi_average" : "roi_maximum"})};
}

/// The samples of all taps go to memory, as the left factor of a matmul.
Terms lower_deform_conv(const Lowering& node) {
  if (node.rank() != 4) throw node.refusal("over one axis, or more than two");
  const auto listed = [&](const char* name, const Axes& otherwise) {
    return node.has(name) ? node.integers(name) : otherwise;
  };
  const Axes window =
      node.has("kernel_shape") ? node.integers("kernel_shape") : Axes{node.extent(1, 2), node.extent(1, 3)};
  const auto by_tap = [&](std::size_t position) {
    const std::int64_t taps = node.integer("offset_group") * window.at(0) * window.at(1);
    return map("split_axis", {node.operand(position)}, {{"axis", -3}, {"count", taps}});
  };
  const Term offsets = node.has_operand(4) ? concat({by_tap(2), by_tap(4)}, -3) : by_tap(2);
  const Term patches = map("deformed_patches", {offsets, node.operand()},
                           {{"window", window},
                            {"strides", listed("strides", {1, 1})},
                            {"dilations", listed("dilations", {1, 1})},
                            {"pads", listed("pads", {0, 0, 0, 0})}});

  const auto by_group = [&](Term x, std::int64_t axis) {
    return map("split_axis", {x}, {{"axis", axis}, {"count", node.integer("group")}});
  };
  const auto transposed = [](Term x, const Axes& order) { return map("transpose", {x}, {{"order", order}}); };
  // [N, group, rows, columns, depth] times [group, 1, depth, filter of the group].
  const Term filters = map("reshape", {by_group(node.operand(1), -4)}, {{"shape", Axes{0, 0, -1}}});
  Term sums = matmul(transposed(by_group(patches, -3), {0, 1, 3, 4, 2}),
                     with_axes(transposed(filters, {0, 2, 1}), {-3}));
  if (node.has_operand(3))
    sums = sums + (node.is_single(3) ? node.operand(3) : with_axes(by_group(node.operand(3), -1), {-3, -2}));
  return {map("merge_axes", {transposed(sums, {0, 1, 4, 2, 3})}, {{"first", 1}, {"count", 2}})};
}

}  // namespace

Rules sampling_rules() {
  return {{"AffineGrid", lower_affine_grid},
          {"DeformConv", lower_deform_conv},
          {"GridSample", lower_grid_sample},
          {"RoiAlign", lower_roi_align}};
}

}  // namespace opsmith::ir

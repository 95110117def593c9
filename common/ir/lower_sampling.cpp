// The operators that interpolate an image at coordinates.

#include <numeric>

#include "base/text.h"
#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

/// The grid is made with its coordinates as planes, which fills the lanes and is how GridSample reads it.
Terms lower_affine_grid(const Lowering& node) {
  const std::vector<std::int64_t> size = node.constant_integers(1);
  const std::int64_t axes = std::ssize(size) - 2;
  const bool aligns = node.integer("align_corners") != 0;
  const Term theta = node.operand();
  const auto column = [&](std::int64_t place) { return unsqueeze(one_of(theta, -1, place), axes - 1); };

  // From the outermost axis in, so that only the last sum has the whole grid's size.
  Term planes = column(axes);
  for (std::int64_t place = axes - 1; place >= 0; --place) {
    const std::int64_t count = size[size.size() - 1 - place];
    const Term index = cast(counting(theta, {{"count", count}}, place), DType::Float32);
    // Whole numbers over a whole number, which is symmetric about the centre.
    const auto last = static_cast<double>(count - 1);
    const Term twice_off_centre = index + index - (aligns && count == 1 ? 1 : last);
    const Term span = index.number(aligns ? std::max(last, 1.0) : last + 1);
    // An image's width magnifies any error here, so these keep all of a float's bits.
    planes = planes + call("fine_mul", {column(place), call("fine_div", {twice_off_centre, span})});
  }
  std::vector<std::int64_t> order(axes + 2);
  std::iota(order.begin() + 1, order.end(), 2);
  order.back() = 1;
  return {map("transpose", {planes}, {{"order", order}})};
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
  return {map("sample", node.operands(),
              {{"taps", taps.at(kind)}, {"padding", padding}, {"align_corners", aligns}},
              {"sample_" + kind})};
}

}  // namespace

Rules sampling_rules() {
  return {{"AffineGrid", lower_affine_grid}, {"GridSample", lower_grid_sample}};
}

}  // namespace opsmith::ir

#include "flow/author/spec_advice.h"

#include <algorithm>

#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "graph/analysis/wide_chains.h"
#include "graph/spec/spec.h"
#include "reference/cases.h"

namespace opsmith::flow {
namespace {

/// Rounding to bfloat16 moves a coordinate between 0.5 and 1 by up to 2^-9, and the image spans 2.
constexpr double kLargestShiftPerPixel = 0x1p-10;
/// It moves a corner by up to this share of its distance from the origin.
constexpr double kLargestBoxShiftPerPixel = 0x1p-8;

/// Whether the spec computes or stores the grid's base, so that only a displacement arrives from outside.
bool has_own_base(const graph::Model& spec, const std::string& grid) {
  return std::ranges::any_of(graph::wide_chains(spec),
                             [&](const graph::WideChain& chain) { return chain.operands.contains(grid); });
}

/// The longest side that the image has in the shapes in use, or 0 if none is known.
std::int64_t longest_side(const Blueprint& blueprint, const std::string& image) {
  std::int64_t longest = 0;
  for (const std::vector<Shape>& shapes : blueprint.production) {
    const graph::Model bound = graph::bind_spec(blueprint.spec, shapes, blueprint.config.rank_free);
    const Shape shape = graph::require_static_type(bound, image).shape;
    for (std::size_t axis = 2; axis < shape.size(); ++axis) longest = std::max(longest, shape[axis]);
  }
  return longest;
}

/// The operand that says where the node samples, if that is rounded on its way in.
std::optional<std::string> coarse_coordinates(const Blueprint& blueprint, const graph::Node& node) {
  const std::string type = graph::qualified_type(node);
  if ((type != "GridSample" && type != "RoiAlign") || has_own_base(blueprint.spec, node.inputs.at(1)))
    return {};
  const std::string& coordinates = node.inputs[1];
  // Boxes that are an input arrive exactly.
  if (type == "RoiAlign" && !blueprint.spec.producer(coordinates)) return {};
  const DType dtype = graph::value_info(blueprint.spec, coordinates).dtype.value_or(DType::Float32);
  // A model that has them in 16 bits loses nothing more.
  if (size_of(dtype) == 2 ||
      reference::stored_dtype(dtype, blueprint.config.dtypes.front()) != DType::BFloat16)
    return {};
  return coordinates;
}

}  // namespace

Diagnostics coarse_grid_warnings(const Blueprint& blueprint) {
  Diagnostics warnings;
  for (const graph::Node& node : blueprint.spec.nodes()) {
    const std::optional<std::string> coordinates = coarse_coordinates(blueprint, node);
    if (!coordinates) continue;
    const bool has_boxes = node.op_type == "RoiAlign";
    const std::int64_t known = longest_side(blueprint, node.inputs[0]);
    const std::int64_t side = known > 0 ? known : 1024;
    warnings.push_back(
        {.rule = "GEN004",
         .severity = Severity::Warning,
         .where = blueprint.name,
         .what = sformat(
             "{} {} arrives, or is computed from what arrives, as bfloat16, which "
             "moves a sample by up to {:.2g} pixels along a side of {}",
             has_boxes ? "RoiAlign's list of boxes" : "GridSample's grid", quote(*coordinates),
             static_cast<double>(side) * (has_boxes ? kLargestBoxShiftPerPixel : kLargestShiftPerPixel),
             side),
         .fix = has_boxes ? "leave out the nodes that compute the boxes; those that an operator takes as "
                            "they are stay in float32"
                          : "select the AffineGrid or the other nodes that compute the grid too, and make a "
                            "base grid a "
                            "constant of the model; within one operator, coordinates stay in float32"});
  }
  return warnings;
}

}  // namespace opsmith::flow

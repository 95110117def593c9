#include "graph/spec/following_extents.h"

#include <algorithm>

#include "graph/analysis/packed_product.h"
#include "graph/analysis/shapes.h"
#include "graph/draft.h"

namespace opsmith::graph {
namespace {

/// Calls `visit` with each node, position and input at which an input has extents that follow.
void for_each_follower(const Model& spec, const auto& visit) {
  for (const Node& node : spec.nodes()) {
    if (!is_packed_product(node)) continue;
    for (const std::size_t position : {packed::kCodes, packed::kScales, packed::kZeroPoints}) {
      if (position >= node.inputs.size()) continue;
      const auto input = std::ranges::find(spec.inputs(), node.inputs[position]);
      if (input != spec.inputs().end())
        visit(node, position, static_cast<std::size_t>(input - spec.inputs().begin()));
    }
  }
}

Model bound_but_for(const Model& spec, const std::vector<Shape>& shapes, const std::set<InputAxis>& open) {
  Draft draft = spec.data().draft;
  draft.graph().clear_value_info();
  for (auto& info : *draft.graph().mutable_input()) {
    const std::size_t input = std::ranges::find(spec.inputs(), info.name()) - spec.inputs().begin();
    if (input == spec.inputs().size()) continue;
    auto& shape = *info.mutable_type()->mutable_tensor_type()->mutable_shape();
    shape.clear_dim();
    for (std::size_t axis = 0; axis < shapes[input].size(); ++axis) {
      auto& dim = *shape.add_dim();
      if (!open.contains({input, axis})) dim.set_dim_value(shapes[input][axis]);
    }
  }
  return finish(std::move(draft));
}

}  // namespace

std::set<InputAxis> following_axes(const Model& spec, const std::vector<Shape>& shapes) {
  std::set<InputAxis> axes;
  for_each_follower(spec, [&](const Node& /*node*/, std::size_t position, std::size_t input) {
    const std::size_t end = std::min<std::size_t>(shapes[input].size(), 2);
    for (std::size_t axis = position == packed::kCodes ? 1 : 0; axis < end; ++axis)
      axes.insert({input, axis});
  });
  return axes;
}

std::vector<Shape> with_following_extents(const Model& spec, std::vector<Shape> shapes) try {
  const std::set<InputAxis> axes = following_axes(spec, shapes);
  if (axes.empty()) return shapes;
  const Model bound = bound_but_for(spec, shapes, axes);
  const auto last_extent = [&](const std::string& tensor) {
    const auto dimensions = value_info(bound, tensor).dimensions;
    return dimensions && !dimensions->empty() ? dimensions->back().extent : std::nullopt;
  };
  for_each_follower(spec, [&](const Node& node, std::size_t position, std::size_t input) {
    const std::optional<std::int64_t> depth = last_extent(node.inputs[packed::kData]);
    const std::optional<std::int64_t> columns = last_extent(node.outputs.at(0));
    Shape& shape = shapes[input];
    if (!depth || !columns || shape.empty()) return;
    const DType dtype = value_info(spec, spec.inputs()[input]).dtype.value_or(DType::Float32);
    const std::int64_t each = packed_format(node).per_column(position, dtype, *depth);
    shape.front() = shape.size() == 1 ? *columns * each : *columns;
    if (shape.size() > 1) shape[1] = each;
  });
  return shapes;
} catch (const InputError&) {
  // They are beyond a limit, which binding them reports.
  return shapes;
}

}  // namespace opsmith::graph

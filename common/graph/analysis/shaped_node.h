#pragma once
#include <algorithm>

#include "graph/analysis/shapes.h"

// Private to this module.
namespace opsmith::graph {

/// A node in its plain form, all of whose tensors are static.
struct ShapedNode {
  const Model& model;
  Node node;

  [[nodiscard]] bool has_operand(std::size_t position) const {
    return position < node.inputs.size() && !node.inputs[position].empty();
  }
  [[nodiscard]] Shape operand(std::size_t position = 0) const {
    return require_static_type(model, node.inputs.at(position)).shape;
  }
  [[nodiscard]] Shape result() const { return require_static_type(model, node.outputs.at(0)).shape; }

  template <typename T>
  [[nodiscard]] T attribute(const std::string& name, const T& otherwise) const {
    const auto found = node.attributes.find(name);
    return found == node.attributes.end() ? otherwise : std::get<T>(found->second);
  }
  [[nodiscard]] std::int64_t integer(const std::string& name) const {
    return attribute<std::int64_t>(name, 0);
  }

  /// An axis of the first operand, counted from the front.
  [[nodiscard]] std::size_t from_front(std::int64_t axis) const {
    return axis < 0 ? axis + std::ssize(operand()) : axis;
  }
  [[nodiscard]] std::size_t axis() const { return from_front(integer("axis")); }

  /// Whether `fits` holds of the shape of each operand but the first.
  template <typename Predicate>
  [[nodiscard]] bool all_parameters(Predicate fits) const {
    for (std::size_t position = 1; position < node.inputs.size(); ++position) {
      if (has_operand(position) && !fits(operand(position))) return false;
    }
    return true;
  }
};

/// Whether `shape` broadcasts to `full` without widening it.
[[nodiscard]] inline bool broadcasts_to(const Shape& shape, const Shape& full) {
  return shape.size() <= full.size() &&
         std::equal(shape.rbegin(), shape.rend(), full.rbegin(),
                    [](std::int64_t extent, std::int64_t whole) { return extent == 1 || extent == whole; });
}

}  // namespace opsmith::graph

#include "ascend/target/other_ranks.h"

#include <algorithm>

#include "graph/spec/spec.h"
#include "ir/lower.h"
#include "reference/cases.h"

namespace opsmith::ascend {
namespace {

/// What the spec computes if the inputs that `gains` have one more leading axis. None if it refuses that.
std::optional<ir::Formula> with_leading_axis(const graph::Model& spec, std::vector<Shape> shapes,
                                             const std::function<bool(std::size_t)>& gains) try {
  for (std::size_t input = 0; input < shapes.size(); ++input) {
    if (gains(input)) shapes[input].insert(shapes[input].begin(), 2);
  }
  const std::optional<graph::Model> bound = graph::soundly_bound(spec, shapes, /*rank_free=*/true);
  return bound ? std::optional(ir::lower(*bound)) : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;
}

/// If none are found, they are empty tensors, which are not sound at any rank: the spec then keeps its own.
std::vector<Shape> sample_shapes(const LoweredSpec& spec) try {
  return reference::default_cases(spec.model, /*rank_free=*/false).front().shapes;
} catch (const InputError&) {
  std::vector<Shape> shapes;
  for (const ir::DeclaredInput& input : spec.formula.declared_inputs) shapes.emplace_back(input.rank, 0);
  return shapes;
}

}  // namespace

RunTimeAttributes attributes_for_any_rank(const LoweredSpec& spec) {
  RunTimeAttributes attributes = run_time_attributes(spec.formula);
  if (spec.formula.is_rank_free || spec.formula.inputs.empty()) return attributes;
  const std::vector<Shape> shapes = sample_shapes(spec);
  if (attributes.dim) {
    const auto raised = with_leading_axis(spec.model, shapes, [](std::size_t) { return true; });
    if (raised && run_time_attributes(*raised).dim == *attributes.dim - 1)
      attributes.default_dim += std::ssize(shapes.front());
    return attributes;
  }
  const auto own = with_leading_axis(spec.model, shapes, [](std::size_t) { return false; });
  const auto stays_the_same = [&](const std::function<bool(std::size_t)>& gains) {
    const auto raised = with_leading_axis(spec.model, shapes, gains);
    return own && raised && ir::to_lines(*raised) == ir::to_lines(*own);
  };
  const std::size_t highest = std::ranges::max(shapes, {}, &Shape::size).size();
  const auto is_highest = [&](std::size_t input) { return shapes[input].size() == highest; };
  const bool highest_are_free = stays_the_same(is_highest);
  for (std::size_t input = 0; input < shapes.size(); ++input) {
    const bool is_free = (highest_are_free && is_highest(input)) ||
                         stays_the_same([&](std::size_t each) { return each == input; });
    attributes.ranks.push_back(is_free ? -1 : std::ssize(shapes[input]));
  }
  return attributes;
}

std::vector<std::int64_t> ranks_without_dim(const LoweredSpec& spec) {
  const RunTimeAttributes attributes = attributes_for_any_rank(spec);
  if (attributes.dim && attributes.default_dim != *attributes.dim)
    return {attributes.default_dim - *attributes.dim};
  return attributes.ranks;
}

}  // namespace opsmith::ascend

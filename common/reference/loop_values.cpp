#include "reference/loop_values.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "graph/analysis/loops.h"
#include "graph/analysis/products.h"
#include "graph/analysis/shapes.h"
#include "graph/analysis/sources.h"
#include "reference/uses.h"

namespace opsmith::reference {
namespace {

using TensorNames = std::set<std::string>;

/// Whether a node of this type, among those that give `within`, reads what is computed from `tensor`.
bool reaches_type(const graph::Model& model, const std::string& tensor, const TensorNames& within,
                  const std::string& type) {
  return std::ranges::any_of(model.nodes(), [&](const graph::Node& node) {
    return node.op_type == type && within.contains(node.outputs.front()) &&
           graph::with_sources(model, {node.outputs.front()}).contains(tensor);
  });
}

/// The model's tensors that a body's tensors are computed from.
TensorNames outer_sources(const graph::Model& model, const graph::LoopForm& loop, const TensorNames& inner) {
  TensorNames outer;
  for (std::size_t place = 0; place < loop.scanned.size(); ++place) {
    if (inner.contains(loop.body.inputs()[loop.initial.size() + place]))
      outer.insert(loop.scanned[place].tensor);
  }
  std::ranges::copy_if(loop.captured, std::inserter(outer, outer.end()),
                       [&](const std::string& tensor) { return inner.contains(tensor); });
  return graph::with_sources(model, outer);
}

/// For an input from which `factor` is computed, by which `product` multiplies a state.
Values values_of_factor(const graph::Model& model, const graph::LoopForm& loop, const graph::Node& product,
                        const std::string& factor, const std::string& input) {
  if (graph::product_kind(product)) {
    const auto type = graph::static_type(loop.body, factor);
    const double reach =
        shortened(1 / std::sqrt(type ? static_cast<double>(std::ranges::max(type->shape)) : 64));
    return uniform_values(-reach, reach);
  }
  const TensorNames inner = graph::with_sources(loop.body, {factor});
  const TensorNames outer = outer_sources(model, loop, inner);
  const auto passes = [&](const std::string& tensor, const std::string& type) {
    const auto leads_there = [&](const std::string& own) {
      return outer_sources(model, loop, {own}).contains(tensor) && reaches_type(loop.body, own, inner, type);
    };
    return reaches_type(model, tensor, outer, type) || std::ranges::any_of(loop.body.inputs(), leads_there);
  };
  if (!passes(input, "Exp")) return {Values::Kind::Signed, {0.9, 1}};
  // An exponent is a product of positive time steps and one negative rate, which is the smallest input.
  std::vector<std::string> exponents = model.inputs();
  std::erase_if(exponents, [&](const std::string& each) { return !passes(each, "Exp"); });
  const std::string rate = std::ranges::min(exponents, {}, [&](const std::string& each) {
    const auto is_scanned = [&](const graph::Sequence& sequence) {
      return graph::with_sources(model, {sequence.tensor}).contains(each);
    };
    return std::pair(
        std::ranges::any_of(loop.scanned, is_scanned),
        graph::value_info(model, each).dimensions.value_or(std::vector<graph::Dimension>{}).size());
  });
  if (input != rate) return uniform_values(0.002, 0.1);
  const double fastest = exponents.size() > 1 ? 2 : 0.1;
  return passes(input, "Neg") ? uniform_values(0.01, fastest) : uniform_values(-fastest, -0.01);
}

}  // namespace

std::optional<Values> decay_values(const graph::Model& model, const std::string& input) {
  for (graph::NodeIndex index = 0; index < model.nodes().size(); ++index) {
    const std::optional<graph::LoopForm> loop = graph::loop_form(model, index);
    if (!loop || !is_float(dtype_of(model, input))) continue;
    const graph::Model& body = loop->body;
    const auto states = std::ssize(loop->initial);
    const TensorNames before_next =
        graph::with_sources(body, {body.outputs().begin(), body.outputs().begin() + states});
    const auto reads_state = [&](const std::string& tensor) {
      const TensorNames sources = graph::with_sources(body, {tensor});
      return std::any_of(body.inputs().begin(), body.inputs().begin() + states,
                         [&](const std::string& state) { return sources.contains(state); });
    };
    for (const graph::Node& node : body.nodes()) {
      const bool multiplies = node.op_type == "Mul" || graph::product_kind(node);
      if (!multiplies || !before_next.contains(node.outputs.front())) continue;
      for (const int side : {0, 1}) {
        const std::string& factor = node.inputs.at(side);
        if (reads_state(node.inputs.at(1 - side)) && !reads_state(factor) &&
            outer_sources(model, *loop, graph::with_sources(body, {factor})).contains(input))
          return values_of_factor(model, *loop, node, factor, input);
      }
    }
  }
  return std::nullopt;
}

}  // namespace opsmith::reference

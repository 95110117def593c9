#include "graph/analysis/dynamic_products.h"

#include <algorithm>
#include <set>

#include "graph/analysis/products.h"
#include "graph/analysis/shapes.h"

namespace opsmith::graph {
namespace {

constexpr std::string_view kDynamicQuantizer = "DynamicQuantizeLinear";

/// A Mul of two computed tensors is that of the sums by their scale.
bool ends_rescaling(const Model& model, const Node& node) {
  return node.op_type == "Mul" && std::ranges::none_of(node.inputs, [&](const std::string& input) {
           return is_constant(model, input);
         });
}

bool rescales(const Model& model, const Node& node, const std::set<NodeIndex>& members) {
  const auto is_at_hand = [&](const std::string& input) {
    const std::optional<NodeIndex> producer = model.producer(input);
    return input.empty() || is_constant(model, input) || (producer && members.contains(*producer));
  };
  return (product_kind(node) || node.op_type == "Cast" || node.op_type == "Mul") &&
         std::ranges::all_of(node.inputs, is_at_hand);
}

}  // namespace

std::vector<NodeIndex> dynamic_products(const Model& model, NodeIndex index) {
  // From the last Mul, the way back leads over a Cast and the product.
  constexpr int kMostSteps = 4;
  std::optional<NodeIndex> start = index;
  for (int step = 0; start && step < kMostSteps && model.nodes()[*start].op_type != kDynamicQuantizer;
       ++step) {
    const std::vector<std::string>& inputs = model.nodes()[*start].inputs;
    const auto live =
        std::ranges::find_if(inputs, [&](const auto& input) { return !is_constant(model, input); });
    start = live == inputs.end() ? std::nullopt : model.producer(*live);
  }
  if (!start || qualified_type(model.nodes()[*start]) != kDynamicQuantizer) return {};

  std::set<NodeIndex> members{*start};
  // A reader comes after the member that brings it in, so the loop gets to it.
  for (const NodeIndex member : members) {
    for (const std::string& output : model.nodes()[member].outputs) {
      if (output.empty() || ends_rescaling(model, model.nodes()[member])) continue;
      for (const NodeIndex reader : model.readers(output)) {
        if (rescales(model, model.nodes()[reader], members)) members.insert(reader);
      }
    }
  }
  return members.contains(index) ? std::vector(members.begin(), members.end()) : std::vector<NodeIndex>{};
}

bool is_in_dynamic_product(const Model& model, NodeIndex index) {
  return !dynamic_products(model, index).empty();
}

}  // namespace opsmith::graph

#include "graph/surgery/region.h"

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "graph/analysis/analysis.h"
#include "graph/analysis/shapes.h"
#include "graph/surgery/boundary.h"

namespace opsmith::graph {
namespace {

/// A selected node that prepares weights (a Transpose, a DequantizeLinear) is meant to be part of the
/// operator. One that yields a literal, a shape or a scalar is only a way to write a constant.
bool only_spells_a_constant(const Model& model, NodeIndex index) {
  const Node& node = model.nodes().at(index);
  if (!model.data().analysis().computes_constants(index)) return false;
  return node.op_type == "Constant" || std::ranges::all_of(node.outputs, [&](const std::string& output) {
           const std::optional<TensorType> type = static_type(model, output);
           return !type || !is_float(type->dtype) || element_count(type->shape) == 1;
         });
}

InputError not_convex(const Model& model, std::vector<NodeIndex> between) {
  const std::size_t count = between.size();
  between.resize(std::min<std::size_t>(count, 8));
  std::vector<std::string> words = node_words(model, between);
  std::ranges::transform(words, words.begin(), quote);
  if (count > words.size()) words.push_back(sformat("and {} more", count - words.size()));
  return InputError(
      {.rule = "SEL003",
       .where = model.origin(),
       .what = sformat("{} lies between selected nodes, so one node in their place would feed itself",
                       describe(model.nodes()[between.front()])),
       .fix = sformat("select {} too, or make two operators", join(words))});
}

onnx::ValueInfoProto boundary_type(const Model& model, const std::string& tensor) {
  const onnx::TypeProto& type = model.data().analysis().type(tensor);
  const bool known = type.has_tensor_type() ? type.tensor_type().has_shape()
                                            : type.value_case() != onnx::TypeProto::VALUE_NOT_SET;
  // A model's inputs and outputs need at least a rank; this call throws with the reason that there is none.
  return named_type(tensor, known ? type : encode_type(require_static_type(model, tensor)));
}

}  // namespace

std::vector<std::string> escaping_tensors(const Model& model, const std::vector<NodeIndex>& nodes) {
  const auto reads_from_outside = [&](NodeIndex reader) {
    return !std::ranges::binary_search(nodes, reader) && !model.data().analysis().reads_only_shape(reader);
  };
  std::vector<std::string> tensors;
  for (const NodeIndex index : nodes) {
    for (const std::string& output : model.nodes()[index].outputs) {
      if (output.empty()) continue;
      const TensorLinks& links = model.data().tensors.at(output);
      if (links.is_graph_output || std::ranges::any_of(links.readers, reads_from_outside))
        tensors.push_back(output);
    }
  }
  return tensors;
}

std::vector<NodeIndex> detour(const Model& model, const std::vector<NodeIndex>& nodes) {
  const auto is_member = [&](NodeIndex index) { return std::ranges::binary_search(nodes, index); };
  std::unordered_map<NodeIndex, NodeIndex> reached_from;
  for (std::vector<NodeIndex> pending = nodes; !pending.empty();) {
    const NodeIndex index = pending.back();
    pending.pop_back();
    for (const std::string& output : model.nodes()[index].outputs) {
      for (const NodeIndex reader : model.readers(output)) {
        // Nodes are sorted, so no path returns from beyond the last member.
        if (reader > nodes.back()) break;
        if (!is_member(reader)) {
          const bool leads_on = !model.data().analysis().reads_only_shape(reader);
          if (leads_on && reached_from.emplace(reader, index).second) pending.push_back(reader);
        } else if (!is_member(index)) {
          std::vector<NodeIndex> path;
          for (NodeIndex at = index; !is_member(at); at = reached_from.at(at)) path.push_back(at);
          return {path.rbegin(), path.rend()};
        }
      }
    }
  }
  return {};
}

InputError nothing_selected(const Model& model, bool none_given) {
  return InputError({.rule = "SEL004",
                     .where = model.origin(),
                     .what = none_given
                                 ? "no node is selected"
                                 : "the selected nodes compute only constants, or nothing that is used",
                     .fix = "select the nodes that the operator should replace"});
}

Region make_region(const Model& model, std::vector<NodeIndex> nodes) {
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  const bool none_given = nodes.empty();
  std::erase_if(nodes, [&](NodeIndex index) { return only_spells_a_constant(model, index); });
  if (std::vector<NodeIndex> between = detour(model, nodes); !between.empty()) {
    throw not_convex(model, std::move(between));
  }

  Region region{.nodes = nodes, .outputs = escaping_tensors(model, nodes)};
  if (region.outputs.empty()) throw nothing_selected(model, none_given);
  std::unordered_set<std::string> seen;
  for (const NodeIndex index : nodes) {
    const Node& node = model.nodes()[index];
    for (const std::string& name : reads_of(node)) {
      if (seen.insert(name).second)
        (is_constant(model, name) ? region.constants : region.inputs).push_back(name);
    }
    seen.insert(node.outputs.begin(), node.outputs.end());
  }
  return region;
}

Model cut(const Model& model, const Region& region) {
  const Model::Data& data = model.data();
  Draft draft = empty_like(data.draft, "cut");
  for (const std::string& input : region.inputs) *draft.graph().add_input() = boundary_type(model, input);
  for (const std::string& output : region.outputs) *draft.graph().add_output() = boundary_type(model, output);
  for (const std::string& constant : region.constants)
    data.analysis().copy_constant(constant, draft, constant);
  for (const NodeIndex index : region.nodes) *draft.graph().add_node() = data.node_proto(index);
  make_node_names_unique(draft.graph());
  carry_functions(draft, data);
  return finish(std::move(draft));
}

}  // namespace opsmith::graph

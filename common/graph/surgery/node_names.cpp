#include "graph/surgery/node_names.h"

#include <algorithm>
#include <set>

#include "base/diagnostic.h"
#include "base/text.h"
#include "graph/surgery/region.h"

namespace opsmith::graph {
namespace {

InputError unknown_node(const Model& model, const std::string& name) {
  std::vector<std::string> candidates;
  std::set<std::string> types;
  for (const Node& node : model.nodes()) {
    const std::string& known = node.name.empty() && !node.outputs.empty() ? node.outputs.front() : node.name;
    // A far shorter name is never near, and comparing a long text with each of them would be slow.
    if (name.size() <= 2 * known.size() + 2) candidates.push_back(known);
    types.insert(node.op_type);
  }
  candidates.insert(candidates.end(), types.begin(), types.end());
  return InputError({.rule = "SEL001",
                     .where = model.origin(),
                     .what = sformat("the model has no node {}", quote(name)),
                     .fix = did_you_mean(name, candidates,
                                         "give a node's name, a tensor that it produces, a type, a glob or "
                                         "first..last; `opsmith scan --all` lists the nodes")});
}

}  // namespace

NodeNames::NodeNames(const Model& model) : model_(model) {
  by_hash_.reserve(model.nodes().size());
  for (NodeIndex index = 0; index < model.nodes().size(); ++index) {
    const Node& node = model.nodes()[index];
    if (!node.name.empty()) by_hash_.emplace_back(std::hash<std::string>{}(node.name), index);
    longest_ = std::max(longest_, node.name.size());
    for (const std::string& output : node.outputs) longest_ = std::max(longest_, output.size());
  }
  std::ranges::sort(by_hash_);
}

std::vector<NodeIndex> NodeNames::lookup(const std::string& name, std::size_t most) const {
  std::vector<NodeIndex> nodes;
  const std::pair<std::size_t, NodeIndex> first{std::hash<std::string>{}(name), 0};
  for (auto at = std::ranges::lower_bound(by_hash_, first);
       at != by_hash_.end() && at->first == first.first && nodes.size() < most; ++at) {
    if (model_.nodes()[at->second].name == name) nodes.push_back(at->second);
  }
  if (const auto producer = nodes.empty() ? model_.producer(name) : std::nullopt) nodes.push_back(*producer);
  return nodes;
}

NodeIndex NodeNames::require(const std::string& name) const {
  std::vector<NodeIndex> nodes = lookup(name, model_.nodes().size());
  if (nodes.empty()) throw unknown_node(model_, name);
  const std::size_t count = nodes.size();
  if (count == 1) return nodes.front();
  nodes.resize(std::min<std::size_t>(count, 8));
  std::vector<std::string> choices;
  for (const NodeIndex index : nodes)
    choices.push_back(sformat("{} ({})", quote(word_for(index)), model_.nodes()[index].op_type));
  throw InputError({.rule = "SEL002",
                    .where = model_.origin(),
                    .what = sformat("{} nodes are called {}", count, quote(name)),
                    .fix = "name the one you mean by the tensor that it produces: " + join(choices)});
}

std::string NodeNames::word_for(NodeIndex index) const {
  const Node& node = model_.nodes().at(index);
  if (lookup(node.name) == std::vector{index}) return node.name;
  for (const std::string& output : node.outputs) {
    if (lookup(output) == std::vector{index}) return output;
  }
  return node.name;
}

std::vector<std::string> node_words(const Model& model, const std::vector<NodeIndex>& nodes) {
  const NodeNames names(model);
  std::vector<std::string> words;
  for (const NodeIndex index : nodes) words.push_back(names.word_for(index));
  return words;
}

}  // namespace opsmith::graph

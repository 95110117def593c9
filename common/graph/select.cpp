// From the words that a user types to nodes, and back.

#include <algorithm>

#include "base/text.h"
#include "graph/draft.h"
#include "graph/region.h"

namespace opsmith::graph {
namespace {

class NodeNames {
 public:
  explicit NodeNames(const Model& model) : model_(model) {
    by_name_.reserve(model.nodes().size());
    for (NodeIndex index = 0; index < model.nodes().size(); ++index) {
      const std::string& name = model.nodes()[index].name;
      if (!name.empty()) by_name_.emplace(name, index);
      longest_ = std::max(longest_, name.size());
      for (const std::string& output : model.nodes()[index].outputs)
        longest_ = std::max(longest_, output.size());
    }
  }

  /// The nodes of that name, or else the producer of that tensor.
  [[nodiscard]] std::vector<NodeIndex> lookup(const std::string& name) const {
    std::vector<NodeIndex> nodes;
    for (auto [at, end] = by_name_.equal_range(name); at != end; ++at) nodes.push_back(at->second);
    if (const auto producer = nodes.empty() ? model_.producer(name) : std::nullopt)
      nodes.push_back(*producer);
    std::ranges::sort(nodes);
    return nodes;
  }

  /// Splits a word at those commas that are not part of a name, trying the longest name first.
  [[nodiscard]] std::vector<std::string> names_in(const std::string& word) const {
    const std::vector<std::string> pieces = split(word, ',');
    std::vector<std::string> names;
    for (std::size_t first = 0; first < pieces.size();) {
      std::string name = trim(pieces[first]);
      std::size_t next = first + 1;
      std::string joined;
      for (std::size_t last = first; last < pieces.size() && joined.size() <= longest_; ++last) {
        joined += (last == first ? "" : ",") + pieces[last];
        if (lookup(joined).empty()) continue;
        name = joined;
        next = last + 1;
      }
      if (!name.empty()) names.push_back(name);
      first = next;
    }
    return names;
  }

  [[nodiscard]] std::string word_for(NodeIndex index) const {
    const Node& node = model_.nodes().at(index);
    if (lookup(node.name) == std::vector{index}) return node.name;
    for (const std::string& output : node.outputs) {
      if (lookup(output) == std::vector{index}) return output;
    }
    return node.name;
  }

 private:
  const Model& model_;
  std::unordered_multimap<std::string_view, NodeIndex> by_name_;
  std::size_t longest_ = 0;
};

InputError unknown_node(const Model& model, const std::string& name) {
  std::vector<std::string> candidates;
  for (const Node& node : model.nodes()) {
    candidates.push_back(node.name.empty() && !node.outputs.empty() ? node.outputs.front() : node.name);
  }
  return InputError(
      {.rule = "SEL001",
       .where = model.origin(),
       .what = sformat("the model has no node {}", quote(name)),
       .fix = did_you_mean(name, candidates, "give a node's name, or that of a tensor that it produces")});
}

InputError ambiguous_node(const Model& model, const NodeNames& names, const std::string& name) {
  std::vector<std::string> choices;
  for (const NodeIndex index : names.lookup(name)) {
    choices.push_back(sformat("{} ({})", quote(names.word_for(index)), model.nodes()[index].op_type));
  }
  const std::size_t count = choices.size();
  choices.resize(std::min<std::size_t>(count, 8));
  return InputError({.rule = "SEL002",
                     .where = model.origin(),
                     .what = sformat("{} nodes are called {}", count, quote(name)),
                     .fix = "name the one you mean by the tensor that it produces: " + join(choices)});
}

}  // namespace

std::vector<NodeIndex> find_nodes(const Model& model, const std::vector<std::string>& words) {
  const NodeNames names(model);
  std::vector<NodeIndex> nodes;
  for (const std::string& word : words) {
    for (const std::string& name : names.names_in(word)) {
      const std::vector<NodeIndex> found = names.lookup(name);
      if (found.empty()) throw unknown_node(model, name);
      if (found.size() > 1) throw ambiguous_node(model, names, name);
      nodes.push_back(found.front());
    }
  }
  return nodes;
}

std::vector<std::string> node_words(const Model& model, const std::vector<NodeIndex>& nodes) {
  const NodeNames names(model);
  std::vector<std::string> words;
  for (const NodeIndex index : nodes) words.push_back(names.word_for(index));
  return words;
}

Region select(const Model& model, const std::vector<std::string>& words) {
  return make_region(model, find_nodes(model, words));
}

}  // namespace opsmith::graph

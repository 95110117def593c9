#include "scan/blocks.h"

#include <algorithm>
#include <set>

#include "graph/analysis/node_facts.h"
#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"
#include "scan/tensors.h"

namespace opsmith::scan {
namespace {

using Block = std::set<graph::NodeIndex>;

bool is_among(const graph::Node& node, std::initializer_list<std::string_view> types) {
  return std::ranges::count(types, graph::qualified_type(node)) > 0;
}

/// The first `most` that read the node's first result, but for its shape. None if it is also an output of the
/// model.
std::vector<graph::NodeIndex> data_readers(const graph::Model& model, graph::NodeIndex index,
                                           std::size_t most) {
  const std::string& result = model.nodes()[index].outputs.front();
  if (graph::is_model_output(model, result)) return {};
  std::vector<graph::NodeIndex> readers;
  for (const graph::NodeIndex reader : model.readers(result)) {
    if (readers.size() == most) break;
    if (!graph::is_constant(model, model.nodes()[reader].outputs.front())) readers.push_back(reader);
  }
  return readers;
}

std::optional<graph::NodeIndex> only_reader(const graph::Model& model, graph::NodeIndex index) {
  const std::vector<graph::NodeIndex> readers = data_readers(model, index, 2);
  return readers.size() == 1 ? std::optional(readers.front()) : std::nullopt;
}

/// Follows lone readers from `index` for as long as `joins` holds, adds them, and returns the last.
template <typename Predicate>
graph::NodeIndex extend_forwards(const graph::Model& model, graph::NodeIndex index, Block& block,
                                 Predicate joins) {
  for (auto next = only_reader(model, index);
       next && block.size() < kMostFusedNodes && joins(model.nodes()[*next]);
       next = only_reader(model, index))
    block.insert(index = *next);
  return index;
}

/// Adds the nodes that only scale `tensor` or arrange it by heads on its way into the block.
void add_preparation(const graph::Model& model, const std::string& tensor, Block& block) {
  const std::optional<graph::NodeIndex> index = model.producer(tensor);
  if (!index || block.size() >= kMostFusedNodes || !only_reader(model, *index)) return;
  const graph::Node& node = model.nodes()[*index];
  const std::vector<std::string> inputs = live_inputs(model, node);
  if (inputs.size() != 1 || !is_among(node, {"Div", "Expand", "Mul", "Reshape", "Transpose", "Unsqueeze"}))
    return;
  block.insert(*index);
  add_preparation(model, inputs.front(), block);
}

std::optional<Block> attention_from(const graph::Model& model, graph::NodeIndex scores) {
  Block block{scores};
  const graph::NodeIndex last = extend_forwards(model, scores, block, [](const graph::Node& node) {
    return is_among(node, {"Add", "Cast", "Div", "Identity", "Mul", "Reshape", "Softmax", "Sub", "Where"});
  });
  const std::optional<graph::NodeIndex> values = only_reader(model, last);
  const auto is_softmax = [&](graph::NodeIndex index) { return model.nodes()[index].op_type == "Softmax"; };
  if (!values || !is_among(model.nodes()[*values], {"MatMul"}) ||
      std::ranges::count_if(block, is_softmax) != 1 ||
      model.nodes()[*values].inputs[0] != model.nodes()[last].outputs[0])
    return std::nullopt;
  block.insert(*values);
  for (const std::string& operand : model.nodes()[scores].inputs) add_preparation(model, operand, block);
  add_preparation(model, model.nodes()[*values].inputs[1], block);
  extend_forwards(model, *values, block,
                  [](const graph::Node& node) { return is_among(node, {"Reshape", "Transpose"}); });
  return block;
}

/// Adds the nodes that only rearrange `tensor` on its way, and returns the node before them.
std::optional<graph::NodeIndex> add_views(const graph::Model& model, const std::string& tensor,
                                          Block& block) {
  std::optional<graph::NodeIndex> index =
      graph::is_constant(model, tensor) ? std::nullopt : model.producer(tensor);
  while (index && graph::rearranges(model.nodes()[*index]) &&
         live_inputs(model, model.nodes()[*index]).size() == 1 &&
         traits_of(model.nodes()[*index]).pattern == graph::Pattern::Layout) {
    block.insert(*index);
    index = model.producer(model.nodes()[*index].inputs.front());
  }
  return index;
}

bool multiplies_by_weights(const graph::Model& model, const graph::Node& node) {
  return is_among(node, {"Gemm", "MatMul"}) && live_inputs(model, node) == std::vector{node.inputs.front()};
}

bool is_part_of_activation(const graph::Node& node) {
  return is_among(node, {"Add", "Clip", "Div", "Elu", "Erf", "Gelu", "HardSigmoid", "HardSwish", "LeakyRelu",
                         "Mish", "Mul", "Pow", "Relu", "Selu", "Sigmoid", "Softplus", "Tanh"});
}

std::optional<Block> feed_forward_from(const graph::Model& model, graph::NodeIndex first) {
  Block block{first};
  std::optional<graph::NodeIndex> second;
  // A set stays in order while it grows, and readers come later than what they read.
  for (const graph::NodeIndex index : block) {
    const std::vector<graph::NodeIndex> readers = data_readers(model, index, kMostFusedNodes + 1);
    if (readers.empty() || block.size() > kMostFusedNodes) return std::nullopt;
    for (const graph::NodeIndex reader : readers) {
      if (is_part_of_activation(model.nodes()[reader])) {
        block.insert(reader);
      } else if (!second && multiplies_by_weights(model, model.nodes()[reader])) {
        second = reader;
      } else {
        return std::nullopt;
      }
    }
  }
  bool has_activation = false;
  for (const graph::NodeIndex index : block) {
    if (index == first) continue;
    has_activation |= !is_among(model.nodes()[index], {"Add", "Div", "Mul"});
    for (const std::string& input : live_inputs(model, model.nodes()[index])) {
      const std::optional<graph::NodeIndex> producer = model.producer(input);
      if (!producer || !block.contains(*producer)) return std::nullopt;
    }
  }
  if (!second || !has_activation) return std::nullopt;
  block.insert(*second);
  extend_forwards(model, *second, block, [&](const graph::Node& node) {
    return is_among(node, {"Add"}) && live_inputs(model, node).size() == 1;
  });
  return block;
}

/// In a longer chain of layers, the first block that can have a node takes it.
template <typename Find>
std::vector<std::vector<graph::NodeIndex>> disjoint_blocks(const graph::Model& model, Find block_from) {
  std::vector<std::vector<graph::NodeIndex>> blocks;
  Block taken;
  for (graph::NodeIndex index = 0; index < model.nodes().size(); ++index) {
    const std::optional<Block> block = block_from(index);
    if (!block || std::ranges::any_of(*block, [&](graph::NodeIndex node) { return taken.contains(node); }))
      continue;
    taken.insert(block->begin(), block->end());
    blocks.emplace_back(block->begin(), block->end());
  }
  return blocks;
}

}  // namespace

std::vector<std::vector<graph::NodeIndex>> attention_blocks(const graph::Model& model) {
  return disjoint_blocks(model, [&](graph::NodeIndex index) {
    const graph::Node& node = model.nodes()[index];
    return is_among(node, {"MatMul"}) && live_inputs(model, node).size() == 2 ? attention_from(model, index)
                                                                              : std::nullopt;
  });
}

std::vector<std::vector<graph::NodeIndex>> cached_attention_blocks(const graph::Model& model) {
  const auto scatters = [](const graph::Node& node) { return has_trait(node, graph::kScatters); };
  if (std::ranges::none_of(model.nodes(), scatters)) return {};
  std::vector<std::vector<graph::NodeIndex>> attentions = attention_blocks(model);
  for (graph::NodeIndex index = 0; index < model.nodes().size(); ++index) {
    if (is_among(model.nodes()[index], {"Attention"})) attentions.push_back({index});
  }
  std::vector<std::vector<graph::NodeIndex>> blocks;
  for (const std::vector<graph::NodeIndex>& attention : attentions) {
    Block block(attention.begin(), attention.end());
    for (const graph::NodeIndex index : attention) {
      for (const std::string& input : live_inputs(model, model.nodes()[index])) {
        Block update;
        const std::optional<graph::NodeIndex> source = add_views(model, input, update);
        if (!source || !scatters(model.nodes()[*source])) continue;
        add_views(model, model.nodes()[*source].inputs.front(), update);
        block.merge(update);
        block.insert(*source);
      }
    }
    if (block.size() > attention.size()) blocks.emplace_back(block.begin(), block.end());
  }
  return blocks;
}

std::vector<std::vector<graph::NodeIndex>> feed_forward_blocks(const graph::Model& model) {
  return disjoint_blocks(model, [&](graph::NodeIndex index) {
    return multiplies_by_weights(model, model.nodes()[index]) ? feed_forward_from(model, index)
                                                              : std::nullopt;
  });
}

}  // namespace opsmith::scan

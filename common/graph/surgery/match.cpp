#include "graph/surgery/match.h"

#include <algorithm>
#include <unordered_set>

#include "graph/analysis/analysis.h"
#include "graph/analysis/loops.h"
#include "graph/analysis/shapes.h"
#include "graph/spec/spec.h"
#include "graph/surgery/boundary.h"
#include "graph/surgery/equivalence.h"

namespace opsmith::graph {
namespace {

/// The spec's nodes, last first, in an order in which each touches an earlier one if any does.
std::vector<NodeIndex> search_order(const Model& spec) {
  std::vector<bool> listed(spec.nodes().size());
  std::vector<NodeIndex> order;
  const auto add = [&](NodeIndex index) {
    if (!listed[index] && !spec.data().analysis().computes_constants(index)) order.push_back(index);
    listed[index] = true;
  };
  std::unordered_set<std::string> followed;
  std::size_t upstream = 0;
  std::size_t sideways = 0;
  for (NodeIndex start = listed.size(); start-- > 0;) {
    add(start);
    // Producers come first: a tensor has one, so following them involves no choice.
    while (sideways < order.size()) {
      if (upstream < order.size()) {
        for (const std::string& input : spec.nodes()[order[upstream++]].inputs) {
          if (const auto producer = spec.producer(input)) add(*producer);
        }
        continue;
      }
      const Node& node = spec.nodes()[order[sideways++]];
      for (const auto* tensors : {&node.outputs, &node.inputs}) {
        for (const std::string& tensor : *tensors) {
          if (!is_constant(spec, tensor) && followed.insert(tensor).second) {
            std::ranges::for_each(spec.readers(tensor), add);
          }
        }
      }
    }
  }
  return order;
}

/// A backtracking search that gives each node of the spec a node of the model. Its stack is a vector, so a
/// spec may be of any depth.
class Matcher {
 public:
  Matcher(const Model& spec, const Model& model, const MatchOptions& options)
      : spec_(spec),
        model_(model),
        rank_free_(options.rank_free),
        available_(model.nodes().size(), !options.within) {
    for (const NodeIndex index : options.within.value_or(std::vector<NodeIndex>{}))
      available_.at(index) = true;
    for (const NodeIndex index : options.taken) available_.at(index) = false;
    for (const NodeIndex index : search_order(spec)) patterns_.push_back(comparable_form(spec, index));
  }

  /// The match whose last spec node is `anchor`. Its nodes are not available to later ones.
  std::optional<Match> match_at(NodeIndex anchor) {
    if (patterns_.empty() || model_.nodes()[anchor].op_type != patterns_.front().op_type) return std::nullopt;
    unbind_down_to(0);
    std::vector<Step> steps{{.choices = choices_among({anchor}, patterns_.front())}};
    while (!steps.empty()) {
      if (!advance(steps.back(), patterns_[steps.size() - 1])) {
        steps.pop_back();
      } else if (steps.size() < patterns_.size()) {
        const Node& pattern = patterns_[steps.size()];
        steps.push_back(
            {.choices = choices_among(candidates(pattern), pattern), .bindings_before = trail_.size()});
      } else if (std::optional<Match> match = complete(steps)) {
        return match;
      }
    }
    return std::nullopt;
  }

 private:
  struct Choice {
    NodeIndex node = 0;
    std::vector<std::size_t> operand_order;
  };

  struct Step {
    std::vector<Choice> choices;
    std::size_t bindings_before = 0;
    std::size_t next = 0;
    std::optional<NodeIndex> chosen;
  };

  const Node& plain(NodeIndex index) {
    auto found = plain_.find(index);
    if (found == plain_.end()) found = plain_.emplace(index, comparable_form(model_, index)).first;
    return found->second;
  }

  [[nodiscard]] std::vector<NodeIndex> candidates(const Node& pattern) const {
    for (const std::string& output : pattern.outputs) {
      if (!bound_.contains(output)) continue;
      const std::optional<NodeIndex> producer = model_.producer(bound_.at(output));
      return producer ? std::vector{*producer} : std::vector<NodeIndex>{};
    }
    for (const std::string& input : pattern.inputs) {
      if (bound_.contains(input)) return model_.readers(bound_.at(input));
    }
    std::vector<NodeIndex> all;
    for (NodeIndex index = 0; index < available_.size(); ++index) all.push_back(index);
    return all;
  }

  std::vector<Choice> choices_among(const std::vector<NodeIndex>& nodes, const Node& pattern) {
    std::vector<Choice> choices;
    for (const NodeIndex index : nodes) {
      if (!available_[index] || model_.nodes()[index].op_type != pattern.op_type) continue;
      if (!same_operation(spec_, pattern, model_, plain(index))) continue;
      // Orders that read the same tensors, as in Mul(x, x), would double the search at each such node.
      std::vector<std::vector<std::string>> tried;
      for (std::vector<std::size_t>& order : operand_orders(pattern)) {
        std::vector<std::string> operands;
        for (const std::size_t position : order) operands.push_back(plain(index).inputs[position]);
        if (std::ranges::find(tried, operands) != tried.end()) continue;
        tried.push_back(std::move(operands));
        choices.push_back({index, std::move(order)});
      }
    }
    return choices;
  }

  /// Gives up the step's choice and takes the next that agrees with the earlier steps.
  bool advance(Step& step, const Node& pattern) {
    if (step.chosen) available_[*std::exchange(step.chosen, std::nullopt)] = true;
    while (step.next < step.choices.size()) {
      unbind_down_to(step.bindings_before);
      const Choice& choice = step.choices[step.next++];
      if (!bind_node(pattern, choice)) continue;
      step.chosen = choice.node;
      available_[choice.node] = false;
      return true;
    }
    return false;
  }

  /// Whether both are Reshapes, and the spec's shape, in which 0 copies an extent, gives the model's result.
  [[nodiscard]] bool reshapes_alike(const Node& pattern, const Node& node) const {
    const auto shape = pattern.op_type == "Reshape" ? constant_value(spec_, pattern.inputs[1]) : std::nullopt;
    const auto from = shape ? static_type(model_, node.inputs[0]) : std::nullopt;
    const auto to = from ? static_type(model_, node.outputs[0]) : std::nullopt;
    if (!to) return false;
    Shape wanted(shape->as<std::int64_t>().begin(), shape->as<std::int64_t>().end());
    for (std::size_t axis = 0; axis < std::min(wanted.size(), from->shape.size()); ++axis) {
      if (wanted[axis] == 0) wanted[axis] = from->shape[axis];
    }
    return wanted == to->shape;
  }

  bool bind_node(const Node& pattern, const Choice& choice) {
    const Node& node = plain(choice.node);
    for (std::size_t i = 0; i < pattern.inputs.size(); ++i) {
      if (i == 1 && reshapes_alike(pattern, node)) continue;
      if (!bind_tensor(pattern.inputs[i], node.inputs[choice.operand_order[i]])) return false;
    }
    for (std::size_t i = 0; i < pattern.outputs.size(); ++i) {
      const std::string& output = pattern.outputs[i];
      const bool used = !output.empty() &&
                        (!spec_.readers(output).empty() || spec_.data().tensors.at(output).is_graph_output);
      if (used && (i >= node.outputs.size() || !bind_tensor(output, node.outputs[i]))) return false;
    }
    return true;
  }

  bool bind_tensor(const std::string& name, const std::string& tensor) {
    if (name.empty() || tensor.empty()) return name == tensor;
    if (const std::optional<Tensor> expected = constant_value(spec_, name)) {
      return holds_constant(model_, tensor, *expected);
    }
    if (const auto found = bound_.find(name); found != bound_.end()) return found->second == tensor;
    if (const std::optional<NodeIndex> inner = spec_.producer(name)) {
      const std::optional<NodeIndex> producer = model_.producer(tensor);
      if (!producer || model_.nodes()[*producer].op_type != spec_.nodes()[*inner].op_type) return false;
    } else if (value_info(spec_, name).dtype != value_info(model_, tensor).dtype) {
      return false;
    }
    bound_.emplace(name, tensor);
    trail_.push_back(name);
    return true;
  }

  void unbind_down_to(std::size_t count) {
    for (; trail_.size() > count; trail_.pop_back()) bound_.erase(trail_.back());
  }

  /// The model's tensors for the spec's `names`, and their types. False if one is unbound or not static.
  bool look_up(const std::vector<std::string>& names, std::vector<std::string>& tensors,
               std::vector<TensorType>& types) const {
    for (const std::string& name : names) {
      const std::optional<TensorType> type =
          bound_.contains(name) ? static_type(model_, bound_.at(name)) : std::nullopt;
      if (!type) return false;
      tensors.push_back(bound_.at(name));
      types.push_back(*type);
    }
    return true;
  }

  /// Whether the spec takes the match's input shapes and then gives its output types.
  bool types_agree(const Match& match) {
    const auto [entry, is_new] = output_types_.try_emplace(match.input_types);
    if (is_new) {
      std::vector<Shape> shapes;
      for (const TensorType& type : match.input_types) shapes.push_back(type.shape);
      try {
        entry->second = output_types(bind_spec(spec_, shapes, rank_free_));
      } catch (const InputError&) {
        return false;
      }
    }
    return entry->second == match.output_types;
  }

  std::optional<Match> complete(const std::vector<Step>& steps) {
    Match match;
    for (const Step& step : steps) match.nodes.push_back(*step.chosen);
    std::ranges::sort(match.nodes);
    if (!look_up(spec_.inputs(), match.inputs, match.input_types) ||
        !look_up(spec_.outputs(), match.outputs, match.output_types)) {
      return std::nullopt;
    }
    const auto produced_inside = [&](const std::string& tensor) {
      const std::optional<NodeIndex> producer = model_.producer(tensor);
      return producer && std::ranges::binary_search(match.nodes, *producer);
    };
    const auto is_output = [&](const std::string& tensor) {
      return std::ranges::find(match.outputs, tensor) != match.outputs.end();
    };
    const auto constant = [&](const std::string& tensor) { return is_constant(model_, tensor); };
    const bool replaceable = std::ranges::none_of(match.inputs, produced_inside) &&
                             !std::ranges::all_of(match.outputs, constant) &&
                             std::ranges::all_of(escaping_tensors(model_, match.nodes), is_output) &&
                             detour(model_, match.nodes).empty() && types_agree(match);
    return replaceable ? std::optional(std::move(match)) : std::nullopt;
  }

  const Model& spec_;
  const Model& model_;
  bool rank_free_;
  std::vector<bool> available_;
  /// The spec's nodes in plain form, in search order.
  std::vector<Node> patterns_;
  std::unordered_map<NodeIndex, Node> plain_;
  /// The model's tensor for each of the spec's, and the order in which they were bound.
  std::unordered_map<std::string, std::string> bound_;
  std::vector<std::string> trail_;
  /// By input types; empty for those that the spec refuses.
  std::map<std::vector<TensorType>, std::vector<TensorType>> output_types_;
};

}  // namespace

std::vector<Match> find_matches(const Model& spec, const Model& model, const MatchOptions& options) {
  require_fixed_dimensions(model);
  Matcher matcher(spec, model, options);
  std::vector<Match> matches;
  for (NodeIndex anchor = 0; anchor < model.nodes().size(); ++anchor) {
    if (std::optional<Match> match = matcher.match_at(anchor)) matches.push_back(std::move(*match));
  }
  return matches;
}

Match match_of(const Model& model, const Region& region) {
  Match match{.nodes = region.nodes, .inputs = spec_operands(model, region), .outputs = region.outputs};
  for (const std::string& input : match.inputs)
    match.input_types.push_back(require_static_type(model, input));
  for (const std::string& output : match.outputs)
    match.output_types.push_back(require_static_type(model, output));
  return match;
}

}  // namespace opsmith::graph

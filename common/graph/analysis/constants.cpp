// The part of Analysis that finds constants and computes their values.

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/tensor_limits.h"
#include "graph/analysis/analysis.h"
#include "graph/io/model_limits.h"
#include "graph/op_traits.h"
#include "graph/quark/quark.h"

namespace opsmith::graph {
namespace {

Tensor integer_tensor(const Shape& shape, const std::vector<std::int64_t>& values) {
  Tensor tensor = zeros({DType::Int64, shape});
  std::ranges::copy(values, tensor.as<std::int64_t>().begin());
  return tensor;
}

/// The value of a Shape or Size node whose input has `shape`.
Tensor measure(const Node& node, const Shape& shape) {
  if (node.op_type == "Size") return integer_tensor({}, {element_count(shape)});
  const std::int64_t rank = std::ssize(shape);
  const auto bound = [&](const char* name, std::int64_t otherwise) {
    const auto found = node.attributes.find(name);
    const std::int64_t axis =
        found == node.attributes.end() ? otherwise : std::get<std::int64_t>(found->second);
    return std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const std::int64_t start = bound("start", 0);
  const std::int64_t end = std::max(start, bound("end", rank));
  return integer_tensor({end - start}, {shape.begin() + start, shape.begin() + end});
}

}  // namespace

std::optional<Tensor> literal_value(const onnx::AttributeProto& attribute) {
  switch (attribute.type()) {
    case onnx::AttributeProto::INT:
      return integer_tensor({}, {attribute.i()});
    case onnx::AttributeProto::INTS:
      return integer_tensor({attribute.ints_size()}, {attribute.ints().begin(), attribute.ints().end()});
    case onnx::AttributeProto::FLOAT:
      return make_tensor({DType::Float32, {}}, {attribute.f()});
    case onnx::AttributeProto::FLOATS:
      return make_tensor({DType::Float32, {attribute.floats_size()}},
                         {attribute.floats().begin(), attribute.floats().end()});
    case onnx::AttributeProto::TENSOR:
      return decode_tensor(attribute.t());
    default:
      return std::nullopt;
  }
}

bool Analysis::is_constant(const std::string& tensor) const {
  const auto found = facts_.find(tensor);
  return found != facts_.end() && found->second.constant;
}

bool Analysis::computes_constants(NodeIndex index) const {
  return std::ranges::all_of(data_.nodes[index].outputs, [&](const std::string& output) {
    return output.empty() || is_constant(output);
  });
}

bool Analysis::reads_only_shape(NodeIndex index) const {
  const Node& node = data_.nodes[index];
  return (node.op_type == "Shape" || node.op_type == "Size") && node.domain.empty() &&
         node.inputs.size() == 1 && static_type(node.inputs.front());
}

bool Analysis::is_foldable(NodeIndex index) const {
  const Node& node = data_.nodes[index];
  if (reads_only_shape(index)) return true;
  const auto constant = [&](const std::string& input) { return input.empty() || is_constant(input); };
  const bool can_run = standard_type(node) == node.op_type || has_quark_body(node);
  return std::ranges::all_of(node.inputs, constant) && can_run && !has_trait(node, kRandom) &&
         bodies_of(data_.node_proto(index)).empty();
}

/// The initializer, or the tensor in a Constant node.
const onnx::TensorProto* Analysis::stored(const std::string& tensor) const {
  const TensorLinks& links = data_.tensors.at(tensor);
  if (!links.producer) return links.initializer;
  const onnx::NodeProto& node = data_.node_proto(*links.producer);
  const bool holds_tensor =
      node.op_type() == "Constant" && node.attribute_size() == 1 && node.attribute(0).has_t();
  return holds_tensor ? &node.attribute(0).t() : nullptr;
}

/// The value of a constant that a node produces, if it takes no ONNX Runtime to find it.
std::optional<Tensor> Analysis::known_value(const std::string& tensor) const {
  const NodeIndex index = data_.tensors.at(tensor).producer.value();
  const Node& node = data_.nodes[index];
  if (reads_only_shape(index)) return measure(node, static_type(node.inputs.front())->shape);
  if (node.op_type == "Constant") {
    if (auto value = literal_value(data_.node_proto(index).attribute(0))) return value;
  }
  const std::scoped_lock lock(computed_mutex_);
  const auto found = computed_.find(tensor);
  return found == computed_.end() ? std::nullopt : std::optional(found->second);
}

/// Runs the nodes behind `tensor` as one model, and remembers all their small results.
Tensor Analysis::evaluate(const std::string& tensor) const {
  Draft draft = empty_like(data_.draft, "constants");
  std::set<NodeIndex> nodes;
  std::unordered_set<std::string> seen{tensor};
  for (std::vector<std::string> pending{tensor}; !pending.empty();) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    if (stored(name) != nullptr) {
      copy_constant(name, draft, name);
    } else if (const NodeIndex index = *data_.tensors.at(name).producer;
               const auto known = data_.nodes[index].outputs.size() == 1 ? known_value(name) : std::nullopt) {
      *draft.graph().add_initializer() = encode_tensor(*known, name);
    } else {
      const std::optional<TensorType> type = static_type(name);
      if (type) require_storable(*type, place_of_tensor(draft.origin, name));
      if (name == tensor || (type && element_count(type->shape) <= kSmallElements)) {
        draft.graph().add_output()->set_name(name);
      }
      nodes.insert(index);
      for (const std::string& input : reads_of(data_.nodes[index])) {
        if (seen.insert(input).second) pending.push_back(input);
      }
    }
  }
  for (const NodeIndex index : nodes) *draft.graph().add_node() = data_.node_proto(index);
  carry_functions(draft, data_);

  TensorMap results = open_draft(std::move(draft), {}).run(TensorMap{});
  const std::scoped_lock lock(computed_mutex_);
  for (const auto& [name, result] : results) {
    if (element_count(result.type.shape) <= kSmallElements) computed_.emplace(name, result);
  }
  return std::move(results.at(tensor));
}

std::optional<Tensor> Analysis::value(const std::string& tensor) const {
  if (!is_constant(tensor)) return std::nullopt;
  if (const onnx::TensorProto* proto = stored(tensor)) {
    const auto detached = data_.draft.weights.find(tensor);
    return detached == data_.draft.weights.end() ? decode_tensor(*proto)
                                                 : decode_tensor(*proto, detached->second.view);
  }
  if (std::optional<Tensor> known = known_value(tensor)) return known;
  return evaluate(tensor);
}

std::unordered_map<std::string, Tensor> Analysis::computed_constants() const {
  const std::scoped_lock lock(computed_mutex_);
  std::unordered_map<std::string, Tensor> constants = computed_;
  std::erase_if(constants, [&](const auto& entry) { return !is_constant(entry.first); });
  return constants;
}

void Analysis::copy_constant(const std::string& tensor, Draft& draft, const std::string& name) const {
  const onnx::TensorProto* proto = stored(tensor);
  onnx::TensorProto copy = proto != nullptr ? *proto : encode_tensor(value(tensor).value());
  copy.set_name(name);
  *draft.graph().add_initializer() = std::move(copy);
  if (const auto found = data_.draft.weights.find(tensor); found != data_.draft.weights.end()) {
    draft.weights[name] = found->second;
  }
}

}  // namespace opsmith::graph

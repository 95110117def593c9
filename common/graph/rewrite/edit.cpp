#include "graph/rewrite/edit.h"

#include <algorithm>

#include "base/text.h"
#include "graph/analysis/analysis.h"
#include "graph/analysis/shapes.h"
#include "graph/rewrite/opset.h"

namespace opsmith::graph {
namespace {

constexpr int kOldestSpelledOpset = 11;

struct RuleDoesNotFit : std::exception {};

void count_definitions(const onnx::GraphProto& graph, std::unordered_map<std::string, int>& counts) {
  for (const auto& input : graph.input()) ++counts[input.name()];
  for (const auto& tensor : graph.initializer()) ++counts[tensor.name()];
  for (const auto& node : graph.node()) {
    for (const std::string& output : node.output()) ++counts[output];
    for (const onnx::GraphProto* body : bodies_of(node)) count_definitions(*body, counts);
  }
}

/// The tensors that the outputs are computed from. `measures` are Shape and Size nodes that need no operand.
std::unordered_set<std::string> needed_tensors(const onnx::GraphProto& graph,
                                               const std::unordered_set<std::string>& measures) {
  std::unordered_set<std::string> needed;
  for (const auto& output : graph.output()) needed.insert(output.name());
  for (int index = graph.node_size(); index-- > 0;) {
    const onnx::NodeProto& node = graph.node(index);
    if (std::ranges::none_of(node.output(), [&](const auto& output) { return needed.contains(output); }))
      continue;
    needed.insert(node.output().begin(), node.output().end());
    if (!measures.contains(node.output(0))) {
      needed.insert(node.input().begin(), node.input().end());
      for (const std::string& capture : captures_of(node)) needed.insert(capture);
    }
    needed.erase("");
  }
  return needed;
}

/// A tensor of which only the static shape is still read goes too, and that shape becomes a constant.
void drop_unused(Draft& draft, const Model& source) {
  const Analysis& analysis = source.data().analysis();
  std::unordered_set<std::string> measures;
  for (NodeIndex index = 0; index < source.nodes().size(); ++index) {
    if (analysis.reads_only_shape(index) && analysis.computes_constants(index))
      measures.insert(source.nodes()[index].outputs.begin(), source.nodes()[index].outputs.end());
  }
  onnx::GraphProto& graph = draft.graph();
  std::unordered_set<std::string> needed = needed_tensors(graph, measures);
  needed.insert(source.inputs().begin(), source.inputs().end());
  erase_items(*graph.mutable_node(), [&](const onnx::NodeProto& node) {
    if (std::ranges::none_of(node.output(), [&](const auto& output) { return needed.contains(output); }))
      return true;
    if (!measures.contains(node.output(0)) || needed.contains(node.input(0))) return false;
    analysis.copy_constant(node.output(0), draft, node.output(0));
    return true;
  });
  const auto is_unused = [&](const auto& named) { return !needed.contains(named.name()); };
  erase_items(*graph.mutable_initializer(), is_unused);
  erase_items(*graph.mutable_input(), is_unused);
  erase_items(*graph.mutable_value_info(), is_unused);
  std::erase_if(draft.weights, [&](const auto& weight) { return !needed.contains(weight.first); });
  draft.proto.clear_functions();
  carry_functions(draft, source.data());
}

}  // namespace

bool Edit::fits(NodeIndex index, void (*rule)(Edit&)) try {
  index_ = index;
  proposed_.clear();
  wanted_opset_ = 0;
  if (node().outputs.empty() || node().outputs.front().empty()) return false;
  if (node().domain.empty() && model_.data().analysis().computes_constants(index)) return false;
  rule(*this);
  for (std::size_t position = 0; position < node().outputs.size(); ++position) {
    if (uses_output(position) && !proposed_.contains(position)) return false;
  }
  return !proposed_.empty();
} catch (const RuleDoesNotFit&) {
  return false;
} catch (const std::out_of_range&) {
  // A node nearby lacks an operand.
  return false;
} catch (const ort::Failure&) {
  // A constant that cannot be computed.
  return false;
}

void Edit::accept() {
  replaced_.insert(index_);
  least_opset_ = std::max(least_opset_, wanted_opset_);
  for (const auto& [position, tensor] : proposed_) {
    const std::string& output = node().outputs[position];
    const std::string source = current_name(tensor);
    if (unclaimed_.erase(source) > 0) {
      renamed_[source] = output;
    } else if (is_model_output(model_, output)) {
      onnx::NodeProto& copy = added_[index_].emplace_back(make_node("Identity", {source}, output));
      copy.set_name(new_name(label() + "/Identity"));
    } else {
      renamed_[output] = source;
    }
  }
}

std::optional<Model> Edit::result() {
  Draft draft = model_.data().draft;
  google::protobuf::RepeatedPtrField<onnx::NodeProto> before;
  before.Swap(draft.graph().mutable_node());
  const auto append = [&](onnx::NodeProto& node) {
    rename_tensors(node, [&](const std::string& name) { return current_name(name); });
    if (node.domain() == "com.microsoft") import_opset(draft.proto, node.domain(), 1);
    draft.graph().add_node()->Swap(&node);
  };
  for (int index = 0; index < before.size(); ++index) {
    if (added_.contains(index)) std::ranges::for_each(added_.at(index), append);
    if (!replaced_.contains(index)) append(before[index]);
  }
  for (onnx::TensorProto& tensor : constants_) draft.graph().add_initializer()->Swap(&tensor);
  drop_unused(draft, model_);
  const Model edited = finish(std::move(draft), model_.data().analysis().computed_constants());
  std::optional<Model> result = edited.opset() < least_opset_ ? with_opset(edited, least_opset_) : edited;
  if (!result || result->data().analysis().refusals().size() > model_.data().analysis().refusals().size())
    return std::nullopt;
  for (const NodeIndex index : replaced_) {
    for (const std::string& output : model_.nodes()[index].outputs) {
      const std::optional<TensorType> was = static_type(model_, output);
      const std::optional<TensorType> now = static_type(*result, current_name(output));
      if (was && now && was != now) return std::nullopt;
    }
  }
  return result;
}

void Edit::require(bool condition) {
  if (!condition) throw RuleDoesNotFit();
}

bool Edit::is(std::string_view type) const {
  return type.ends_with(node().op_type) && qualified_type(node()) == type;
}

std::string Edit::input(std::size_t position) const {
  return position < node().inputs.size() ? node().inputs[position] : "";
}

bool Edit::uses_output(std::size_t position) const {
  if (position >= node().outputs.size() || node().outputs[position].empty()) return false;
  const std::string& output = node().outputs[position];
  return !model_.readers(output).empty() || is_model_output(model_, output);
}

Shape Edit::shape(const std::string& tensor, std::optional<std::size_t> rank) const {
  const std::optional<TensorType> type = static_type(model_, tensor);
  require(type && element_count(type->shape) > 0 && rank.value_or(type->shape.size()) == type->shape.size());
  return type.value().shape;
}

DType Edit::dtype(const std::string& tensor) const {
  const std::optional<DType> known = value_info(model_, tensor).dtype;
  require(known.has_value());
  return known.value();
}

const Tensor& Edit::value(const std::string& constant) {
  if (const auto found = values_.find(constant); found != values_.end()) return found->second;
  std::optional<Tensor> known = constant_value(model_, constant);
  require(known.has_value());
  return values_[constant] = std::move(known).value();
}

const Node* Edit::producer(const std::string& tensor, std::string_view type) const {
  const std::optional<NodeIndex> index = model_.producer(tensor);
  if (!index || is_constant(model_, tensor) || model_.data().analysis().refusals().contains(*index))
    return nullptr;
  const Node& found = model_.nodes()[*index];
  return !found.inputs.empty() && (type.empty() || qualified_type(found) == type) ? &found : nullptr;
}

NodeIndex Edit::first_with(const std::string& key) {
  return firsts_.try_emplace(key, index_).first->second;
}

const std::string& Edit::current_name(const std::string& tensor) const {
  const auto found = renamed_.find(tensor);
  return found == renamed_.end() ? tensor : found->second;
}

std::string Edit::add(const std::string& op_type, const std::vector<std::string>& inputs,
                      const Attributes& attributes) {
  require(model_.opset() >= kOldestSpelledOpset && !inputs.front().empty());
  onnx::NodeProto proto = make_node(op_type, inputs, "", attributes);
  const auto [made, is_new] = made_.try_emplace("node " + proto.SerializeAsString());
  if (is_new) {
    made->second = new_name(label() + "/" + op_type);
    proto.set_name(made->second);
    proto.set_output(0, made->second);
    adopt(std::move(proto));
  }
  return made->second;
}

std::string Edit::constant(const Tensor& value) {
  onnx::TensorProto proto = encode_tensor(value);
  const auto [made, is_new] = made_.try_emplace("constant " + proto.SerializeAsString());
  if (is_new) {
    made->second = new_name(label() + "/constant");
    proto.set_name(made->second);
    adopt(std::move(proto));
  }
  return made->second;
}

std::string Edit::scalar(double number, DType dtype) {
  return constant(make_tensor({dtype, {}}, {number}));
}

std::string Edit::integers(const Shape& list) {
  return constant(make_tensor({DType::Int64, {std::ssize(list)}}, {list.begin(), list.end()}));
}

std::string Edit::cast(const std::string& tensor, DType dtype) {
  if (value_info(model_, tensor).dtype == dtype) return tensor;
  return add("Cast", {tensor}, {{"to", std::int64_t{encode_type({dtype, {}}).tensor_type().elem_type()}}});
}

std::string Edit::reshape(const std::string& tensor, const Shape& shape) {
  const std::optional<TensorType> type = static_type(model_, tensor);
  return type && type->shape == shape ? tensor : add("Reshape", {tensor, integers(shape)});
}

std::string Edit::transpose(const std::string& tensor, const Shape& order) {
  return add("Transpose", {tensor}, {{"perm", order}});
}

std::string Edit::slice(const std::string& tensor, std::int64_t axis, std::int64_t start, std::int64_t end,
                        std::int64_t step) {
  return add("Slice", {tensor, integers({start}), integers({end}), integers({axis}), integers({step})});
}

std::string Edit::concat(const std::vector<std::string>& tensors, std::int64_t axis) {
  return tensors.size() == 1 ? tensors.front() : add("Concat", tensors, {{"axis", axis}});
}

std::string Edit::along_axes(const std::string& op_type, const std::string& tensor, const Shape& axes) {
  if (axes.empty()) return tensor;
  return model_.opset() >= 13 ? add(op_type, {tensor, integers(axes)})
                              : add(op_type, {tensor}, {{"axes", axes}});
}

std::string Edit::squeeze(const std::string& tensor, const Shape& axes) {
  return along_axes("Squeeze", tensor, axes);
}

std::string Edit::unsqueeze(const std::string& tensor, const Shape& axes) {
  return along_axes("Unsqueeze", tensor, axes);
}

std::string Edit::reduce(const std::string& op_type, const std::string& tensor, const Shape& axes) {
  const bool takes_operand = model_.opset() >= (op_type == "ReduceSum" ? 13 : 18);
  return takes_operand ? add(op_type, {tensor, integers(axes)}) : add(op_type, {tensor}, {{"axes", axes}});
}

std::string Edit::plus(const std::string& tensor, const std::string& addend) {
  return addend.empty() ? tensor : add("Add", {tensor, addend});
}

void Edit::collect_names() {
  if (!definitions_.empty()) return;
  count_definitions(model_.data().draft.graph(), definitions_);
  for (const Node& each : model_.nodes()) node_names_.insert(each.name);
}

std::string Edit::new_name(const std::string& wanted) {
  collect_names();
  std::string name = wanted;
  while (definitions_.contains(name) || node_names_.contains(name))
    name = sformat("{}_{}", wanted, ++last_numbers_[wanted]);
  definitions_[name] = 1;
  return name;
}

std::string Edit::name_outside_body(const std::string& name) {
  collect_names();
  return definitions_[name] > 1 ? new_name(label() + "/" + name) : name;
}

void Edit::adopt(onnx::NodeProto node) {
  collect_names();
  const bool takes_its_place = node.name() == this->node().name && node.op_type() == this->node().op_type;
  if (!node.name().empty() && !node_names_.insert(node.name()).second && !takes_its_place)
    node.set_name(new_name(label() + "/" + node.name()));
  unclaimed_.insert(node.output().begin(), node.output().end());
  added_[index_].push_back(std::move(node));
}

void Edit::adopt(onnx::TensorProto initializer) {
  constants_.push_back(std::move(initializer));
}

const std::string& Edit::label() const {
  return node().name.empty() ? node().outputs.front() : node().name;
}

void Edit::replace_by(onnx::NodeProto changed) {
  for (int position = 0; position < changed.output_size(); ++position) {
    if (changed.output(position).empty()) continue;
    changed.set_output(position, new_name(changed.output(position)));
    replace_output(position, changed.output(position));
  }
  adopt(std::move(changed));
}

void Edit::replace_output(std::size_t position, const std::string& tensor) {
  require(!tensor.empty());
  if (uses_output(position)) proposed_[position] = tensor;
}

}  // namespace opsmith::graph

// Types. The values of constants are in constants.cpp.

#include "graph/analysis/analysis.h"

#include <onnx/defs/schema.h>
#include <onnx/shape_inference/implementation.h>

#include <deque>
#include <set>

#include "base/text.h"
#include "graph/analysis/guarded_inference.h"
#include "graph/analysis/loops.h"
#include "graph/analysis/packed_product.h"
#include "graph/op_traits.h"
#include "graph/quark/quark.h"
#include "ort/rounding.h"

namespace opsmith::graph {
namespace {

bool is_known(const onnx::TypeProto& type) {
  return type.value_case() != onnx::TypeProto::VALUE_NOT_SET;
}

bool is_small_constant(const Analysis& analysis, const std::string& tensor) {
  if (!analysis.is_constant(tensor)) return false;
  const std::optional<TensorType> type = analysis.static_type(tensor);
  return type && element_count(type->shape) <= kSmallElements;
}

/// What an operator's inference function sees. ONNX's own context wants every constant's value beforehand;
/// this one computes the few that are asked for.
class LazyContext final : public onnx::InferenceContext {
 public:
  LazyContext(const Analysis& analysis, const onnx::NodeProto& node)
      : analysis_(analysis), node_(node), outputs_(node.output_size()) {}

  [[nodiscard]] const onnx::AttributeProto* getAttribute(const std::string& name) const override {
    for (const auto& attribute : node_.attribute()) {
      if (attribute.name() == name) return &attribute;
    }
    return nullptr;
  }
  [[nodiscard]] std::size_t getNumInputs() const override { return node_.input_size(); }
  [[nodiscard]] const onnx::TypeProto* getInputType(std::size_t index) const override {
    const onnx::TypeProto& type = analysis_.type(input(index));
    return is_known(type) ? &type : nullptr;
  }
  [[nodiscard]] const onnx::TensorProto* getInputData(std::size_t index) const override {
    if (!is_small_constant(analysis_, input(index))) return nullptr;
    const std::optional<Tensor> value = analysis_.value(input(index));
    return value ? &values_.emplace_back(encode_tensor(*value)) : nullptr;
  }
  [[nodiscard]] std::size_t getNumOutputs() const override { return outputs_.size(); }
  onnx::TypeProto* getOutputType(std::size_t index) override { return &outputs_.at(index); }
  bool hasOutput(std::size_t index) override {
    return index < outputs_.size() && !node_.output(static_cast<int>(index)).empty();
  }
  onnx::GraphInferencer* getGraphAttributeInferencer(const std::string& /*name*/) override { return nullptr; }
  [[nodiscard]] const onnx::SparseTensorProto* getInputSparseData(std::size_t /*index*/) const override {
    return nullptr;
  }
  [[nodiscard]] const onnx::TensorShapeProto* getSymbolicInput(std::size_t /*index*/) const override {
    return nullptr;
  }

  [[nodiscard]] std::vector<onnx::TypeProto> take_outputs() { return std::move(outputs_); }

 private:
  [[nodiscard]] const std::string& input(std::size_t index) const {
    if (index >= getNumInputs()) throw std::runtime_error(sformat("input {} is missing", index + 1));
    return node_.input(static_cast<int>(index));
  }

  const Analysis& analysis_;
  const onnx::NodeProto& node_;
  std::vector<onnx::TypeProto> outputs_;
  mutable std::deque<onnx::TensorProto> values_;
};

/// Declarations only fill gaps: exporters leave stale ones behind when a dimension is made dynamic.
void fill_gaps(onnx::TypeProto& inferred, const onnx::TypeProto& declared) {
  if (!is_known(inferred)) inferred = declared;
  if (!inferred.has_tensor_type() || !declared.has_tensor_type()) return;
  auto& tensor = *inferred.mutable_tensor_type();
  if (tensor.elem_type() == 0) tensor.set_elem_type(declared.tensor_type().elem_type());
  if (!declared.tensor_type().has_shape()) return;
  const auto& shape = declared.tensor_type().shape();
  if (!tensor.has_shape()) *tensor.mutable_shape() = shape;
  if (tensor.shape().dim_size() != shape.dim_size()) return;
  for (int axis = 0; axis < shape.dim_size(); ++axis) {
    auto& dim = *tensor.mutable_shape()->mutable_dim(axis);
    if (!dim.has_dim_value() && !dim.has_dim_param()) dim = shape.dim(axis);
  }
}

/// A Reshape whose target is not known still has the rank that the target's length gives.
void infer_reshape_rank(const Analysis& analysis, const Node& node, onnx::TypeProto& output) {
  if (node.inputs.size() != 2 || !output.has_tensor_type() || output.tensor_type().has_shape()) return;
  const std::optional<TensorType> target = analysis.static_type(node.inputs[1]);
  if (!target || target->shape.size() != 1 || target->shape[0] > kSmallElements) return;
  auto* shape = output.mutable_tensor_type()->mutable_shape();
  while (shape->dim_size() < target->shape[0]) shape->add_dim();
}

/// Quark's nodes keep their operand's shape. A linear quantiser's type is that of its scale or its zero
/// point.
onnx::TypeProto type_of_quark_node(const Analysis& analysis, const Node& node) {
  onnx::TypeProto type = analysis.type(node.inputs.at(0));
  const std::size_t typed = has_trait(node, kOpensBracket) ? 1 : has_trait(node, kClosesBracket) ? 2 : 0;
  const bool is_given = typed < node.inputs.size() && !node.inputs[typed].empty();
  type.mutable_tensor_type()->set_elem_type(
      is_given ? analysis.type(node.inputs[typed]).tensor_type().elem_type() : onnx::TensorProto::UINT8);
  return type;
}

onnx::TypeProto type_of_packed_product(const Analysis& analysis, const Node& node) {
  std::vector<ValueInfo> operands;
  for (const std::string& input : node.inputs) operands.push_back(decode_type(input, analysis.type(input)));
  const ValueInfo result = packed_result(node, operands);
  onnx::TypeProto type = analysis.type(node.inputs.front());
  if (!result.dimensions) return type;
  const auto& [extent, symbol] = result.dimensions->back();
  auto& columns = *type.mutable_tensor_type()->mutable_shape()->mutable_dim()->rbegin();
  columns.Clear();
  if (!symbol.empty()) columns.set_dim_param(symbol);
  if (extent) columns.set_dim_value(*extent);
  return type;
}

/// Whether the shapes of the node's results follow from static shapes and constants, and yet ONNX's inference
/// has left an extent open.
bool has_needless_gap(const Analysis& analysis, const Node& node, const std::vector<onnx::TypeProto>& types) {
  const OpTraits& traits = traits_of(node);
  if (traits.pattern == Pattern::Opaque && node.op_type != "Einsum") return false;
  const auto is_open = [](const onnx::TypeProto& type) {
    return type.has_tensor_type() &&
           (!type.tensor_type().has_shape() ||
            std::ranges::any_of(type.tensor_type().shape().dim(),
                                [](const auto& dim) { return !dim.has_dim_value(); }));
  };
  if (std::ranges::none_of(types, is_open)) return false;
  for (std::size_t position = 0; position < node.inputs.size(); ++position) {
    const std::string& input = node.inputs[position];
    if (!input.empty() && !(traits.shape_like.contains(position) ? is_small_constant(analysis, input)
                                                                 : analysis.static_type(input).has_value()))
      return false;
  }
  return true;
}

/// An If whose condition is known gives the types of the branch that it takes, whatever the other has.
void keep_taken_branch(const Analysis& analysis, onnx::NodeProto& node) {
  if (node.op_type() != "If" || !node.domain().empty() || !is_small_constant(analysis, node.input(0))) return;
  const std::vector<double> condition = to_doubles(analysis.value(node.input(0)).value());
  if (condition.size() != 1) return;
  const auto taken = std::ranges::find(
      node.attribute(), condition.front() != 0 ? "then_branch" : "else_branch", &onnx::AttributeProto::name);
  const onnx::GraphProto branch = taken->g();
  for (onnx::GraphProto* body : mutable_bodies_of(node)) *body = branch;
}

}  // namespace

const Analysis& Model::Data::analysis() const {
  std::call_once(analysis_once, [this] { analysis_result = std::make_shared<const Analysis>(*this); });
  return *analysis_result;
}

Analysis::Analysis(const Model::Data& data) : data_(data), computed_(data.inherited_constants) {
  const onnx::GraphProto& graph = data.draft.graph();
  facts_.reserve(data.tensors.size());
  for (const auto& input : graph.input()) facts_[input.name()].type = input.type();
  for (const auto& tensor : graph.initializer()) facts_[tensor.name()] = {type_of(tensor), true};
  std::unordered_map<std::string_view, const onnx::TypeProto*> declared;
  for (const auto* list : {&graph.value_info(), &graph.output()}) {
    for (const auto& info : *list) declared[info.name()] = &info.type();
  }

  for (NodeIndex index = 0; index < data.nodes.size(); ++index) {
    const std::vector<std::string>& outputs = data.nodes[index].outputs;
    std::vector<onnx::TypeProto> types;
    try {
      types = infer(index);
    } catch (const ort::Failure& failure) {
      refusals_[index] = failure.message;
    } catch (const InferenceHazard& hazard) {
      refusals_[index] = hazard.what();
      if (!first_hazard_) first_hazard_ = index;
    } catch (const Error&) {
      throw;
    } catch (const std::exception& error) {
      refusals_[index] = trim(error.what());
    }
    types.resize(outputs.size());
    const bool foldable = !refusals_.contains(index) && is_foldable(index);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].empty()) continue;
      if (const auto found = declared.find(outputs[i]); found != declared.end())
        fill_gaps(types[i], *found->second);
      Fact& fact = facts_[outputs[i]];
      fact.type = std::move(types[i]);
      require_describable_type(fact.type, data.draft.origin, outputs[i]);
      fact.constant =
          foldable && (stored(outputs[i]) != nullptr || dtype_from_onnx(fact.type.tensor_type().elem_type()));
    }
  }
}

std::vector<onnx::TypeProto> Analysis::infer(NodeIndex index) const {
  const Node& node = data_.nodes[index];
  if (node.domain == ort::kRoundingDomain) return {type(node.inputs.at(0))};
  if (!node.domain.empty() && declared_output_type(node, 0)) {
    std::vector<onnx::TypeProto> types(node.outputs.size());
    for (std::size_t i = 0; i < types.size(); ++i) {
      if (const auto declared = declared_output_type(node, i)) types[i] = encode_type(*declared);
    }
    return types;
  }
  for (const std::string& input : node.inputs) {
    if (!input.empty() && !is_known(type(input))) return {};
  }
  if (has_quark_body(node)) return {type_of_quark_node(*this, node)};
  if (is_packed_product(node)) return {type_of_packed_product(*this, node)};
  // ONNX has no inference for it, and calls the one of opset 18 deprecated.
  if (qualified_type(node) == "GroupNormalization") return {type(node.inputs.at(0))};
  const onnx::OpSchema* schema =
      onnx::OpSchemaRegistry::Schema(node.op_type, opset_of(data_.draft.proto, node.domain), node.domain);
  const onnx::NodeProto& proto = data_.node_proto(index);
  if (schema == nullptr && function_called_by(data_, proto) == nullptr)
    return types_from_runtime(isolate(index));
  if (schema != nullptr) schema->Verify(proto);
  if (schema == nullptr || !schema->has_type_and_shape_inference_function() || !bodies_of(proto).empty()) {
    return infer_in_isolation(index);
  }
  LazyContext context(*this, proto);
  infer_guarded(*schema, context);
  std::vector<onnx::TypeProto> types = context.take_outputs();
  if (node.op_type == "Reshape") infer_reshape_rank(*this, node, types.at(0));
  // Before opset 10, ONNX does not infer the mask, which then has the data's type.
  if (node.op_type == "Dropout" && types.size() == 2 && !is_known(types[1])) types[1] = types[0];
  if (!has_needless_gap(*this, node, types)) return types;
  const std::vector<onnx::TypeProto> measured = types_from_runtime(isolate(index));
  for (std::size_t i = 0; i < std::min(types.size(), measured.size()); ++i) fill_gaps(types[i], measured[i]);
  return types;
}

/// A model of this one node, without outputs. All but its small constants are inputs.
Draft Analysis::isolate(NodeIndex index) const {
  Draft draft = empty_like(data_.draft, "node");
  *draft.graph().add_node() = data_.node_proto(index);
  carry_functions(draft, data_);
  const std::vector<std::string> reads = reads_of(data_.nodes[index]);
  for (const std::string& name : std::set(reads.begin(), reads.end())) {
    if (const auto small = is_small_constant(*this, name) ? value(name) : std::nullopt) {
      *draft.graph().add_initializer() = encode_tensor(*small, name);
    } else {
      *draft.graph().add_input() = named_type(name, type(name));
    }
  }
  return draft;
}

/// For function calls and nodes with bodies: ONNX's own inference, on a model of this one node.
std::vector<onnx::TypeProto> Analysis::infer_in_isolation(NodeIndex index) const {
  const Node& node = data_.nodes[index];
  Draft draft = isolate(index);
  keep_taken_branch(*this, *draft.graph().mutable_node(0));
  onnx::shape_inference::InferShapes(draft.proto, guarded_schemas());
  std::vector<onnx::TypeProto> types(node.outputs.size());
  for (auto& info : *draft.graph().mutable_value_info()) {
    const auto position = std::ranges::find(node.outputs, info.name());
    if (position == node.outputs.end()) continue;
    if (info.type().tensor_type().has_shape()) {
      // The symbols that it invents are unique only within that model.
      for (auto& dim : *info.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim()) {
        if (dim.dim_param().starts_with("unk__")) dim.clear_dim_param();
      }
    }
    types[position - node.outputs.begin()] = info.type();
  }
  std::vector<onnx::TypeProto> better =
      is_loop(node) ? types_from_body(data_, *this, index) : std::vector<onnx::TypeProto>{};
  for (std::size_t i = 0; i < better.size(); ++i) {
    fill_gaps(better[i], types[i]);
    types[i] = better[i];
  }
  return types;
}

const onnx::TypeProto& Analysis::type(const std::string& tensor) const {
  const auto found = facts_.find(tensor);
  return found == facts_.end() ? onnx::TypeProto::default_instance() : found->second.type;
}

std::optional<TensorType> Analysis::static_type(const std::string& tensor) const {
  return as_static(decode_type("", type(tensor)));
}

std::optional<TensorType> declared_output_type(const Node& node, std::size_t position) {
  const std::string suffix = node.outputs.size() == 1 ? "" : sformat("_{}", position);
  const auto shape = node.attributes.find("shape" + suffix);
  const auto data_type = node.attributes.find("data_type" + suffix);
  if (shape == node.attributes.end() || data_type == node.attributes.end()) return std::nullopt;
  const auto* extents = std::get_if<Shape>(&shape->second);
  const auto* name = std::get_if<std::string>(&data_type->second);
  const std::optional<DType> dtype = name != nullptr ? parse_dtype(*name) : std::nullopt;
  if (extents == nullptr || !dtype) return std::nullopt;
  return TensorType{*dtype, *extents};
}

void declare_output_types(Draft& draft, const Model& model) {
  for (auto& output : *draft.graph().mutable_output()) {
    const onnx::TypeProto& type = model.data().analysis().type(output.name());
    if (is_known(type)) *output.mutable_type() = type;
  }
}

}  // namespace opsmith::graph

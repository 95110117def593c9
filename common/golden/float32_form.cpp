// A spec as the golden computes it: in float32, with ONNX Runtime's faults corrected.

#include <algorithm>
#include <cmath>

#include "golden/golden.h"
#include "golden/ort_corrections.h"
#include "graph/analysis/shapes.h"
#include "graph/draft.h"
#include "graph/spec/spec.h"
#include "graph/surgery/adapter.h"

namespace opsmith::golden {

using namespace graph;

namespace {

int widened(std::int64_t element_type) {
  const std::optional<DType> dtype = dtype_from_onnx(static_cast<int>(element_type));
  return dtype && is_float(*dtype) ? onnx::TensorProto::FLOAT : static_cast<int>(element_type);
}

onnx::TensorProto limited_float32(const Tensor& value, double largest, const std::string& name) {
  std::vector<double> elements = to_doubles(value);
  for (double& element : elements) {
    if (std::isfinite(element)) element = std::clamp(element, -largest, largest);
  }
  return encode_tensor(make_tensor({DType::Float32, value.type.shape}, elements), name);
}

void retype_to_float32(onnx::GraphProto& graph) {
  graph.clear_value_info();
  for (auto* list : {graph.mutable_input(), graph.mutable_output()}) {
    for (auto& info : *list) {
      if (!info.type().has_tensor_type()) continue;
      auto& type = *info.mutable_type()->mutable_tensor_type();
      type.set_elem_type(widened(type.elem_type()));
    }
  }
  for (auto& node : *graph.mutable_node()) {
    for (auto& attribute : *node.mutable_attribute()) {
      if (node.op_type() == "Cast" && attribute.name() == "to") attribute.set_i(widened(attribute.i()));
    }
    for (onnx::GraphProto* body : mutable_bodies_of(node)) retype_to_float32(*body);
  }
}

/// The place of the operand that `node` halves, if it does.
std::optional<int> halved_operand(const Model& spec, const Node& node) {
  const auto is_constant = [&](int place, double number) {
    const std::optional<Tensor> value = constant_value(spec, node.inputs.at(place));
    return value && is_float(value->type.dtype) && to_doubles(*value) == std::vector{number};
  };
  const std::string type = qualified_type(node);
  if ((type == "Mul" && is_constant(1, 0.5)) || (type == "Div" && is_constant(1, 2))) return 0;
  if (type == "Mul" && is_constant(0, 0.5)) return 1;
  return std::nullopt;
}

}  // namespace

Model float32_form(const Model& spec, double largest, const std::vector<std::string>& scaled) {
  // Only the shapes, which go, tell whether its signal is complex.
  const Model source = expand_functions(spec, [](const Node& node) { return node.op_type == "STFT"; });
  Draft draft = source.data().draft;
  onnx::GraphProto& graph = draft.graph();
  for (auto& tensor : *graph.mutable_initializer()) {
    if (auto detached = draft.weights.extract(tensor.name())) tensor.set_raw_data(detached.mapped().view);
  }
  visit_tensors(graph, [&](onnx::TensorProto& tensor) {
    const std::optional<Tensor> value = decode_tensor(tensor);
    if (value && is_float(value->type.dtype)) tensor = limited_float32(*value, largest, tensor.name());
  });
  for (auto& node : *graph.mutable_node()) {
    for (auto& attribute : *node.mutable_attribute()) {
      if (attribute.name() != "value_float" || !std::isfinite(attribute.f())) continue;
      attribute.set_f(static_cast<float>(std::clamp<double>(attribute.f(), -largest, largest)));
    }
  }
  retype_to_float32(graph);
  drop_packed_sizes(graph);
  for (auto* list : {graph.mutable_input(), graph.mutable_output()}) {
    for (auto& info : *list) {
      if (info.type().has_tensor_type()) info.mutable_type()->mutable_tensor_type()->clear_shape();
    }
  }
  for (const std::string& tensor : scaled) {
    const std::string unscaled = tensor + "/unscaled";
    const std::string factor = tensor + "/factor";
    if (const std::optional<NodeIndex> producer = source.producer(tensor)) {
      auto& outputs = *graph.mutable_node(static_cast<int>(*producer))->mutable_output();
      std::replace(outputs.begin(), outputs.end(), tensor, unscaled);
    } else {
      std::ranges::find(*graph.mutable_input(), tensor, &onnx::ValueInfoProto::name)->set_name(unscaled);
    }
    auto& input = *graph.add_input() = named_type(factor, encode_type({DType::Float32, {}}));
    input.mutable_type()->mutable_tensor_type()->clear_shape();
    *graph.add_node() = make_node("Mul", {unscaled, factor}, tensor);
  }
  correct_ort_kernels(graph, source);
  return finish(std::move(draft));
}

std::optional<Model> with_halves_first(const Model& spec) {
  Draft draft = spec.data().draft;
  FreshNames names(spec);
  for (NodeIndex index = 0; index < spec.nodes().size(); ++index) {
    const Node& node = spec.nodes()[index];
    const std::optional<int> place = halved_operand(spec, node);
    const std::optional<NodeIndex> product = place ? spec.producer(node.inputs[*place]) : std::nullopt;
    if (!product || qualified_type(spec.nodes()[*product]) != "Mul") continue;
    const std::vector<std::string>& factors = spec.nodes()[*product].inputs;
    onnx::NodeProto& halving = *draft.graph().mutable_node(static_cast<int>(index));
    halving.set_input(*place, factors[0]);
    halving.set_output(0, names.take(factors[0] + "/half"));
    *draft.graph().add_node() = make_node("Mul", {halving.output(0), factors[1]}, node.outputs[0]);
  }
  if (draft.graph().node_size() == std::ssize(spec.nodes())) return std::nullopt;
  return finish(std::move(draft));
}

}  // namespace opsmith::golden

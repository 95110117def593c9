// A spec as the golden computes it: in float32, and around the kernels that ONNX Runtime gets wrong.

#include <algorithm>
#include <cmath>

#include "graph/draft.h"
#include "graph/spec.h"

namespace opsmith::graph {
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

/// From opset 19 on, ONNX Runtime's AveragePool counts the padding at an axis's end by another axis's pad.
/// This adds what pads the input instead, and returns the node that then gives `pool`'s output.
onnx::NodeProto average_over_padded(onnx::GraphProto& graph, onnx::NodeProto pool) {
  Attributes attributes;
  for (const auto& attribute : pool.attribute()) attributes[attribute.name()] = decode_attribute(attribute);
  if (attributes["count_include_pad"] != Attribute(std::int64_t{1}) || !attributes.contains("pads"))
    return pool;
  Shape pads = std::get<Shape>(attributes.extract("pads").mapped());
  pads.insert(pads.begin() + std::ssize(pads) / 2, 2, 0);
  pads.insert(pads.begin(), 2, 0);

  const std::string output = pool.output(0);
  const auto constant = [&](const std::string& role, const Shape& values) {
    const Tensor tensor = make_tensor({DType::Int64, {std::ssize(values)}}, {values.begin(), values.end()});
    *graph.add_initializer() = encode_tensor(tensor, output + role);
    return output + role;
  };
  *graph.add_node() = make_node("Pad", {pool.input(0), constant("/pads", pads)}, output + "/padded");
  *graph.add_node() = make_node("AveragePool", {output + "/padded"}, output + "/means", attributes);
  // With ceil_mode that may have one window more, which starts in the padding.
  pool.set_output(0, output + "/miscounted");
  *graph.add_node() = std::move(pool);
  *graph.add_node() = make_node("Shape", {output + "/miscounted"}, output + "/shape");
  return make_node("Slice",
                   {output + "/means", constant("/starts", Shape(pads.size() / 2, 0)), output + "/shape"},
                   output);
}

/// ONNX Runtime's Erf turns NaN into 1, its Sigmoid is 0 from -18 down, and its PRelu multiplies the side
/// that it does not take by 0, which gives NaN beside an infinity.
void correct_ort_kernels(onnx::GraphProto& graph, int opset) {
  constexpr int kFirstWithWhere = 9;
  constexpr int kFirstWithDilatedAverage = 19;
  google::protobuf::RepeatedPtrField<onnx::NodeProto> nodes;
  nodes.Swap(graph.mutable_node());
  for (onnx::NodeProto& node : nodes) {
    for (onnx::GraphProto* body : mutable_bodies_of(node)) correct_ort_kernels(*body, opset);
    if (node.op_type() == "Erf" && node.domain().empty()) {
      const std::string input = node.input(0);
      const std::string output = node.output(0);
      *graph.add_node() = make_node("IsNaN", {input}, output + "/is_nan");
      *graph.add_node() = make_node("Erf", {input}, output + "/erf");
      node = make_node("Where", {output + "/is_nan", input, output + "/erf"}, output);
    } else if (node.op_type() == "Sigmoid" && node.domain().empty()) {
      const std::string output = node.output(0);
      *graph.add_node() = make_node("Neg", {node.input(0)}, output + "/negated");
      *graph.add_node() = make_node("Softplus", {output + "/negated"}, output + "/softplus");
      *graph.add_node() = make_node("Neg", {output + "/softplus"}, output + "/log");
      node = make_node("Exp", {output + "/log"}, output);
    } else if (node.op_type() == "PRelu" && node.domain().empty() && opset >= kFirstWithWhere) {
      const std::string input = node.input(0);
      const std::string output = node.output(0);
      *graph.add_node() = make_node("Abs", {input}, output + "/size");
      *graph.add_node() = make_node("Less", {input, output + "/size"}, output + "/is_negative");
      *graph.add_node() = make_node("Mul", {input, node.input(1)}, output + "/scaled");
      node = make_node("Where", {output + "/is_negative", output + "/scaled", input}, output);
    } else if (node.op_type() == "AveragePool" && node.domain().empty() &&
               opset >= kFirstWithDilatedAverage) {
      node = average_over_padded(graph, node);
    }
    *graph.add_node() = std::move(node);
  }
}

}  // namespace

Model float32_form(const Model& spec, double largest, const std::vector<std::string>& scaled) {
  Draft draft = spec.data().draft;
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
  for (auto* list : {graph.mutable_input(), graph.mutable_output()}) {
    for (auto& info : *list) {
      if (info.type().has_tensor_type()) info.mutable_type()->mutable_tensor_type()->clear_shape();
    }
  }
  for (const std::string& tensor : scaled) {
    const std::string unscaled = tensor + "/unscaled";
    const std::string factor = tensor + "/factor";
    if (const std::optional<NodeIndex> producer = spec.producer(tensor)) {
      auto& outputs = *graph.mutable_node(static_cast<int>(*producer))->mutable_output();
      std::replace(outputs.begin(), outputs.end(), tensor, unscaled);
    } else {
      std::ranges::find(*graph.mutable_input(), tensor, &onnx::ValueInfoProto::name)->set_name(unscaled);
    }
    *graph.add_input() = named_type(factor, encode_type({DType::Float32, {}}));
    *graph.add_node() = make_node("Mul", {unscaled, factor}, tensor);
  }
  correct_ort_kernels(graph, spec.opset());
  return finish(std::move(draft));
}

}  // namespace opsmith::graph

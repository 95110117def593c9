#include "scan/tensors.h"

#include <algorithm>

#include "graph/analysis/node_facts.h"
#include "graph/analysis/shapes.h"
#include "graph/analysis/traffic.h"
#include "graph/op_traits.h"

namespace opsmith::scan {
namespace {

/// The integer tensor from which a DequantizeLinear makes `tensor`.
std::optional<std::string> dequantized_from(const graph::Model& model, const std::string& tensor) {
  const std::optional<graph::NodeIndex> producer = model.producer(tensor);
  if (!producer || !is_dequantize(model.nodes()[*producer])) return std::nullopt;
  return model.nodes()[*producer].inputs.front();
}

}  // namespace

bool is_quantize(const graph::Node& node) {
  return has_trait(node, graph::kClosesBracket) && !node.inputs.empty() && !node.outputs.empty();
}

bool is_dequantize(const graph::Node& node) {
  return has_trait(node, graph::kOpensBracket) && !node.inputs.empty() && !node.outputs.empty();
}

bool is_quantizer(const graph::Node& node) {
  return is_quantize(node) || is_dequantize(node) ||
         (has_trait(node, graph::kRoundsBlocks) && !node.outputs.empty());
}

std::vector<std::string> live_inputs(const graph::Model& model, const graph::Node& node) {
  std::vector<std::string> inputs = graph::reads_of(node);
  std::erase_if(inputs, [&](const std::string& input) { return graph::is_constant(model, input); });
  std::ranges::sort(inputs);
  inputs.erase(std::ranges::unique(inputs).begin(), inputs.end());
  return inputs;
}

bool has_static_shapes(const graph::Model& model, const graph::Node& node) {
  const auto is_static = [&](const std::string& tensor) {
    return tensor.empty() || graph::static_type(model, tensor);
  };
  return std::ranges::all_of(live_inputs(model, node), is_static) &&
         std::ranges::all_of(node.outputs, is_static);
}

std::optional<DType> quantized_dtype(const graph::Model& model, const graph::Node& node) {
  std::optional<DType> dtype;
  for (const std::string& input : live_inputs(model, node)) {
    if (!is_float(graph::value_info(model, input).dtype.value_or(DType::Float32))) continue;
    const std::optional<std::string> integers = dequantized_from(model, input);
    if (!integers) return std::nullopt;
    if (!dtype) dtype = graph::value_info(model, *integers).dtype;
  }
  return dtype;
}

std::int64_t device_bytes(const graph::Model& model, const std::string& tensor) {
  std::string stored = dequantized_from(model, tensor).value_or(tensor);
  const std::vector<graph::NodeIndex>& readers = model.readers(tensor);
  if (readers.size() == 1 && is_quantize(model.nodes()[readers.front()]))
    stored = model.nodes()[readers.front()].outputs.front();
  const std::int64_t bytes = graph::stored_bytes(model, stored);
  return graph::value_info(model, stored).dtype == DType::Float32 ? bytes / 2 : bytes;
}

bool is_in_bracket(const graph::Model& model, graph::NodeIndex index) {
  const graph::Node& node = model.nodes()[index];
  if (quantized_dtype(model, node)) return true;
  const bool is_activation = node.op_type == "Relu" || node.op_type == "Clip" || node.op_type == "LeakyRelu";
  const auto producer = is_activation && !node.inputs.empty() ? model.producer(node.inputs[0]) : std::nullopt;
  return producer && quantized_dtype(model, model.nodes()[*producer]);
}

bool quantizes_bracket(const graph::Model& model, const graph::Node& node) {
  const auto kernel = is_quantize(node) ? model.producer(node.inputs.front()) : std::nullopt;
  return kernel && is_in_bracket(model, *kernel);
}

}  // namespace opsmith::scan

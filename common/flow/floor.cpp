#include "flow/floor.h"

#include <set>

#include "graph/shapes.h"

namespace opsmith::flow {
namespace {

/// Constants that stay in a spec are scalars and shapes, which live in the kernel.
double bytes_of(const graph::Model& spec, const std::vector<std::string>& inputs,
                const std::vector<std::string>& outputs, const aie::Device& device) {
  std::set<std::string> tensors(inputs.begin(), inputs.end());
  tensors.insert(outputs.begin(), outputs.end());
  double bytes = 0;
  for (const std::string& tensor : tensors) {
    if (tensor.empty() || graph::is_constant(spec, tensor)) continue;
    TensorType type = graph::require_static_type(spec, tensor);
    if (type.dtype == DType::Float32 && device.converts_to_bf16) type.dtype = DType::BFloat16;
    bytes += byte_count(type);
  }
  return bytes;
}

double macs_of(const graph::Model& spec, graph::NodeIndex index) {
  const graph::Node node = graph::plain_form(spec, index);
  const auto shape_of = [&](const std::string& tensor) {
    return graph::require_static_type(spec, tensor).shape;
  };
  const auto results = [&] { return static_cast<double>(element_count(shape_of(node.outputs.front()))); };
  if (node.op_type == "MatMul" || node.op_type == "MatMulInteger")
    return results() * shape_of(node.inputs[0]).back();
  if (node.op_type == "Gemm") {
    return results() *
           shape_of(node.inputs[0]).at(std::get<std::int64_t>(node.attributes.at("transA")) != 0 ? 0 : 1);
  }
  if (node.op_type != "Conv" && node.op_type != "ConvInteger" && node.op_type != "ConvTranspose") return 0;
  // One filter meets each result; in a transposed convolution, each input element.
  const Shape weights = shape_of(node.inputs[1]);
  const double uses = node.op_type == "ConvTranspose" ? element_count(shape_of(node.inputs[0])) : results();
  return uses * element_count(weights) / weights.front();
}

report::Floor empty_floor(const graph::Model& spec, const aie::Device& device, const aie::Figures& figures) {
  const bool is_int8 = size_of(graph::require_static_type(spec, spec.inputs().front()).dtype) == 1;
  const double macs_per_cycle = figures[is_int8 ? "int8_macs_per_cycle" : "bf16_macs_per_cycle"];
  return {.bytes_per_us = figures.ddr_bytes_per_us() * device.stamps,
          .macs_per_us = macs_per_cycle * figures["clock_mhz"] * aie::kStampCores * device.stamps};
}

}  // namespace

report::Floor floor_of(const graph::Model& spec, const aie::Device& device, const aie::Figures& figures) {
  report::Floor floor = empty_floor(spec, device, figures);
  floor.bytes = bytes_of(spec, spec.inputs(), spec.outputs(), device);
  for (graph::NodeIndex index = 0; index < spec.nodes().size(); ++index) floor.macs += macs_of(spec, index);
  return floor;
}

double node_by_node_us(const graph::Model& spec, const aie::Device& device, const aie::Figures& figures) {
  report::Floor floor = empty_floor(spec, device, figures);
  double total_us = 0;
  for (graph::NodeIndex index = 0; index < spec.nodes().size(); ++index) {
    floor.bytes = bytes_of(spec, spec.nodes()[index].inputs, spec.nodes()[index].outputs, device);
    floor.macs = macs_of(spec, index);
    total_us += floor.us();
  }
  return total_us;
}

}  // namespace opsmith::flow

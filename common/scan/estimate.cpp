#include "scan/estimate.h"

#include <algorithm>
#include <set>

#include "graph/analysis/loops.h"
#include "graph/analysis/node_facts.h"
#include "graph/analysis/products.h"
#include "graph/analysis/shapes.h"
#include "graph/analysis/traffic.h"
#include "graph/op_traits.h"
#include "scan/tensors.h"

namespace opsmith::scan {
namespace {

/// A look-up or a slice reads no more of its data than it writes.
double bytes_touched(const graph::Model& model, const graph::Node& node,
                     std::int64_t (*bytes_of)(const graph::Model&, const std::string&)) {
  std::int64_t written = 0;
  for (const std::string& result : node.outputs) written += result.empty() ? 0 : bytes_of(model, result);
  const std::vector<std::string> reads = graph::reads_of(node);
  std::int64_t read = 0;
  for (const std::string& operand : std::set(reads.begin(), reads.end()))
    read +=
        graph::only_moves_data(node) ? std::min(written, bytes_of(model, operand)) : bytes_of(model, operand);
  return static_cast<double>(read + written);
}

double products_us(const graph::Model& model, graph::NodeIndex index, const Throughput& side) {
  const graph::Node& node = model.nodes()[index];
  double macs = 0;
  for (const graph::Product& product : graph::products_of(model, index)) macs += product.macs();
  if (macs == 0) return 0;
  const std::optional<DType> own = graph::value_info(model, node.inputs.front()).dtype;
  const bool is_int8 = size_of(quantized_dtype(model, node).value_or(own.value_or(DType::Float32))) == 1;
  return macs / (is_int8 ? side.int8_macs_per_us : side.macs_per_us);
}

/// Those that enter or leave an NPU partition. `owners` has each node's, or null.
std::set<std::string> crossing_tensors(const graph::Model& model,
                                       const std::vector<const Partition*>& owners) {
  const auto owner_of = [&](const std::string& tensor) {
    const std::optional<graph::NodeIndex> producer = model.producer(tensor);
    return producer ? owners[*producer] : nullptr;
  };
  std::set<std::string> tensors;
  for (graph::NodeIndex index = 0; index < owners.size(); ++index) {
    const graph::Node& node = model.nodes()[index];
    if (node.op_type == "Shape" || node.op_type == "Size") continue;
    for (const std::string& input : live_inputs(model, node)) {
      if (owner_of(input) != owners[index]) tensors.insert(input);
    }
  }
  for (const std::string& output : model.outputs()) {
    if (owner_of(output) != nullptr) tensors.insert(output);
  }
  return tensors;
}

}  // namespace

double built_in_us(const graph::Model& model, graph::NodeIndex index, const Rates& rates) {
  const graph::Node& node = model.nodes()[index];
  if (has_trait(node, graph::kReshapes) || is_dequantize(node) || has_trait(node, graph::kRoundsBlocks) ||
      quantizes_bracket(model, node))
    return 0;
  return rates.npu_node_us + std::max(bytes_touched(model, node, device_bytes) / rates.npu.bytes_per_us,
                                      products_us(model, index, rates.npu));
}

double cpu_us(const graph::Model& model, graph::NodeIndex index, const Rates& rates) {
  const graph::Node& node = model.nodes()[index];
  if (has_trait(node, graph::kReshapes)) return rates.cpu_node_us;
  if (const std::optional<graph::LoopForm> loop = graph::loop_form(model, index); loop && loop->steps) {
    double step_us = 0;
    for (graph::NodeIndex inner = 0; inner < loop->body.nodes().size(); ++inner) {
      const bool runs = !graph::is_constant(loop->body, loop->body.nodes()[inner].outputs.front());
      if (runs) step_us += cpu_us(loop->body, inner, rates);
    }
    return rates.cpu_node_us + step_us * static_cast<double>(*loop->steps);
  }
  // A sampler fetches each pixel by itself, as often as it is needed, and in float32 whatever its type.
  const double bytes =
      bytes_touched(model, node, graph::stored_bytes) + graph::sampled_pixels(model, index) * sizeof(float);
  return rates.cpu_node_us + std::max(bytes / rates.cpu.bytes_per_us, products_us(model, index, rates.cpu));
}

double expected_us(const graph::Model& model, const graph::Region& region, const Rates& rates) {
  // A generated operator streams all of each operand, even of a table in which it looks up one row.
  double bytes = 0;
  for (const auto* tensors : {&region.inputs, &region.constants, &region.outputs}) {
    for (const std::string& tensor : *tensors) bytes += static_cast<double>(device_bytes(model, tensor));
  }
  double passes_us = 0;
  for (const graph::NodeIndex index : region.nodes) {
    if (!graph::is_elementwise(model.nodes()[index])) passes_us += built_in_us(model, index, rates);
  }
  return rates.custom_over_floor * std::max(rates.npu_node_us + bytes / rates.npu.bytes_per_us, passes_us);
}

double crossing_us(const graph::Model& model, const std::string& tensor, const Rates& rates) {
  return static_cast<double>(graph::stored_bytes(model, tensor)) / rates.crossing_bytes_per_us;
}

Estimate estimate(const graph::Model& model, const Scan& scan, const Rates& rates,
                  const std::map<graph::NodeIndex, double>& custom_us) {
  const auto is_custom = [&](graph::NodeIndex index) {
    return scan.nodes[index].category == Category::Custom;
  };
  Estimate total;
  std::vector<const Partition*> npu_owners(scan.nodes.size());
  for (const Partition& partition : scan.partitions) {
    // A custom node can run nowhere else.
    const bool on_npu =
        partition.on_npu && (partition.risk.empty() || std::ranges::any_of(partition.nodes, is_custom));
    if (on_npu) total.launch_us += rates.launch_us;
    for (const graph::NodeIndex index : partition.nodes) {
      double us = !on_npu                     ? cpu_us(model, index, rates)
                  : custom_us.contains(index) ? custom_us.at(index)
                                              : built_in_us(model, index, rates);
      // It may run on either side.
      if (on_npu && scan.nodes[index].place == Place::Uncertain)
        us = std::max(us, (us + cpu_us(model, index, rates)) / 2);
      (!on_npu ? total.cpu_us : is_custom(index) ? total.custom_us : total.built_in_us) += us;
      total.by_type[{graph::qualified_type(model.nodes()[index]), !on_npu}] += us;
      if (on_npu) npu_owners[index] = &partition;
    }
  }
  for (const std::string& tensor : crossing_tensors(model, npu_owners))
    total.crossing_us += crossing_us(model, tensor, rates);
  return total;
}

}  // namespace opsmith::scan

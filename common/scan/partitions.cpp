// The fewest turns that the NPU and the CPU can take, and what passes between them.

#include <algorithm>
#include <set>

#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "scan/stages.h"
#include "scan/tensors.h"

namespace opsmith::scan {
namespace {

/// The sides alternate, and each node joins the first turn of its side that has its inputs.
std::vector<Partition> take_turns(const graph::Model& model, const std::vector<Verdict>& verdicts,
                                  bool npu_first) {
  std::vector<Partition> turns;
  std::vector<std::size_t> turn_of(verdicts.size());
  const auto is_npu_turn = [&](std::size_t turn) { return (turn % 2 == 0) == npu_first; };
  for (graph::NodeIndex index = 0; index < verdicts.size(); ++index) {
    if (verdicts[index].place == Place::Folded) continue;
    std::size_t& turn = turn_of[index];
    for (const std::string& input : live_inputs(model, model.nodes()[index])) {
      if (const auto producer = model.producer(input)) turn = std::max(turn, turn_of[*producer]);
    }
    if (is_npu_turn(turn) == (verdicts[index].place == Place::Cpu)) ++turn;
    while (turns.size() <= turn) turns.push_back({.on_npu = is_npu_turn(turns.size())});
    turns[turn].nodes.push_back(index);
  }
  std::erase_if(turns, [](const Partition& turn) { return turn.nodes.empty(); });
  return turns;
}

/// Multiply-accumulates for a convolution or a matrix product, and else one operation for each result.
double work_of(const graph::Model& model, const graph::Node& node) {
  const auto shape_of = [&](const std::string& tensor) {
    return graph::static_type(model, tensor).value_or(TensorType{.shape = {0}}).shape;
  };
  const Shape output = shape_of(node.outputs.front());
  const auto results = static_cast<double>(element_count(output));
  if (node.inputs.size() < 2 || results == 0) return results;
  const Shape left = shape_of(node.inputs[0]);
  const Shape right = shape_of(node.inputs[1]);
  if (left.empty() || right.empty()) return results;
  const auto per_channel = static_cast<double>(element_count({right.begin() + 1, right.end()}));
  if (node.op_type == "Conv") return results * per_channel;
  if (node.op_type == "ConvTranspose") return static_cast<double>(element_count(left)) * per_channel;
  if (node.op_type == "MatMul") return results * static_cast<double>(left.back());
  if (node.op_type == "Gemm" && output.size() == 2)
    return static_cast<double>(element_count(left) * output[1]);
  return results;
}

void count_bytes(const graph::Model& model, Scan& scan) {
  std::vector<Partition*> owners(scan.nodes.size());
  for (Partition& partition : scan.partitions) {
    for (const graph::NodeIndex index : partition.nodes) owners[index] = &partition;
  }
  for (graph::NodeIndex index = 0; index < owners.size(); ++index) {
    Partition* const source = owners[index];
    if (source == nullptr) continue;
    for (const std::string& output : model.nodes()[index].outputs) {
      std::set<Partition*> takers;
      for (const graph::NodeIndex reader : model.readers(output)) {
        if (owners[reader] != nullptr && owners[reader] != source) takers.insert(owners[reader]);
      }
      if (takers.empty()) continue;
      const std::int64_t bytes = device_bytes(model, output);
      source->bytes_out += bytes;
      for (Partition* taker : takers) taker->bytes_in += bytes;
      if (std::ranges::any_of(takers,
                              [&](const Partition* taker) { return taker->on_npu != source->on_npu; }))
        scan.crossing_bytes += bytes;
    }
  }
}

void weigh_work(const graph::Model& model, const Support& support, std::vector<Partition>& partitions) {
  double total = 0;
  std::vector<Partition*> on_npu;
  for (Partition& partition : partitions) {
    for (const graph::NodeIndex index : partition.nodes)
      partition.work_share += work_of(model, model.nodes()[index]);
    total += partition.work_share;
    if (partition.on_npu) on_npu.push_back(&partition);
  }
  if (total == 0) return;
  for (Partition& partition : partitions) partition.work_share /= total;
  std::ranges::stable_sort(on_npu, std::greater{}, &Partition::work_share);
  for (std::int64_t rank = 0; rank < std::ssize(on_npu); ++rank) {
    if (100 * on_npu[rank]->work_share < static_cast<double>(support.least_work_percent)) {
      on_npu[rank]->risk = sformat("under {}% of the work", support.least_work_percent);
    } else if (rank >= support.most_partitions) {
      on_npu[rank]->risk = sformat("beyond the {} largest", support.most_partitions);
    }
  }
}

}  // namespace

void add_partitions(const graph::Model& model, const Support& support, Scan& scan) {
  const auto cost = [](const std::vector<Partition>& partitions) {
    return std::pair(std::ranges::count_if(partitions, &Partition::on_npu), partitions.size());
  };
  scan.partitions = std::ranges::min(take_turns(model, scan.nodes, /*npu_first=*/false),
                                     take_turns(model, scan.nodes, /*npu_first=*/true), {}, cost);
  count_bytes(model, scan);
  weigh_work(model, support, scan.partitions);
}

}  // namespace opsmith::scan

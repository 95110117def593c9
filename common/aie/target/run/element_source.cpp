#include "aie/target/run/element_source.h"

#include "aie/plan/provenance.h"
#include "graph/surgery/packing.h"

namespace opsmith::aie {
namespace {

/// Where the node's one result holds element `index` of output number `output`.
std::int64_t index_in_result(const Operator& op, const TensorType& result,
                             const std::vector<TensorType>& outputs, std::size_t output, std::int64_t index) {
  if (op.custom.packing == graph::Packing::Flat || outputs.size() == 1) {
    for (std::size_t earlier = 0; earlier < output; ++earlier) {
      const TensorType& type = outputs[earlier];
      index += element_count(type.shape) * graph::plane_count(type.dtype, result.dtype);
    }
    return index;
  }
  const Shape& stack = result.shape;
  Shape coordinates = coordinates_of(index, outputs[output].shape);
  coordinates.insert(coordinates.begin(), stack.size() - coordinates.size(), 0);
  coordinates.front() = static_cast<std::int64_t>(output);
  std::int64_t stacked = 0;
  for (std::size_t axis = 0; axis < stack.size(); ++axis) stacked = stacked * stack[axis] + coordinates[axis];
  return stacked;
}

}  // namespace

ElementSource element_source(const Operator& op, std::shared_ptr<const BuiltNode> node,
                             std::vector<TensorType> outputs) {
  return [&op, node = std::move(node), outputs = std::move(outputs)](std::size_t output,
                                                                     std::int64_t index) -> std::string {
    if (op.custom.after) return "rearranged by after.onnxtxt";
    const std::optional<Producer> producer =
        producer_of(node->programs.begin()->second.plan,
                    index_in_result(op, node->node.output_type, outputs, output, index));
    return producer ? "from " + to_text(*producer) : "no core wrote it";
  };
}

}  // namespace opsmith::aie

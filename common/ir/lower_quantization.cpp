// QuantizeLinear and DequantizeLinear, with a scale for the tensor, for each slice of an axis, or for blocks.

#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

/// The scale or the zero point, in a shape that broadcasts to the data's.
Term quantization_parameter(const Lowering& node, std::size_t position) {
  const Term parameter = node.operand(position);
  if (node.is_constant(position)) return parameter;
  const bool was_rank_free = node.formula().is_rank_free;
  if (node.rank(position) == 0) {
    node.formula().is_rank_free = was_rank_free;
    return parameter;
  }
  // A scale for the whole tensor may have the shape [1], and then the axis means nothing.
  const std::int64_t axis = node.integer("axis");
  if (axis >= node.rank()) return parameter;
  if (const std::int64_t size = node.integer("block_size"); size != 0)
    return map("repeat_blocks", {parameter, node.operand()}, {{"axis", node.from_end(axis)}, {"size", size}});
  return unsqueeze(parameter, -node.from_end(axis) - 1);
}

Terms lower_quantize(const Lowering& node) {
  const DType dtype = node.result_dtype();
  const Term steps =
      cast(node.operand(), DType::Float32) / cast(quantization_parameter(node, 1), DType::Float32);
  const Term zero_point = node.has_operand(2) ? quantization_parameter(node, 2)
                                              : Term{steps.formula, steps.formula->integer(0, dtype)};
  return {call("quantize", {steps, zero_point})};
}

Terms lower_dequantize(const Lowering& node) {
  Term steps = cast(node.operand(), DType::Float32);
  if (node.has_operand(2)) steps = steps - cast(quantization_parameter(node, 2), DType::Float32);
  // An ordinary product has fewer bits than the wider types.
  return {call(size_of(node.operand().dtype()) == 1 ? "mul" : "fine_mul",
               {steps, quantization_parameter(node, 1)})};
}

}  // namespace

Rules quantization_rules() {
  return {{"DequantizeLinear", lower_dequantize}, {"QuantizeLinear", lower_quantize}};
}

}  // namespace opsmith::ir

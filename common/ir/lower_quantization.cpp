// QuantizeLinear and DequantizeLinear, with a scale for the tensor, for each slice of an axis, or for blocks.

#include <algorithm>

#include "ir/lowering.h"
#include "ir/maps.h"

namespace opsmith::ir {
namespace {

/// The parameter at `position`, or a value of its shape, in a shape that broadcasts to the data's.
Term laid_along_data(const Lowering& node, std::size_t position, Term parameter) {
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

struct Quantization {
  Term scale;
  Term zero_point;
};

/// `dtype` is that of the quantised values.
Quantization quantization_of(const Lowering& node, DType dtype) {
  const Term scale = node.operand(1);
  if (!node.has_operand(2))
    return {laid_along_data(node, 1, scale), {scale.formula, scale.formula->integer(0, dtype)}};
  const Term zero_point = node.operand(2);
  const bool can_pack =
      scale.formula->values[scale.id].kind == Value::Kind::Input && scale.dtype() != DType::Float16;
  if (!can_pack || node.is_constant(2) || size_of(dtype) > 2)
    return {laid_along_data(node, 1, scale), laid_along_data(node, 2, zero_point)};
  const Term both = laid_along_data(node, 1, call("scale_and_zero", {scale, zero_point}));
  return {call("scale_of", {both}), cast(call("zero_of", {both}), dtype)};
}

/// Whether the value is a pointwise function of a product's sums, and perhaps of other tensors.
bool follows_product(const Formula& formula, ValueId id) {
  std::vector<ValueId> in_memory;
  for (const ValueId each : values_needed(formula, {id})) {
    if (formula.values[each].kind > Value::Kind::Apply) in_memory.push_back(each);
  }
  return std::ranges::any_of(values_needed(formula, {id}, in_memory),
                             [&](ValueId each) { return contracts(formula.values[each]); });
}

Terms lower_quantize(const Lowering& node) {
  // The product's kernel then multiplies by a factor that is worked out once.
  if (size_of(node.result_dtype()) == 1 && node.has_operand(2) &&
      follows_product(node.formula(), node.operand().id)) {
    const Term factor = call("reciprocal", {laid_along_data(node, 1, node.operand(1))});
    return {call("quantize",
                 {cast(node.operand(), DType::Float32) * factor, laid_along_data(node, 2, node.operand(2))})};
  }
  const auto [scale, zero_point] = quantization_of(node, node.result_dtype());
  return {call(
      "quantize",
      {call("fine_div", {cast(node.operand(), DType::Float32), cast(scale, DType::Float32)}), zero_point})};
}

Terms lower_dequantize(const Lowering& node) {
  const Term x = node.operand();
  const auto [scale, zero_point] = quantization_of(node, x.dtype());
  const Term steps = cast(x, DType::Float32) - cast(zero_point, DType::Float32);
  // An ordinary product has fewer bits than the wider types.
  return {call(size_of(x.dtype()) == 1 ? "mul" : "fine_mul", {steps, scale})};
}

}  // namespace

Term dequantized_steps(const Lowering& node) {
  const Term steps = cast(node.operand(), DType::Float32);
  return node.has_operand(2) ? steps - cast(laid_along_data(node, 2, node.operand(2)), DType::Float32)
                             : steps;
}

Rules quantization_rules() {
  return {{"DequantizeLinear", lower_dequantize},

          {"QuantizeLinear", lower_quantize}};
}

}  // namespace opsmith::ir

// The quantisers of AMD's Quark.

#include <bit>

#include "graph/quark/block_format.h"
#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

Terms lower_block_format(const Lowering& node) {
  const graph::BlockFormat format = graph::block_format(node.spec(), node.node());
  constexpr std::int64_t kBitsOfBfloat16 = 8;
  constexpr std::uint64_t kLargestBlock = 32;
  const auto block = static_cast<std::uint64_t>(format.block);
  if (format.bits > kBitsOfBfloat16) throw node.refusal("with a bit_width above 17");
  if (!std::has_single_bit(block) || block > kLargestBlock)
    throw node.refusal("with a block_size other than 1, 2, 4, 8, 16 or 32");
  if (format.widens_range) throw node.refusal("with use_compiler_version_cpu_kernel");
  Settings settings{{"axis", format.axis < 0    ? format.axis
                             : node.rank() <= 1 ? -1
                                                : node.from_end(format.axis)},
                    {"block", format.block},
                    {"sub_block", format.sub_block},
                    {"most_shift", format.most_shift},
                    {"bits", format.bits},
                    {"ties", static_cast<std::int64_t>(format.ties)},
                    {"limits", std::vector{format.lowest, format.highest}}};
  if (format.is_limited_by_block) settings["is_limited_by_block"] = std::int64_t{1};
  if (format.is_microexponent) settings["spreads_nan"] = std::int64_t{1};
  const Term x = format.starts_from_bfloat16 ? cast(node.operand(), DType::BFloat16) : node.operand();
  return {map("block_format", {x}, settings, {}, DType::BFloat16)};
}

/// The scale or the zero point as a float, in a shape that broadcasts to the data's.
Term extended_parameter(const Lowering& node, std::size_t position) {
  if (!node.has_operand(2) || !is_float(node.operand(2).dtype()))
    throw node.refusal("whose zero point is not float16, bfloat16 or a constant integer of up to 16 bits");
  const Term parameter = cast(node.operand(position), DType::Float32);
  if (node.is_constant(position) || node.is_single(position)) return parameter;
  return unsqueeze(parameter, -node.from_end(node.has("axis") ? node.integer("axis") : 1) - 1);
}

// For float16, Quark saturates and casts, and ignores the scale and the zero point.

Terms lower_extended_quantize(const Lowering& node) {
  if (node.result_dtype() == DType::Float16) {
    constexpr double kLargest = 65504;
    const Term x = cast(node.operand(), DType::Float32);
    return {cast(call("min", {call("max", {x, x.number(-kLargest)}), x.number(kLargest)}), DType::Float16)};
  }
  const Term steps = cast(node.operand(), DType::Float32) / extended_parameter(node, 1);
  return {cast(steps + extended_parameter(node, 2), node.result_dtype())};
}

Terms lower_extended_dequantize(const Lowering& node) {
  if (node.operand().dtype() == DType::Float16) return {cast(node.operand(), DType::Float32)};
  const Term steps = cast(node.operand(), DType::Float32) - extended_parameter(node, 2);
  return {steps * extended_parameter(node, 1)};
}

}  // namespace

Rules quark_rules() {
  return {{"com.amd.quark.BFPQuantizeDequantize", lower_block_format},
          {"com.amd.quark.ExtendedDequantizeLinear", lower_extended_dequantize},
          {"com.amd.quark.ExtendedQuantizeLinear", lower_extended_quantize},
          {"com.amd.quark.MXQuantizeDequantize", lower_block_format}};
}

}  // namespace opsmith::ir

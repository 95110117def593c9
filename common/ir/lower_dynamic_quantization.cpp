#include "ir/factors.h"

#include "graph/analysis/products.h"

#include <algorithm>

namespace opsmith::ir {
namespace {

struct DynamicCodes {
  Term codes;
  Term scale;
  /// As a float.
  Term zero_point;
};

DynamicCodes dynamic_codes(Term x) {
  const Term range = map("dynamic_range", {x}, {}, {}, DType::Float32);
  const Term scale = squeeze(slice(range, -1, 0, 1), {-1});
  const Term zero_point = squeeze(slice(range, -1, 1, 2), {-1});
  return {call("quantize", {x / scale, cast(zero_point, DType::UInt8)}), scale, zero_point};
}

Terms lower_dynamic_quantize(const Lowering& node) {
  const auto [codes, scale, zero_point] = dynamic_codes(node.operand());
  return {codes, scale, cast(zero_point, DType::UInt8)};
}

std::optional<Lowering> source_of_type(const Lowering& node, std::size_t position, std::string_view type) {
  std::optional<Lowering> source = node.has_operand(position) ? node.producer(position) : std::nullopt;
  return source && source->node().op_type == type ? source : std::nullopt;
}

/// (sums of codes by weights) x (the codes' scale x the weights'), as a float product of the values that the
/// codes stand for. That spares the program the sums that zero points need, and the passes for the scalars.
std::optional<Term> rescaled_product(const Lowering& node, std::size_t sums_position) {
  const std::optional<Lowering> sums = source_of_type(node, sums_position, "Cast");
  const std::optional<Lowering> product = sums ? sums->producer(0) : std::nullopt;
  const std::optional<Lowering> quantizer =
      product ? source_of_type(*product, 0, "DynamicQuantizeLinear") : std::nullopt;
  if (!quantizer || !graph::product_kind(product->node()) || !product->has_operand(2)) return {};
  const std::vector<std::string>& given = quantizer->node().outputs;
  if (given.size() < 3 || product->node().inputs[2] != given[2]) return {};

  std::optional<Term> weights_scale;
  if (node.node().inputs[1 - sums_position] != given[1]) {
    const std::optional<Lowering> scales = source_of_type(node, 1 - sums_position, "Mul");
    if (!scales || std::ranges::count(scales->node().inputs, given[1]) != 1) return {};
    weights_scale = scales->operand(scales->node().inputs[0] == given[1] ? 1 : 0);
  }
  const auto [codes, scale, zero_point] = dynamic_codes(quantizer->operand());
  const Term values = (cast(codes, DType::Float32) - zero_point) * scale;
  const Term result = product->node().op_type == "ConvInteger" ? convolution_by_codes(*product, values)
                                                               : product_by_codes(*product, values);
  return weights_scale ? result * *weights_scale : result;
}

Terms lower_mul_or_rescaling(const Lowering& node) {
  for (const std::size_t position : {0, 1}) {
    if (const std::optional<Term> product = rescaled_product(node, position)) return {*product};
  }
  return {node.operand(0) * node.operand(1)};
}

}  // namespace

Rules dynamic_quantization_rules() {
  return {{"DynamicQuantizeLinear", lower_dynamic_quantize}, {"Mul", lower_mul_or_rescaling}};
}

}  // namespace opsmith::ir

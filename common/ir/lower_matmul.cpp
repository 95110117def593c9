// The matrix products.

#include "ir/factors.h"

namespace opsmith::ir {
namespace {

Term scaled_matmul(const Lowering& node, const Factor& left, const Factor& right) {
  return with_scales(unscaled_product(node, "matmul", left, right), left, right);
}

Terms lower_matmul(const Lowering& node) {
  // There it is an outer product, and a matmul kernel keeps too few bits.
  if (node.is_in_wide_chain()) {
    node.formula().is_rank_free = false;
    return {node.operand(0) * node.operand(1)};
  }
  if (const auto packed = product_with_byte_weights(node, node.operand(), /*transposes_right=*/false))
    return {*packed};
  const auto [left, right] = dequantized_factors(node, node.rank(1) > 1 ? std::optional(-1) : std::nullopt);
  return {scaled_matmul(node, left, right)};
}

Terms lower_gemm(const Lowering& node) {
  const bool transposes_right = node.integer("transB") != 0;
  auto [left, right] = dequantized_factors(node, transposes_right ? -2 : -1);
  const Settings swap{{"order", Axes{1, 0}}};
  if (node.integer("transA") != 0) left.values = map("transpose", {left.values}, swap);
  if (transposes_right) right.values = map("transpose", {right.values}, swap);
  if (node.is_in_wide_chain()) node.formula().is_rank_free = false;
  const std::optional<Term> special = node.is_in_wide_chain()
                                          ? left.values * right.values
                                          : product_with_byte_weights(node, left.values, transposes_right);
  const Term product = node.number("alpha") * (special ? *special : scaled_matmul(node, left, right));
  if (!node.has_operand(2) || node.number("beta") == 0) return {product};
  return {product + node.number("beta") * node.operand(2)};
}

/// lower() has rewritten every Einsum that it could.
Terms lower_einsum(const Lowering& node) {
  throw node.refusal("whose equation does not suit its operands, or with a diagonal of no fixed extent");
}

/// A list of zero points or scales of the left factor has one for each row.
Factor by_rows(const Lowering& node, const Factor& left, std::size_t parameter) {
  const bool is_list = node.has_operand(parameter) && !node.is_single(parameter) && node.rank(parameter) == 1;
  return is_list ? with_unsqueezed_parameters(left, 1) : left;
}

Terms lower_matmul_integer(const Lowering& node) {
  return {unscaled_product(node, "matmul", by_rows(node, integer_factor(node, 0, 2), 2),
                           integer_factor(node, 1, 3))};
}

Terms lower_qlinear_matmul(const Lowering& node) {
  const Factor left = by_rows(node, integer_factor(node, 0, 2, 1), 1);
  const Factor right = integer_factor(node, 3, 5, 4);
  return {requantized(node, unscaled_product(node, "matmul", left, right), left, right)};
}

}  // namespace

Rules matmul_rules() {
  return {{"Einsum", lower_einsum},
          {"Gemm", lower_gemm},
          {"MatMul", lower_matmul},
          {"MatMulInteger", lower_matmul_integer},
          {"QLinearMatMul", lower_qlinear_matmul},
          {"com.microsoft.MatMulNBits", lower_matmul_nbits}};
}

}  // namespace opsmith::ir

// The matrix products.

#include <algorithm>
#include <set>

#include "base/text.h"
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

/// `x`, whose axes are `letters`, with the axes of `result`: in that order, and of one element if it lacks
/// them.
Term aligned(Term x, const std::string& letters, const std::string& result) {
  Axes order;
  Axes added;
  for (std::int64_t axis = -std::ssize(result); axis < 0; ++axis) {
    const std::size_t own = letters.find(result.end()[axis]);
    if (own == std::string::npos)
      added.push_back(axis);
    else
      order.push_back(static_cast<std::int64_t>(own));
  }
  if (!std::ranges::is_sorted(order)) x = map("transpose", {x}, {{"order", order}});
  return added.empty() ? x : map("unsqueeze", {x}, {{"axes", added}});
}

Terms lower_einsum(const Lowering& node) {
  std::string equation = node.word("equation");
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  if (arrow == std::string::npos || equation.find('.') != std::string::npos)
    throw node.refusal("with an ellipsis, or without a result after ->");
  const std::string result = equation.substr(arrow + 2);
  std::optional<Term> product;
  std::size_t position = 0;
  for (const std::string& letters : split(equation.substr(0, arrow), ',')) {
    if (letters.find_first_not_of(result) != std::string::npos ||
        std::set(letters.begin(), letters.end()).size() != letters.size())
      throw node.refusal("that sums, or takes a diagonal");
    const Term factor = aligned(node.operand(position++), letters, result);
    product = product ? *product * factor : factor;
  }
  node.formula().is_rank_free = false;
  return {product.value()};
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

// The matrix products.

#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

Terms lower_matmul(const Lowering& node) {
  return {matmul(node.operand(0), node.operand(1))};
}

Terms lower_gemm(const Lowering& node) {
  const auto matrix = [&](std::size_t position, const std::string& attribute) {
    const Term x = node.operand(position);
    return node.integer(attribute) == 0 ? x : map("transpose", {x}, {{"order", Axes{1, 0}}});
  };
  const Term product = node.number("alpha") * matmul(matrix(0, "transA"), matrix(1, "transB"));
  if (!node.has_operand(2) || node.number("beta") == 0) return {product};
  return {product + node.number("beta") * node.operand(2)};
}

}  // namespace

Rules matmul_rules() {
  return {{"Gemm", lower_gemm}, {"MatMul", lower_matmul}};
}

}  // namespace opsmith::ir

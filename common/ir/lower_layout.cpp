// The operators that only rearrange elements.

#include <numeric>

#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

Terms lower_transpose(const Lowering& node) {
  std::vector<std::int64_t> order = node.integers("perm");
  if (order.empty()) {
    order.resize(node.rank());
    std::iota(order.rbegin(), order.rend(), 0);
  }
  return {map("transpose", {node.operand()}, {{"order", order}})};
}

Terms lower_reshape(const Lowering& node) {
  return {map("reshape", {node.operand()}, {{"shape", node.constant_integers(1)}})};
}

}  // namespace

Rules layout_rules() {
  return {{"Reshape", lower_reshape}, {"Transpose", lower_transpose}};
}

}  // namespace opsmith::ir

// The operators that only rearrange elements, and RotaryEmbedding, which is mostly that.

#include <algorithm>
#include <numeric>

#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

using IntegerList = std::vector<std::int64_t>;

Term reshape_like(Term x, Term model) {
  return map("reshape_like", {x, model});
}

Terms lower_transpose(const Lowering& node) {
  IntegerList order = node.integers("perm");
  if (order.empty()) {
    order.resize(node.rank());
    std::iota(order.rbegin(), order.rend(), 0);
  }
  return {map("transpose", {node.operand()}, {{"order", order}})};
}

/// For a map whose one setting is the second operand.
Rule with_list(const char* name, const char* setting) {
  return [=](const Lowering& node) -> Terms {
    return {map(name, {node.operand()}, {{setting, node.constant_integers(1)}})};
  };
}

/// The plain form spells a constant operand as an attribute, so any that is left is no constant.
void require_constant_operands(const Lowering& node) {
  for (std::size_t position = 1; position < node.node().inputs.size(); ++position) {
    if (node.has_operand(position)) std::ignore = node.constant_integers(position);
  }
}

Terms lower_squeeze(const Lowering& node) {
  require_constant_operands(node);
  if (!node.has("axes")) return {map("squeeze_all", {node.operand()})};
  return {map("squeeze", {node.operand()}, {{"axes", node.integers("axes")}})};
}

Terms lower_unsqueeze(const Lowering& node) {
  require_constant_operands(node);
  return {map("unsqueeze", {node.operand()}, {{"axes", node.integers("axes")}})};
}

Terms lower_flatten(const Lowering& node) {
  return {map("flatten", {node.operand()}, {{"axis", node.integer("axis")}})};
}

Terms lower_slice(const Lowering& node) {
  require_constant_operands(node);
  Settings settings;
  for (const char* name : {"axes", "starts", "ends", "steps"}) settings[name] = node.integers(name);
  return {map("slice", {node.operand()}, settings)};
}

Terms lower_split(const Lowering& node) {
  require_constant_operands(node);
  const std::int64_t axis = node.integer("axis");
  Terms parts;
  std::int64_t start = 0;
  for (const std::int64_t size : node.integers("split")) {
    parts.push_back(slice(node.operand(), axis, start, start + size));
    start += size;
  }
  const std::int64_t count =
      node.has("num_outputs") ? node.integer("num_outputs") : std::ssize(node.node().outputs);
  while (std::ssize(parts) < count)
    parts.push_back(split_part(node.operand(), axis, std::ssize(parts), count));
  return parts;
}

Terms lower_concat(const Lowering& node) {
  return {concat(node.operands(), node.integer("axis"))};
}

Terms lower_depth_to_space(const Lowering& node) {
  const Settings settings{{"block", node.integer("blocksize")}, {"mode", node.word("mode")}};
  return {map("depth_to_space", {node.operand()}, settings)};
}

Terms lower_space_to_depth(const Lowering& node) {
  return {map("space_to_depth", {node.operand()}, {{"block", node.integer("blocksize")}})};
}

Terms lower_rotary_embedding(const Lowering& node) {
  // The input is [batch, heads, sequence, size] or [batch, sequence, heads * size].
  const bool has_heads = node.rank() == 4;
  const Term input = node.operand();
  const Term x =
      has_heads ? input : map("split_axis", {input}, {{"axis", -1}, {"count", node.integer("num_heads")}});
  const auto for_all_heads = [&](Term cache) {
    if (node.has_operand(3)) cache = gather(cache, node.operand(3), -2);
    return map("unsqueeze", {cache}, {{"axes", IntegerList{has_heads ? -3 : -2}}});
  };

  const std::int64_t rotated = node.integer("rotary_embedding_dim");
  Term y = rotate_pairs(rotated == 0 ? x : slice(x, -1, 0, rotated), for_all_heads(node.operand(1)),
                        for_all_heads(node.operand(2)), node.integer("interleaved") != 0);
  if (rotated != 0) y = concat({y, slice(x, -1, rotated, kToTheEnd)}, -1);
  return {has_heads ? y : reshape_like(y, input)};
}

}  // namespace

Term merge_axes(Term x, std::int64_t first, std::int64_t count) {
  return count == 1 ? x : map("merge_axes", {x}, {{"first", first}, {"count", count}});
}

Term split_part(Term x, std::int64_t axis, std::int64_t index, std::int64_t count) {
  return map("split_part", {x}, {{"axis", axis}, {"index", index}, {"count", count}});
}

Term concat(const Terms& pieces, std::int64_t axis) {
  if (pieces.size() == 1) return pieces.front();
  const bool is_mixed = std::ranges::count(pieces, pieces.front().dtype(), &Term::dtype) < std::ssize(pieces);
  return map("concat", pieces, {{"axis", axis}}, {}, is_mixed ? DType::Float32 : pieces.front().dtype());
}

Term rotate_pairs(Term x, Term cosine, Term sine, bool is_interleaved) {
  const Term first = is_interleaved ? slice(x, -1, 0, kToTheEnd, 2) : split_part(x, -1, 0, 2);
  const Term second = is_interleaved ? slice(x, -1, 1, kToTheEnd, 2) : split_part(x, -1, 1, 2);
  const Term real = cosine * first - sine * second;
  const Term imaginary = sine * first + cosine * second;
  if (!is_interleaved) return concat({real, imaginary}, -1);
  return reshape_like(concat({unsqueeze(real, 1), unsqueeze(imaginary, 1)}, -1), x);
}

Rules layout_rules() {
  return {{"Concat", lower_concat},
          {"DepthToSpace", lower_depth_to_space},
          {"Expand", with_list("expand", "shape")},
          {"Flatten", lower_flatten},
          {"Reshape", with_list("reshape", "shape")},
          {"RotaryEmbedding", lower_rotary_embedding},
          {"Slice", lower_slice},
          {"SpaceToDepth", lower_space_to_depth},
          {"Split", lower_split},
          {"Squeeze", lower_squeeze},
          {"Tile", with_list("repeat", "repeats")},
          {"Transpose", lower_transpose},
          {"Unsqueeze", lower_unsqueeze}};
}

}  // namespace opsmith::ir

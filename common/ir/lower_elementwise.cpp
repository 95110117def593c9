// The operators whose every element depends on the operands' elements at the same place.

#include "ir/lowering.h"
#include "ir/primitives.h"

namespace opsmith::ir {
namespace {

Term fold(const Lowering& node, std::string_view primitive) {
  Term result = node.operand();
  for (std::size_t position = 1; node.has_operand(position); ++position)
    result = call(primitive, {result, node.operand(position)});
  return result;
}

Terms lower_clip(const Lowering& clip) {
  Term result = clip.operand();
  const auto bound = [&](std::size_t position, const std::string& name, std::string_view primitive) {
    if (clip.has(name)) result = call(primitive, {result, result.number(clip.number(name))});
    if (clip.has_operand(position)) result = call(primitive, {result, clip.operand(position)});
  };
  bound(1, "min", "max");
  bound(2, "max", "min");
  return {result};
}

Terms lower_gelu(const Lowering& gelu) {
  return {call(gelu.word("approximate") == "tanh" ? "gelu_tanh" : "gelu", {gelu.operand()})};
}

}  // namespace

Rules elementwise_rules() {
  Rules rules{
      {"Clip", lower_clip},
      {"Gelu", lower_gelu},
      {"Identity", [](const Lowering& node) { return Terms{node.operand()}; }},
      {"Sum", [](const Lowering& node) { return Terms{fold(node, "add")}; }},
  };
  for (const Primitive& primitive : kPrimitives) {
    if (primitive.onnx.empty()) continue;
    rules.emplace(primitive.onnx, [&primitive](const Lowering& node) {
      return Terms{primitive.arity == 2 ? fold(node, primitive.name) : call(primitive.name, node.operands())};
    });
  }
  return rules;
}

}  // namespace opsmith::ir

// The operators whose every element depends on the operands' elements at the same place.

#include <cmath>

#include "graph/op_traits.h"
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

Term is_less(Term a, Term b) {
  return call("less", {a, b});
}

Term is_at_most(Term a, Term b) {
  if (!is_float(a.dtype())) return call("logical_not", {is_less(b, a)});
  return call("logical_or", {is_less(a, b), call("equal", {a, b})});
}

Term differs(Term a, Term b) {
  return call("logical_not", {call("equal", {a, b})});
}

Term lower_cast(const Lowering& node) {
  if (node.result_dtype() == DType::Float64) throw node.refusal("to float64");
  return cast(node.operand(), node.result_dtype());
}

Term lower_clip(const Lowering& node) {
  Term result = node.operand();
  const auto bound = [&](std::size_t position, const std::string& name, std::string_view primitive) {
    if (node.has_operand(position)) result = call(primitive, {result, node.operand(position)});
    if (!node.has(name)) return;
    const Term limit =
        is_float(result.dtype())
            ? result.number(node.number(name))
            : Term{result.formula, result.formula->integer(node.integer(name), result.dtype())};
    result = call(primitive, {result, limit});
  };
  bound(1, "min", "max");
  bound(2, "max", "min");
  return result;
}

Term lower_div(const Lowering& node) {
  // A plain one may become a product with a rounded reciprocal, which shifts a large phase, or a quantiser's
  // tie.
  const bool needs_last_bit = node.reaches(graph::is_periodic) || node.reaches(graph::quantizes_floats);
  return fold(node, is_float(node.result_dtype()) && needs_last_bit ? "fine_div" : "div");
}

Terms lower_dropout(const Lowering& node) {
  const auto is_zero = [&](std::size_t position) {
    return node.is_constant(position) && node.constant_numbers(position).at(0) == 0;
  };
  if (node.has_operand(2) && !is_zero(2) && !is_zero(1))
    throw node.refusal("that may be in training mode, where it is random");
  const Term x = node.operand();
  if (!node.wants_result(1)) return {x};
  // True for every element, in the shape of x.
  const Term is_nan = call("is_nan", {x});
  return {x, cast(call("logical_or", {is_nan, is_nan.number(1)}), node.result_dtype(1))};
}

Term lower_is_inf(const Lowering& node) {
  const Term x = node.operand();
  const bool positive = node.integer("detect_positive") != 0;
  const bool negative = node.integer("detect_negative") != 0;
  if (positive && negative) return call("equal", {call("abs", {x}), x.number(INFINITY)});
  if (positive || negative) return call("equal", {x, x.number(positive ? INFINITY : -INFINITY)});
  return is_less(x, x);
}

Term lower_mod(const Lowering& node) {
  const Term divisor = node.operand(1);
  const Term rest = call("fmod", {node.operand(), divisor});
  if (node.integer("fmod") != 0) return rest;
  // The other kind of remainder has the divisor's sign.
  const Term zero = rest.number(0);
  const Term opposes = call("where", {is_less(divisor, zero), is_less(zero, rest), is_less(rest, zero)});
  return call("where", {opposes, rest + divisor, rest});
}

Term lower_pow(const Lowering& node) {
  const Term base = node.operand();
  const Term exponent = node.operand(1);
  if (is_float(base.dtype())) return call("pow", {base, cast(exponent, DType::Float32)});
  const Term exact = call("pow", {base, cast(exponent, base.dtype())});
  if (!is_float(exponent.dtype())) return exact;
  // Raised by more than its error, so that a whole root does not lose 1 when the fraction is cut off.
  const Term rough = (1 + 0x1p-12) * call("pow", {cast(base, DType::Float32), exponent});
  return call("where",
              {call("equal", {call("round", {exponent}), exponent}), exact, cast(rough, base.dtype())});
}

Term lower_sign(const Lowering& node) {
  const Term x = node.operand();
  const Term unless_negative = call("where", {is_less(x.number(0), x), x.number(1), x});
  return call("where", {is_less(x, x.number(0)), x.number(-1), unless_negative});
}

Term lower_shift(const Lowering& node) {
  return fold(node, node.word("direction") == "LEFT" ? "shift_left" : "shift_right");
}

Term lower_mean(const Lowering& node) {
  const Term sum = fold(node, "add");
  return sum / sum.number(static_cast<double>(node.operands().size()));
}

}  // namespace

Rules elementwise_rules() {
  using Node = const Lowering&;
  const std::map<std::string, Term (*)(Node)> with_one_result{
      {"BitShift", lower_shift},
      {"BitwiseNot", [](Node node) { return call("bit_xor", {node.operand(), node.operand().number(-1)}); }},
      {"Cast", lower_cast},
      {"CastLike", lower_cast},
      {"Clip", lower_clip},
      {"Div", lower_div},
      {"Greater", [](Node node) { return is_less(node.operand(1), node.operand()); }},
      {"GreaterOrEqual", [](Node node) { return is_at_most(node.operand(1), node.operand()); }},
      {"Identity", [](Node node) { return node.operand(); }},
      {"IsInf", lower_is_inf},
      {"LessOrEqual", [](Node node) { return is_at_most(node.operand(), node.operand(1)); }},
      {"Mean", lower_mean},
      {"Mod", lower_mod},
      {"Pow", lower_pow},
      {"Sign", lower_sign},
      {"Sum", [](Node node) { return fold(node, "add"); }},
      {"Xor", [](Node node) { return differs(node.operand(), node.operand(1)); }},
  };
  Rules rules{{"Dropout", lower_dropout}};
  for (const auto& [type, rule] : with_one_result)
    rules[type] = [rule](Node node) { return Terms{rule(node)}; };
  for (const Primitive& primitive : kPrimitives) {
    if (primitive.onnx.empty()) continue;
    rules.emplace(primitive.onnx, [&primitive](Node node) {
      return Terms{primitive.arity == 2 ? fold(node, primitive.name) : call(primitive.name, node.operands())};
    });
  }
  rules.merge(activation_rules());
  rules.merge(quantization_rules());
  return rules;
}

}  // namespace opsmith::ir

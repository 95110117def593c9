#include "ir/factors.h"

#include <algorithm>
#include <set>

#include "ir/maps.h"

namespace opsmith::ir {
namespace {

bool is_byte(DType dtype) {
  return dtype == DType::Int8 || dtype == DType::UInt8;
}

/// The same value with a light function of an input moved behind the views of it, where a matmul can take it
/// in.
Term with_views_first(Term factor) {
  Formula& formula = *factor.formula;
  static const std::set<std::string> views{"flatten", "reshape", "squeeze", "transpose", "unsqueeze"};
  Value view = formula.values[factor.id];
  if (view.kind != Value::Kind::Map || !views.contains(view.primitive)) return factor;
  const ValueId function = with_views_first({&formula, view.arguments.front()}).id;
  ValueId source = function;
  const auto is_variable = [&](ValueId id) { return formula.values[id].kind != Value::Kind::Constant; };
  while (formula.values[source].kind == Value::Kind::Apply) {
    const std::vector<ValueId>& arguments = formula.values[source].arguments;
    if (std::ranges::count_if(arguments, is_variable) != 1) return factor;
    source = *std::ranges::find_if(arguments, is_variable);
  }
  const auto is_given = [&](ValueId id) {
    return formula.values[id].kind == Value::Kind::Input || views.contains(formula.values[id].primitive);
  };
  if (!is_light_function(formula, source, function) ||
      !std::ranges::all_of(values_needed(formula, {source}), is_given))
    return factor;

  view.arguments = {source};
  view.dtype = formula.values[source].dtype;
  std::map<ValueId, ValueId> moved{{source, formula.add(view)}};
  for (const ValueId id : values_needed(formula, {function}, {source})) {
    Value value = formula.values[id];
    if (id == source) continue;
    for (ValueId& argument : value.arguments) argument = moved.at(argument);
    moved[id] = formula.add(value);
  }
  return {&formula, moved.at(function)};
}

}  // namespace

std::optional<Lowering> dequantizer_of(const Lowering& node, std::size_t position,
                                       std::optional<std::int64_t> scaled_axis) {
  std::optional<Lowering> source = node.producer(position);
  if (!source || source->node().op_type != "DequantizeLinear" || size_of(source->operand().dtype()) > 2)
    return {};
  // The kernel reads its zero points from memory.
  if (source->is_constant(2) || source->integer("block_size") != 0) return {};
  const bool has_own_scales = !source->is_single(1);
  if (has_own_scales && (!scaled_axis || source->from_end(source->integer("axis")) != *scaled_axis))
    return {};
  return source;
}

std::pair<Factor, Factor> dequantized_factors(const Lowering& node, std::optional<std::int64_t> right_axis) {
  const std::optional<Lowering> left = dequantizer_of(node, 0, std::nullopt);
  const std::optional<Lowering> right = dequantizer_of(node, 1, right_axis);
  if (left && right) {
    if (is_byte(left->operand().dtype()) && is_byte(right->operand().dtype()))
      return {integer_factor(*left, 0, 2, 1), integer_factor(*right, 0, 2, 1)};
    // Whole numbers of 16 bits fit the terms of a float product, which their scaled values do not.
    return {{.values = dequantized_steps(*left), .scale = left->operand(1)},
            {.values = dequantized_steps(*right), .scale = right->operand(1)}};
  }
  if (!is_float(node.operand().dtype())) throw node.refusal("of integers");
  return {{node.operand(0)}, {node.operand(1)}};
}

Factor integer_factor(const Lowering& node, std::size_t position, std::size_t zero_point,
                      std::optional<std::size_t> scale) {
  Factor factor{node.operand(position)};
  if (node.has_operand(zero_point)) factor.zero_point = node.operand(zero_point);
  if (node.is_constant(zero_point) && node.constant_integers(zero_point).front() == 0) factor.zero_point = {};
  if (scale) factor.scale = node.operand(*scale);
  return factor;
}

Factor with_unsqueezed_parameters(Factor factor, std::int64_t axes) {
  for (std::optional<Term>* parameter : {&factor.zero_point, &factor.scale}) {
    if (*parameter) *parameter = unsqueeze(**parameter, axes);
  }
  return factor;
}

Term unscaled_product(const Lowering& node, const std::string& name, const Factor& left, const Factor& right,
                      Settings settings) {
  Terms arguments{left.values, right.values};
  if (is_float(left.values.dtype())) {
    if (find_map(name).handling == Handling::PreparesAndContracts)
      std::ranges::transform(arguments, arguments.begin(), with_views_first);
    return map(name, arguments, std::move(settings));
  }
  if (!is_byte(left.values.dtype()) || !is_byte(right.values.dtype())) throw node.refusal("of these types");
  if (left.zero_point) arguments.push_back(*left.zero_point);
  if (right.zero_point) arguments.push_back(*right.zero_point);
  const char* left_only = right.zero_point ? "both_zero_points" : "left_zero_point";
  const char* right_only = right.zero_point ? "right_zero_point" : "no_zero_points";
  return map("integer_" + name, arguments, std::move(settings), {left.zero_point ? left_only : right_only},
             DType::Int32);
}

Term with_scales(Term product, const Factor& left, const Factor& right) {
  return left.scale && right.scale ? cast(product, DType::Float32) * (*left.scale * *right.scale) : product;
}

Term requantized(const Lowering& node, Term product, const Factor& left, const Factor& right) {
  const Term multiplier = left.scale.value() * right.scale.value() / node.operand(6);
  return call("quantize", {call("mul_finite", {cast(product, DType::Float32), multiplier}), node.operand(7)});
}

}  // namespace opsmith::ir

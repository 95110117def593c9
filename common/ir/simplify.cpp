#include "ir/simplify.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "ir/maps.h"

namespace opsmith::ir {
namespace {

/// The other operand, if `id` applies the commutative `primitive` to a constant near `number`.
std::optional<ValueId> operand_beside(const Formula& formula, ValueId id, std::string_view primitive,
                                      double number) {
  if (!formula.applies(id, primitive)) return std::nullopt;
  const std::vector<ValueId>& operands = formula.values[id].arguments;
  for (const int side : {0, 1}) {
    const Value& operand = formula.values[operands[side]];
    // Exporters round such constants in different ways.
    const bool is_near = operand.kind == Value::Kind::Constant && std::abs(operand.number - number) < 1e-6;
    if (is_near) return operands[1 - side];
  }
  return std::nullopt;
}

/// Whether `id` is 1 + erf(x / sqrt(2)).
bool is_gelu_gate(const Formula& formula, ValueId id, ValueId x) {
  const std::optional<ValueId> erf = operand_beside(formula, id, "add", 1);
  return erf && formula.applies(*erf, "erf") &&
         operand_beside(formula, formula.values[*erf].arguments[0], "mul", 1 / std::numbers::sqrt2) == x;
}

/// x, if the product is 0.5 * x * (1 + erf(x / sqrt(2))) in any order.
std::optional<ValueId> gelu_argument(const Formula& formula, const std::vector<ValueId>& product) {
  for (const int side : {0, 1}) {
    if (!formula.applies(product[side], "mul")) continue;
    std::vector<ValueId> factors = formula.values[product[side]].arguments;
    factors.push_back(product[1 - side]);
    std::ranges::sort(factors);
    do {
      if (formula.is_constant(factors[0], 0.5) && is_gelu_gate(formula, factors[1], factors[2]))
        return factors[2];
    } while (std::ranges::next_permutation(factors).found);
  }
  return std::nullopt;
}

std::optional<ValueId> simpler_power(Formula& formula, ValueId x, ValueId exponent) {
  if (formula.is_constant(exponent, 1)) return x;
  if (formula.is_constant(exponent, 2)) return formula.apply("mul", {x, x});
  if (formula.is_constant(exponent, 3)) return formula.apply("mul", {formula.apply("mul", {x, x}), x});
  if (formula.is_constant(exponent, -1)) return formula.apply("reciprocal", {x});
  return std::nullopt;
}

/// Whether the value comes from reductions and constants alone, and so is computed once for a whole row.
bool is_statistic(const Formula& formula, ValueId id) {
  const Value& value = formula.values[id];
  if (value.kind != Value::Kind::Apply)
    return value.kind == Value::Kind::Reduce || value.kind == Value::Kind::Constant;
  return std::ranges::all_of(value.arguments,
                             [&](ValueId argument) { return is_statistic(formula, argument); });
}

std::optional<ValueId> simpler_quotient(Formula& formula, ValueId x, ValueId divisor) {
  if (formula.is_constant(x, 1)) return formula.apply("reciprocal", {divisor});
  // The reciprocal of a root is always in range.
  if (formula.applies(divisor, "sqrt") && is_statistic(formula, divisor))
    return formula.apply("mul", {x, formula.apply("reciprocal", {divisor})});
  const Value& value = formula.values[divisor];
  if (value.kind != Value::Kind::Constant || !is_float(value.dtype) || !std::isnormal(1 / value.number))
    return std::nullopt;
  return apply_simplified(formula, "mul", {x, formula.constant(1 / value.number)});
}

/// The same value with all of a float's bits, if it is a product or a quotient. Rounding it to a whole number
/// would turn the least error into 1: floor(6 / 3) must not be 1.
ValueId to_last_bit(Formula& formula, ValueId id) {
  const std::vector<ValueId> operands = formula.values[id].arguments;
  if (!is_float(formula.values[id].dtype)) return id;
  if (formula.applies(id, "div")) return formula.apply("fine_div", operands);
  if (!formula.applies(id, "mul")) return id;
  // A division by a whole number has become a product by now, with a factor that is rounded.
  const Value& factor = formula.values[operands[1]];
  const float divisor = std::round(1 / factor.number);
  const bool is_rounded = std::fma(factor.number, divisor, -1.0F) != 0;
  if (factor.kind == Value::Kind::Constant && std::isfinite(divisor) && factor.number == 1 / divisor &&
      is_rounded)
    return formula.apply("fine_div", {operands[0], formula.constant(divisor)});
  return formula.apply("fine_mul", operands);
}

/// The value without its cast, if it is an integer of type `dtype` that was widened and perhaps reshaped.
std::optional<ValueId> before_widening(Formula& formula, ValueId id, DType dtype) {
  Value value = formula.values[id];
  if (is_float(dtype) || is_float(value.dtype) || size_of(value.dtype) <= size_of(dtype)) return std::nullopt;
  if (formula.applies(id, "cast") && formula.values[value.arguments[0]].dtype == dtype)
    return value.arguments[0];
  if (value.kind != Value::Kind::Map || value.primitive != "reshape") return std::nullopt;
  const std::optional<ValueId> narrow = before_widening(formula, value.arguments[0], dtype);
  if (!narrow) return std::nullopt;
  value.arguments = {*narrow};
  value.dtype = dtype;
  return formula.add(value);
}

/// The value to its last bit, if it is a mean of floats or a view of one. A sum drifts and a quotient is
/// rounded, and a normalisation magnifies what is then left of a constant row to +-1. The mean of that
/// remainder makes up for both.
ValueId with_exact_mean(Formula& formula, ValueId id) {
  Value value = formula.values[id];
  if (!is_float(value.dtype)) return id;
  if (value.kind == Value::Kind::Map && find_map(value.primitive).handling == Handling::MovesFirst) {
    value.arguments.front() = with_exact_mean(formula, value.arguments.front());
    return formula.add(value);
  }
  if (!formula.applies(id, "div")) return id;
  Value sum = formula.values[value.arguments[0]];
  const ValueId count = value.arguments[1];
  if (sum.primitive != "sum" || formula.values[count].primitive != "count") return id;
  sum.arguments = {formula.apply("sub", {sum.arguments.front(), id})};
  const ValueId error = formula.apply("div", {formula.add(sum), count});
  // An infinite mean leaves NaN.
  return formula.apply("where", {formula.apply("is_nan", {error}), id, formula.apply("add", {id, error})});
}

}  // namespace

std::optional<Mean> subtracted_mean(const Formula& formula, ValueId id) {
  const auto argument = [&](ValueId of, int place) { return formula.values[of].arguments[place]; };
  // As with_exact_mean has written it.
  if (!formula.applies(id, "sub") || !formula.applies(argument(id, 1), "where")) return std::nullopt;
  const ValueId choice = argument(id, 1);
  const ValueId rough = argument(choice, 1);
  if (!formula.applies(rough, "div") || formula.values[argument(rough, 0)].primitive != "sum")
    return std::nullopt;
  Formula copy = formula;
  if (with_exact_mean(copy, rough) != choice) return std::nullopt;
  return Mean{argument(argument(rough, 0), 0), argument(rough, 1)};
}

ValueId cast_simplified(Formula& formula, ValueId id, DType dtype) {
  if (const std::optional<ValueId> narrow = before_widening(formula, id, dtype)) return *narrow;
  const Value& value = formula.values[id];
  const bool is_integer =
      value.kind == Value::Kind::Constant && !is_float(value.dtype) && value.dtype != DType::UInt64;
  if (is_integer && dtype == DType::Float32) return formula.constant(static_cast<float>(value.integer));
  return formula.cast(is_float(dtype) || dtype == DType::Bool ? id : to_last_bit(formula, id), dtype);
}

ValueId apply_simplified(Formula& formula, std::string_view primitive,
                         const std::vector<ValueId>& arguments) {
  if (primitive == "floor" || primitive == "ceil" || primitive == "round")
    return formula.apply(primitive, {to_last_bit(formula, arguments[0])});
  if (primitive == "mul" && formula.is_constant(arguments[0], 1)) return arguments[1];
  if (primitive == "sub" && formula.is_constant(arguments[1], 0) &&
      !std::signbit(formula.values[arguments[1]].number))
    return arguments[0];

  if (primitive == "sub")
    return formula.apply(primitive, {arguments[0], with_exact_mean(formula, arguments[1])});

  std::optional<ValueId> simpler;
  if (primitive == "pow") simpler = simpler_power(formula, arguments[0], arguments[1]);
  if (primitive == "div") simpler = simpler_quotient(formula, arguments[0], arguments[1]);
  if (primitive == "mul") {
    // The direct form has no cancellation in 1 + erf, and takes half the work.
    if (const auto x = gelu_argument(formula, arguments)) simpler = formula.apply("gelu", {*x});
  }
  return simpler ? *simpler : formula.apply(primitive, arguments);
}

}  // namespace opsmith::ir

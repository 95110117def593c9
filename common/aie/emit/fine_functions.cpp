// Each function in terms of the library's few fine ones. An inverse takes one step of Newton's method from
// the ordinary function's result, which also has the special values.
#include "aie/emit/fine_functions.h"

#include <map>
#include <numbers>

namespace opsmith::aie {
namespace {

using ir::call;
using ir::Term;
using ir::Terms;

namespace fine {

Term times(Term a, Term b) {
  return call("fine_mul", {a, b});
}

Term over(Term a, Term b) {
  return call("fine_div", {a, b});
}

Term reciprocal(Term x) {
  return over(x.number(1), x);
}

Term exp(Term x) {
  return call("fine_exp", {x});
}

Term expm1(Term x) {
  return call("fine_expm1", {x});
}

Term sin(Term x) {
  return call("fine_sin", {x});
}

Term cos(Term x) {
  return call("fine_cos", {x});
}

Term tan(Term x) {
  return over(sin(x), cos(x));
}

Term erf(Term x) {
  return call("fine_erf", {x});
}

Term half(Term x) {
  return times(x, x.number(0.5));
}

/// `size`, negated where x is negative.
Term signed_as(Term x, Term size) {
  return call("where", {call("less", {x, x.number(0)}), -size, size});
}

Term sqrt(Term x) {
  const Term y = call("sqrt", {x});
  return call("corrected", {y, (x - times(y, y)) / (y + y)});
}

Term log(Term x) {
  const Term y = call("log", {x});
  const Term power = exp(y);
  return call("corrected", {y, (x - power) / power});
}

Term log1p(Term x) {
  const Term y = call("log1p", {x});
  return call("corrected", {y, (x - expm1(y)) / (x + 1)});
}

Term sigmoid(Term x) {
  return reciprocal(exp(-x) + 1);
}

Term tanh(Term x) {
  const Term size = call("abs", {x});
  const Term less_one = expm1(-(size + size));
  return signed_as(x, over(-less_one, less_one + 2));
}

Term sinh(Term x) {
  return half(expm1(x) - expm1(-x));
}

Term cosh(Term x) {
  const Term power = exp(x);
  return half(power + reciprocal(power));
}

Term asinh(Term x) {
  const Term y = call("asinh", {x});
  return call("corrected", {y, (x - sinh(y)) / call("cosh", {y})});
}

Term acosh(Term x) {
  return log1p(x - 1 + times(sqrt(x - 1), sqrt(x + 1)));
}

Term atanh(Term x) {
  const Term size = call("abs", {x});
  return signed_as(x, half(log1p(over(size + size, 1 - size))));
}

/// The angle of the point (adjacent, opposite), from a guess.
Term angle(Term guess, Term adjacent, Term opposite) {
  const Term sine = sin(guess);
  const Term cosine = cos(guess);
  return call("corrected", {guess, (times(opposite, cosine) - times(adjacent, sine)) /
                                       (adjacent * cosine + opposite * sine)});
}

Term atan(Term x) {
  return angle(call("atan", {x}), x.number(1), x);
}

/// sqrt(1 - x^2)
Term other_leg(Term x) {
  return sqrt(times(1 - x, x + 1));
}

Term asin(Term x) {
  return angle(call("asin", {x}), other_leg(x), x);
}

Term acos(Term x) {
  return angle(call("acos", {x}), x, other_leg(x));
}

Term gelu(Term x) {
  return times(half(x), erf(times(x, x.number(1 / std::numbers::sqrt2))) + 1);
}

Term gelu_tanh(Term x) {
  const Term cubic = x + times(times(x, x), times(x, x.number(0.044715)));
  return times(x, sigmoid(times(cubic, x.number(2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi))));
}

Term pow(Term x, Term exponent) {
  const Term y = call("pow", {x, exponent});
  return call("corrected", {y, signed_as(y, exp(times(exponent, log(call("abs", {x}))))) - y});
}

}  // namespace fine
}  // namespace

Term with_all_bits(Term x) {
  static const std::map<std::string, Term (*)(Term)> unary{{"acos", fine::acos},
                                                           {"acosh", fine::acosh},
                                                           {"asin", fine::asin},
                                                           {"asinh", fine::asinh},
                                                           {"atan", fine::atan},
                                                           {"atanh", fine::atanh},
                                                           {"cos", fine::cos},
                                                           {"cosh", fine::cosh},
                                                           {"erf", fine::erf},
                                                           {"exp", fine::exp},
                                                           {"expm1", fine::expm1},
                                                           {"exp_nonpositive", fine::exp},
                                                           {"gelu", fine::gelu},
                                                           {"gelu_tanh", fine::gelu_tanh},
                                                           {"log", fine::log},
                                                           {"log1p", fine::log1p},
                                                           {"reciprocal", fine::reciprocal},
                                                           {"sin", fine::sin},
                                                           {"sigmoid", fine::sigmoid},
                                                           {"sinh", fine::sinh},
                                                           {"sqrt", fine::sqrt},
                                                           {"tan", fine::tan},
                                                           {"tanh", fine::tanh}};
  static const std::map<std::string, Term (*)(Term, Term)> binary{
      {"div", fine::over}, {"mul", fine::times}, {"mul_finite", fine::times}, {"pow", fine::pow}};
  const ir::Value value = x.formula->values[x.id];
  if (!is_float(value.dtype)) return x;
  Terms arguments;
  for (const ir::ValueId id : value.arguments) arguments.push_back({x.formula, id});
  if (unary.contains(value.primitive)) return unary.at(value.primitive)(arguments[0]);
  if (binary.contains(value.primitive)) return binary.at(value.primitive)(arguments[0], arguments[1]);
  return x;
}

}  // namespace opsmith::aie

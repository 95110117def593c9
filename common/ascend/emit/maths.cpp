// The primitives in terms of the few functions that the API has. Each polynomial is a Taylor series or a
// least-squares fit at Chebyshev points, within 4e-7 of its function.

#include "ascend/emit/maths.h"

#include <cmath>
#include <numbers>
#include <ranges>

#include "base/letter_case.h"
#include "templates/lines.h"

namespace opsmith::ascend {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;
/// From here on, x^2 + 1 is x^2 in a float.
constexpr float kDwarfsOne = 8192;

Lanes magnitude(Lanes x) {
  return api("Abs", {x});
}
Lanes exponential(Lanes x) {
  return api("Exp", {x});
}
Lanes logarithm(Lanes x) {
  return api("Ln", {x});
}
Lanes root(Lanes x) {
  return api("Sqrt", {x});
}
Lanes rounded_down(Lanes x) {
  return api("Cast", {x}, "CAST_FLOOR");
}
Lanes truth(Lanes a, std::string_view mode, Lanes b) {
  return select(a, mode, b, a.number(1), a.number(0));
}
Lanes with_sign_of(Lanes x, Lanes size) {
  return select(x, "LT", 0, -size, size);
}

/// The coefficients start with the constant one.
Lanes polynomial(Lanes x, const std::vector<float>& coefficients) {
  Lanes sum = x.number(coefficients.back());
  for (const float coefficient : coefficients | std::views::reverse | std::views::drop(1))
    sum = x * sum + coefficient;
  return sum;
}

/// A condition that was just compared needs no detour through 0 and 1.
Lanes where(Lanes condition, Lanes x, Lanes y) {
  const LaneValue value = condition.value();
  if (value.name != "Select") return select(condition, "NE", 0, x, y);
  const auto argument = [&](int place) { return Lanes{x.program, value.arguments[place]}; };
  if (!argument(2).value().is_number() || !argument(3).value().is_number())
    return select(condition, "NE", 0, x, y);
  return select(argument(0), value.mode, argument(1), where(argument(2), x, y), where(argument(3), x, y));
}

/// A difference of exponentials cancels near zero, so below `limit` a Taylor series takes its place.
Lanes with_series(Lanes x, float limit, Lanes series, Lanes elsewhere) {
  return select(magnitude(x), "LT", limit, series, elsewhere);
}

Lanes exponential_less_one(Lanes x) {
  const Lanes series = x * polynomial(x, {1, 1 / 2.0F, 1 / 6.0F, 1 / 24.0F, 1 / 120.0F, 1 / 720.0F});
  return with_series(x, 0.25F, series, exponential(x) + -1.0F);
}

/// CANN's Tanh is made of one exponential too.
Lanes hyperbolic_tangent(Lanes x) {
  const Lanes series = x * polynomial(x * x, {1, -1 / 3.0F, 2 / 15.0F, -17 / 315.0F});
  return with_series(x, 0.25F, series, api("Tanh", {x}));
}

Lanes logarithm_of_one_more(Lanes x) {
  // The quotient makes up for what rounding the sum has lost.
  const Lanes sum = x + 1;
  const Lanes plain = logarithm(sum);
  return select(sum, "EQ", 1, x, select(x, "LT", 1, plain * (x / (sum + -1.0F)), plain));
}

/// Through the tail of the normal distribution, since 1 + erf(x) cancels for negative x.
Lanes gelu(Lanes x) {
  const Lanes t = 1 / (magnitude(x) * (std::numbers::sqrt2_v<float> / 4) + 1);
  const Lanes correction =
      polynomial(t, {-1.95839179F, 0.993916392F, 0.432295799F, -0.208139881F, 0.785428286F, -1.68361628F,
                     1.38848162F, -0.513084114F, 0.069962576F});
  const Lanes tail = t * exponential(correction + x * x * -0.5F);
  return x * select(x, "LT", 0, tail, 1 - tail);
}

Lanes gelu_tanh(Lanes x) {
  constexpr float kFactor = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * api("Sigmoid", {x * polynomial(x * x, {kFactor, kFactor * 0.044715F})});
}

/// e^|x| / 2, in two factors, as e^x overflows before its half does.
Lanes half_exponential(Lanes x) {
  const Lanes factor = exponential(magnitude(x) * 0.5F);
  return factor * 0.5F * factor;
}

Lanes hyperbolic_cosine(Lanes x) {
  const Lanes half = half_exponential(x);
  return half + 0.25F / half;
}

Lanes hyperbolic_sine(Lanes x) {
  const Lanes series = x * polynomial(x * x, {1, 1 / 6.0F, 1 / 120.0F, 1 / 5040.0F});
  const Lanes half = half_exponential(x);
  return with_series(x, 0.5F, series, with_sign_of(x, half - 0.25F / half));
}

Lanes logarithm_of_twice(Lanes x) {
  return logarithm(x) + std::numbers::ln2_v<float>;
}

Lanes area_sine(Lanes x) {
  const Lanes size = magnitude(x);
  const Lanes moderate = logarithm_of_one_more(size + x * x / (root(x * x + 1) + 1));
  return with_sign_of(x, select(size, "LT", kDwarfsOne, moderate, logarithm_of_twice(size)));
}

Lanes area_cosine(Lanes x) {
  const Lanes excess = x + -1.0F;
  const Lanes moderate = logarithm_of_one_more(excess + root(excess) * root(x + 1));
  return select(x, "LT", kDwarfsOne, moderate, logarithm_of_twice(x));
}

Lanes area_tangent(Lanes x) {
  const Lanes size = magnitude(x);
  return with_sign_of(x, logarithm_of_one_more(size * 2.0F / (1 - size)) * 0.5F);
}

Lanes arc_tangent(Lanes x) {
  const Lanes size = magnitude(x);
  const Lanes ratio = select(size, "GT", 1, 1 / size, size);
  const Lanes angle =
      ratio * polynomial(ratio * ratio, {0.999999881F, -0.333319604F, 0.199692354F, -0.140165851F,
                                         0.0990609676F, -0.0593671016F, 0.0241661891F, -0.00466877315F});
  return with_sign_of(x, select(size, "GT", 1, kPi / 2 - angle, angle));
}

/// 1 for an odd whole number, and 0 for an even one.
Lanes parity(Lanes whole) {
  return whole + rounded_down(whole * 0.5F) * -2.0F;
}

/// sin(x + shift * pi), for a shift of 0 or 1/2.
Lanes shifted_sine(Lanes x, float shift) {
  const Lanes angle = api("oplib::ReduceAngle", {x}, float_literal(shift));
  return angle * polynomial(angle * angle, {1, -0.166666672F, 0.00833333004F, -0.000198407928F,
                                            2.75218076e-06F, -2.3828477e-08F});
}

Lanes power(Lanes x, Lanes y) {
  const Lanes one = x.number(1);
  const Lanes size = select(magnitude(x), "EQ", 1, one, exponential(y * logarithm(magnitude(x))));
  const Lanes of_whole = select(parity(y), "EQ", 1, -size, size);
  const Lanes of_fraction =
      select(magnitude(x), "LT", INFINITY, select(x, "EQ", 0, size, x.number(NAN)), size);
  const Lanes of_negative = select(rounded_down(y), "EQ", y, of_whole, of_fraction);
  // The sum is negative for -0 too.
  return select(y, "EQ", 0, one, select(x + 1 / x, "LT", 0, of_negative, size));
}

Lanes remainder(Lanes x, Lanes y) {
  const Lanes rest = api("oplib::Remainder", {magnitude(x), magnitude(y)});
  // An infinite divisor leaves x.
  return select(magnitude(x), "LT", magnitude(y), x, with_sign_of(x, rest));
}

/// Products of floats near 1 round down more often than up, which a long row adds up. So such a factor leaves
/// only its sign in the first of these, and its logarithm in the second.
std::vector<LaneId> factors_and_logarithms(Lanes x) {
  constexpr float kNear = 1 / 128.0F;
  const Lanes excess = magnitude(x) + -1.0F;
  const Lanes series = excess * polynomial(excess, {1, -1 / 2.0F, 1 / 3.0F, -1 / 4.0F});
  return {select(magnitude(excess), "LT", kNear, api("Cast", {x}, "CAST_RINT"), x).id,
          select(magnitude(excess), "LT", kNear, series, x.number(0)).id};
}

const std::map<std::string, Lanes (*)(Lanes)>& unary_primitives() {
  static const std::map<std::string, Lanes (*)(Lanes)> table{
      {"abs", magnitude},
      {"acos", [](Lanes x) { return arc_tangent(root((1 - x) / (x + 1))) * 2.0F; }},
      {"acosh", area_cosine},
      {"asin", [](Lanes x) { return arc_tangent(x / root((1 - x) * (x + 1))); }},
      {"asinh", area_sine},
      {"atan", arc_tangent},
      {"atanh", area_tangent},
      {"ceil", [](Lanes x) { return api("Cast", {x}, "CAST_CEIL"); }},
      {"cos", [](Lanes x) { return shifted_sine(x, 0.5F); }},
      {"cosh", hyperbolic_cosine},
      {"erf", [](Lanes x) { return api("Erf", {x}); }},
      {"exp", exponential},
      {"exp_nonpositive", exponential},
      {"expm1", exponential_less_one},
      {"floor", rounded_down},
      {"gelu", gelu},
      // Written so, it overflows in the last binade, and so must we.
      {"gelu_tanh", gelu_tanh},
      {"is_nan", [](Lanes x) { return truth(x, "NE", x); }},
      {"log", logarithm},
      {"log1p", logarithm_of_one_more},
      {"logical_not", [](Lanes x) { return where(x, x.number(0), x.number(1)); }},
      {"neg", [](Lanes x) { return -x; }},
      {"reciprocal", [](Lanes x) { return 1 / x; }},
      {"relu", [](Lanes x) { return api("Relu", {x}); }},
      {"round", [](Lanes x) { return api("Cast", {x}, "CAST_RINT"); }},
      {"sigmoid", [](Lanes x) { return api("Sigmoid", {x}); }},
      {"sin", [](Lanes x) { return shifted_sine(x, 0); }},
      {"sinh", hyperbolic_sine},
      {"sqrt", root},
      {"tan", [](Lanes x) { return shifted_sine(x, 0) / shifted_sine(x, 0.5F); }},
      {"tanh", hyperbolic_tangent},
  };
  return table;
}

const std::map<std::string, Lanes (*)(Lanes, Lanes)>& binary_primitives() {
  const auto larger = [](Lanes a, Lanes b) { return api("Max", {a, b}); };
  const auto product = [](Lanes a, Lanes b) { return a * b; };
  const auto quotient = [](Lanes a, Lanes b) { return a / b; };
  static const std::map<std::string, Lanes (*)(Lanes, Lanes)> table{
      {"add", [](Lanes a, Lanes b) { return a + b; }},
      {"div", quotient},
      {"equal", [](Lanes a, Lanes b) { return truth(a, "EQ", b); }},
      {"fine_div", quotient},
      {"fine_mul", product},
      {"fmod", remainder},
      {"less", [](Lanes a, Lanes b) { return truth(a, "LT", b); }},
      {"logical_and", product},
      {"logical_or", larger},
      {"max", larger},
      {"min", [](Lanes a, Lanes b) { return api("Min", {a, b}); }},
      {"mul", product},
      {"mul_finite", product},
      {"pow", power},
      {"sub", [](Lanes a, Lanes b) { return a - b; }},
  };
  return table;
}

}  // namespace

std::optional<Lanes> apply_primitive(const std::string& primitive, const std::vector<Lanes>& arguments) {
  if (primitive == "where") return where(arguments[0], arguments[1], arguments[2]);
  if (unary_primitives().contains(primitive)) return unary_primitives().at(primitive)(arguments[0]);
  if (binary_primitives().contains(primitive))
    return binary_primitives().at(primitive)(arguments[0], arguments[1]);
  return std::nullopt;
}

Lanes apply_reduction(const std::string& reduction, Lanes x) {
  const std::vector<LaneId> arguments =
      reduction == "product" ? factors_and_logarithms(x) : std::vector{x.id};
  return add_value(
      *x.program,
      {.kind = LaneValue::Kind::Reduction, .name = camel_case(reduction), .arguments = arguments});
}

Lanes less_mean(Lanes x, Lanes terms, Lanes count) {
  const auto mean_above = [&](Lanes shift) { return apply_reduction("sum", terms - shift) / count; };
  const auto finite_or_zero = [&](Lanes y) { return select(magnitude(y), "LT", INFINITY, y, y.number(0)); };
  // Taken from one of the terms, the sum of a constant row can neither drift nor overflow.
  const Lanes largest = finite_or_zero(apply_reduction("max", terms));
  const Lanes rough = largest + mean_above(largest);
  // What that lacks is subtracted apart, as one float could not hold both.
  return x - rough - finite_or_zero(mean_above(rough));
}

}  // namespace opsmith::ascend

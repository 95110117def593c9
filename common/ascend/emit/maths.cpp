// The primitives in terms of the few functions that the API has. Each polynomial is a least-squares fit at
// Chebyshev points, within 4e-7 of its function.

#include "ascend/emit/maths.h"

#include <cmath>
#include <numbers>
#include <ranges>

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

Lanes exponential_less_one(Lanes x) {
  const Lanes half_tanh = api("Tanh", {x * 0.5F});
  return select(magnitude(x), "LT", 1, half_tanh * 2.0F / (1 - half_tanh), exponential(x) + -1.0F);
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

Lanes hyperbolic_cosine(Lanes x) {
  // In two factors, as e^x overflows before its half does.
  const Lanes factor = exponential(magnitude(x) * 0.5F);
  const Lanes half = factor * 0.5F * factor;
  return half + 0.25F / half;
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

/// sin(x + shift * pi), for |x| up to 100,000 and a shift of 0 or 1/2.
Lanes shifted_sine(Lanes x, float shift) {
  const Lanes turns = api("Cast", {x * std::numbers::inv_pi_v<float> + shift}, "CAST_RINT");
  // Pi in parts of 8 bits, whose products are exact.
  Lanes rest = x;
  for (const float part : {0x1.92p+1F, 0x1.fap-11F, 0x1.54p-19F, 1.98418704e-9F})
    rest = rest + (turns + -shift) * -part;
  // Beyond that range, the result is at least a sine of something.
  rest = api("Max", {api("Min", {rest, x.number(1.6F)}), x.number(-1.6F)});
  const Lanes sine = rest * polynomial(rest * rest, {1, -0.166666672F, 0.00833333004F, -0.000198407928F,
                                                     2.75218076e-06F, -2.3828477e-08F});
  return select(parity(turns), "EQ", 0, sine, -sine);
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

/// Exact while the quotient is below 4,096.
Lanes remainder(Lanes x, Lanes y) {
  const Lanes divisor = magnitude(y);
  const Lanes quotient = rounded_down(magnitude(x) / divisor);
  // The divisor's upper 8 bits, so that both products are exact or small.
  const Lanes high = api("Cast", {divisor * 0.5F}, "bfloat16_t") * 2.0F;
  const Lanes rest = magnitude(x) - quotient * high - quotient * (divisor - high);
  const Lanes within =
      select(rest, "LT", 0, rest + divisor, select(rest, "GE", divisor, rest - divisor, rest));
  return select(magnitude(x), "LT", divisor, x, with_sign_of(x, within));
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
      {"gelu_halved_last", [](Lanes x) { return gelu(x) * 2.0F * 0.5F; }},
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
      {"sinh", [](Lanes x) { return api("Tanh", {x}) * hyperbolic_cosine(x); }},
      {"sqrt", root},
      {"tan", [](Lanes x) { return shifted_sine(x, 0) / shifted_sine(x, 0.5F); }},
      {"tanh", [](Lanes x) { return api("Tanh", {x}); }},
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

}  // namespace opsmith::ascend

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "oplib/abs.h"
#include "oplib/acos.h"
#include "oplib/acosh.h"
#include "oplib/add.h"
#include "oplib/asin.h"
#include "oplib/asinh.h"
#include "oplib/atan.h"
#include "oplib/atanh.h"
#include "oplib/ceil.h"
#include "oplib/clip.h"
#include "oplib/cos.h"
#include "oplib/cosh.h"
#include "oplib/div.h"
#include "oplib/erf.h"
#include "oplib/exp.h"
#include "oplib/exp_finite.h"
#include "oplib/exp_nonpositive.h"
#include "oplib/expm1.h"
#include "oplib/fine_cos.h"
#include "oplib/fine_div.h"
#include "oplib/fine_erf.h"
#include "oplib/fine_mul.h"
#include "oplib/floor.h"
#include "oplib/fmod.h"
#include "oplib/gelu.h"
#include "oplib/gelu_halved_last.h"
#include "oplib/gelu_tanh.h"
#include "oplib/log.h"
#include "oplib/log1p.h"
#include "oplib/max.h"
#include "oplib/min.h"
#include "oplib/mul.h"
#include "oplib/neg.h"
#include "oplib/pow.h"
#include "oplib/reciprocal.h"
#include "oplib/relu.h"
#include "oplib/round.h"
#include "oplib/sigmoid.h"
#include "oplib/sin.h"
#include "oplib/sinh.h"
#include "oplib/sqrt.h"
#include "oplib/sub.h"
#include "oplib/tan.h"
#include "oplib/tanh.h"
#include "oplib/testing.h"

// The bounds here are those of docs/reference/kernels.md.
namespace oplib::testing {
namespace {

using Formula = double (*)(double x, double y);

#define FORMULA(expression) \
  [](double x [[maybe_unused]], double y [[maybe_unused]]) -> double { return expression; }

/// Operands that take each special path, and ordinary ones. All are exact in bfloat16.
constexpr float kSecondOperands[] = {0,           -0.0F,  INFINITY, -INFINITY, NAN,      1,
                                     -1,          2,      -3,       0.5,       -2.5,     7,
                                     0x1.fep127F, 0x1p24, 0x1p-126, -0x1.5p-9, 0x1.6ap3, 0x1.02p0};

const Floats& inputs(bool wide) {
  static const Floats kNarrow = every_bfloat();
  static const Floats kWide = many_floats();
  return wide ? kWide : kNarrow;
}

/// Checks that the relative error is within `bound` for each pair of operands.
void check_pairs(Block block, const Floats& xs, const Floats& ys, Formula formula, Formula bound) {
  const Floats results = evaluate(block, xs, ys);
  for (std::size_t i = 0; i < xs.size(); ++i) {
    const double x = flushed(xs[i]);
    const double y = flushed(ys[i]);
    const double error = relative_error(flushed(results[i]), formula(x, y));
    if (error > 0 && !(error <= bound(x, y))) {
      FAIL("x = " << x << " and y = " << y << " give " << results[i] << " for " << formula(x, y)
                  << ", off by 2^" << std::log2(error));
    }
  }
  SUCCEED();
}

void check_unary(Block narrow, Block wide, Formula formula, Formula bound) {
  check_pairs(narrow, inputs(false), inputs(false), formula, bound);
  check_pairs(wide, inputs(true), inputs(true), formula, bound);
}

/// Every input against each of kSecondOperands on either side, and against a random other input.
void check_binary(Block narrow, Block wide, Formula formula, Formula bound) {
  for (const auto& [block, xs] : {std::pair{narrow, inputs(false)}, {wide, inputs(true)}}) {
    Floats ys = xs;
    // NOLINTNEXTLINE(bugprone-random-generator-seed): a test must repeat.
    std::shuffle(ys.begin(), ys.end(), std::mt19937(2));
    check_pairs(block, xs, ys, formula, bound);
    for (const float y : kSecondOperands) {
      std::ranges::fill(ys, y);
      check_pairs(block, xs, ys, formula, bound);
      check_pairs(block, ys, xs, formula, bound);
    }
  }
}

#define NARROW_AND_WIDE(expression) \
  OPLIB_BLOCK(Narrow, Narrow, expression), OPLIB_BLOCK(Wide, Wide, expression)

/// Below 2^-110 the low term of a Wide factor is flushed to zero.
bool loses_low_term(double x) {
  return std::abs(x) < 0x1p-110 && static_cast<float>(bfloat16(x)) != x;
}

double greater(double x, double y) {
  return std::isnan(x) || x > y ? x : y;
}

double lesser(double x, double y) {
  return std::isnan(x) || x < y ? x : y;
}

/// Comparisons see subnormals, which the formulas here do not, so a zero may have the other sign.
double exact_but_for_subnormals(double x, double y) {
  return x == 0 && y == 0 ? INFINITY : 0;
}

double gelu_formula(double x) {
  return x * (x <= -5.5 ? 0 : std::erfc(-x / std::sqrt(2.0)) / 2);
}

TEST_CASE("sums round once, to fp32") {
  check_binary(NARROW_AND_WIDE(oplib::add(x, y)), FORMULA(x + y), FORMULA(0x1p-24));
  check_binary(NARROW_AND_WIDE(oplib::sub(x, y)), FORMULA(x - y), FORMULA(0x1p-24));
}

TEST_CASE("signs and comparisons are exact, and pass NaN on") {
  static_assert(std::is_same_v<decltype(oplib::clip(Narrow(), exact(0.0F), exact(6.0F))), Narrow>);
  check_unary(NARROW_AND_WIDE(oplib::neg(x)), FORMULA(-x), FORMULA(0));
  check_unary(NARROW_AND_WIDE(oplib::abs(x)), FORMULA(std::abs(x)), FORMULA(0));
  check_unary(NARROW_AND_WIDE(oplib::relu(x)), FORMULA(greater(0, x)), exact_but_for_subnormals);
  check_unary(NARROW_AND_WIDE(oplib::clip(x, constant(-0.1F), exact(6.0F))),
              FORMULA(lesser(6, greater(-0.1F, x))), FORMULA(0));
  check_binary(NARROW_AND_WIDE(oplib::max(x, y)), greater, exact_but_for_subnormals);
  check_binary(NARROW_AND_WIDE(oplib::min(x, y)), lesser, exact_but_for_subnormals);
}

TEST_CASE("products keep 14 bits") {
  const Formula bound = FORMULA(loses_low_term(x) || loses_low_term(y) ? 0x1p-7 : 0x1p-14);
  check_binary(NARROW_AND_WIDE(oplib::mul(x, y)), FORMULA(x * y), bound);
  check_unary(NARROW_AND_WIDE(oplib::mul(x, constant(-1.702F))), FORMULA(x * -1.702F), bound);
}

TEST_CASE("a constant beyond bfloat16's range saturates") {
  check_unary(
      NARROW_AND_WIDE(oplib::mul(oplib::clip(narrow(x), exact(0.5F), exact(1.0F)), constant(-3.4028235e38F))),
      FORMULA(lesser(1, greater(0.5, bfloat16(x))) * -0x1.fep127), FORMULA(0));
}

TEST_CASE("quotients and roots keep 14 bits") {
  check_binary(NARROW_AND_WIDE(oplib::div(x, y)), FORMULA(x / y), FORMULA(0x1p-14));
  check_unary(NARROW_AND_WIDE(oplib::reciprocal(x)), FORMULA(1 / x), FORMULA(0x1p-14));
  check_unary(NARROW_AND_WIDE(oplib::sqrt(x)), FORMULA(std::sqrt(x)), FORMULA(0x1p-14));
}

TEST_CASE("a quotient or root that is exact in bfloat16 comes out exact") {
  Floats products;
  Floats factors;
  Floats quotients;
  for (int i = 0; i < 128 * 128; ++i) {
    const int factor = 128 + i / 128;
    factors.push_back(static_cast<float>(factor));
    quotients.push_back(static_cast<float>(128 + i % 128));
    products.push_back(factors.back() * quotients.back());
  }
  CHECK((evaluate(OPLIB_BLOCK(Wide, Narrow, oplib::div(x, y)), products, factors) == quotients));
  CHECK((evaluate(OPLIB_BLOCK(Narrow, Narrow, oplib::sqrt(oplib::mul(x, x))), factors, factors) == factors));
}

TEST_CASE("exp, log, erf, tanh and sigmoid keep 13 or 14 bits") {
  check_unary(NARROW_AND_WIDE(oplib::exp(x)), FORMULA(std::exp(x)), FORMULA(0x1p-13));
  check_unary(NARROW_AND_WIDE(oplib::log(x)), FORMULA(std::log(x)), FORMULA(0x1p-14));
  check_unary(NARROW_AND_WIDE(oplib::erf(x)), FORMULA(std::erf(x)),
              FORMULA(loses_low_term(x) ? 0x1p-7 : 0x1p-14));
  check_unary(NARROW_AND_WIDE(oplib::tanh(x)), FORMULA(std::tanh(x)), FORMULA(0x1p-13));
  check_unary(NARROW_AND_WIDE(oplib::sigmoid(x)), FORMULA(1 / (1 + std::exp(-x))), FORMULA(0x1p-13));
}

TEST_CASE("pow has C's special values, and an error that grows with the result's logarithm") {
  check_binary(NARROW_AND_WIDE(oplib::pow(x, y)), FORMULA(std::pow(x, y)),
               FORMULA(0x1p-13 * (1 + std::abs(y * std::log(std::abs(x))))));
}

/// Adding 0 gives both zeros one sign, for functions that do not keep it.
#define UNSIGNED_ZERO(expression) oplib::add(expression, exact(0.0F))

TEST_CASE("trigonometric functions keep 13 bits for arguments of any size") {
  check_unary(NARROW_AND_WIDE(oplib::sin(x)), FORMULA(std::sin(x)), FORMULA(0x1p-13));
  check_unary(NARROW_AND_WIDE(oplib::cos(x)), FORMULA(std::cos(x)), FORMULA(0x1p-13));
  check_unary(NARROW_AND_WIDE(oplib::tan(x)), FORMULA(std::tan(x)), FORMULA(0x1p-13));
  check_unary(NARROW_AND_WIDE(oplib::asin(x)), FORMULA(std::asin(x)), FORMULA(0x1p-13));
  check_unary(NARROW_AND_WIDE(oplib::acos(x)), FORMULA(std::acos(x)), FORMULA(0x1p-13));
  check_unary(NARROW_AND_WIDE(oplib::atan(x)), FORMULA(std::atan(x)), FORMULA(0x1p-13));
}

TEST_CASE("the exponential of a recurrence keeps 13 bits, and gives up near the ends of the range") {
  check_unary(NARROW_AND_WIDE(oplib::exp_finite(x)),
              FORMULA(x > 87.25    ? NAN
                      : x < -87.25 ? 0
                                   : std::exp(x)),
              FORMULA(0x1p-13));
}

TEST_CASE("the exponential of a softmax keeps 7 bits, and 6 where it is next to nothing") {
  check_unary(NARROW_AND_WIDE(oplib::exp_nonpositive(oplib::neg(oplib::abs(x)))),
              FORMULA(std::abs(x) > 86.25 ? 0 : std::exp(-std::abs(x))),
              FORMULA(std::abs(x) > 40 ? 0x1p-6 : 0x1p-7));
}

TEST_CASE("hyperbolic functions, expm1 and log1p keep 12 or 13 bits, near zero too") {
  check_unary(NARROW_AND_WIDE(oplib::sinh(x)), FORMULA(std::sinh(x)), FORMULA(0x1p-12));
  check_unary(NARROW_AND_WIDE(oplib::cosh(x)), FORMULA(std::cosh(x)), FORMULA(0x1p-13));
  check_unary(NARROW_AND_WIDE(oplib::asinh(x)), FORMULA(std::asinh(x)), FORMULA(0x1p-13));
  check_unary(NARROW_AND_WIDE(oplib::acosh(x)), FORMULA(std::acosh(x)), FORMULA(0x1p-13));
  check_unary(NARROW_AND_WIDE(oplib::atanh(x)), FORMULA(std::atanh(x)), FORMULA(0x1p-13));
  check_unary(NARROW_AND_WIDE(UNSIGNED_ZERO(oplib::expm1(x))), FORMULA(std::expm1(x) + 0), FORMULA(0x1p-12));
  check_unary(NARROW_AND_WIDE(UNSIGNED_ZERO(oplib::log1p(x))), FORMULA(std::log1p(x) + 0), FORMULA(0x1p-13));
}

TEST_CASE("whole parts and remainders are exact") {
  check_unary(NARROW_AND_WIDE(oplib::floor(x)), FORMULA(std::floor(x)), FORMULA(0));
  check_unary(NARROW_AND_WIDE(oplib::ceil(x)), FORMULA(std::ceil(x)), FORMULA(0));
  check_unary(NARROW_AND_WIDE(oplib::round(x)), FORMULA(std::nearbyint(x)), FORMULA(0));
  check_binary(NARROW_AND_WIDE(oplib::fmod(x, y)), FORMULA(std::fmod(x, y)), FORMULA(0));
}

/// In the last binade the first term may overflow, and below 2^-100 the lesser ones are flushed to zero.
double fine_bound(double x, double y, double result) {
  const auto [least, most] = std::minmax({std::abs(x), std::abs(y), std::abs(result)});
  return least < 0x1p-100 ? 0x1p-6 : most > 0x1p127 ? 0x1p-14 : 0x1p-23;
}

TEST_CASE("fine products and quotients keep a float's bits, so that whole quotients are exact") {
  check_binary(NARROW_AND_WIDE(oplib::fine_mul(x, y)), FORMULA(x * y), FORMULA(fine_bound(x, y, x * y)));
  check_binary(NARROW_AND_WIDE(oplib::fine_div(x, y)), FORMULA(x / y), FORMULA(fine_bound(x, y, x / y)));
  Floats products;
  Floats factors;
  Floats quotients;
  for (int i = 0; i < 64 * 1024; ++i) {
    factors.push_back(static_cast<float>(1 + i % 1021));
    quotients.push_back(static_cast<float>(1 + i * 37 % 16381));
    products.push_back(factors.back() * quotients.back());
  }
  CHECK((evaluate(OPLIB_BLOCK(Wide, Wide, oplib::fine_div(x, y)), products, factors) == quotients));
}

TEST_CASE("a fine quotient is the nearest float") {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a test must repeat.
  std::mt19937 random(4);
  std::uniform_real_distribution<float> range(0.001F, 4);
  Floats dividends;
  Floats divisors;
  for (int i = 0; i < 256 * 1024; ++i) {
    divisors.push_back(range(random));
    // Half of them are next to a tie between two whole numbers.
    dividends.push_back(i % 2 == 0 ? range(random) : (static_cast<float>(i % 4099) + 0.5F) * divisors.back());
  }
  const Floats quotients = evaluate(OPLIB_BLOCK(Wide, Wide, oplib::fine_div(x, y)), dividends, divisors);
  int misrounded = 0;
  for (std::size_t i = 0; i < quotients.size(); ++i) misrounded += quotients[i] != dividends[i] / divisors[i];
  CHECK(misrounded * 10'000 <= std::ssize(quotients));
}

TEST_CASE("fine functions keep 21 bits") {
  const Formula bound = FORMULA(std::abs(x) < 0x1p-100 ? 0x1p-6 : 0x1p-21);
  const Formula of_angles = FORMULA(std::abs(x) < 0x1p-100 ? 0x1p-6 : std::abs(x) < 256 ? 0x1p-21 : 0x1p-13);
  const auto check = [](Block block, Formula formula, Formula most) {
    check_pairs(block, inputs(true), inputs(true), formula, most);
  };
  check(OPLIB_BLOCK(Wide, Wide, oplib::fine_exp(x)), FORMULA(std::exp(x)), bound);
  check(OPLIB_BLOCK(Wide, Wide, UNSIGNED_ZERO(oplib::fine_expm1(x))), FORMULA(std::expm1(x) + 0), bound);
  check(OPLIB_BLOCK(Wide, Wide, oplib::fine_erf(x)), FORMULA(std::erf(x)), bound);
  check(OPLIB_BLOCK(Wide, Wide, oplib::fine_sin(x)), FORMULA(std::sin(x)), of_angles);
  check(OPLIB_BLOCK(Wide, Wide, oplib::fine_cos(x)), FORMULA(std::cos(x)), of_angles);
}

double gelu_bound(double x) {
  if (loses_low_term(x)) return 0x1p-7;
  return x >= -2 ? 0x1p-12 : x >= -3 ? 0x1p-9 : 0x1p-5;
}

TEST_CASE("gelu keeps 12 bits down to -2, and fewer where it vanishes") {
  check_unary(NARROW_AND_WIDE(oplib::gelu(x)), FORMULA(gelu_formula(x)), FORMULA(gelu_bound(x)));
  check_unary(NARROW_AND_WIDE(oplib::gelu_halved_last(x)), FORMULA(gelu_formula(x)), FORMULA(gelu_bound(x)));
  check_unary(NARROW_AND_WIDE(oplib::gelu_tanh(x)),
              FORMULA(x / (1 + std::exp(-1.5957691216057308 * (x + 0.044715 * x * x * x)))),
              FORMULA(loses_low_term(x) ? 0x1p-7
                      : x >= -2         ? 0x1p-12
                      : x >= -10        ? 0x1p-8
                                        : 1));
}

/// The worst error as the precision gate measures it, on inputs from [low, high], must be below bfloat16's
/// rounding.
void check_chain(Block block, Formula formula, double low, double high) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a test must repeat.
  std::mt19937 random(3);
  std::uniform_real_distribution<double> range(low, high);
  Floats xs(4096);
  Floats ys(xs.size());
  std::vector<double> sizes;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    xs[i] = bfloat16(range(random));
    ys[i] = bfloat16(range(random));
    sizes.push_back(std::abs(formula(xs[i], ys[i])));
  }
  std::ranges::sort(sizes);
  const double eps = sizes[sizes.size() / 2] / 2;
  const Floats results = evaluate(block, xs, ys);
  double worst = 0;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    const double golden = formula(xs[i], ys[i]);
    worst = greater(std::abs(results[i] - golden) / (std::abs(golden) + eps), worst);
  }
  CAPTURE(low, high);
  CHECK(worst < 0x1p-9);
}

#define CHAIN(expression) OPLIB_BLOCK(Narrow, Narrow, expression)

TEST_CASE("chains that magnify errors or cancel stay accurate") {
  check_chain(CHAIN(oplib::exp(oplib::mul(x, y))), FORMULA(std::exp(x * y)), -9, 9);
  const Block bend = CHAIN(oplib::sub(x, oplib::tanh(x)));
  check_chain(bend, FORMULA(x - std::tanh(x)), -2, 2);
  check_chain(bend, FORMULA(x - std::tanh(x)), -0.05, 0.05);
  check_chain(CHAIN(oplib::log(oplib::add(exact(1.0F), oplib::exp(x)))), FORMULA(std::log1p(std::exp(x))), -9,
              -3);
  check_chain(CHAIN(oplib::mul(x, oplib::add(exact(1.0F), oplib::erf(oplib::div(x, constant(1.41421356F)))))),
              FORMULA(2 * gelu_formula(x)), -4, -1);
  check_chain(CHAIN(oplib::sub(oplib::div(x, y), exact(1.0F))), FORMULA(x / y - 1), 1, 1.25);
}

}  // namespace
}  // namespace oplib::testing

#include "ir/lower.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "base/testing.h"
#include "base/text.h"
#include "graph/io/io.h"
#include "graph/op_traits.h"

namespace opsmith::ir {
namespace {

Formula lowered(const std::string& graph) {
  return lower(graph::parse_model("<ir_version: 10, opset_import: [\"\" : 21]> g " + graph));
}

std::string formula_of_x(const std::string& body) {
  const std::string constants =
      "<float root = {1.4142135}, float one = {1}, float half = {0.5}, float two = {2}>";
  return join(to_lines(lowered(sformat("(float[4] x) => (float[4] y) {} {{ {} }}", constants, body))), "; ");
}

TEST_CASE("the five nodes of a GELU become one primitive, in either order of the products") {
  const std::string gate = "d = Div (x, root) e = Erf (d) a = Add (one, e) ";
  CHECK(formula_of_x(gate + "m = Mul (x, half) y = Mul (a, m)") == "y = gelu(x)");
  CHECK(formula_of_x(gate + "m = Mul (x, a) y = Mul (m, half)") == "y = gelu(x)");
  CHECK(formula_of_x(gate + "m = Mul (x, a) y = Mul (m, two)") == "y = (x * (1 + erf(x * 0.70710677))) * 2");
}

TEST_CASE("operands keep their order, and what is computed twice gets a name") {
  CHECK(formula_of_x("a = Sub (two, x) b = Pow (a, two) y = Div (one, b)") ==
        "t1 = 2 - x; y = reciprocal(t1 * t1)");
  CHECK(formula_of_x("y = Clip (x, \"\", half)") == "y = min(x, 0.5)");
}

TEST_CASE("every operator that has a rule has a row of traits") {
  REQUIRE(supported_operators().size() > 100);
  for (const std::string& type : supported_operators()) {
    CAPTURE(type);
    CHECK(graph::has_traits_row(type));
  }
}

TEST_CASE("what cannot be generated is refused by name") {
  CHECK(thrown_by([] { return formula_of_x("a = Det (x) y = NonZero (a)"); }).what ==
        "cannot generate Det, NonZero");
  CHECK(thrown_by([] { return lowered("(double[4] x) => (double[4] y) { y = Neg (x) }"); }).what ==
        "cannot generate float64 tensors");
  CHECK(thrown_by([] {
          return lowered("(float[4] x, int64[1] a) => (float[1] y) { y = ReduceSum (x, a) }");
        }).what == "cannot generate ReduceSum whose axes are not constant");
}

TEST_CASE("an operator without a rule takes the body that ONNX gives it") {
  const Formula formula =
      lowered("(float[4,3] x, int64[4] t) => (float y) { y = NegativeLogLikelihoodLoss (x, t) }");
  CHECK(std::ranges::count(formula.values, "take_along", &Value::primitive) == 1);
}

TEST_CASE("a quotient is exact before it is rounded to a whole number") {
  const Formula formula =
      lowered("(float[4] x) => (float[4] y) <float c = {41}> { q = Div (x, c) y = Floor (q) }");
  CHECK(join(to_lines(formula)) == "y = floor(x / 41)");
}

TEST_CASE("only a formula that counts its axes from the end holds for any rank") {
  CHECK(lowered("(float[2,4] x) => (float[2,4] y) { y = Softmax <axis = -1> (x) }").is_rank_free);
  CHECK_FALSE(lowered("(float[2,4] x) => (float[2,4] y) { y = Softmax <axis = 1> (x) }").is_rank_free);
}

TEST_CASE("an axis that is listed twice is reduced once") {
  const auto lines = [](const std::string& axes) {
    return to_lines(lowered(
        sformat("(float[2,4] x) => (float[2] y) <{}> {{ y = ReduceSum <keepdims = 0> (x, a) }}", axes)));
  };
  CHECK(lines("int64[3] a = {1, -1, 1}") == lines("int64[1] a = {1}"));
}

TEST_CASE("an output without elements is refused") {
  const auto fault = thrown_by(
      [] { return lowered("(float[2,3] x) => (float[2,0] y) <int64[1] k = {0}> { y, i = TopK (x, k) }"); });
  CHECK(fault.what == "cannot generate the empty tensor \"y\"");
}

}  // namespace
}  // namespace opsmith::ir

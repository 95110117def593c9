#include "ir/lower.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "base/testing.h"
#include "base/text.h"
#include "graph/io.h"
#include "ir/program.h"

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
  const Formula formula = lowered(
      "(float[4] x) => (uint8[4] y, float scale, uint8 zero) { y, scale, zero = DynamicQuantizeLinear (x) }");
  CHECK(formula.applies(formula.results.front(), "quantize"));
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

std::string families_of(const std::string& body) {
  const Formula formula = lowered(
      sformat("(float[4,4] a, float[4,4] b) => (float[4,4] y) <int64[1] last = {{-1}}> {{ {} }}", body));
  std::vector<std::string> steps;
  for (const Step& step : split_into_steps(formula))
    steps.push_back(sformat("{} {}", name_of(step.family), name_of(step.result.type)));
  return join(steps);
}

TEST_CASE("reductions share a step only if their rows are sure to be the same") {
  CHECK(families_of("s = Add (a, b) n = Softmax (s) y = Mul (n, b)") == "rowwise bfloat16");
  CHECK(families_of("n = Softmax (a) m = Softmax <axis = 0> (n) y = Add (m, b)") ==
        "rowwise float32, rowwise bfloat16");
  // Where b has one column and a many, one loop over a row could not make both sums.
  CHECK(families_of("p = ReduceSum (a, last) q = ReduceSum (b, last) s = Add (p, q) y = Mul (s, a)") ==
        "rowwise float32, rowwise bfloat16");
}

TEST_CASE("a value that is only moved to the output is stored in the output's type") {
  CHECK(families_of("s = Add (a, b) y = Transpose (s)") == "pointwise bfloat16, layout bfloat16");
  CHECK(families_of("s = Exp (a) t = Transpose (s) y = Sub (t, b)") ==
        "pointwise float32, layout float32, pointwise bfloat16");
}

TEST_CASE("a quantised bracket stores its parameters in pairs, and passes over the data once") {
  const std::vector<Step> steps = split_into_steps(
      lowered("(int8[4] x, float s, int8 z, float t, uint8 u) => (uint8[4] y) "
              "{ d = DequantizeLinear (x, s, z) e = Tanh (d) y = QuantizeLinear (e, t, u) }"));
  CHECK(std::ranges::count_if(steps, [](const Step& step) { return step.reads.front().tensor == 0; }) == 1);
  CHECK(steps.back().reads.front().tensor == 0);
}

TEST_CASE("a bias joins a product of matrices, but not the single sum of two vectors") {
  const auto steps_with = [](const std::string& shape) {
    const std::string operands = sformat("(float[{0}] x, float[{0}] w, float[4] b) => (float[{0}] y)", shape);
    return split_into_steps(lowered(operands + " { product = MatMul(x, w) y = Add(product, b) }")).size();
  };
  CHECK(steps_with("4,4") == 1);
  CHECK(steps_with("4") == 2);
}

TEST_CASE("no step reads more than four tensors, and each reads only inputs and earlier results") {
  Formula formula;
  formula.inputs.resize(11);
  for (int input = 0; input < 11; ++input) formula.input(input);
  ValueId sum = 0;
  for (int input = 1; input < 11; ++input)
    sum = formula.apply("add", {formula.apply("mul", {input, input - 1}), sum});
  formula.results = {sum};
  formula.result_dtypes = {DType::Float32};

  const std::vector<Step> steps = split_into_steps(formula);
  for (const Step& step : steps) {
    CHECK(step.reads.size() <= 4);
    std::vector<ValueId> reads;
    for (const Stored& read : step.reads) {
      CHECK(read.tensor < step.result.tensor);
      reads.push_back(read.value);
    }
    for (const ValueId id : values_needed(formula, {step.result.value}, reads))
      CHECK((formula.values[id].kind == Value::Kind::Apply || std::ranges::count(reads, id) == 1));
  }
  CHECK(steps.size() == 5);
  CHECK(steps.back().output == 0);
}

}  // namespace
}  // namespace opsmith::ir

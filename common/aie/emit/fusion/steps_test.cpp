#include "aie/emit/fusion/steps.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "base/text.h"
#include "graph/io/io.h"
#include "ir/lower.h"

namespace opsmith::aie::fusion {
namespace {

Formula lowered(const std::string& graph) {
  return lower(graph::parse_model("<ir_version: 10, opset_import: [\"\" : 21]> g " + graph));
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
}  // namespace opsmith::aie::fusion

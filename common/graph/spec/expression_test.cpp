#include "graph/spec/spec.h"

#include <catch2/catch_test_macros.hpp>

#include "base/testing.h"
#include "graph/analysis/shapes.h"
#include "graph/run.h"
#include "graph/testing.h"

namespace opsmith::graph {
namespace {

double formula_at(std::string_view formula, double x) {
  const Model spec = normalize_spec(parse_expression(formula), "f");
  return to_doubles(run(spec, {{"x", make_tensor({DType::Float32, {1}}, {x})}}).at("y")).front();
}

TEST_CASE("a formula's operators bind as they do in Python") {
  CHECK(formula_at("y = 1 + 2 * x - 8 / 2 / 2", 3) == 5);
  CHECK(formula_at("y = -x ** 2", 3) == -9);
  CHECK(formula_at("y = x ^ 3 ^ 2", 2) == 512);
  CHECK(formula_at("x ** -1 * (x - -.5e1)", 4) == 2.25);
}

TEST_CASE("a formula calls ONNX's operators, with attributes and operands by name") {
  CHECK(formula_at("y = LeakyRelu(x, alpha=0.25)", -8) == -2);
  CHECK(formula_at("y = Clip(x, max=6)", 7) == 6);
  CHECK(formula_at("y = Clip(x, max=6)", -7) == -7);
  CHECK(formula_at("y = ReduceSum(x,\n axes=[0], keepdims=1)", 7) == 7);
  CHECK(formula_at("y = Gelu(x, approximate='tanh')", 1) != formula_at("y = Gelu(x)", 1));
}

TEST_CASE("a formula's inputs are in order of first use, and its outputs are the results left unread") {
  const Model model = parse_expression("t = b * a  # shared\r\nlow = t - c; high = t;\n");
  CHECK(model.inputs() == std::vector<std::string>{"b", "a", "c"});
  CHECK(model.outputs() == std::vector<std::string>{"low", "high"});
}

TEST_CASE("a formula may return results that it also reads, and name those of a call that has several") {
  using Names = std::vector<std::string>;
  CHECK(parse_expression("s = x + r; y = Softmax(s); return y, s\n").outputs() == Names{"y", "s"});
  const std::string halves = "a, b = Split(x, axis=-1, num_outputs=2); ";
  CHECK(parse_expression(halves + "y = -a").outputs() == Names{"b", "y"});
  CHECK(parse_expression(halves + "return b").outputs() == Names{"b"});
}

TEST_CASE("a formula's inputs have the least rank that its nodes take") {
  for (const auto& [text, rank] : std::map<std::string, std::size_t>{{"Softmax(x)", 1},
                                                                     {"x / ReduceSum(x, [0, 1])", 2},
                                                                     {"ReduceMax(x, axes=[-3])", 3},
                                                                     {"MaxPool(x, kernel_shape=[2, 2])", 4}})
    CHECK(value_info(parse_expression(text), "x").dimensions.value().size() == rank);
}

TEST_CASE("a number in a formula is an integer where the operand must be one") {
  CHECK(formula_at("CumSum(x, -1) + CumSum(x, axis=0)", 3) == 6);
  CHECK(formula_at("Pow(x, -0.5)", 4) == 0.5);
}

TEST_CASE("a fault in a formula is placed at its column") {
  const auto fault = [](const std::string& text) {
    return thrown_by([&] { return parse_expression(text); });
  };
  CHECK(fault("t = x\ny = t * sigmoid(t)").where == "the formula, line 2, column 9");
  CHECK(fault("y = sigmoid(x)").fix.starts_with("did you mean \"Sigmoid\""));
  CHECK(fault("y = Gelu(x, aproximate='tanh')").fix == "did you mean \"approximate\"?");
  const std::vector<std::pair<std::string, int>> columns{{"", 1},
                                                         {"y = (x", 7},
                                                         {"y = 2x", 6},
                                                         {"a, b = -x", 4},
                                                         {"y = -x; return x", 16},
                                                         {"y = -x; return y, y", 19},
                                                         {"y = -x; z = -x; return y", 17},
                                                         {"y = -x; return y; z = y", 19},
                                                         {"y = x +", 8},
                                                         {"y = x % 2", 7},
                                                         {"x = x + 1", 1},
                                                         {"y = Exp(x, x)", 5},
                                                         {"y = 1e99 * x", 5},
                                                         {"y = " + std::string(10000, '('), 69}};
  for (const auto& [text, column] : columns)
    CHECK(fault(text).where == "the formula, line 1, column " + std::to_string(column));
}

}  // namespace
}  // namespace opsmith::graph

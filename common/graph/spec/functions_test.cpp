#include "graph/spec/spec.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "graph/testing.h"

namespace opsmith::graph {
namespace {

Model fully_expanded(const Model& model) {
  return expand_functions(model, [](const Node&) { return true; });
}

void check_body_computes_the_same(const std::string& graph, int opset) {
  INFO(graph);
  const Model model = model_of(graph, opset);
  const Model expanded = fully_expanded(model);
  CHECK(std::ranges::count(op_types(expanded), model.nodes().front().op_type) == 0);
  CHECK(std::ranges::count(op_types(expanded), "CastLike") == 0);
  const TensorMap inputs = sample_inputs(fix_dimensions(model, {{"N", 3}}));
  const std::vector<double> expected = to_doubles(run(model, inputs).at("y"));
  const std::vector<double> actual = to_doubles(run(expanded, inputs).at("y"));
  REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) CHECK(std::abs(actual[i] - expected[i]) < 1e-4);
}

TEST_CASE("a function body computes what its operator does, with symbolic dimensions") {
  check_body_computes_the_same("g (float[N,4] x) => (float[N,4] y) { y = Selu <alpha = 2.0> (x) }", 21);
  check_body_computes_the_same("g (float[N,4] x) => (float[N,4] y) { y = Elu (x) }", 11);
  check_body_computes_the_same("g (float[N,4] x) => (float[N,4] y) { y = HardSwish (x) }", 18);
  check_body_computes_the_same("g (float[N,4] x) => (float[N,4] y) { y = Softmax <axis = 0> (x) }", 18);
  check_body_computes_the_same(
      "g (float[N,4] x, float[4] w) => (float[N,4] y) { y = LayerNormalization (x, w) }", 17);
}

TEST_CASE("nodes that are not wanted or have no body stay") {
  const Model model =
      model_of("g (float[N] x) => (float[N] y) { a = Exp (x) b = Relu (a) y = HardSwish (b) }");
  const Model expanded = expand_functions(
      model, [](const Node& node) { return node.op_type == "Exp" || node.op_type == "HardSwish"; });
  CHECK(op_types(expanded) == std::vector<std::string>{"Exp", "Relu", "HardSigmoid", "Mul"});
}

}  // namespace
}  // namespace opsmith::graph

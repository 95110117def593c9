#include "ir/lower.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "base/testing.h"
#include "base/text.h"
#include "graph/io.h"
#include "ir/stages.h"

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
  CHECK(formula_of_x(gate + "m = Mul (x, a) y = Mul (m, half)") == "y = gelu_halved_last(x)");
  CHECK(formula_of_x(gate + "m = Mul (x, a) y = Mul (m, two)") == "y = (x * (1 + erf(x * 0.70710677))) * 2");
}

TEST_CASE("operands keep their order, and what is computed twice gets a name") {
  CHECK(formula_of_x("a = Sub (two, x) b = Pow (a, two) y = Div (one, b)") ==
        "t1 = 2 - x; y = reciprocal(t1 * t1)");
  CHECK(formula_of_x("y = Clip (x, \"\", half)") == "y = min(x, 0.5)");
}

TEST_CASE("what cannot be generated is refused by name") {
  CHECK(thrown_by([] {
          return formula_of_x("a = Softmax (x) y = Hardmax (a)");
        }).what.starts_with("cannot generate Hardmax, Softmax"));
  CHECK(thrown_by([] {
          return lowered("(int64[4] x) => (int64[4] y) { y = Neg (x) }");
        }).what.starts_with("cannot generate int64"));
}

TEST_CASE("no stage reads more than it may, and each reads only inputs and earlier results") {
  Formula formula;
  for (int input = 0; input < 11; ++input) formula.input(input);
  ValueId sum = 0;
  for (int input = 1; input < 11; ++input)
    sum = formula.apply("add", {formula.apply("mul", {input, input - 1}), sum});
  formula.results = {sum};

  const std::vector<Stage> stages = split_into_stages(formula, 4);
  std::vector<ValueId> stored;
  for (const Stage& stage : stages) {
    CHECK(stage.reads.size() <= 4);
    for (const ValueId id : values_needed(formula, {stage.result}, stage.reads)) {
      const bool is_input = formula.values[id].kind == Value::Kind::Input;
      const bool is_read = std::ranges::count(stage.reads, id) == 1;
      CHECK(is_read == (is_input || std::ranges::count(stored, id) == 1));
    }
    stored.push_back(stage.result);
  }
  CHECK(stages.size() == 5);
  CHECK(stages.back().output == 0);
}

}  // namespace
}  // namespace opsmith::ir

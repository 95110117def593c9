#include "aie/emit/emit.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "base/text.h"
#include "graph/io/io.h"
#include "ir/lower.h"

namespace opsmith::aie {
namespace {

using Catch::Matchers::ContainsSubstring;

graph::Model spec_of(const std::string& graph) {
  return graph::parse_model("<ir_version: 10, opset_import: [\"\" : 21]> g " + graph);
}

FileSet generated(const std::string& graph) {
  return emit_generated("op", ir::lower(spec_of(graph)));
}

/// The lines of the tiler's list of steps.
std::string steps_in(const FileSet& files) {
  const std::string& tiler = files.at("op_tiling.py");
  const std::size_t start = tiler.find('\n', tiler.find("STEPS = ["));
  return tiler.substr(start, tiler.find("\n]", start) - start);
}

TEST_CASE("a pointwise formula of bfloat16 tensors is one step and one function") {
  const FileSet files = generated("(float[4] a, float[4] b) => (float[4] y) { d = Sub (b, a) y = Exp (d) }");
  CHECK(files.size() == 3);
  CHECK(steps_in(files) == R"(
    Pointwise("op", reads=[0, 1]),  # 2)");
  CHECK_THAT(files.at("op.cpp"), ContainsSubstring("//   y = exp(b - a)\n") && ContainsSubstring(R"(
  const auto compute = [](Narrow a, Narrow b) __attribute__((always_inline)) {
    const auto t1 = oplib::sub(b, a);
    const auto y = oplib::exp(t1);
    return y;
  };
)"));
  CHECK_THAT(files.at("op.cpp"), !ContainsSubstring("reorder"));
}

TEST_CASE("a fifth input takes a second pass, through fp32 scratch that may need a copy") {
  const std::string graph =
      "(float[4] a, float[4] b, float[4] c, float[4] d, float[4] e) => (float[4] y) { y = Sum (a, b, c, d, "
      "e) }";
  const FileSet files = generated(graph);
  CHECK(steps_in(files) == R"(
    Pointwise("op_part1", reads=[0, 1, 2, 3], element="float"),  # 5
    Pointwise("op", reads=[4, 5]),  # 6)");
  CHECK_THAT(files.at("op.cpp"), ContainsSubstring("oplib::pointwise<bfloat16, bfloat16, float>") &&
                                     ContainsSubstring("void op_reorder("));

  const std::vector<StepSummary> steps = summarize_steps("op", ir::lower(spec_of(graph)));
  REQUIRE(steps.size() == 2);
  CHECK(join(steps[1].reads) == "e, part1");
  CHECK(join(steps[1].computes) == "y = part1 + e");
}

TEST_CASE("several outputs are stacked in their order") {
  CHECK(steps_in(generated(
            "(float[4] a, float[4] b) => (float[4] p, float[4] q) { q = Neg (a) p = Abs (b) }")) == R"(
    Pointwise("op_part1", reads=[1]),  # 2
    Pointwise("op", reads=[0]),  # 3
    Stack(reads=[2, 3]),)");
}

TEST_CASE("only a constant that bfloat16 holds is marked as exact, and the lowest int64 is no literal") {
  const auto times = [](const std::string& type, const std::string& factor) {
    return generated(sformat("({0}[4] x) => ({0}[4] y) <{0} c = {{{1}}}> {{ y = Mul (x, c) }}", type, factor))
        .at("op.cpp");
  };
  // Eight bits are all that a bfloat16 has.
  CHECK_THAT(times("float", "255"), ContainsSubstring("oplib::exact(255.0f)"));
  CHECK_THAT(times("float", "257"), ContainsSubstring("oplib::constant(257.0f)"));
  CHECK_THAT(times("int64", "-9223372036854775808"), ContainsSubstring("<int64>(-9223372036854775807 - 1)"));
}

TEST_CASE("a softmax makes two reductions, and keeps its powers between them") {
  CHECK(steps_in(generated("(float[4,8] x) => (float[4,8] y) { y = Softmax (x) }")) == R"(
    Rowwise("op", reads=[0], axes=[-1], reductions=["float", "float"], keeps=True),  # 1)");
}

TEST_CASE("a view is a step without a kernel function") {
  const FileSet files = generated("(int32[4,8] x) => (int32[8,4] y) { t = Transpose (x) y = Neg (t) }");
  CHECK(steps_in(files) == R"(
    Transpose(reads=[0], order=[1, 0]),  # 1
    Pointwise("op", reads=[1], element="int32"),  # 2)");
}

TEST_CASE("a skeleton routes two types to its ports, and names the inputs that are left") {
  const FileSet files = emit_by_hand(
      "op", ir::inputs_of(spec_of("(float[4] a, int32[4] n, bool[4] c, float[4] b) => (float[4] y) "
                                  "{ m = Cast <to = 1> (n) s = Add (a, m) y = Where (c, s, b) }")));
  CHECK_THAT(files.at("op_tiling.py"), ContainsSubstring("([inputs[0], inputs[3]], channels[:4]") &&
                                           ContainsSubstring("([inputs[1]], channels[::-1]") &&
                                           ContainsSubstring("not brought yet: c."));
  // The parameters list one port's inputs after the other's.
  CHECK_THAT(files.at("op.cpp"), ContainsSubstring("b_data = in1.data() + lp_params[2]") &&
                                     ContainsSubstring("n_data = in2.data() + lp_params[3]"));
}

}  // namespace
}  // namespace opsmith::aie

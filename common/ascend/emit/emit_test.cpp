#include "ascend/emit/emit.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "ascend/emit/names.h"
#include "ascend/oplib/oplib_shapes.h"
#include "base/testing.h"
#include "graph/spec/spec.h"
#include "ir/lower.h"

namespace opsmith::ascend {
namespace {

using Catch::Matchers::ContainsSubstring;

ir::Formula formula_of(const std::string& expression) {
  return ir::lower(graph::normalize_spec(graph::parse_expression(expression), "tried"));
}

std::string kernel_text(const std::string& expression) {
  return emit_operator("tried", formula_of(expression), "spec").at("op_kernel/tried_custom_kernel.h");
}

TEST_CASE("a generated host squeezes only axes of one element, and reshapes empty tensors") {
  CHECK(oplib::Squeezed({2, 1, 3, 1}, {1, -1}) == oplib::Shape{2, 3});
  CHECK_THROWS_WITH(oplib::Squeezed({2, 3}, {-1}), "[2,3] cannot lose axis -1");
  CHECK(oplib::Reshaped({2, 3, 4}, {0, -1, 2}) == oplib::Shape{2, 6, 2});
  CHECK(oplib::Reshaped({0, 4}, {0, -1}) == oplib::Shape{0, 4});
  CHECK_THROWS_WITH(oplib::Reshaped({2, 3}, {4, -1}), ContainsSubstring("cannot take the shape"));
}

TEST_CASE("a kernel's file is named by CANN's rule") {
  CHECK(op_type_of("rms_norm") == "RmsNormCustom");
  CHECK(stem_of("RmsNormCustom") == "rms_norm_custom");
  CHECK(stem_of("Conv2DCustom") == "conv2_d_custom");
  CHECK(stem_of("ABCustom") == "ab_custom");
}

TEST_CASE("a chain of calls works in one temporary, and takes constants as scalars") {
  const std::string kernel = kernel_text("y = Exp(2 * x + 1) - 3");
  CHECK_THAT(kernel, ContainsSubstring(
                         "Muls(t1, xTile, 2.0f, tile.Length());\n    Adds(t1, t1, 1.0f, tile.Length());"));
  CHECK_THAT(kernel, !ContainsSubstring("t2"));
}

TEST_CASE("a library routine never works in place, and a reduction gets a copy of an input") {
  CHECK_THAT(kernel_text("y = Erf(2 * x)"), ContainsSubstring("Erf(t2, t1, "));
  CHECK_THAT(kernel_text("y = Softmax(x)"), ContainsSubstring("reducer.Max(rowMax1, t1, tile)"));
}

TEST_CASE("the coefficient counts each buffer and its copies") {
  // Two queues of two buffers, and the floats xTile, work and t1.
  const ir::Formula formula = formula_of("y = Abs(x)");
  CHECK_THAT(describe_design("tried", formula),
             ContainsSubstring("| **`bufferCoefficient`** |  |  | 20 | 20 | 28 |"));
  CHECK_THAT(emit_operator("tried", formula, "spec").at("op_host/tried_custom_plan.h"),
             ContainsSubstring("bufferCoefficient = 4 * floatBytes + 12;"));
}

TEST_CASE("pieces that read the same slices share one loop") {
  const std::string halves = "a, b = Split(x, axis=-1, num_outputs=2); ";
  CHECK_THAT(kernel_text(halves + "y = Concat(a - b, a + b, axis=-1)"), !ContainsSubstring("pipe.Reset"));
  CHECK_THAT(kernel_text(halves + "y = Concat(b, a, axis=-1)"), ContainsSubstring("pipe.Reset"));
}

TEST_CASE("an argument keeps clear of the names in CANN's generated code") {
  const std::string host =
      emit_operator("tried", formula_of("y = executor + workspace_size * out + half"), "spec")
          .at("op_host/tried_custom.cpp");
  for (const std::string name : {"executor0", "workspace_size0", "out0", "half0"})
    CHECK_THAT(host, ContainsSubstring("Input(\"" + name + "\")"));
}

TEST_CASE("other families are refused by name") {
  const auto refusal = [](const std::string& expression) {
    return thrown_by([&] { static_cast<void>(kernel_text(expression)); }).what;
  };
  CHECK_THAT(refusal("y = MatMul(a, b)"), ContainsSubstring("MatMul or Gemm"));
  CHECK_THAT(refusal("y = Tile(x, [2])"), ContainsSubstring("layout operator such as Tile"));
  CHECK_THAT(refusal("y = Softmax(Concat(a, b, axis=-1))"), ContainsSubstring("reduction of a Concat"));
  CHECK_THAT(refusal("y = Relu(Reshape(Slice(x, [0], [4]), [2, 2]))"),
             ContainsSubstring("a reshape of a Slice"));
  CHECK_THAT(refusal("y = Softmax(Slice(Softmax(x), [0], [4]))"), ContainsSubstring("after a reduction"));
  CHECK_THAT(refusal("y = Softmax(Softmax(x, axis=-2), axis=-1)"), ContainsSubstring("different axes"));
}

TEST_CASE("an integer that a float would round is refused, unless it is never a result") {
  const std::string rounded = "y = Where(Less(x, 0), Cast(33554432, to=7), Cast(1, to=7))";
  CHECK_THAT(thrown_by([&] { static_cast<void>(kernel_text(rounded)); }).what,
             ContainsSubstring("the integer 33554432"));
  CHECK_NOTHROW(kernel_text("y = ArgMax(x, axis=-1)"));
}

}  // namespace
}  // namespace opsmith::ascend

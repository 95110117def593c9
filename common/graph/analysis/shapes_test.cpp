#include <catch2/catch_test_macros.hpp>

#include "graph/testing.h"

namespace opsmith::graph {

TEST_CASE("a computed Reshape target resolves once the dimensions are fixed") {
  const Model model = model_of(R"(g (float[batch,?,6] x) => (float[] y) {
    s = Shape <end = 2> (x)
    heads = Constant <value_ints = [2, 3]> ()
    target = Concat <axis = 0> (s, heads)
    r = Reshape (x, target)
    y = Tanh (r)
  })");
  CHECK(free_dimensions(model) == std::vector<std::string>{"batch", "x:1"});
  CHECK(value_info(model, "y").dimensions.value().size() == 4);
  const Model fixed = fix_dimensions(model, parse_dims({"batch=4, x:1=5"}));
  CHECK(static_type(fixed, "y") == TensorType{DType::Float32, {4, 5, 2, 3}});
  CHECK(to_doubles(constant_value(fixed, "target").value()) == std::vector<double>{4, 5, 2, 3});
  CHECK_FALSE(is_constant(fixed, "r"));

  const Diagnostic typo = thrown_by([&] { return fix_dimensions(model, {{"bacth", 1}}); });
  CHECK(typo.rule == "MOD005");
  CHECK(mentions(typo, "\"batch\""));
}

TEST_CASE("a dimension's name may hold a comma between brackets") {
  CHECK(parse_dims({"a=1,Max(1, n)=4, b=2", "(=3,c=5"}) ==
        Dims{{"a", 1}, {"Max(1, n)", 4}, {"b", 2}, {"(", 3}, {"c", 5}});
}

TEST_CASE("a dimension must be written as one name and one extent") {
  for (const char* word : {"batch", "batch=", "batch=-1", "batch=1x", "=1", "batch=1,batch=2"}) {
    CHECK(thrown_by([&] { return parse_dims({word}); }).rule == "MOD005");
  }
}

TEST_CASE("types pass through a custom node by its attributes") {
  const Model model = model_of(R"(g (float[2] x) => (float[] y) {
    c = my.op <shape = [3, 4], data_type = "float"> (x)
    y = Transpose (c)
    bare = my.bare (x)
  })");
  CHECK(static_type(model, "y") == TensorType{DType::Float32, {4, 3}});
  CHECK(custom_nodes(model, {"my.op"}).at(0).input_types == std::vector<TensorType>{{DType::Float32, {2}}});
  CHECK(thrown_by([&] { return custom_nodes(model, {"my.bare"}); }).rule == "STI002");
}

TEST_CASE("a shape that depends on data is blamed on the node that makes it so") {
  const Model model =
      model_of("g (float[4] x) => (float[] y) { [find] n = NonZero (x) y = Cast <to = 1> (n) }");
  const Diagnostic refusal = thrown_by([&] { return require_static_type(model, "y"); });
  CHECK(refusal.rule == "MOD007");
  CHECK(mentions(refusal, "\"find\""));
}

TEST_CASE("random numbers are no constants, and a stale declaration loses to inference") {
  const Model model = model_of(R"(g (float[2,3] x) => (float[2,3] y) <float[1,3] n> {
    noise = RandomNormal <shape = [3]> ()
    n = Neg (x)
    y = Add (n, noise)
  })");
  CHECK_FALSE(is_constant(model, "noise"));
  CHECK(static_type(model, "n").value().shape == Shape{2, 3});
}

TEST_CASE("a run can tap inputs, weights and inner tensors") {
  const Model model =
      model_of("g (float[1] x) => (float[1] y) <float[1] w = {3}> { m = Mul (x, w) y = Neg (m) }");
  const TensorMap results =
      run(model, {{"x", make_tensor({DType::Float32, {1}}, {2})}}, {}, {"x", "w", "m", "m", "y"});
  for (const auto& [name, value] : std::map<std::string, double>{{"x", 2}, {"w", 3}, {"m", 6}, {"y", -6}}) {
    CHECK(to_doubles(results.at(name)) == std::vector{value});
  }
}

}  // namespace opsmith::graph

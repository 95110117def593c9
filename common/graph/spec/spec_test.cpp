#include <catch2/catch_test_macros.hpp>

#include "graph/testing.h"

namespace opsmith::graph {
namespace {

Model any_shape_spec(const std::string& graph, int opset = 21) {
  return generalize_spec(normalize_spec(model_of(graph, opset), "op"));
}

std::size_t count_instances(const Model& spec, const std::string& graph, int opset = 21) {
  return find_matches(spec, model_of(graph, opset), {.rank_free = true}).size();
}

}  // namespace

TEST_CASE("a spec keeps scalars and shapes, and takes weights as inputs in operand order") {
  const Model model =
      model_of(R"(g (float[2,3] "in/0") => (float[6] out) <float[3] bias = {1, 2, 3}, int64[1] flat = {6}> {
    half = Constant <value_float = 0.5> ()
    ["/a/Sub"] d = Sub (bias, "in/0")
    m = Mul (d, half)
    out = Reshape (m, flat)
  })");
  CHECK(to_text(make_spec(model, select(model, {"d,m,out"}), "shift")) ==
        R"(<ir_version: 10, opset_import: ["" : 21]>
shift (float[3] w, float[2,3] x) => (float[6] y)
<float c1 = {0.5},
 int64[1] c2 = {6}>
{
  t1 = Sub (w, x)
  t2 = Mul (t1, c1)
  y = Reshape (t2, c2)
}
)");
}

TEST_CASE("a product's weights are an input even if they are one number") {
  const Model model =
      model_of("g (float[5,1] x) => (float[5,1] y) <float[1,1] k = {3}> { y = MatMul (x, k) }");
  CHECK(make_spec(model, select(model, {"y"}), "scaled").inputs() == std::vector<std::string>{"x", "w"});
}

TEST_CASE("a user's spec keeps its input order and its safe names, and must be valid and use every input") {
  const Model spec = normalize_spec(
      model_of("g (float[] lambda, float[N] gate) => (float[] out) { out = Sub (gate, lambda) }"), "op");
  CHECK(spec.inputs() == std::vector<std::string>{"a", "gate"});
  CHECK(spec.outputs() == std::vector<std::string>{"out"});
  const auto refusal = [](const std::string& body) {
    return thrown_by([&] {
             return normalize_spec(model_of("g (float[2] x, int8[2] n) => (float[2] y) {" + body + "}"),
                                   "op");
           })
        .rule;
  };
  CHECK(refusal("y = Neg (x)") == "SPC001");
  CHECK(refusal("y = Add (x, n)") == "MOD004");
  CHECK(refusal("y = Nope (x, n)") == "MOD004");
}

TEST_CASE("binding gives the output types, or says why the shapes do not fit") {
  const Model add = any_shape_spec("g (float[2] a, float[2] b) => (float[2] y) { y = Add (a, b) }");
  CHECK(output_types(bind_spec(add, {{3, 1, 7}, {5, 1}}, true)).at(0).shape == Shape{3, 5, 7});
  CHECK(output_types(bind_spec(add, {{}, {}}, true)).at(0).shape.empty());
  CHECK(thrown_by([&] { return bind_spec(add, {{3}, {4}}, true); }).rule == "SPC002");
  CHECK(thrown_by([&] { return bind_spec(add, {{3}}, true); }).rule == "SPC002");
  CHECK(mentions(thrown_by([&] { return bind_spec(add, {{3}, {1}}, false); }), "both 3 and 1"));
  CHECK(mentions(thrown_by([&] { return bind_spec(add, {{3, 1}, {3}}, false); }), "rank 1"));
}

TEST_CASE("matching looks past commutative order and the form of a constant, but not past its value") {
  const Model spec =
      any_shape_spec("g (float[4] x) => (float[4] y) <float c = {0.5}> { t = Mul (x, c) y = Sub (t, x) }");
  const auto instances = [&](const std::string& body) {
    return count_instances(
        spec, "g (float[2,3] x, float[2,3] z) => (float[2,3] y) <float[1] c = {0.5}> {" + body + "}", 13);
  };
  CHECK(instances("t = Mul (c, x) y = Sub (t, x)") == 1);
  CHECK(instances("k = Constant <value_float = 0.5> () t = Mul (x, k) y = Sub (t, x)") == 1);
  CHECK(instances("k = Constant <value_float = 0.51> () t = Mul (x, k) y = Sub (t, x)") == 0);
  CHECK(instances("t = Mul (c, x) y = Sub (x, t)") == 0);
  CHECK(instances("t = Mul (c, x) y = Sub (t, z)") == 0);
  CHECK(instances("t = Mul (c, x) s = Sub (t, x) y = Add (s, t)") == 0);
}

TEST_CASE("matching looks past opsets and default attributes") {
  const Model mean =
      any_shape_spec("g (float[4] x) => (float[1] y) { y = ReduceMean <axes = [-1]> (x) }", 11);
  const std::string header = "g (float[3,3] x) => (float[] y) <int64[1] last = {1}, int64[1] first = {0}> ";
  CHECK(count_instances(mean, header + "{ y = ReduceMean <keepdims = 1> (x, last) }") == 1);
  CHECK(count_instances(mean, header + "{ y = ReduceMean (x, first) }") == 0);
  CHECK(count_instances(mean, header + "{ y = ReduceMean <keepdims = 0> (x, last) }") == 0);

  const Model relu6 =
      any_shape_spec("g (float[4] x) => (float[4] y) { y = Clip <min = 0.0, max = 6.0> (x) }", 9);
  CHECK(count_instances(
            relu6,
            "g (float[3] x) => (float[3] y) <float lo = {0}, float hi = {6}> { y = Clip (x, lo, hi) }") == 1);

  // Before opset 13, axis 1 of three means the last two axes together.
  const std::string softmax = "g (float[2,3,4] x) => (float[2,3,4] y) { y = Softmax <axis = 1> (x) }";
  CHECK(count_instances(model_of(softmax), softmax, 13) == 1);
  CHECK(count_instances(model_of(softmax), softmax, 11) == 0);
}

TEST_CASE("instances never overlap, and honour dtypes, static shapes and the caller's limits") {
  const Model twice = any_shape_spec("g (float[4] x) => (float[4] y) { t = Neg (x) y = Neg (t) }");
  const Model chain = model_of("g (float[2] x) => (float[2] y) { a = Neg (x) b = Neg (a) y = Neg (b) }");
  const auto nodes = [&](const MatchOptions& options) {
    const std::vector<Match> matches = find_matches(twice, chain, options);
    return matches.size() == 1 ? matches.front().nodes : std::vector<NodeIndex>{};
  };
  CHECK(nodes({}) == std::vector<NodeIndex>{0, 1});
  CHECK(nodes({.taken = {0}}) == std::vector<NodeIndex>{1, 2});
  CHECK(nodes({.within = {{1, 2}}}) == std::vector<NodeIndex>{1, 2});
  CHECK(count_instances(twice, "g (int32[2] x) => (int32[2] y) { a = Neg (x) y = Neg (a) }") == 0);

  const Model scale = model_of("g (float[2,3] x, float[3] w) => (float[2,3] y) { y = Mul (x, w) }");
  const Model swapped =
      model_of("g (float[2,3] p) => (float[2,3] q) <float[3] k = {1, 2, 3}> { q = Mul (k, p) }");
  CHECK(find_matches(scale, swapped).at(0).inputs == std::vector<std::string>{"p", "k"});
  const Match match = find_matches(scale, swapped).at(0);
  CHECK(thrown_by([&] { return stitch(swapped, {match, match}, {"my", "op"}); }).rule == "STI001");
}

TEST_CASE("adapters are inlined, and what they compute from weights is computed once") {
  const Model spec = model_of("g (float[2,3] x, float[3,4] w) => (float[2,4] y) { y = MatMul (x, w) }");
  const Model model = model_of(R"(g (float[2,3] p) => (float[2,4] q)
      <float[3,4] k = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}> { q = MatMul (p, k) })");
  const CustomOp op{.domain = "my",
                    .op_type = "op",
                    .before = model_of("g (float[M,K] x, float[K,N] w) => (float[] wt, float[] same) { wt = "
                                       "Transpose (w) same = Identity (x) }"),
                    .after = model_of("g (float[N,M] r) => (float[M,N] y) { y = Transpose (r) }")};
  const Model stitched = stitch(model, find_matches(spec, model), op);
  CHECK(op_types(stitched) == std::vector<std::string>{"my.op", "Transpose"});
  CHECK_FALSE(is_constant(stitched, "k"));
  const Model kernel =
      model_of("g (float[4,3] a, float[2,3] b) => (float[4,2] y) { y = Gemm <transB = 1> (a, b) }");
  CHECK(run(with_definition(stitched, kernel), sample_inputs(model)) == run(model, sample_inputs(model)));
  CHECK(op_types(wrap(spec, op)) == std::vector<std::string>{"Transpose", "my.op", "Transpose"});
}

TEST_CASE("a wrapped spec and a replaced node follow the vendor's convention") {
  const Model spec = any_shape_spec("g (float[4] x) => (float[4] y) <float c = {2}> { y = Mul (x, c) }");
  const Model wrapped = wrap(bind_spec(spec, {{}}, true), {"my", "op", {{"tune_tile", std::int64_t{64}}}});
  CHECK(parse_model(to_text(wrapped)).nodes().at(0).attributes ==
        Attributes{{"data_type", "float32"}, {"shape", Shape{}}, {"tune_tile", std::int64_t{64}}});
  CHECK(to_text(wrapped).find("\"my\" : 1") != std::string::npos);
}

}  // namespace opsmith::graph

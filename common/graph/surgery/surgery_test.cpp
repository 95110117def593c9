#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <random>

#include "graph/testing.h"

namespace opsmith::graph {
namespace {

using Names = std::vector<std::string>;

Model sample(const std::string& name) {
  return load_model("testdata/" + name + ".onnxtxt");
}

/// Checks that the cut gives the model's values at its outputs, and that the stitched model gives the
/// model's.
Model check_surgery(const Model& model, const Region& region, const TensorMap& inputs) {
  Names taps = region.inputs;
  taps.insert(taps.end(), region.outputs.begin(), region.outputs.end());
  const TensorMap expected = run(model, inputs, {}, taps);

  const Model piece = cut(model, region);
  check_model(piece);
  const TensorMap piece_results = run(piece, expected);
  for (const std::string& output : region.outputs) CHECK(piece_results.at(output) == expected.at(output));

  const Model spec = make_spec(model, region, "op");
  CHECK(find_matches(spec, model, {.within = region.nodes}).size() == 1);
  Model stitched = stitch(model, {match_of(model, region)}, {"my", "op"});
  check_model(stitched);
  CHECK(stitched.inputs() == model.inputs());
  CHECK(stitched.outputs() == model.outputs());
  const TensorMap results = run(with_definition(stitched, spec), inputs);
  for (const std::string& output : model.outputs()) CHECK(results.at(output) == expected.at(output));
  return stitched;
}

Model check_case(const std::string& name, const Names& words, const Names& inputs, const Names& outputs) {
  CAPTURE(name);
  const Model model = sample(name);
  const Region region = select(model, words);
  CHECK(region.inputs == inputs);
  CHECK(region.outputs == outputs);
  return check_surgery(model, region, sample_inputs(model));
}

}  // namespace

TEST_CASE("a selection with a node between its parts is refused by that node's name") {
  const Diagnostic refusal = thrown_by([] { return select(sample("01_non_convex"), {"first", "last"}); });
  CHECK(refusal.rule == "SEL003");
  CHECK(mentions(refusal, "\"bridge\""));
}

TEST_CASE("inner tensors that are read outside or are graph outputs become outputs") {
  const Model stitched = check_case("02_inner_used_outside", {"gate", "scale"}, {"p"}, {"g", "m"});
  CHECK(custom_nodes(stitched, {"my.op"}).at(0).output_type == TensorType{DType::Float32, {32}});
  check_case("03_inner_is_graph_output", {"square,twice,squash"}, {"x"}, {"squared", "t"});
}

TEST_CASE("constants travel with a cut, and leave the model only when nothing else reads them") {
  const Model stitched =
      check_case("04_shared_constants", {"scale", "shift", "divide", "offset"}, {"p"}, {"d"});
  CHECK(custom_nodes(stitched, {"my.op"}).at(0).node.inputs == Names{"p", "shared_w", "private_w"});
  CHECK(is_constant(stitched, "shared_c"));
  CHECK_FALSE(is_constant(stitched, "private_c"));
}

TEST_CASE("unnamed nodes are selected by the tensors that they produce") {
  CHECK(op_types(check_case("05_unnamed_nodes", {"b", "c"}, {"a"}, {"c"})) == Names{"Tanh", "my.op", "Neg"});
}

TEST_CASE("a name that two nodes have is refused with a way to tell them apart") {
  const Diagnostic refusal = thrown_by([] { return select(sample("06_duplicate_names"), {"twin"}); });
  CHECK(refusal.rule == "SEL002");
  CHECK((mentions(refusal, "twin") && mentions(refusal, "first_out") && mentions(refusal, "second_out")));
  check_case("06_duplicate_names", {"post"}, {"first_out", "second_out"}, {"y"});
}

TEST_CASE("an exact name wins over splitting at its commas") {
  const Names inputs{"../stem/out:0", "image:0"};
  check_case("07_awkward_names", {"/block.0/Mul,1:fused", "größe 層 2"}, inputs, {"出力/0"});
  check_case("07_awkward_names", {"/block.0/Mul,1:fused,größe 層 2"}, inputs, {"出力/0"});
}

TEST_CASE("a tensor that only a branch captures is still an output") {
  const Model model = sample("08_if_captures_inner");
  const Region region = select(model, {"grow", "squash"});
  CHECK(region.inputs == Names{"x"});
  CHECK(region.outputs == Names{"e", "t"});
  CHECK(cut(model, select(model, {"choose"})).inputs() == Names{"flag", "e", "x"});
  for (const double flag : {0, 1}) {
    TensorMap inputs = sample_inputs(model);
    inputs["flag"] = make_tensor({DType::Bool, {}}, {flag});
    check_surgery(model, region, inputs);
  }
}

TEST_CASE("functions, empty operands, integer boundaries, transposes and unsorted files survive surgery") {
  check_case("09_local_function", {"call", "squash"}, {"p"}, {"t"});
  check_case("10_empty_optional_inputs", {"cap", "enlarge"}, {"p"}, {"r"});
  const Model quantized = check_case("12_qdq_bracket", {"dq_in", "act", "q_out"}, {"xq"}, {"aq"});
  CHECK(custom_nodes(quantized, {"my.op"}).at(0).node.attributes.at("data_type") == Attribute("uint8"));
  CHECK(op_types(check_case("13_transposed_softmax", {"to_nhwc", "softmax", "to_nchw"}, {"p"}, {"b"})) ==
        Names{"Relu", "my.op", "Mul"});
  CHECK(op_types(check_case("14_unsorted_nodes", {"grow", "squash"}, {"a"}, {"c"})) ==
        Names{"Sin", "my.op", "Neg"});
}

TEST_CASE("a cut keeps a symbolic dimension, and stitching asks for its extent") {
  const Model model = sample("11_symbolic_batch");
  const Region region = select(model, {"soft", "squash"});
  CHECK(to_text(value_info(cut(model, region), "t")) == "float32[batch,8]");
  const Diagnostic refusal = thrown_by([&] { return match_of(model, region); });
  CHECK(refusal.rule == "MOD006");
  CHECK((mentions(refusal, "--dim batch=") && mentions(refusal, "DIMS=")));
  const Model fixed = fix_dimensions(model, {{"batch", 3}});
  check_surgery(fixed, region, sample_inputs(fixed));
}

TEST_CASE("an unknown node gets near matches, and a selection of constants is refused") {
  const Model model = sample("04_shared_constants");
  const Diagnostic unknown = thrown_by([&] { return select(model, {"scale,shfit"}); });
  CHECK(unknown.rule == "SEL001");
  CHECK(mentions(unknown, "\"shift\""));
  CHECK(thrown_by([&] { return select(model, {"shared_const"}); }).rule == "SEL004");
  CHECK(select(model, {"shared_const", "divide"}).outputs == Names{"c"});
}

TEST_CASE("a shape that is read from inside a selection becomes a constant") {
  const Model model =
      model_of(R"(g (float[2,3,4] x) => (float[2,12] y) <int64[1] zero = {0}, int64[1] rest = {-1}> {
    t = Transpose <perm = [0, 2, 1]> (x)
    s = Shape (t)
    rows = Gather (s, zero)
    target = Concat <axis = 0> (rows, rest)
    y = Reshape (t, target)
  })");
  CHECK(op_types(check_surgery(model, select(model, {"t", "y"}), sample_inputs(model))) == Names{"my.op"});
}

TEST_CASE("random regions of random graphs can be cut and stitched without changing a result") {
  const Names unary{"Tanh", "Neg", "Abs", "Sigmoid"};
  const Names binary{"Add", "Sub", "Mul", "Max"};
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  int convex = 0;
  for (int round = 0; round < 40; ++round) {
    Names tensors{"x", "w", "half"};
    std::string body;
    std::vector<NodeIndex> chosen;
    for (NodeIndex index = 0; index < 8; ++index) {
      const std::string live = index == 0 ? "x" : sformat("v{}", random() % index);
      const std::string other = tensors[random() % tensors.size()];
      const auto kind = random() % 3;
      const std::string operands = kind == 0 ? live : kind == 1 ? live + ", " + other : other + ", " + live;
      tensors.push_back(sformat("v{}", index));
      body += sformat("{} = {} ({})\n", tensors.back(), (kind == 0 ? unary : binary)[random() % 4], operands);
      if (index == 4 || random() % 2 == 0) chosen.push_back(index);
    }
    const Model model = model_of(
        "g (float[2,3] x) => (float[2,3] v4, float[2,3] v7) "
        "<float[3] w = {1, -2, 3}, float half = {0.5}> {" +
        body + "}");
    CAPTURE(body, chosen);
    if (thrown_by([&] { return make_region(model, chosen); }).rule == "SEL003") continue;
    check_surgery(model, make_region(model, chosen), sample_inputs(model));
    ++convex;
  }
  CHECK(convex >= 15);
}

TEST_CASE("a very deep graph, listed backwards, is sorted, cut, matched and stitched") {
  constexpr int kDepth = 30000;
  std::string text = sformat("g (float[4] v0) => (float[4] v{}) {{\n", kDepth);
  for (int i = kDepth; i > 0; --i)
    text += sformat("v{} = {} (v{})\n", i, i % 1000 == 0 ? "Abs" : "Neg", i - 1);
  const Model model = model_of(text + "}");
  const Model spec = make_spec(model, select(model, {"v999", "v1000"}), "op");
  CHECK(stitch(model, find_matches(spec, model), {"my", "op"}).nodes().size() == kDepth - 30);
  CHECK(thrown_by([&] { return select(model, {"v1", "v30000"}); }).rule == "SEL003");
}

}  // namespace opsmith::graph

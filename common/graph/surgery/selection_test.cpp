#include "graph/surgery/selection.h"

#include <catch2/catch_test_macros.hpp>

#include "graph/surgery/replacements.h"
#include "graph/testing.h"

namespace opsmith::graph {
namespace {

Model two_layers() {
  return model_of(R"(g (float[2,4] x) => (float[2,4] y) {
    ["/l.0/gate"] a = Sigmoid (x)
    ["/l.0/mul"] b = Mul (x, a)
    [Sigmoid_like] c = Transpose (b)
    ["/l.1/gate"] d = Sigmoid (c)
    ["/l.1/mul"] e = Mul (c, d)
    [Mul] y = Transpose (e)
  })");
}

/// Each region as its nodes' outputs: "ab de".
std::string spelled_regions(const Model& model, const std::vector<Region>& regions) {
  std::vector<std::string> words;
  for (const Region& region : regions) {
    words.emplace_back();
    for (const NodeIndex index : region.nodes) words.back() += model.nodes()[index].outputs.front();
  }
  return join(words, " ");
}

std::string selected_by(const std::string& word, Widening widening = {}) {
  const Model model = two_layers();
  return spelled_regions(model, select_regions(model, {word}, widening));
}

std::string operators_of(const Model& model, const std::vector<std::string>& words) {
  std::vector<std::string> items;
  for (const NamedRegions& each : select_operators(model, words))
    items.push_back(each.name + "=" + spelled_regions(model, each.regions));
  return join(items);
}

}  // namespace

TEST_CASE("names and ranges make one region, a glob one for each piece, and a type one for each node") {
  CHECK(selected_by(" /l.0/gate,\tb  c\n") == "abc");
  CHECK(selected_by("a..d") == "abcd");
  CHECK(selected_by("a^..^d") == "bc");
  CHECK(selected_by("/l.?/*") == "ab de");
  CHECK(selected_by("/l.?/* c") == "abcde");
  CHECK(selected_by("Sigmoid,Transpose") == "a c d y");
  CHECK(selected_by("Mul") == "y");
}

TEST_CASE("a range that leads nowhere, and a pattern that matches nothing, are refused") {
  CHECK(mentions(thrown_by([] { return selected_by("d..a"); }), "swap"));
  CHECK(mentions(thrown_by([] { return selected_by("a../l.1/gat"); }), "\"/l.1/gate\""));
  CHECK(thrown_by([] { return selected_by("a^..^b"); }).rule == "SEL004");
  CHECK(thrown_by([] { return selected_by("/l.2/*"); }).rule == "SEL001");
}

TEST_CASE("widening gives a node to one region, and stops at a tensor that is read elsewhere") {
  CHECK(selected_by("/l.?/*", {.layout = true}) == "abc dey");
  CHECK(selected_by("d", {.layout = true}) == "d");
}

TEST_CASE("a long selection is read, and one past the limit refused") {
  std::string repeated;
  while (repeated.size() < 2000) repeated += "Sigmoid ";
  CHECK(spelled_regions(two_layers(), select_regions(two_layers(), {repeated})) == "a d");
  CHECK(thrown_by([] { return select(two_layers(), {std::string(1 << 20, '.')}); }).rule == "SEL001");
  CHECK(thrown_by([] { return select(two_layers(), {std::string(5 << 20, 'a')}); }).rule == "LIM001");
}

TEST_CASE("regions that would feed each other as nodes are not stitched") {
  const Model model = model_of(R"(g (float[2] x) => (float[2] a, float[2] b) {
    a0 = Neg (x)  b0 = Abs (x)  to_b = Sin (a0)  to_a = Cos (b0)  a = Add (a0, to_a)  b = Mul (b0, to_b)
  })");
  std::vector<Replacement> replacements;
  for (const std::string name : {"a", "b"})
    replacements.push_back(
        {{.domain = "my", .op_type = name}, {match_of(model, select(model, {name + "0", name}))}});
  CHECK(thrown_by([&] { return stitch_all(model, replacements); }).rule == "SEL003");
  replacements.back().matches = {match_of(model, select(model, {"b"}))};
  CHECK(custom_nodes(stitch_all(model, replacements), {"my.a", "my.b"}).size() == 2);
}

TEST_CASE("operators are separated by white space and named after a colon, unless that is a node's name") {
  CHECK(operators_of(two_layers(), {"a,b:swish d, e", "Transpose:turn a..b"}) ==
        "swish=ab, sigmoid_mul=de, turn=c y, sigmoid_mul_2=ab");
  const Model awkward = load_model("testdata/07_awkward_names.onnxtxt");
  CHECK(select_operators(awkward, {"/block.0/Mul,1:fused"}).at(0).name == "mul_op");
  CHECK(select_operators(awkward, {"/block.0/Mul,1:fused,größe 層 2:both"}).at(0).regions.at(0).outputs ==
        std::vector<std::string>{"出力/0"});
}

TEST_CASE("stacked outputs are sliced back to their own shapes") {
  const Model spec = model_of(R"(g (float[2,3] x, float[3] w) => (float[3] n, float[2,3] y) {
    n = Neg (w)
    y = Add (x, n)
  })");
  const Model wrapped = wrap(spec, {.domain = "my", .op_type = "op", .packing = Packing::Stack});
  check_model(wrapped);
  CHECK(custom_nodes(wrapped, {"my.op"}).at(0).output_type.shape == Shape{2, 2, 3});
  const Model defined = parse_model(to_text(wrapped) + R"(
    <domain: "my", opset_import: ["" : 21]> op <shape, data_type> (x, w) => (r) {
      plane = Constant <value_ints = [1, 2, 3]> ()
      n = Neg (w)
      y = Add (x, n)
      first = Expand (n, plane)
      second = Expand (y, plane)
      r = Concat <axis = 0> (first, second)
    })");
  CHECK(run(defined, sample_inputs(spec)) == run(spec, sample_inputs(spec)));
}

}  // namespace opsmith::graph

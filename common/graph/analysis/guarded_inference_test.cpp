#include <catch2/catch_test_macros.hpp>

#include "graph/spec/spec.h"
#include "graph/testing.h"

namespace opsmith::graph {
namespace {

TEST_CASE("a node that would crash ONNX's inference is refused") {
  for (const char* formula : {"Cast(a, to=0)", "EyeLike(a, dtype=4294967296)", "OneHot(a, [], c)",
                              "DepthToSpace(Reshape(a, [2, 2, 4, 4]), blocksize=4294967296)",
                              "GatherND(Reshape(a, [2, 2, 4, 4]), [1, 1], batch_dims=-9)",
                              "Split(Reshape(a, [2, 2]), num_outputs=4294967296)",
                              "SplitToSequence(Reshape(a, [2, 2]), split=0)"}) {
    CAPTURE(formula);
    CHECK(thrown_by([&] { return parse_expression(formula); }).rule == "EXP001");
  }
  const Model spec =
      model_of("g (float[4] x) => (float[4] y) <int64 n = {0}> { s = SplitToSequence (x, n) y = Neg (x) }");
  CHECK(thrown_by([&] { return normalize_spec(spec, "f"); }).rule == "MOD004");
}

TEST_CASE("such a node has no type and is not run, in a body or a function too") {
  const std::map<std::string, std::string> faults{
      {"y = DepthToSpace <blocksize = 4294967296> (x) }", "blocksize cannot be 4294967296"},
      {"y = If (c) <then_branch = t () => (float[] a) { a = DepthToSpace <blocksize = 4294967296> (x) },"
       "else_branch = e () => (float[] b) { b = Neg (x) }> }",
       "blocksize cannot be 4294967296"},
      {"y = my.f <n = 4294967296> (x) } <domain: \"my\", opset_import: [\"\" : 21]>"
       "f <n> (a) => (b) { b = DepthToSpace <blocksize: int = @n> (a) }",
       "blocksize cannot be 4294967296"},
      {"y = my.f (x) } <domain: \"my\", opset_import: [\"\" : 21]> f (a) => (b) { b = Cast (a) }",
       "to is missing"}};
  for (const auto& [rest, why] : faults) {
    CAPTURE(rest);
    const Model model = parse_model(
        "<ir_version: 10, opset_import: [\"\" : 21, \"my\" : 1]>"
        "g (float[2,2,4,4] x, bool c) => (float[] y) {" +
        rest);
    CHECK_FALSE(static_type(model, "y"));
    const Diagnostic refusal = thrown_by([&] { return open_session(model); });
    CHECK((refusal.rule == "MOD004" && mentions(refusal, why)));
  }
}

}  // namespace
}  // namespace opsmith::graph

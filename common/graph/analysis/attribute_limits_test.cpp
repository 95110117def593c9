#include <catch2/catch_test_macros.hpp>

#include "base/testing.h"
#include "base/text.h"
#include "graph/spec/spec.h"

namespace opsmith::graph {
namespace {

TEST_CASE("an attribute that has no meaning, and that ONNX's checker lets pass, is refused by name") {
  const std::map<std::string, std::string> faults{
      {"GroupNormalization(x, s, b, num_groups=0)", "GroupNormalization's attribute \"num_groups\" is 0"},
      {"LRN(x, size=-1)", "LRN's attribute \"size\" is -1"},
      {"LpNormalization(x, p=3)", "LpNormalization's attribute \"p\" is 3"},
      {"LpPool(x, kernel_shape=[2], p=0)", "LpPool's attribute \"p\" is 0"},
      {"RotaryEmbedding(x, c, s, num_heads=0)", "RotaryEmbedding's attribute \"num_heads\" is 0"}};
  for (const auto& [formula, what] : faults)
    CHECK(thrown_by([&] { return normalize_spec(parse_expression(formula), "f"); }).what == what);
}

}  // namespace
}  // namespace opsmith::graph

#include "aie/tiler/match_pattern.h"

#include <catch2/catch_test_macros.hpp>

#include "base/testing.h"

namespace opsmith::aie {
namespace {

constexpr std::string_view kPdll = R"(#include "shared/custom_ops.pdll"
Pattern blend with benefit(2) {  // a comment with "quotes"
  let node = op<onnx.Blend>(a: Value<t: Type>, b: Value)
      {axis = attr<"-1 : si64">, alpha = attr<"0.1 : f32">, mode = attr<"\"DCR\"">, pads = attr<"[1, 2]">}
      -> (result: Type);
  isTopLevel(node);
  replace node with createCustomOp(node, (b, a), "lab.blend");
}
)";

std::string pdll_with(std::string_view from, std::string_view to) {
  return std::string(kPdll).replace(kPdll.find(from), from.size(), to);
}

TEST_CASE("a pattern of one operator gives its type, constraints and operands", "[match_pattern]") {
  const MatchPattern expected{.op_type = "Blend",
                              .input_count = 2,
                              .attributes = {{"axis", std::int64_t{-1}},
                                             {"alpha", double{0.1F}},
                                             {"mode", "DCR"},
                                             {"pads", Shape{1, 2}}},
                              .operands = {{1, 0}},
                              .custom_op = "lab.blend"};
  CHECK(parse_match_pattern(kPdll, "a.pdll") == expected);
  CHECK(parse_match_pattern("\xEF\xBB\xBF" + pdll_with("\n", "\r\n"), "a.pdll") == expected);

  const char* const any_inputs = R"(Pattern { let n = op<onnx.Sum>(all: ValueRange); isTopLevel(n);
                                    replace n with createCustomOp(n, all, "lab.sum"); })";
  CHECK(parse_match_pattern(any_inputs, "a.pdll") == MatchPattern{.op_type = "Sum", .custom_op = "lab.sum"});
}

TEST_CASE("other PDLL is refused by name", "[match_pattern]") {
  const auto refusal = [](const std::string& text) {
    const Diagnostic diagnostic = thrown_by([&] { return parse_match_pattern(text, "a.pdll"); });
    return diagnostic.rule + " " + diagnostic.where + " " + diagnostic.what;
  };
  CHECK(refusal(pdll_with("b: Value", "op<onnx.Relu>")) ==
        "TIL008 a.pdll:3 unsupported PDLL: an operator nested in another");
  CHECK(refusal(pdll_with("isTopLevel", "hasOneUse")) ==
        R"(TIL008 a.pdll:6 unsupported PDLL: "hasOneUse" in place of "isTopLevel")");
  CHECK(refusal(pdll_with("[1, 2]", "dense<1>")) ==
        R"(TIL008 a.pdll:4 unsupported PDLL: the attribute value "dense<1>")");
  CHECK(refusal(pdll_with("[1, 2]", "[1, nan]")).ends_with(R"(the attribute value "[1, nan]")"));
  CHECK(refusal(pdll_with("(b, a)", "(c)")).starts_with("TIL008 a.pdll:7"));
  for (std::size_t length = 0; length + 2 < kPdll.size(); ++length) {
    REQUIRE(refusal(std::string(kPdll.substr(0, length))).starts_with("TIL008"));
  }
}

}  // namespace
}  // namespace opsmith::aie

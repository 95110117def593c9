#include "aie/tiler/operator_config.h"

#include <catch2/catch_test_macros.hpp>

#include "base/testing.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

constexpr std::string_view kFullConfig = R"(---
tiling: "pool_tiling.py"
kernel: src/pool.cpp
stack_size: 0x1000
auto_pad: true
reviewed_by_tool: 7
match_on:
  input_shape_inferred: pool.pdll
signature:
  name: pool
  inputs:
    - async: true
    - async: false
      onnx_tensor_layout: NCHW
      ddr_tensor_layout: H C/8 W N 8
)";

TEST_CASE("an operator's YAML reads the same from any editor", "[operator_config]") {
  const TempFolder folder;
  for (const std::string& text :
       {std::string(kFullConfig), "\xEF\xBB\xBF" + join(split(kFullConfig, '\n'), "\r\n")}) {
    write_file(folder / "pool.yaml", text);
    const OperatorConfig config = read_operator_config(folder / "pool.yaml");
    CHECK(config.tiling == folder / "pool_tiling.py");
    CHECK(config.kernel == folder / "src/pool.cpp");
    CHECK(config.match_on == folder / "pool.pdll");
    CHECK(config.function == "pool");
    CHECK(config.stack_bytes == 4096);
    CHECK_FALSE(config.heap_bytes);
    CHECK(config.auto_pad);
    CHECK(config.input_layouts == std::vector<Layout>{{}, {{2, 1, 3, 0}, 1, 8}});
  }
}

TEST_CASE("keys that an alias merges in count, below the mapping's own", "[operator_config]") {
  const TempFolder folder;
  write_file(folder / "a.yaml",
             "usual: &usual {stack_size: 1, heap_size: 2}\n<<: *usual\ntiling: a.py\nheap_size: 3");
  const OperatorConfig config = read_operator_config(folder / "a.yaml");
  CHECK(config.stack_bytes == 1);
  CHECK(config.heap_bytes == 3);
}

TEST_CASE("a wrong or unsupported YAML is refused at its line", "[operator_config]") {
  const TempFolder folder;
  const auto refusal = [&](std::string_view text) {
    write_file(folder / "op.yaml", text);
    const Diagnostic diagnostic = thrown_by([&] { return read_operator_config(folder / "op.yaml"); });
    return diagnostic.rule + " " + fs::path(diagnostic.where).filename().string();
  };
  CHECK(refusal("") == "TIL005 op.yaml");
  CHECK(refusal("tiling: [a.py\n") == "TIL005 op.yaml:2");
  CHECK(refusal("tiling: a.py\ntiling: b.py\n") == "TIL005 op.yaml:2");
  CHECK(refusal("tiling: a.py\nstack_size: 4k\n") == "TIL005 op.yaml:2");
  CHECK(refusal("tiling: a.py\nstack_size: -1\n") == "TIL005 op.yaml:2");
  CHECK(refusal("tiling: a.py\nmatch_on: a.pdll\n") == "TIL005 op.yaml:2");
  CHECK(refusal("kernel: a.cpp\nml_adf_header: graph.h\n") == "TIL006 op.yaml:2");
  CHECK(refusal("tiling: a.py\nsignature:\n  outputs: [{async: false}, {async: false}]\n") ==
        "TIL006 op.yaml:3");
  CHECK(refusal("tiling: a.py\nsignature:\n  inputs:\n  - ddr_tensor_layout: AB\n") == "TIL007 op.yaml:4");
}

}  // namespace
}  // namespace opsmith::aie

#include <catch2/catch_test_macros.hpp>

#include "graph/testing.h"
#include "project/case_file.h"
#include "project/op_config.h"
#include "project/release_config.h"

namespace opsmith::project {
namespace {

using graph::mentions;

template <typename Read>
auto read_text(const std::string& text, Read read) {
  const TempFolder folder;
  write_file(folder / "file.yaml", text);
  return read(folder / "file.yaml");
}

CaseFile two_input_cases(const std::string& text) {
  return read_text(text, [](const fs::path& path) { return read_case_file(path, 2); });
}

std::string as_windows_saves(const std::string& text) {
  return "\xEF\xBB\xBF" + join(split(text, '\n'), "\r\n");
}

std::string with_gelu(const std::string& text, const graph::Dims& dims = {}) {
  return edit_release_config(text, "release.yaml", dims, {{"gelu", {"/a/Div"}}});
}

}  // namespace

TEST_CASE("op.yaml round-trips, also as Windows saves it, and tells which files were edited") {
  const OpConfig config{.domain = "com.example",
                        .targets = {"aie", "ascend"},
                        .dtypes = {DType::Int8},
                        .rank_free = true,
                        .stacks_outputs = true,
                        .attributes = {{"axis", std::int64_t{-1}},
                                       {"gain", 2.0F},
                                       {"label", "7"},
                                       {"steps", std::vector{1.0F, 1e-7F}}},
                        .generated = hashes_of({{"a.cpp", "1\n"}, {"test/b", "2"}, {"c", "3"}})};
  CHECK(read_text(to_yaml(config), read_op_config) == config);
  CHECK(read_text(as_windows_saves(to_yaml(config)), read_op_config) == config);
  const TempFolder folder;
  write_files(folder.path(), {{"a.cpp", as_windows_saves("1\n")}, {"test/b", "changed"}});
  CHECK(edited_files(config, folder.path()) == std::vector<std::string>{"test/b"});
}

TEST_CASE("a mistake in a YAML file is reported with its line and its cure") {
  const auto refusal = [](const std::string& text) {
    return thrown_by([&] { return read_text(text, read_op_config); });
  };
  const Diagnostic typo = refusal("format: 1\nrank_fre: true\n");
  CHECK(typo.rule == "CFG002");
  CHECK((typo.where.ends_with("file.yaml:2") && mentions(typo, "\"rank_free\"")));
  CHECK(refusal("domain: a\ndomain: b\n").rule == "CFG002");
  CHECK(mentions(refusal("format: 1\ndomain:\u00a0a\nrank_free: true\n"), "line 2 has a no-break space"));
  CHECK(mentions(refusal("format: 1\rdomain: a\r"), "CR alone"));
  CHECK(refusal("format: 2\nnew_key: 1\n").rule == "CFG004");
  for (const char* text : {"targets: [aie\n", "", "- a\n", "domain: a\n---\ndomain: b\n"})
    CHECK(refusal(text).rule == "CFG001");
  for (const char* text :
       {"rank_free: maybe", "dtypes: [bf17]", "targets: []", "domain: a b", "generated: [a]", "format: x"}) {
    CHECK(refusal(text).rule == "CFG003");
  }
}

TEST_CASE("cases.yaml has one line for each case and round-trips") {
  const reference::Values normal;
  const reference::Values special = reference::parse_values("choice -inf 1e-20").value();
  const CaseFile file{
      {{"same", {{2, 3}, {2, 3}}, {normal, normal}}, {"odd one", {{}, {7}}, {normal, special}}},
      {.threshold = 0.02}};
  const std::string text = to_yaml(file);
  CHECK(text.ends_with(R"(format: 1
tolerance: {threshold: 0.02}
values: [normal 0 1]
cases:
  - {name: same, shapes: [[2, 3]]}
  - {name: "odd one", shapes: [[], [7]], values: [normal 0 1, choice -inf 1e-20]}
)"));
  CHECK(two_input_cases(text) == file);
  CHECK(two_input_cases(as_windows_saves(text)) == file);
}

TEST_CASE("cases that do not suit the spec, or that would prove nothing, are refused") {
  for (const char* text :
       {"cases: []", "cases: [{name: a, shapes: [2, 3]}]", "cases: [{name: a, shapes: [[1], [1], [1]]}]",
        "cases: [{name: a, shapes: [[-1]]}]", "cases: [{name: a, shapes: [[1]], values: gauss}]",
        "cases: [{name: a, shapes: [[1]]}, {name: a, shapes: [[2]]}]",
        "tolerance: {rtol: 1, strict: true}\ncases: [{name: a, shapes: [[1]]}]"}) {
    CAPTURE(text);
    CHECK(thrown_by([&] { return two_input_cases(text); }).rule == "CFG003");
  }
  CHECK(thrown_by([] { return two_input_cases("cases: [{name: a, shapes: [[99999, 99999]]}]"); }).rule ==
        "LIM001");
}

TEST_CASE("release.yaml round-trips awkward names") {
  const ReleaseConfig config{HubSource{"a/b", "onnx/m.onnx", std::string(64, '1'), "v2"},
                             {{"x:0", 3}, {"batch size", 1}},
                             "my inputs",
                             0.99,
                             true,
                             {{"one", {"null", "a, b #c", "層\"\n", "12"}, false}, {"two"}}};
  CHECK(parse_release_config(to_yaml(config), "r") == config);
  CHECK(parse_release_config("model: m.onnx\noperators: [gelu]", "r").operators ==
        std::vector<ReleaseOperator>{{"gelu"}});
  for (const char* text :
       {"model: {repo: --help, file: f, sha256: a}", "model: {repo: a/b, file: ../f, sha256: a}",
        "model: {repo: a/b, file: f, sha256: abc}", "model: m\ncosine: 99", "model: m\ndims: {a: 1.5}",
        "model: m\noperators: [a, a]", "model: m\noperators: [{name: a, instances: listed}]"}) {
    CHECK(thrown_by([&] { return parse_release_config(text, "r"); }).rule == "CFG003");
  }
}

TEST_CASE("adding to release.yaml keeps its comments, order, indentation and line ends") {
  const std::string before = R"(# top
operators:
- name: old  # mine

# about the model
model: m.onnx
dims:
    batch: 1  # tuned
    width: 8
)";
  const std::string after = R"(# top
operators:
- name: old  # mine
- name: gelu
  instances: all
  nodes:
    - /a/Div

# about the model
model: m.onnx
dims:
    batch: 2  # tuned
    width: 8
    length: 4
)";
  const graph::Dims dims{{"batch", 2}, {"length", 4}};
  CHECK(with_gelu(before, dims) == after);
  CHECK(with_gelu(as_windows_saves(before), dims) == as_windows_saves(after));
  CHECK(with_gelu(after, dims) == after);
}

TEST_CASE("an operator can be added whichever way the list is written") {
  const std::string gelu = "  - name: gelu\n    instances: all\n    nodes:\n      - /a/Div\n";
  CHECK(with_gelu("model: m") == "model: m\noperators:\n" + gelu);
  CHECK(with_gelu("model: m\noperators:\n") == "model: m\noperators:\n" + gelu);
  CHECK(with_gelu("model: m\noperators: [] # none yet\n") == "model: m\noperators:  # none yet\n" + gelu);
  CHECK(with_gelu("model: m\noperators: [\"a#b\"]\n") ==
        "model: m\noperators:\n  - name: \"a#b\"\n    instances: all\n" + gelu);
  CHECK(with_gelu("model: m\noperators:\n  - name: gelu\n    nodes: [old]\n  - last\n") ==
        "model: m\noperators:\n" + gelu + "  - last\n");
  CHECK(thrown_by([] { return with_gelu("{model: m}"); }).rule == "CFG005");
}

}  // namespace opsmith::project

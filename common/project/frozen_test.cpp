#include <catch2/catch_test_macros.hpp>

#include "base/testing.h"
#include "project/case_file.h"
#include "project/op_config.h"
#include "project/release_config.h"
#include "project/tuning_file.h"

namespace opsmith::project {
namespace {

const fs::path kFrozen = "../../tests/formats/v1";
const fs::path kFrozenOperator = kFrozen / "ops/scale_shift";

ReleaseConfig release_config_in(const fs::path& path) {
  return parse_release_config(read_file(path), path);
}

}  // namespace

TEST_CASE("op.yaml of format 1 keeps its meaning") {
  OpConfig config = read_op_config(kFrozenOperator / "op.yaml");
  CHECK(config.generated.size() == 9);
  CHECK(edited_files(config, kFrozenOperator) == std::vector<std::string>{"test/cases.yaml"});
  config.generated.clear();
  CHECK(config == OpConfig{.domain = "com.example",
                           .targets = {"aie", "ascend"},
                           .dtypes = {DType::BFloat16},
                           .rank_free = true,
                           .stacks_outputs = false,
                           .attributes = {{"axis", std::int64_t{-1}},
                                          {"gain", 2.0F},
                                          {"label", "7"},
                                          {"mode", "linear"},
                                          {"sizes", std::vector<std::int64_t>{2, 3}},
                                          {"steps", std::vector{0.5F, 1.0F}}}});
}

TEST_CASE("cases.yaml of format 1 keeps its meaning") {
  using Kind = reference::Values::Kind;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const CaseFile file = read_case_file(kFrozenOperator / "test/cases.yaml", 2);
  CHECK(file.tolerance == reference::Tolerance{.threshold = 0.02});
  CHECK(file.cases ==
        std::vector<reference::Case>{
            {"model", {{2, 4}, {4}}, {{Kind::Normal, {0, 1}}, {Kind::Signed, {0.25, 4}}}},
            {"scalar_weight", {{2, 4}, {}}, {{Kind::Uniform, {-2, 2}}, {Kind::Choice, {1, -kInfinity}}}},
            {"masked", {{2, 4}, {4}}, {{Kind::Mask, {0.25, 0, 1}}, {Kind::Zeros, {}}}},
            {"boundary", {{2, 4}, {2, 4}}, {{Kind::Boundary, {}}, {Kind::Boundary, {}}}}});
  CHECK(read_case_file(kFrozenOperator / "test/cases_with_rtol.yaml", 2).tolerance ==
        reference::Tolerance{.rtol = 0.01, .atol = 0.015});
}

TEST_CASE("tuning.yaml of format 1 keeps its meaning") {
  CHECK(read_tuning(kFrozenOperator / "tuning.yaml") ==
        Tuning{{{"aie2ps", "aie2_6x4x4.yaml", 1, {{2, 4}, {4}}},
                {{"buffers", std::int64_t{1}}, {"split", "rows"}}},
               {{"aie2p", "rai_1x4x4", 2, {{128, 384}, {}}}, {{"block", std::vector<std::int64_t>{8, 16}}}}});
}

TEST_CASE("release.yaml of format 1 keeps its meaning") {
  CHECK(release_config_in(kFrozen / "models/small/release.yaml") ==
        ReleaseConfig{.model = fs::path("model.onnxtxt"),
                      .dims = {{"batch", 2}},
                      .inputs = "inputs.npz",
                      .cosine = 0.99,
                      .rename_instances = true,
                      .operators = {{"scale_shift", {"/block/Mul", "/block/Add"}, false}}});
  const HubSource hub{"Xenova/all-MiniLM-L6-v2", "onnx/model.onnx",
                      "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e", "main"};
  CHECK(release_config_in(kFrozen / "models/hub/release.yaml") ==
        ReleaseConfig{.model = hub, .operators = {{"scale_shift"}}});
}

TEST_CASE("each file refuses a newer format before its unknown keys, and suggests a mistyped key") {
  const TempFolder folder;
  const fs::path path = folder / "file.yaml";
  const auto check = [&](const std::string& key, auto read) {
    CAPTURE(key);
    write_file(path, "invented_later: 1\nformat: 2\n");
    CHECK(thrown_by(read).what == "this file has format 2, and this opsmith reads up to 1");
    write_file(path, key.substr(1) + ": 1\n");
    CHECK(thrown_by(read).fix == "did you mean \"" + key + "\"?");
  };
  check("targets", [&] { return read_op_config(path); });
  check("tolerance", [&] { return read_case_file(path, 1); });
  check("instances", [&] { return read_tuning(path); });
  check("operators", [&] { return release_config_in(path); });
}

}  // namespace opsmith::project

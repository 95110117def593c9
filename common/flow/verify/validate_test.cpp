#include <catch2/catch_test_macros.hpp>

#include "flow/author/status.h"
#include "flow/performance/profile.h"
#include "flow/performance/tune.h"
#include "flow/testing.h"
#include "flow/verify/validate.h"
#include "target/judge.h"

namespace opsmith::flow {

TEST_CASE("a wrong operator fails with its target's advice and the source of each element") {
  const FakeWorkspace workspace;
  const Operator op = workspace.make("flip", "y = -x");
  CHECK(validate(workspace.context, op, {.cases = {"ones"}}).ok());

  workspace.target->faults_in_cases["flip"] = [](const Tensor& right) { return scaled(right, 1.01); };
  const report::Validation validation = validate(workspace.context, op, {.cases = {"ones"}});
  REQUIRE(rules_of(validation.diagnostics) == std::vector<std::string>{"VAL001"});
  CHECK(validation.diagnostics.front().fix == "mend the fake");
  CHECK(validation.diagnostics.front().what.find("is -1.01, should be -1: fake core") != std::string::npos);
}

TEST_CASE("each precision is judged at its own threshold") {
  const FakeWorkspace workspace;
  workspace.target->ways = {{.floats = DType::BFloat16, .is_named = true}, {.is_named = true}};
  workspace.target->faults_in_cases["flip"] = [](const Tensor& right) { return scaled(right, 1.001); };
  const report::Validation validation =
      validate(workspace.context, workspace.make("flip", "y = -x"), {.cases = {"ones"}});
  REQUIRE(validation.cases.size() == 2);
  CHECK(validation.cases[0].name == "ones, bfloat16");
  CHECK(validation.cases[0].status == report::CaseResult::Status::Passed);
  CHECK(validation.cases[1].name == "ones, float32");
  CHECK(validation.cases[1].status == report::CaseResult::Status::Failed);
}

TEST_CASE("an output of another shape is an error and is not judged") {
  const FakeWorkspace workspace;
  workspace.target->faults_in_cases["flip"] = [](const Tensor&) {
    return make_tensor({DType::Float32, {1, 1, 3}}, {1, 2, 3});
  };
  const report::Validation validation =
      validate(workspace.context, workspace.make("flip", "y = -x"), {.cases = {"ones"}});
  CHECK(rules_of(validation.diagnostics) == std::vector<std::string>{"VAL003"});
  CHECK(validation.cases.at(0).status == report::CaseResult::Status::Error);
}

TEST_CASE("a subnormal float16 may be either neighbour of the golden, and no further") {
  const FakeWorkspace workspace;
  const Operator op = workspace.make("flip", "y = -x");
  const auto passes = [&](double steps, const reference::Tolerance& tolerance) {
    const Judge judge(op, *workspace.target, {.floats = DType::Float16}, tolerance);
    Sample sample{.name = "tiny"};
    sample.inputs = {make_tensor({DType::Float16, {1}}, {0})};
    sample.outputs = {make_tensor({DType::Float16, {1}}, {steps * 0x1p-24})};
    sample.goldens = {make_tensor({DType::Float32, {1}}, {10.5 * 0x1p-24})};
    Diagnostics none;
    return judge.results_of(sample, none).at(0).verdict.passed;
  };
  CHECK(passes(10, {}));
  CHECK(passes(11, {}));
  CHECK_FALSE(passes(12, {}));
  CHECK_FALSE(passes(11, {.strict = true}));
}

TEST_CASE("a stage is done until its sources change") {
  using State = report::StageStatus::State;
  const FakeWorkspace workspace;
  const Operator op = workspace.make("flip", "y = -x");
  const auto performance = [&] {
    const report::OperatorStatus all = status(workspace.context, op);
    return std::ranges::find(all.stages, "performance", &report::StageStatus::name)->state;
  };
  CHECK(performance() == State::Missing);
  CHECK(profile(workspace.context, op).diagnostics.empty());
  CHECK(performance() == State::Done);
  write_file(op.folder / "flip.cpp", "edited");
  CHECK(performance() == State::Stale);
}

TEST_CASE("what a target lacks is refused as bad usage") {
  const FakeWorkspace workspace;
  Operator op = workspace.make("flip", "y = -x");
  CHECK(thrown_by([&] { return tune(workspace.context, op); }).rule == "USE001");
  CHECK(thrown_by([&] {
          return profile(workspace.context, op, {.trace = "t.json"});
        }).what.starts_with("--trace"));
  Context on_board = workspace.context;
  on_board.runner.kind = report::Runner::Board;
  CHECK(thrown_by([&] { return validate(on_board, op); }).what.starts_with("--runner board"));
}

}  // namespace opsmith::flow

#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>

#include "report/html.h"
#include "report/junit.h"
#include "report/pages.h"
#include "report/status.h"

namespace opsmith::report {
namespace {

bool holds(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

}  // namespace

TEST_CASE("no form lets a name break out of its place") {
  const Document document{Heading{"title"}, Table{.header = {"name"}, .rows = {{"a|b<script>\x1b[2J"}}}};
  CHECK_FALSE(holds(to_html(document), "<script>"));
  CHECK_FALSE(holds(to_markdown(document), "a|b"));
  CHECK_FALSE(holds(to_text(document), "\x1b"));
}

TEST_CASE("a validation needs a case, and all cases passed") {
  Validation validation;
  CHECK_FALSE(validation.ok());
  validation.cases = {{.name = "a", .status = CaseResult::Status::Passed}};
  CHECK(validation.ok());
  validation.cases.push_back({.name = "b"});
  CHECK_FALSE(validation.ok());
  CHECK(tally(validation.cases) == "1 of 2 cases passed");
  CHECK(holds(to_junit(validation), R"(tests="3" failures="0" errors="1" skipped="1")"));
}

TEST_CASE("a stored validation reads back the same") {
  Validation validation{.name = "op", .device = "d", .tolerance = {.rtol = 0.5}, .target = "aie"};
  validation.cases = {
      {.name = "a", .shape = {2, 3}, .status = CaseResult::Status::Passed, .memory_checked = true}};
  validation.cases.front().verdict.standard.mere = 0.25;
  const nlohmann::json stored = validation;
  CHECK(nlohmann::json(stored.get<Validation>()) == stored);
  CHECK(stored["cases"][0]["verdict"]["standard"]["mere"] == 0.25);
}

TEST_CASE("a profile shows only the columns that its target fills") {
  CaseProfile plain{
      .name = "large", .shape = {8}, .estimate_us = 8, .floor = {.bytes = 200, .bytes_per_us = 100}};
  plain.bottleneck = "memory";
  CHECK(estimate_table({plain}).rows.at(0) ==
        std::vector<std::string>{"large", "[8]", "8.0", "2.0", "25%", "memory"});

  CaseProfile full = plain;
  full.floor.macs = 400;
  full.floor.macs_per_us = 100;
  full.nodes_us = 12;
  full.usage = {{"cores", "cores", 48}};
  full.measured_us = 9;
  CHECK(estimate_table({full}).rows.at(0) == std::vector<std::string>{"large", "[8]", "48", "9.0", "8.0",
                                                                      "4.0", "50%", "memory", "12.0",
                                                                      "1.50x"});
}

TEST_CASE("figures from private inputs are withheld") {
  CaseResult result{.name = "y", .status = CaseResult::Status::Passed};
  result.verdict.amd.largest_difference = 0.123;
  const Diagnostic known{"REL011", Severity::Warning, "ops/a", "known before"};
  Release release{.operators = {{.instances = {{.results = {result}}}}}};
  release.diagnostics = {known, {"SIM001", Severity::Warning, "ops/a", "saw 0.456"}};
  const auto shipped = [&](CaseOrigin origin) {
    Release copy = release;
    copy.case_origin = origin;
    withhold_private_figures(copy, {known});
    return nlohmann::json(copy).dump() + to_html(release_page(copy));
  };
  for (const char* figure : {"0.123", "0.456"}) {
    CHECK(holds(shipped(CaseOrigin::Given), figure));
    CHECK_FALSE(holds(shipped(CaseOrigin::StandIn), figure));
  }
  CHECK(holds(shipped(CaseOrigin::StandIn), "known before"));
}

TEST_CASE("the next step is the first stage left, but performance last") {
  using State = StageStatus::State;
  OperatorStatus status{.stages = {{"build", State::Done},
                                   {"performance", State::Missing, "", "profile"},
                                   {"docs", State::Stale, "", "docs"}}};
  CHECK(status.next() == "docs");
  status.stages.back().state = State::Done;
  CHECK(status.next() == "profile");
}

}  // namespace opsmith::report

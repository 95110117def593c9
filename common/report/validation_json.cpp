#include <nlohmann/json.hpp>

#include "report/validation.h"

// These names are fields of --json, and so must not change.
namespace opsmith::reference {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RelativeErrors, passed, mere, mare)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AllClose, passed, rtol, atol, outside, largest_difference)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrongElement, index, actual, golden, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verdict, passed, threshold, eps, exact, standard, strict, amd, elements,
                                   mismatches, off_by_one, allowed_off_by_one, left_out, at_range_limit,
                                   worst)

}  // namespace opsmith::reference

namespace opsmith::report {
namespace {

nlohmann::json tolerance_to_json(const reference::Tolerance& tolerance) {
  nlohmann::json json{{"strict", tolerance.strict}};
  if (tolerance.threshold) json["threshold"] = *tolerance.threshold;
  if (tolerance.rtol) json["rtol"] = *tolerance.rtol;
  if (tolerance.atol) json["atol"] = *tolerance.atol;
  return json;
}

reference::Tolerance tolerance_from_json(const nlohmann::json& json) {
  const auto number = [&](const char* key) {
    return json.contains(key) ? std::optional(json[key].get<double>()) : std::nullopt;
  };
  return {.threshold = number("threshold"),
          .rtol = number("rtol"),
          .atol = number("atol"),
          .strict = json.at("strict")};
}

}  // namespace

NLOHMANN_JSON_SERIALIZE_ENUM(CaseResult::Status, {{CaseResult::Status::NotRun, "not_run"},
                                                  {CaseResult::Status::Passed, "passed"},
                                                  {CaseResult::Status::Failed, "failed"},
                                                  {CaseResult::Status::Error, "error"}})

void to_json(nlohmann::json& json, const CaseResult& result) {
  json = {{"name", result.name},           {"input_shapes", result.input_shapes},
          {"shape", result.shape},         {"status", result.status},
          {"producers", result.producers}, {"memory_checked", result.memory_checked}};
  if (!result.is_withheld) json["error_histogram"] = result.histogram;
  if (result.dtype) json["dtype"] = *result.dtype;
  if (is_judged(result)) json["verdict"] = result.verdict;
}

void to_json(nlohmann::json& json, const Validation& validation) {
  json = {{"ok", validation.ok()},       {"name", validation.name},
          {"device", validation.device}, {"tolerance", tolerance_to_json(validation.tolerance)},
          {"cases", validation.cases},   {"diagnostics", validation.diagnostics}};
  json["target"] = validation.target;
  add_runner(json, validation.ran_on);
}

void from_json(const nlohmann::json& json, Validation& validation) {
  validation = {.name = json.at("name"),
                .device = json.at("device"),
                .tolerance = tolerance_from_json(json.at("tolerance")),
                .diagnostics = json.at("diagnostics"),
                .target = json.at("target")};
  for (const nlohmann::json& result : json.at("cases")) {
    validation.cases.push_back({.name = result.at("name"),
                                .input_shapes = result.at("input_shapes"),
                                .shape = result.at("shape"),
                                .status = result.at("status"),
                                .verdict = result.value("verdict", reference::Verdict{}),
                                .producers = result.at("producers"),
                                .histogram = result.at("error_histogram"),
                                .memory_checked = result.at("memory_checked")});
  }
}

}  // namespace opsmith::report

#include "report/junit.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"

namespace opsmith::report {
namespace {

std::string xml_text(const std::string& text) {
  // A compiler's message may hold bytes that are not UTF-8, which the way through JSON replaces.
  const std::string valid = nlohmann::json::parse(json_line(nlohmann::json(text)));
  std::string safe;
  for (const unsigned char letter : valid) {
    if (letter == '&' || letter == '<' || letter == '>' || letter == '"') {
      safe += sformat("&#{};", int{letter});
    } else {
      safe += letter < ' ' && letter != '\n' ? ' ' : static_cast<char>(letter);
    }
  }
  return safe;
}

std::string junit_fault(std::string_view tag, const std::string& details) {
  return sformat(R"(<{0} message="{1}">{2}</{0}>)", tag, xml_text(details.substr(0, details.find('\n'))),
                 xml_text(details));
}

std::string junit_outcome(const CaseResult& result, const Validation& validation) {
  switch (result.status) {
    case CaseResult::Status::Failed:
      return junit_fault("failure", gate_failure(result, validation.name).what);
    case CaseResult::Status::Error:
      return junit_fault("error", opsmith::to_text(validation.diagnostics));
    case CaseResult::Status::NotRun:
      return R"(<skipped message="an earlier error ended the run"/>)";
    default:
      return "";
  }
}

}  // namespace

std::string to_junit(const Validation& validation) {
  const auto count = [&](CaseResult::Status status) {
    return std::ranges::count(validation.cases, status, &CaseResult::status);
  };
  const auto test = [&](const std::string& name, const std::string& outcome) {
    return sformat("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", xml_text(validation.name),
                   xml_text(name), outcome);
  };
  std::string tests;
  for (const CaseResult& result : validation.cases)
    tests += test(result.name, junit_outcome(result, validation));
  const auto failures = count(CaseResult::Status::Failed);
  const auto errors = count(CaseResult::Status::Error);
  const int unowned = !validation.ok() && failures + errors == 0 ? 1 : 0;
  if (unowned > 0) tests += test("build", junit_fault("error", opsmith::to_text(validation.diagnostics)));
  return sformat(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}"
      "  </testsuite>\n</testsuites>\n",
      xml_text(validation.name), validation.cases.size() + unowned, failures, errors + unowned,
      count(CaseResult::Status::NotRun), tests);
}

}  // namespace opsmith::report

#include "report/junit.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "base/text.h"
#include "report/html.h"

namespace opsmith::report {
namespace {

/// A parser would read a tab or a line end in an attribute as a space.
std::string attribute_text(std::string_view text) {
  std::string escaped = escape_markup(text);
  boost::replace_all(escaped, "\n", "&#10;");
  boost::replace_all(escaped, "\t", "&#9;");
  return escaped;
}

std::string junit_fault(std::string_view tag, const std::string& details) {
  return sformat(R"(<{0} message="{1}">{2}</{0}>)", tag,
                 attribute_text(details.substr(0, details.find('\n'))), escape_markup(details));
}

std::string junit_outcome(const CaseResult& result, const Validation& validation) {
  switch (result.status) {
    case CaseResult::Status::Failed:
      return junit_fault("failure", describe_failure(result));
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
    return sformat("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n",
                   attribute_text(validation.name), attribute_text(name), outcome);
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
      attribute_text(validation.name), validation.cases.size() + unowned, failures, errors + unowned,
      count(CaseResult::Status::NotRun), tests);
}

}  // namespace opsmith::report

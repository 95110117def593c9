#include "report/validation.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "report/cells.h"

namespace opsmith::report {
namespace {

using Status = CaseResult::Status;

std::string notes_on(const CaseResult& result) {
  const reference::Verdict& verdict = result.verdict;
  std::vector<std::string> notes;
  if (verdict.exact)
    notes.push_back(verdict.off_by_one > 0 ? sformat("{} off by one", verdict.off_by_one) : "exact");
  if (verdict.mismatches > 0) notes.push_back(sformat("{} mismatched", verdict.mismatches));
  if (verdict.left_out > 0) notes.push_back(sformat("{} at a pole or step", verdict.left_out));
  if (verdict.at_range_limit > 0) notes.push_back(sformat("{} at the range's limit", verdict.at_range_limit));
  return join(notes);
}

std::string failure_reason(const reference::Verdict& verdict) {
  if (verdict.off_by_one > verdict.allowed_off_by_one) {
    return sformat("{} of {} quantised values differ, where {} may be off by one", verdict.mismatches,
                   verdict.elements, verdict.allowed_off_by_one);
  }
  if (verdict.exact)
    return sformat("{} of {} elements differ, and must be equal", verdict.mismatches, verdict.elements);
  std::string reason = sformat("MERE {:.2e}, MARE {:.2e} (limits {:.2e}, {:.2e})", verdict.standard.mere,
                               verdict.standard.mare, verdict.threshold, 10 * verdict.threshold);
  if (verdict.mismatches > 0) reason += sformat("; {} infinities or NaNs differ", verdict.mismatches);
  if (verdict.left_out > 0) {
    reason +=
        sformat("; {} of {} elements are wrong at a pole, a step or the end of the range, where 1% may be",
                verdict.left_out, verdict.elements);
  }
  if (verdict.standard.passed) {
    reason += sformat("; strict MERE {:.2e}, MARE {:.2e}; {} outside rtol {} and atol {}",
                      verdict.strict.mere, verdict.strict.mare, counted(verdict.amd.outside, "element"),
                      verdict.amd.rtol, verdict.amd.atol);
  }
  return reason;
}

Table dtype_table(const std::vector<CaseResult>& cases) {
  Table table{.header = {"dtype", "T", "cases", "passed", "passed the strict rule"}};
  for (const DType dtype : {DType::Float16, DType::BFloat16, DType::Float32}) {
    std::vector<CaseResult> own = cases;
    std::erase_if(own, [&](const CaseResult& result) { return result.dtype != dtype; });
    if (own.empty()) continue;
    const auto judged = std::ranges::find_if(own, is_judged);
    const auto is_strict = [](const CaseResult& result) { return result.verdict.strict.passed; };
    table.rows.push_back({std::string(name_of(dtype)),
                          judged == own.end() ? "" : sformat("{:.1e}", judged->verdict.threshold),
                          sformat("{}", own.size()),
                          sformat("{}", std::ranges::count(own, Status::Passed, &CaseResult::status)),
                          sformat("{}", std::ranges::count_if(own, is_strict))});
  }
  return table;
}

}  // namespace

bool is_judged(const CaseResult& result) {
  return !result.is_withheld && (result.status == Status::Passed || result.status == Status::Failed);
}

bool Validation::ok() const {
  const auto passed = [](const CaseResult& result) { return result.status == Status::Passed; };
  return !has_errors(diagnostics) && !cases.empty() && std::ranges::all_of(cases, passed);
}

std::string_view name_of(Status status) {
  return std::to_array({"pass", "FAIL", "ERROR", "not run"}).at(static_cast<int>(status));
}

std::string tally(const std::vector<CaseResult>& cases) {
  return sformat("{} of {} passed", std::ranges::count(cases, Status::Passed, &CaseResult::status),
                 counted(cases.size(), "case"));
}

Table case_table(const std::vector<CaseResult>& cases) {
  Table table{.header = {"case", "inputs", "result", "MERE", "MARE", "strict", "AMD", "notes"}};
  // Where the strict rule is the vendor's, its figures take the place of AMD's verdict.
  const bool shows_strict_errors = !cases.empty() && cases.front().dtype;
  if (shows_strict_errors) table.header[6] = "strict MERE, MARE";
  for (const CaseResult& result : cases) {
    std::vector<std::string> row{result.name, shapes_cell(result.input_shapes),
                                 std::string(name_of(result.status))};
    if (is_judged(result)) {
      const reference::Verdict& verdict = result.verdict;
      row.insert(row.end(),
                 {sformat("{:.1e}", verdict.standard.mere), sformat("{:.1e}", verdict.standard.mare),
                  verdict.strict.passed ? "yes" : "no", verdict.amd.passed ? "yes" : "no", notes_on(result)});
      if (shows_strict_errors) row[6] = sformat("{:.1e}, {:.1e}", verdict.strict.mere, verdict.strict.mare);
    }
    row.resize(table.header.size());
    table.rows.push_back(row);
  }
  return table;
}

std::string describe_gate(const Validation& validation) {
  const auto judged = std::ranges::find_if(validation.cases, is_judged);
  if (judged == validation.cases.end()) return "No case got as far as the gate.";
  const reference::Tolerance& tolerance = validation.tolerance;
  const reference::Verdict& verdict = judged->verdict;
  if (tolerance.rtol || tolerance.atol) {
    return sformat("Gate, as chosen for this operator: AMD's rule, rtol {} and atol {}.", verdict.amd.rtol,
                   verdict.amd.atol);
  }
  const std::string_view gate =
      tolerance.strict || tolerance.threshold ? "Gate, as chosen for this operator" : "Gate";
  constexpr std::string_view kStrict = ", with the strict eps of 1e-7";
  if (judged->dtype) {
    return sformat("{}: MERE < T and MARE < 10 T{}.", gate,
                   tolerance.strict ? kStrict : "; the strict rule is for information");
  }
  return sformat("{}: MERE < {:.1e} and MARE < {:.1e}{}.", gate, verdict.threshold, 10 * verdict.threshold,
                 tolerance.strict ? kStrict : "; the strict and AMD rules are for information");
}

std::string describe_failure(const CaseResult& result) {
  std::string what =
      sformat("case {} fails the gate: {}", quote(result.name), failure_reason(result.verdict));
  for (std::size_t index = 0; index < result.verdict.worst.size(); ++index) {
    const reference::WrongElement& element = result.verdict.worst[index];
    what += sformat("\n{} is {:.6g}, should be {:.6g}",
                    opsmith::to_text(coordinates_of(element.index, result.shape)), element.actual,
                    element.golden);
    if (!result.producers.empty()) what += ": " + result.producers.at(index);
  }
  return what;
}

Document to_document(const Validation& validation) {
  const RanOn& ran_on = validation.ran_on;
  const bool is_simulated = ran_on.runner == Runner::Sim && !ran_on.instead_of_board;
  Document document{
      Heading{sformat("{} on {} ({})", validation.name,
                      is_simulated ? validation.simulator : describe(ran_on), validation.device)},
      case_table(validation.cases)};
  if (const Table dtypes = dtype_table(validation.cases); !dtypes.rows.empty()) document.emplace_back(dtypes);
  const auto memory_checked = std::ranges::count_if(validation.cases, &CaseResult::memory_checked);
  append(
      document,
      {Paragraph{describe_gate(validation)},
       Paragraph{sformat("{}: {}; {}, {} with the memory check{}", validation.name,
                         validation.ok() ? "PASSED" : "FAILED", tally(validation.cases), memory_checked,
                         validation.reused ? " (nothing changed since that run; --force repeats it)" : "")}});
  return document;
}

}  // namespace opsmith::report

#include "aie/target/review.h"

#include <algorithm>
#include <set>

#include "aie/build/source_lines.h"
#include "aie/review/review.h"
#include "base/text.h"
#include "target/target.h"
#include "aie/target/compile.h"
#include "target/stages.h"

namespace opsmith::flow {
namespace {

Diagnostics findings_in_sources(const Operator& op) {
  const std::set<fs::path> extensions{".cpp", ".cc", ".h", ".hpp", ".inc"};
  FileSet sources = sources_of(op);
  std::erase_if(sources,
                [&](const auto& file) { return !extensions.contains(fs::path(file.first).extension()); });
  std::string all_code;
  for (const auto& file : sources) all_code += file.second;
  Diagnostics findings;
  for (const auto& file : sources) {
    const fs::path path = op.folder / file.first;
    merge_into(findings, aie::review_source(display_path(path), read_file(path), all_code));
  }
  return findings;
}

Diagnostics findings_in_build(const Context& context, const Operator& op) {
  try {
    const Build build = build_cases(context, op);
    Diagnostics findings = diagnostics_of(build);
    for (const BuiltModel& model : build.models) {
      for (const auto& [flavor, program] : model.nodes.front().programs)
        merge_first_of_each_rule(findings, aie::placed_in(op.folder, aie::review_plan(program.plan)));
    }
    return findings;
  } catch (const CheckError& error) {
    return error.diagnostics();
  }
}

report::Written reviewed(const Context& context, const Operator& op) {
  report::Written result{.diagnostics = backend_of(context, op).review(context, op)};
  const auto count = [&](Severity severity) {
    return std::ranges::count(result.diagnostics, severity, &Diagnostic::severity);
  };
  result.summary = {sformat("{}: {}; {}, {}", op.name, result.ok() ? "PASSED" : "FAILED",
                            counted(count(Severity::Error), "blocking finding"),
                            counted(count(Severity::Warning), "warning"))};
  return result;
}

}  // namespace

Diagnostics review_for_aie(const Context& context, const Operator& op) {
  Diagnostics findings = findings_in_sources(op);
  for (const Diagnostic& finding : findings_in_build(context, op)) {
    // The symbols find again most of what the source shows.
    const bool is_known =
        finding.rule == "KER002" && std::ranges::count(findings, finding.where, &Diagnostic::where) > 0;
    if (!is_known) findings.push_back(finding);
  }
  return findings;
}

report::Written review(const Context& context, const std::string& name) {
  const Operator op = load_operator(context, name);
  return run_stage(context, op, Stage::Review, [&] { return reviewed(context, op); });
}

}  // namespace opsmith::flow

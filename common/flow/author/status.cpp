#include "flow/author/status.h"

#include "base/hash.h"
#include "base/text.h"
#include "flow/author/documents.h"
#include "flow/author/generate.h"
#include "flow/stages.h"
#include "target/targets.h"

// Design, cases and docs are judged from the operator's folder, so they stay done in a fresh checkout.
namespace opsmith::flow {
namespace {

using StageState = report::StageStatus::State;

report::StageStatus design_status(const Context& context, const Operator& op) {
  const std::string generate = make_command(context, op, "generate");
  for (const auto& [file, hash] : project::hashes_of(rendered_implementation(op, target_of(context, op)))) {
    if (!fs::exists(op.folder / file)) return {"", StageState::Missing, "there is no " + file, generate};
    if (op.config.generated.contains(file) && op.config.generated.at(file) == hash) continue;
    return {"", StageState::Stale, sformat("the spec now gives another {}", file), generate};
  }
  if (fs::exists(op.folder / "design.md")) return {.state = StageState::Done};
  return {"", StageState::Missing, "there is no design.md", make_command(context, op, "docs")};
}

report::StageStatus cases_status(const Context& context, const Operator& op) {
  const std::string file(kCasesFile);
  const std::string generate = make_command(context, op, "generate");
  if (!fs::exists(op.folder / file)) return {"", StageState::Missing, "there is no " + file, generate};
  if (has_users_cases(op)) {
    const std::optional<Diagnostic> misfit = misfit_of_cases(op);
    if (!misfit) return {.state = StageState::Done};
    return {"", StageState::Stale, misfit->what, sformat("correct {}", misfit->where)};
  }
  if (op.config.generated.at(file) == sha256(rendered_cases(op))) return {.state = StageState::Done};
  return {"", StageState::Stale, "the spec now gives other cases", generate};
}

report::StageStatus docs_status(const Context& context, const Operator& op) {
  const FileSet outdated = outdated_documents(context, op);
  if (outdated.empty()) return {.state = StageState::Done};
  const std::string& file = outdated.begin()->first;
  if (!fs::exists(op.folder / file))
    return {"", StageState::Missing, "there is no " + file, make_command(context, op, "docs")};
  return {"", StageState::Stale, sformat("the marked part of {} is out of date", file),
          make_command(context, op, "docs")};
}

}  // namespace

report::OperatorStatus status(const Context& context, const Operator& op) {
  // A bad config is the command's fault, and no stage's.
  static_cast<void>(target_of(context, op).device(context));

  const auto judged = [&](const std::string& stage, auto* judge_stage, std::string_view verb) {
    report::StageStatus result;
    try {
      result = judge_stage(context, op);
    } catch (const Error& error) {
      // The stage's verb explains the fault in full.
      result = {"", StageState::Stale, error.diagnostics().front().what, make_command(context, op, verb)};
    }
    result.name = stage;
    return result;
  };
  const auto recorded = [&](Stage stage, std::string_view verb) {
    report::StageStatus result = recorded_status(context, op, stage);
    if (result.state != StageState::Done) result.command = make_command(context, op, verb);
    return result;
  };
  return {.name = op.name,
          .stages = {judged("design", design_status, "generate"), judged("cases", cases_status, "generate"),
                     recorded(Stage::Build, "compile"), recorded(Stage::Precision, "validate"),
                     recorded(Stage::Performance, "profile"), judged("docs", docs_status, "docs"),
                     recorded(Stage::Review, "review")}};
}

}  // namespace opsmith::flow

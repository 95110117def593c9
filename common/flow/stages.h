#pragma once
#include <map>
#include <string>

#include "report/status.h"
#include "target/operator.h"

// The stages of an operator that take a run to complete. Each leaves a record in stages/, beside the target's
// reports, of the contents that it ran on.
namespace opsmith::flow {

enum class Stage { Build, Precision, Performance, Review };

/// Notes what a stage is about to run on, so that an edit during the run leaves it stale.
class StageRun {
 public:
  StageRun(const Context& context, const Operator& op, Stage stage);
  /// Only this writes the record, so an interrupted run changes nothing.
  void finish(bool passed) const;

 private:
  fs::path record_;
  std::string basis_;
};

/// Runs `action`, which returns a result value or throws, and records how the stage ended.
template <typename Action>
auto run_stage(const Context& context, const Operator& op, Stage stage, Action action) {
  const StageRun run(context, op, stage);
  try {
    auto result = action();
    run.finish(result.ok());
    return result;
  } catch (const CheckError&) {
    run.finish(false);
    throw;
  }
}

/// Done if the last run passed on today's contents. It has no command.
[[nodiscard]] report::StageStatus recorded_status(const Context& context, const Operator& op, Stage stage);

}  // namespace opsmith::flow

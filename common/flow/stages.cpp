#include "flow/stages.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/hash.h"
#include "base/installation.h"
#include "base/text.h"
#include "target/targets.h"

namespace opsmith::flow {
namespace {

constexpr std::string_view kFailedRecord = "failed\n";

std::string stage_name(Stage stage) {
  return std::to_array({"build", "precision", "performance", "review"}).at(static_cast<int>(stage));
}

fs::path record_file(const Context& context, const Operator& op, Stage stage) {
  return report_folder(context, op) / "stages" / stage_name(stage);
}

/// A line "<hash> <name>" for each thing on which the stage depends.
std::string stage_basis(const Context& context, const Operator& op, Stage stage) {
  const Target& target = target_of(context, op);
  FileSet parts = target.sources(op);
  parts.erase("Makefile");
  // Of op.yaml, the hashes of the generated files and the other targets change no result.
  project::OpConfig config = op.config;
  config.generated.clear();
  config.targets = {target.facts.name};
  parts["op.yaml"] = project::to_yaml(config);
  if (stage != Stage::Precision) {
    std::string& shapes = parts[std::string(kCasesFile)] = "";
    for (const reference::Case& test : load_cases(op).cases) {
      for (const Shape& shape : test.shapes) shapes += to_text(shape);
    }
  }
  parts["the device"] = target.device(context);
  parts["opsmith's version"] = installation::version();

  std::string lines;
  for (const auto& [name, text] : parts) lines += sformat("{} {}\n", fingerprint({text}), name);
  return lines;
}

bool is_well_formed(const std::string& record) {
  const std::size_t digits = fingerprint({}).size();
  return record.ends_with('\n') &&
         std::ranges::all_of(split(trim(record), '\n'), [&](const std::string& line) {
           return line.find_first_not_of("0123456789abcdef") == digits && line[digits] == ' ';
         });
}

std::set<std::string> changed_parts(const std::string& then, const std::string& now) {
  std::vector<std::string> old_lines = split(then, '\n');
  std::vector<std::string> new_lines = split(now, '\n');
  std::ranges::sort(old_lines);
  std::ranges::sort(new_lines);
  std::vector<std::string> lines;
  std::ranges::set_symmetric_difference(old_lines, new_lines, std::back_inserter(lines));
  std::set<std::string> names;
  for (const std::string& line : lines) names.insert(line.substr(line.find(' ') + 1));
  return names;
}

}  // namespace

StageRun::StageRun(const Context& context, const Operator& op, Stage stage)
    : record_(record_file(context, op, stage)), basis_(stage_basis(context, op, stage)) {}

void StageRun::finish(bool passed) const {
  write_file(record_, passed ? basis_ : kFailedRecord);
}

report::StageStatus recorded_status(const Context& context, const Operator& op, Stage stage) {
  using State = report::StageStatus::State;
  const std::string name = stage_name(stage);
  const fs::path file = record_file(context, op, stage);
  if (!fs::exists(file)) return {name, State::Missing, "no run has completed"};
  const std::string record = read_file(file);
  if (record == kFailedRecord) return {name, State::Missing, "the last run failed"};
  if (!is_well_formed(record)) return {name, State::Missing, "the record of the last run is damaged"};
  try {
    const std::set<std::string> changed = changed_parts(record, stage_basis(context, op, stage));
    if (changed.empty()) return {name, State::Done};
    return {name, State::Stale, sformat("{} changed", join(changed))};
  } catch (const Error& error) {
    return {name, State::Stale, error.diagnostics().front().what};
  }
}

}  // namespace opsmith::flow

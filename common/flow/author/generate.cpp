#include "flow/author/generate.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "flow/author/create_operator.h"
#include "flow/author/status.h"
#include "graph/spec/spec.h"
#include "target/targets.h"

namespace opsmith::flow {
namespace {

std::vector<std::vector<Shape>> shapes_from_models(const Operator& op) {
  std::vector<std::vector<Shape>> shapes;
  if (misfit_of_cases(op)) return shapes;
  for (const reference::Case& test : load_cases(op).cases) {
    if (test.name == "model" || test.name.starts_with("model_")) shapes.push_back(test.shapes);
  }
  return shapes;
}

std::string unified_diff(const Context& context, const fs::path& file, const std::string& rendered) {
  if (read_file(file) == rendered) return "";
  const TempFolder work = context.cache().scratch();
  write_file(work / "rendered", rendered);
  const std::string label = display_path(file);
  const ProcessResult diff =
      run_process({.program = "/usr/bin/env",
                   .arguments = {"diff", "--unified", "--text", "--strip-trailing-cr", "--label", label,
                                 "--label", label + " (generated)", file, work / "rendered"},
                   .inherited = user_variables()});
  if (diff.signal == 0 && diff.exit_code <= 1) return diff.output;
  throw InputError({.rule = "IO003",
                    .where = label,
                    .what = sformat("diff {}: {}", describe_end(diff), trim(diff.output)),
                    .fix = "install diffutils, and check that this file can be read"});
}

Diagnostic kept_edit(const Operator& op, const std::string& file) {
  return {.rule = "GEN003",
          .severity = Severity::Warning,
          .where = display_path(op.folder / file),
          .what = "this file was edited, so it stays as it is",
          .fix = "merge what you need from the diff, or add --force (FORCE=1) to overwrite your edits"};
}

bool is_written_by_hand(const Operator& op, const Target& target) {
  return target.has_side(op) && !is_generated(op, target);
}

/// Whether a file of an operator's folder is part of this target's side.
bool belongs_to(const fs::path& file, const Target& target) {
  // The name comes from op.yaml, and decides what is removed.
  if (file != file.lexically_normal() || file.is_absolute()) return false;
  return (file.has_parent_path() ? *file.begin() : "") == target.facts.subfolder;
}

/// What the spec gives today.
struct Rendering {
  project::OpConfig config;
  FileSet files;
  /// Files that were generated once and are no longer.
  std::vector<std::string> outdated;
};

void add_side(const Operator& op, const Target& target, Rendering& rendering) {
  const LoweredSpec spec = spec_to_generate(op);
  Implementation side = target.generate(op.name, spec);
  for (const auto& [file, hash] : op.config.generated) {
    if (belongs_to(file, target) && !side.files.contains(file)) rendering.outdated.push_back(file);
  }
  rendering.files.merge(side.files);
  project::OpConfig& config = rendering.config;
  if (config.dtypes.size() == 1 && size_of(config.dtypes.front()) == 2)
    config.dtypes = {device_dtype(spec.model)};
  config.stacks_outputs = side.stacks_outputs.value_or(config.stacks_outputs);
  config.rank_free = config.rank_free && spec.formula.is_rank_free;
}

Rendering render_operator(Operator op, const std::vector<const Target*>& targets, report::Written& written) {
  Rendering rendering{op.config};
  for (const Target* each : targets) {
    const Target& target = *each;
    if (!has_target(rendering.config, target)) rendering.config.targets.push_back(target.facts.name);
    if (is_written_by_hand(op, target)) {
      written.summary.push_back(
          sformat("The kernel and the tiler of {}{} are written by hand, and stay as they are.", op.name,
                  rendering.config.targets.size() > 1 ? " for " + target.facts.name : ""));
    } else {
      add_side(op, target, rendering);
    }
  }
  // The cases must suit what the edited spec allows.
  op.config.rank_free = rendering.config.rank_free;
  if (!has_users_cases(op) || misfit_of_cases(op))
    rendering.files[std::string(kCasesFile)] = rendered_cases(op);
  return rendering;
}

void store_config(const Operator& op, const project::OpConfig& config) {
  write_file(op.folder / "op.yaml", project::edited_op_config(op.folder / "op.yaml", config));
}

/// Before a new side is written, so that after an interruption its files do not pass for the user's own.
void announce_side(const Operator& op, const std::vector<std::string>& targets, const FileSet& files) {
  project::OpConfig config = op.config;
  config.targets = targets;
  for (const auto& [file, text] : files) {
    if (!fs::exists(op.folder / file)) config.generated[file] = sha256(text);
  }
  store_config(op, config);
}

}  // namespace

FileSet rendered_implementation(const Operator& op, const Target& target) {
  if (is_written_by_hand(op, target)) return {};
  return target.generate(op.name, spec_to_generate(op)).files;
}

std::string rendered_cases(const Operator& op) {
  return default_case_file(op.spec, op.config.rank_free, shapes_from_models(op));
}

bool has_users_cases(const Operator& op) {
  return fs::exists(op.folder / kCasesFile) &&
         !project::is_as_generated(op.config, op.folder, std::string(kCasesFile));
}

std::optional<Diagnostic> misfit_of_cases(const Operator& op) {
  try {
    for (const reference::Case& test : load_cases(op).cases)
      static_cast<void>(graph::bind_spec(op.spec, test.shapes, op.config.rank_free));
    return std::nullopt;
  } catch (const InputError& error) {
    Diagnostic misfit = error.diagnostics().front();
    if (misfit.rule == "SPC002") misfit.where = display_path(op.folder / kCasesFile);
    return misfit;
  }
}

report::Written generate(const Context& context, const std::string& name, bool force) {
  const FileLock lock = lock_operator(context, name);
  const Operator op = load_operator(context, name);
  const project::OpConfig& stored = op.config;
  report::Written written;
  auto [config, files, outdated] = render_operator(
      op, context.target != nullptr ? std::vector{context.target} : targets_of(context, stored), written);
  const auto must_keep = [&](const std::string& file) {
    return !force && fs::exists(op.folder / file) && !project::is_as_generated(op.config, op.folder, file);
  };

  if (config.targets != stored.targets) announce_side(op, config.targets, files);

  std::vector<std::string> renewed;
  for (const auto& [file, text] : files) {
    const fs::path path = op.folder / file;
    config.generated[file] = sha256(text);
    const std::string difference = fs::exists(path) ? unified_diff(context, path, text) : "missing";
    if (difference.empty()) continue;
    if (must_keep(file)) {
      written.diff += difference;
      written.diagnostics.push_back(kept_edit(op, file));
      continue;
    }
    write_file(path, text);
    written.files.push_back(path);
    renewed.push_back(file);
  }
  // These can do harm: a new tiler would misread weights that the old one's adapter has laid out.
  for (const std::string& file : outdated) {
    if (must_keep(file)) {
      written.diagnostics.push_back(kept_edit(op, file));
      continue;
    }
    fs::remove(op.folder / file);
    config.generated.erase(file);
  }
  // Last, so that after an interruption the old files still count as generated.
  if (config != stored) store_config(op, config);

  if (config.targets != stored.targets)
    written.summary.push_back(sformat("Added the target {} to {}.", config.targets.back(), name));
  written.summary.push_back(renewed.empty()
                                ? sformat("No file of {} was changed.", name)
                                : sformat("Generated in {}: {}", display_path(op.folder), join(renewed)));
  written.next = status(context, load_operator(context, name)).next();
  return written;
}

}  // namespace opsmith::flow

#include "flow/generate.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "flow/backend.h"
#include "flow/create_operator.h"
#include "flow/status.h"
#include "graph/spec.h"
#include "ir/lower.h"

namespace opsmith::flow {
namespace {

bool is_as_generated(const Operator& op, const std::string& file) {
  if (!op.config.generated.contains(file)) return false;
  // A checkout may turn line ends into CRLF, which is no edit.
  std::string text = read_text(op.folder / file);
  std::erase(text, '\r');
  return sha256(text) == op.config.generated.at(file);
}

std::vector<std::vector<Shape>> shapes_from_models(const Operator& op) {
  std::vector<std::vector<Shape>> shapes;
  if (misfit_of_cases(op)) return shapes;
  for (const reference::Case& test : load_cases(op).cases) {
    if (test.name == "model" || test.name.starts_with("model_")) shapes.push_back(test.shapes);
  }
  return shapes;
}

std::string unified_diff(const Context& context, const fs::path& file, const std::string& rendered) {
  const TempFolder work = context.cache().scratch();
  write_file(work / "rendered", rendered);
  const std::string label = display_path(file);
  return run_process({.program = "/usr/bin/env",
                      .arguments = {"diff", "--unified", "--text", "--strip-trailing-cr", "--label", label,
                                    "--label", label + " (generated)", file, work / "rendered"}})
      .output;
}

Diagnostic kept_edit(const Operator& op, const std::string& file) {
  return {
      .rule = "GEN003",
      .severity = Severity::Warning,
      .where = display_path(op.folder / file),
      .what = "this file was edited, so it stays as it is",
      .fix = "take over what you want of the difference, or add --force (FORCE=1) to overwrite your edits"};
}

/// None for a side that is written by hand.
std::optional<Implementation> generated_side(const Operator& op, Vendor vendor) {
  const Backend& backend = backend_of(vendor);
  if (backend.has_side(op) && !is_generated(op, vendor)) return std::nullopt;
  return backend.generate(op.name, spec_to_generate(op));
}

/// Adds the files of one target's side to `files`, and what they ask of op.yaml to `config`.
void render_side(const Operator& op, Vendor vendor, FileSet& files, project::OpConfig& config,
                 report::Written& written) {
  if (!has_target(config, vendor)) config.targets.push_back(name_of(vendor));
  std::optional<Implementation> side = generated_side(op, vendor);
  if (!side) {
    written.summary.push_back(
        sformat("The kernel and the tiler of {}{} are written by hand, and stay as they are.", op.name,
                config.targets.size() > 1 ? " for " + name_of(vendor) : ""));
    return;
  }
  files.merge(side->files);
  const graph::Model spec = spec_to_generate(op);
  if (config.dtypes.size() == 1 && size_of(config.dtypes.front()) == 2) config.dtypes = {device_dtype(spec)};
  config.stacks_outputs = side->stacks_outputs.value_or(config.stacks_outputs);
  config.rank_free = config.rank_free && ir::lower(spec).is_rank_free;
}

}  // namespace

bool is_generated(const Operator& op, Vendor vendor) {
  return op.config.generated.contains(backend_of(vendor).kernel_file(op.name));
}

graph::Model spec_to_generate(const Operator& op) {
  // The user may have edited the spec, and its names become C++ identifiers.
  graph::Model spec = graph::normalize_spec(op.spec, op.name);
  if (spec.inputs().size() != op.spec.inputs().size()) {
    throw InputError({.rule = "GEN001",
                      .where = display_path(op.folder / kSpecFile),
                      .what = "cannot generate a spec that holds weights",
                      .fix = "make each constant that has more than one element an input"});
  }
  return spec;
}

FileSet rendered_implementation(const Operator& op, Vendor vendor) {
  return generated_side(op, vendor).value_or(Implementation{}).files;
}

std::string rendered_cases(const Operator& op) {
  return default_case_file(op.spec, op.config.rank_free, shapes_from_models(op));
}

bool has_users_cases(const Operator& op) {
  return fs::exists(op.folder / kCasesFile) && !is_as_generated(op, std::string(kCasesFile));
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
  Operator op = load_operator(context, name);
  FileSet files;
  const project::OpConfig stored = op.config;
  project::OpConfig config = stored;
  report::Written written;
  for (const Vendor vendor : context.target ? std::vector{*context.target} : targets_of(stored))
    render_side(op, vendor, files, config, written);
  // The cases must suit what the edited spec allows.
  op.config.rank_free = config.rank_free;
  if (!has_users_cases(op) || misfit_of_cases(op)) files[std::string(kCasesFile)] = rendered_cases(op);

  std::vector<std::string> renewed;
  for (const auto& [file, text] : files) {
    const fs::path path = op.folder / file;
    config.generated[file] = sha256(text);
    const std::string difference = fs::exists(path) ? unified_diff(context, path, text) : "missing";
    if (difference.empty()) continue;
    if (!force && fs::exists(path) && !is_as_generated(op, file)) {
      written.diff += difference;
      written.diagnostics.push_back(kept_edit(op, file));
      continue;
    }
    write_file(path, text);
    written.files.push_back(path);
    renewed.push_back(file);
  }
  // The new tiler would misread weights that an adapter of the old one has laid out.
  if (const std::string adapter = "before.onnxtxt"; files.contains(kAieBackend.kernel_file(name)) &&
                                                    !files.contains(adapter) &&
                                                    config.generated.contains(adapter)) {
    if (fs::exists(op.folder / adapter) && !force && !is_as_generated(op, adapter)) {
      written.diagnostics.push_back(kept_edit(op, adapter));
    } else {
      fs::remove(op.folder / adapter);
      config.generated.erase(adapter);
    }
  }
  // Last, so that after an interruption the old files still count as generated.
  if (config != stored)
    write_file(op.folder / "op.yaml", project::edited_op_config(op.folder / "op.yaml", config));

  if (config.targets != stored.targets)
    written.summary.push_back(sformat("Added the target {} to {}.", config.targets.back(), name));
  written.summary.push_back(renewed.empty()
                                ? sformat("No file of {} was changed.", name)
                                : sformat("Generated in {}: {}", display_path(op.folder), join(renewed)));
  written.next = status(context, name).next();
  return written;
}

}  // namespace opsmith::flow

#include "flow/offload/scan.h"
#include "target/targets.h"

#include <algorithm>

#include "base/installation.h"
#include "base/shell.h"
#include "base/text.h"
#include "flow/offload/rewrite.h"
#include "graph/spec/references.h"
#include "graph/surgery/selection.h"
#include "report/html.h"
#include "report/pages.h"
#include "scan/choice.h"

namespace opsmith::flow {
namespace {

/// A value that starts with a dash must be joined to its option.
std::string option_text(const std::string& option, const std::vector<std::string>& values) {
  const bool has_dash = std::ranges::any_of(values, [](const auto& value) { return value.starts_with('-'); });
  std::string text = has_dash || values.empty() ? "" : " " + option;
  for (const std::string& value : values) text += " " + shell_word(has_dash ? option + "=" + value : value);
  return text;
}

/// The options that make another command see the same model in the same workspace.
std::string same_model_options(const Context& context, const std::string& model) {
  std::string text = option_text("--model", {model});
  std::vector<std::string> dims;
  for (const auto& [name, extent] : context.dims) dims.push_back(sformat("{}={}", name, extent));
  text += option_text("--dim", dims);
  std::vector<std::string> fixed;
  for (const auto& [name, numbers] : context.fixed) fixed.push_back(name + "=" + join(numbers, ","));
  text += option_text("--fix", fixed);
  text += option_text("--reference", {context.references.begin(), context.references.end()});
  if (&target_of(context) != context.targets.front().get())
    text += option_text("--target", {target_of(context).facts.name});
  if (!context.model_name.empty()) text += option_text("--model-name", {context.model_name});
  if (context.vitis_config) text += option_text("--vitisai-config", {context.vitis_config->string()});
  std::error_code missing;
  if (!fs::equivalent(context.workspace.root(), fs::current_path(), missing))
    text += option_text("--workspace", {display_path(context.workspace.root())});
  return text;
}

/// One instance is enough, since new-op finds the others.
void add_commands(const std::vector<scan::Candidate>& candidates, const std::string& options,
                  report::ScanReport& report) {
  std::vector<graph::Region> firsts;
  for (const scan::Candidate& candidate : candidates) firsts.push_back(candidate.regions.front());
  const std::vector<std::vector<std::string>> words = graph::selection_words(report.model, firsts);
  const fs::path program = display_path(installation::program());
  const std::string start = shell_word(program.has_parent_path() ? program : "." / program);
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    report.commands[candidates[i].name] =
        sformat("{} new-op {}{}{}{}", start, candidates[i].name, options, option_text("--nodes", words[i]),
                candidates[i].generatable ? "" : " --by-hand");
  }
}

Diagnostic free_dimensions_warning(const graph::Model& model) {
  try {
    graph::require_fixed_dimensions(model);
  } catch (const InputError& error) {
    Diagnostic warning = error.diagnostics().front();
    warning.severity = Severity::Warning;
    return warning;
  }
  throw std::logic_error("the model has no free dimension");
}

Diagnostics unknown_node_warnings(const graph::Model& model) try {
  graph::require_known_nodes(model);
  return {};
} catch (const InputError& error) {
  Diagnostic warning = error.diagnostics().front();
  warning.severity = Severity::Warning;
  return {warning};
}

}  // namespace

Diagnostics shape_warnings(const graph::Model& model, const scan::Scan& scan) {
  if (!scan.free_dimensions.empty()) return {free_dimensions_warning(model)};
  std::map<std::string, std::vector<scan::ShapeLoss>> by_type;
  for (const scan::ShapeLoss& loss : scan.shape_losses)
    by_type[graph::qualified_type(model.nodes()[loss.node])].push_back(loss);
  Diagnostics warnings;
  for (const auto& [type, losses] : by_type) {
    std::size_t affected = 0;
    for (const scan::ShapeLoss& loss : losses) affected += loss.affected;
    const std::string others =
        losses.size() == 1 ? ""
                           : sformat("; likewise {}", counted(losses.size() - 1, "more " + type + " node"));
    warnings.push_back({.rule = "SCN001",
                        .severity = Severity::Warning,
                        .where = model.origin(),
                        .what = sformat("{} without static shapes: {}{}", counted(affected, "node"),
                                        losses.front().why, others),
                        .fix = losses.front().fix});
  }
  return warnings;
}

report::ScanReport scan_model(const Context& context, const ScanRequest& request) {
  const Target& target = target_of(context);
  require_feature(context, target, Feature::Placement, "scan");
  if (request.compiler_log) require_feature(context, target, Feature::Runners, "--compiler-log");
  const OpenModel opened = open_model(context, request.model);
  scan::Options options = scan_options(context, opened);
  options.taken_names = context.workspace.operators();
  report::ScanReport report{.name = request.model,
                            .model = opened.model,
                            .scan = scan::scan(opened.model, options),
                            .in_full = request.in_full};
  report.documents = target.facts.documents;
  report.diagnostics = shape_warnings(opened.model, report.scan);
  merge_into(report.diagnostics, unknown_node_warnings(opened.model));
  const graph::Rewritten further = possible_rewrites(context, opened);
  OpenModel rewritten = opened;
  rewritten.model = further.model;
  report.rewrites = effect_of(context, rewritten, opened.model, further.applied);
  report.rewritten_already = opened.rewrites;
  if (report.scan.free_dimensions.empty()) {
    options.wants_fusions = target.facts.always_fuses;
    const auto scan_of = [&](const graph::Model& model, bool is_same) {
      return is_same ? report.scan : scan::scan(model, options);
    };
    const scan::Scan before = scan_of(opened.original, opened.rewrites.empty());
    const scan::Scan after = scan_of(further.model, further.applied.empty());
    report.estimate = {before.is_too_new ? scan::estimate(further.model, after, options.rates)
                                         : scan::estimate(opened.original, before, options.rates),
                       scan::expected_after_offload(further.model, after, options)};
  }
  if (request.compiler_log) target.add_compiler_verdicts(*request.compiler_log, report);
  for (const auto* candidates :
       {&report.scan.fallbacks, &report.scan.chains, &report.scan.fusions, &report.scan.blocks})
    add_commands(*candidates, same_model_options(context, request.model), report);
  const fs::path page = context.workspace.build_folder() / "scan" / opened.folder.name / "report.html";
  write_file(page, to_html(scan_page(report)));
  context.progress(sformat("The picture is in {}", display_path(page)));
  return report;
}

}  // namespace opsmith::flow

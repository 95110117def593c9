#include "flow/author/new_op.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "flow/author/create_operator.h"
#include "flow/author/spec_advice.h"
#include "flow/offload/packed_weights.h"
#include "flow/workspace_files.h"
#include "graph/io/io.h"
#include "graph/op_traits.h"
#include "graph/spec/references.h"
#include "graph/spec/spec.h"
#include "graph/surgery/region.h"
#include "target/instances.h"
#include "target/model.h"
#include "target/targets.h"

namespace opsmith::flow {
namespace {

Blueprint blueprint_for(const Context& context, const NewOpRequest& request, const graph::Model& spec) {
  const Target& target = target_of(context);
  graph::require_known_nodes(spec);
  if (!request.adopt_from && !request.by_hand)
    return generated_blueprint(request.name, spec, request.domain, target);

  const FileSet files = request.adopt_from ? target.adopt(*request.adopt_from, request.name)
                                           : target.skeleton(request.name, spec);
  return {
      .name = request.name,
      .config = {.domain = request.domain, .targets = {target.facts.name}, .dtypes = {device_dtype(spec)}},
      .spec = spec,
      .implementation = files};
}

report::Written report_of(const Context& context, const Blueprint& blueprint, std::vector<fs::path> files) {
  report::Written written{.files = std::move(files), .next = sformat("make validate OP={}", blueprint.name)};
  written.diagnostics = coarse_grid_warnings(blueprint);
  const fs::path folder = context.workspace.op_folder(blueprint.name);
  std::vector<std::string> names;
  for (const fs::path& file : written.files) names.push_back(file.lexically_relative(folder));
  written.summary = {sformat("Created {}: {}", display_path(folder), join(names))};
  return written;
}

Blueprint from_spec(const Context& context, const NewOpRequest& request) {
  const graph::Model source = request.spec ? graph::load_model(*request.spec)
                                           : graph::parse_expression(request.formula.value_or("y = x"));
  const graph::Model spec = graph::normalize_spec(
      graph::with_references(graph::fix_dimensions(source, context.dims), context.references), request.name);
  Blueprint blueprint = blueprint_for(context, request, spec);
  if (graph::free_dimensions(spec).empty()) add_production_case(blueprint, graph::input_types(spec));
  return blueprint;
}

/// The nodes of the first region, and of the others that are instances of its spec.
std::vector<graph::NodeIndex> nodes_to_list(const graph::Model& model,
                                            const std::vector<graph::Region>& regions,
                                            const Blueprint& blueprint, Diagnostics& diagnostics) {
  std::vector<graph::NodeIndex> listed = regions.front().nodes;
  if (regions.size() == 1) return listed;
  std::vector<graph::NodeIndex> others;
  for (const graph::Region& region : regions | std::views::drop(1))
    others.insert(others.end(), region.nodes.begin(), region.nodes.end());
  std::set<std::vector<graph::NodeIndex>> instances;
  const graph::MatchOptions options{.rank_free = blueprint.config.rank_free, .within = others};
  for (const graph::Match& match : graph::find_matches(blueprint.spec, model, options))
    instances.insert(match.nodes);

  std::vector<graph::NodeIndex> unlike;
  for (const graph::Region& region : regions | std::views::drop(1)) {
    if (instances.contains(region.nodes)) {
      listed.insert(listed.end(), region.nodes.begin(), region.nodes.end());
    } else {
      unlike.push_back(region.nodes.front());
    }
  }
  if (unlike.empty()) return listed;
  diagnostics.push_back(
      {.rule = "SEL006",
       .severity = Severity::Warning,
       .where = model.origin(),
       .what = sformat("left out {} of the {} selected regions, which differ from the first in nodes, "
                       "constants or shapes; one starts at {}",
                       unlike.size(), regions.size(), graph::describe(model.nodes()[unlike.front()])),
       .fix = "make another operator for them"});
  return listed;
}

/// An operator for nodes of a model, before anything is written.
struct CutOperator {
  Blueprint blueprint;
  project::ReleaseOperator entry;
  /// "2 instances of this node"
  std::string instances;
  Diagnostics warnings;
  /// The model's own config, if it has one.
  fs::path vitis_config;
  /// All of the model's, if the cut has added one.
  std::vector<graph::RewriteStep> rewrites;
};

Operator operator_of(const Context& context, const Blueprint& blueprint) {
  return {blueprint.name, context.workspace.op_folder(blueprint.name), blueprint.config, blueprint.spec};
}

CutOperator from_regions(const Context& context, const NewOpRequest& request, const OpenModel& opened,
                         const std::vector<graph::Region>& regions) {
  const graph::Region& region = regions.front();
  Blueprint blueprint = blueprint_for(context, request, graph::make_spec(opened.model, region, request.name));

  Diagnostics warnings;
  const project::ReleaseOperator entry{
      request.name,
      graph::node_words(opened.model, nodes_to_list(opened.model, regions, blueprint, warnings))};
  const std::vector<graph::Match> matches =
      instances_in(opened.model, operator_of(context, blueprint), entry);
  for (const graph::Match& match : matches) add_production_case(blueprint, match.input_types);
  const std::string instances =
      sformat("{} of {}", counted(matches.size(), "instance"),
              region.nodes.size() == 1 ? "this node" : sformat("these {} nodes", region.nodes.size()));
  return {blueprint, entry, instances, warnings, opened.config.path};
}

/// The same, after a rewrite of the instances' dequantised weights, which a cut would fold into floats.
CutOperator with_weights_packed(const Context& context, const NewOpRequest& request, const OpenModel& opened,
                                const std::vector<graph::Region>& regions) {
  const std::vector<graph::NodeIndex>& first = regions.front().nodes;
  const auto any_node = [&](const auto& holds) {
    return std::ranges::any_of(first,
                               [&](graph::NodeIndex index) { return holds(opened.model.nodes()[index]); });
  };
  if (request.by_hand || request.adopt_from || any_node(graph::quantizes_floats) ||
      !any_node(
          [&](const graph::Node& node) { return graph::may_have_dequantized_weights(opened.model, node); }))
    return from_regions(context, request, opened, regions);

  const auto cut_from = [&](const OpenModel& packed) {
    std::vector<graph::Region> moved;
    for (const graph::Region& region : regions)
      moved.push_back(region_after_packing(opened.model, region, packed.model));
    return from_regions(context, request, packed, moved);
  };
  const auto instances = [&](const graph::Model& model) {
    OpenModel trial = opened;
    trial.model = model;
    const CutOperator cut = cut_from(trial);
    const Operator op = operator_of(context, cut.blueprint);
    std::vector<graph::NodeIndex> nodes;
    for (const graph::Match& match : instances_in(model, op, cut.entry))
      nodes.insert(nodes.end(), match.nodes.begin(), match.nodes.end());
    return nodes;
  };
  const OpenModel packed =
      with_packed_weights(context, opened, [](graph::NodeIndex) { return true; }, instances);
  CutOperator cut = cut_from(packed);
  if (packed.rewrites.size() > opened.rewrites.size()) cut.rewrites = steps_of(packed.rewrites);
  return cut;
}

bool lists(const project::ModelFolder& folder, const std::string& name) {
  return std::ranges::count(folder.config.operators, name, &project::ReleaseOperator::name) > 0;
}

/// The operator's files, if a killed command has made this very operator and has not come to list it.
std::optional<std::vector<fs::path>> unlisted_twin(const Context& context, const project::ModelFolder& model,
                                                   const Blueprint& blueprint) {
  if (lists(model, blueprint.name)) return std::nullopt;
  std::vector<fs::path> files;
  for (const auto& [name, text] : source_files(blueprint)) {
    files.push_back(context.workspace.op_folder(blueprint.name) / name);
    if (!fs::is_regular_file(files.back()) || read_file(files.back()) != text) return std::nullopt;
  }
  return files;
}

report::Written created_and_listed(const Context& context, const std::string& model, const CutOperator& cut) {
  // The folder is read again under the lock, so that two commands at once both keep their entries.
  const FileLock lock = lock_workspace(context.workspace);
  const project::ModelFolder folder = project::resolve_model(context.workspace, model, context.model_name);
  const std::string release =
      project::recorded_release(folder, context.dims, {cut.entry}, {},
                                {context.fixed, cut.rewrites, references_to_record(context, folder)});
  const fs::path op_folder = context.workspace.op_folder(cut.blueprint.name);
  const auto twin = fs::exists(op_folder) ? unlisted_twin(context, folder, cut.blueprint) : std::nullopt;
  report::Written written =
      report_of(context, cut.blueprint, twin ? *twin : create_operator(context, cut.blueprint));
  try {
    write_file(folder.release_file(), release);
  } catch (const InputError&) {
    if (!twin) fs::remove_all(op_folder);
    throw;
  }
  written.files.push_back(folder.release_file());
  written.summary.push_back(
      sformat("Listed it in {}; the model has {}.", display_path(folder.release_file()), cut.instances));
  merge_into(written.diagnostics, cut.warnings);
  return written;
}

/// `models/encoder.onnx, nodes "gate", "scale"`
std::string place_of(const graph::Model& model, const graph::Region& region) {
  constexpr std::size_t kMostNamed = 6;
  std::vector<std::string> words = graph::node_words(model, region.nodes);
  std::ranges::transform(words, words.begin(), quote);
  if (words.size() > kMostNamed) {
    words.erase(words.begin() + kMostNamed - 1, words.end() - 2);
    words[kMostNamed - 1] = "...";
  }
  return sformat("{}, {} {}", model.origin(), words.size() == 1 ? "node" : "nodes", join(words));
}

/// Returns what `use` makes of the CutOperator.
template <typename Use>
auto from_model(const Context& context, const NewOpRequest& request, Use use) {
  const OpenModel opened = open_model(context, *request.model);
  const std::vector<graph::Region> regions =
      graph::select_regions(opened.model, request.nodes, request.widening);
  graph::require_fixed_dimensions(opened.model);
  try {
    return use(with_weights_packed(context, request, opened, regions));
  } catch (const InputError& error) {
    // The spec is no file yet, so what is said of it names only the model, or the operator, or nothing.
    Diagnostics diagnostics = error.diagnostics();
    for (Diagnostic& diagnostic : diagnostics) {
      if (diagnostic.where.empty() || diagnostic.where == opened.model.origin() ||
          diagnostic.where == request.name)
        diagnostic.where = place_of(opened.model, regions.front());
    }
    throw InputError(diagnostics);
  }
}

/// Builds the operator outside the workspace and counts its kernels' work, at its first production shapes or
/// else at case_in_use. Throws CheckError if it does not build or run.
report::Split estimated_split(const Context& context, const Blueprint& blueprint) {
  const TempFolder scratch;
  write_files(scratch / blueprint.name, source_files(blueprint));
  const Operator op = load_operator(blueprint.name, scratch / blueprint.name);
  const project::CaseFile file = load_cases(op);
  const bool has_own_shapes = !blueprint.production.empty();
  const reference::Case& test =
      has_own_shapes ? *std::ranges::find(file.cases, blueprint.production.front(), &reference::Case::shapes)
                     : case_in_use(file);
  context.progress(sformat("Counting the work of {}", op.name));
  report::Split split = target_of(context).split(context, op, test);
  split.shapes_from =
      has_own_shapes ? "its own shapes" : sformat("the shapes of the default case {}", quote(test.name));
  return split;
}

}  // namespace

report::Written new_op(const Context& context, const NewOpRequest& request) {
  project::check_operator_name(request.name);
  project::check_domain(request.domain);
  if (!request.model) {
    context.workspace.require_new_operator(request.name);
    const Blueprint blueprint = from_spec(context, request);
    return report_of(context, blueprint, create_operator(context, blueprint));
  }
  return from_model(context, request,
                    [&](const CutOperator& cut) { return created_and_listed(context, *request.model, cut); });
}

report::Split preview_new_op(const Context& context, const NewOpRequest& request) {
  require_feature(context, target_of(context), Feature::Preview, "--dry-run");
  context.workspace.require_new_operator(request.name);
  project::check_domain(request.domain);
  if (!request.model) return estimated_split(context, from_spec(context, request));
  return from_model(context, request, [&](const CutOperator& cut) {
    Context on_its_target = context;
    if (!cut.vitis_config.empty()) on_its_target.vitis_config = cut.vitis_config;
    report::Split split = estimated_split(on_its_target, cut.blueprint);
    split.diagnostics = cut.warnings;
    return split;
  });
}

}  // namespace opsmith::flow

#include "target/model.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "graph/io/io.h"
#include "graph/io/model_files.h"
#include "graph/spec/references.h"
#include "reference/model/generated_inputs.h"
#include "reference/model/given_inputs.h"
#include "target/targets.h"

namespace opsmith {
namespace {

void add_files_in(const fs::path& folder, const std::set<fs::path>& extensions, std::set<fs::path>& files) {
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(folder, missing)) {
    if (extensions.contains(file.extension())) files.insert(file);
  }
}

/// Fixing an input is for the sake of the If nodes that it decides, so that every command sees their
/// branches.
graph::Rewritten with_recorded_rewrites(const graph::Model& model,
                                        const std::vector<graph::RewriteStep>& steps, bool has_fixed_inputs) {
  if (!has_fixed_inputs || !steps.empty()) return graph::apply_rewrites(model, steps);
  const graph::Rewritten inlined = graph::apply_rewrites(model, {{graph::kKnownIfRule}});
  return inlined.applied.front().instances > 0 ? inlined : graph::Rewritten{model};
}

}  // namespace

OpenModel open_model(const Context& context, const project::ModelFolder& folder,
                     const std::optional<fs::path>& inputs) {
  // The vendor's examples and our own releases keep the config beside the model.
  const fs::path file = project::model_file(context.workspace, folder, context.progress);
  const fs::path beside = file.parent_path() / "vitisai_config.json";
  std::optional<fs::path> config = project::vitis_config_file(folder);
  if (!config && fs::exists(beside)) config = beside;

  graph::Dims dims = context.dims;
  dims.insert(folder.config.dims.begin(), folder.config.dims.end());
  const graph::StoredModel stored = graph::load_with_files(file);
  graph::FixedValues fixed = context.fixed;
  fixed.insert(folder.config.fixed.begin(), folder.config.fixed.end());
  const std::vector<fs::path> references = references_of(context, folder);
  const auto prepared = [&] {
    return graph::with_references(graph::fix_inputs(graph::fix_dimensions(stored.model, dims), fixed),
                                  references);
  };
  graph::Model model = prepared();
  const std::optional<fs::path>& listed = folder.config.inputs;
  const std::optional<fs::path> source =
      inputs || !listed ? inputs : (folder.folder / *listed).lexically_normal();
  // Inputs that have gone missing stop only the commands that run the model.
  if (source && (inputs || fs::exists(*source)) && !graph::free_dimensions(model).empty()) {
    dims.merge(reference::dimensions_of(
        model, reference::read_inputs(model, reference::input_sets_in(*source).front())));
    model = prepared();
  }
  const graph::Rewritten rewritten = with_recorded_rewrites(model, folder.config.rewrites, !fixed.empty());
  const ModelConfig own_config = target_of(context).model_config(context, config);
  return {.folder = folder,
          .file = file,
          .dims = dims,
          .fixed = fixed,
          .references = references,
          .original = model,
          .rewrites = rewritten.applied,
          .model = rewritten.model,
          .config = own_config,
          .files = stored.files,
          .inputs = source};
}

OpenModel open_model(const Context& context, const std::string& argument,
                     const std::optional<fs::path>& inputs) {
  return open_model(context, project::resolve_model(context.workspace, argument, context.model_name), inputs);
}

std::vector<fs::path> references_of(const Context& context, const project::ModelFolder& folder) {
  if (!context.references.empty()) return context.references;
  std::vector<fs::path> files;
  for (const fs::path& file : folder.config.references) {
    std::error_code unreadable;
    if (fs::exists(files.emplace_back((folder.folder / file).lexically_normal()), unreadable)) continue;
    throw InputError(
        {.rule = "IO001",
         .where = display_path(folder.release_file()),
         .what = sformat("the reference {} is missing", display_path(files.back())),
         .fix = "correct `references` there, or pass all of the model's again with --reference FILE "
                "(REFERENCE=)"});
  }
  return files;
}

std::vector<fs::path> references_to_record(const Context& context, const project::ModelFolder& folder) {
  std::vector<fs::path> files;
  for (const fs::path& file : context.references)
    files.push_back(project::path_to_record(context.workspace, folder.folder, file));
  return files;
}

std::vector<graph::RewriteStep> steps_of(const std::vector<graph::AppliedRewrite>& rewrites) {
  std::vector<graph::RewriteStep> steps;
  for (const graph::AppliedRewrite& rewrite : rewrites) steps.push_back(rewrite.step);
  return steps;
}

std::vector<InputSet> input_sets(const OpenModel& opened) {
  std::vector<InputSet> sets;
  if (opened.inputs) {
    for (const fs::path& source : reference::input_sets_in(*opened.inputs))
      sets.push_back(
          {"the inputs " + quote(display_path(source)), reference::read_inputs(opened.original, source)});
    return sets;
  }
  for (int set = 0; set < reference::kGeneratedSets; ++set)
    sets.push_back({sformat("generated set {}", set + 1), reference::generate_inputs(opened.original, set)});
  return sets;
}

TensorMap model_inputs(const OpenModel& opened) {
  return opened.inputs
             ? reference::read_inputs(opened.original, reference::input_sets_in(*opened.inputs).front())
             : reference::generate_inputs(opened.original);
}

std::vector<fs::path> files_read(const OpenModel& opened) {
  std::set<fs::path> others{opened.folder.release_file(), opened.config.path};
  others.insert(opened.folder.copy_files.begin(), opened.folder.copy_files.end());
  others.insert(opened.references.begin(), opened.references.end());
  if (opened.inputs && fs::exists(*opened.inputs)) {
    for (const fs::path& source : reference::input_sets_in(*opened.inputs)) {
      others.insert({source, source / "inputs.npz"});
      add_files_in(source, {".npy"}, others);
    }
  }
  for (const auto& [type, yaml] : opened.config.custom_ops) {
    others.insert(yaml);
    add_files_in(yaml.parent_path(), {".cpp", ".cc", ".h", ".hpp", ".py"}, others);
  }
  std::vector<fs::path> files = opened.files;
  std::ranges::copy_if(others, std::back_inserter(files), [](const fs::path& file) {
    std::error_code missing;
    return fs::is_regular_file(file, missing);
  });
  return files;
}

Context for_model(Context context, const OpenModel& opened) {
  if (!opened.config.path.empty()) context.vitis_config = opened.config.path;
  // The user's compile is of the user's file, and the runtime may tell it from a copy that we have rewritten.
  if (context.runner.vitis_cache && !graph::is_text_model(opened.file) && opened.fixed.empty() &&
      opened.references.empty() && opened.rewrites.empty())
    context.runner.precompiled_model = opened.file;
  return context;
}

scan::Options scan_options(const Context& context, const OpenModel& opened) {
  scan::Options options{.support = context.support, .device = opened.config.device};
  const Target& target = target_of(context);
  options.rates = target.rates(for_model(context, opened));
  options.require_generatable = [&target](const graph::Model& spec) { target.require_generatable(spec); };
  options.grows_fusions = target.facts.always_fuses;
  for (const auto& entry : opened.config.custom_ops) options.custom_types.push_back(entry.first);
  return options;
}

}  // namespace opsmith

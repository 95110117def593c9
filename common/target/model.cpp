#include "target/model.h"

#include <algorithm>
#include <set>

#include "graph/io/io.h"
#include "graph/io/model_files.h"
#include "reference/model_inputs.h"
#include "target/targets.h"

namespace opsmith {
namespace {

std::optional<fs::path> inputs_source(const OpenModel& opened, const std::optional<fs::path>& given) {
  const std::optional<fs::path>& listed = opened.folder.config.inputs;
  return given || !listed ? given : opened.folder.folder / *listed;
}

void add_files_in(const fs::path& folder, const std::set<fs::path>& extensions, std::set<fs::path>& files) {
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(folder, missing)) {
    if (extensions.contains(file.extension())) files.insert(file);
  }
}

}  // namespace

OpenModel open_model(const Context& context, const project::ModelFolder& folder) {
  // The vendor's examples and our own releases keep the config beside the model.
  const fs::path file = project::model_file(context.workspace, folder, context.progress);
  const fs::path beside = file.parent_path() / "vitisai_config.json";
  std::optional<fs::path> config = project::vitis_config_file(folder);
  if (!config && fs::exists(beside)) config = beside;

  graph::Dims dims = context.dims;
  dims.insert(folder.config.dims.begin(), folder.config.dims.end());
  const graph::StoredModel stored = graph::load_with_files(file);
  const graph::Model model = graph::fix_dimensions(stored.model, dims);
  const ModelConfig own_config = target_of(context).model_config(context, config);
  return {.folder = folder,
          .file = file,
          .dims = dims,
          .model = model,
          .config = own_config,
          .files = stored.files};
}

OpenModel open_model(const Context& context, const std::string& argument) {
  return open_model(context, project::resolve_model(context.workspace, argument));
}

TensorMap model_inputs(const OpenModel& opened, const std::optional<fs::path>& given) {
  const std::optional<fs::path> source = inputs_source(opened, given);
  return source ? reference::read_inputs(opened.model, *source) : reference::generate_inputs(opened.model);
}

std::vector<fs::path> files_read(const OpenModel& opened, const std::optional<fs::path>& given) {
  std::set<fs::path> others{opened.folder.release_file(), opened.config.path};
  others.insert(opened.folder.copy_files.begin(), opened.folder.copy_files.end());
  if (const std::optional<fs::path> source = inputs_source(opened, given)) {
    others.insert({*source, *source / "inputs.npz"});
    add_files_in(*source, {".npy"}, others);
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
  if (context.runner.vitis_cache && !graph::is_text_model(opened.file))
    context.runner.precompiled_model = opened.file;
  return context;
}

scan::Options scan_options(const OpenModel& opened, const std::optional<fs::path>& support) {
  scan::Options options{.support = support};
  for (const auto& entry : opened.config.custom_ops) options.custom_types.push_back(entry.first);
  return options;
}

}  // namespace opsmith

#include "flow/model.h"

#include "graph/io.h"
#include "reference/model_inputs.h"

namespace opsmith::flow {

OpenModel open_model(const Context& context, const project::ModelFolder& folder) {
  // The vendor's examples and our own releases keep the config beside the model.
  const fs::path file = project::model_file(context.workspace, folder, context.progress);
  const fs::path beside = file.parent_path() / "vitisai_config.json";
  std::optional<fs::path> config = project::vitis_config_file(folder);
  if (!config && fs::exists(beside)) config = beside;

  graph::Dims dims = context.dims;
  dims.insert(folder.config.dims.begin(), folder.config.dims.end());
  return {.folder = folder,
          .file = file,
          .dims = dims,
          .model = graph::fix_dimensions(graph::load_model(file), dims),
          .target = load_target(context, config)};
}

OpenModel open_model(const Context& context, const std::string& argument) {
  return open_model(context, project::resolve_model(context.workspace, argument));
}

TensorMap model_inputs(const OpenModel& opened) {
  const std::optional<fs::path>& source = opened.folder.config.inputs;
  if (!source) return reference::generate_inputs(opened.model);
  return reference::read_inputs(opened.model, opened.folder.folder / *source);
}

}  // namespace opsmith::flow

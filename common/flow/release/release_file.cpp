#include "flow/release/release_file.h"

#include "target/operator.h"

namespace opsmith::flow {

bool has_new_inputs(const OpenModel& opened) {
  const std::optional<fs::path>& listed = opened.folder.config.inputs;
  std::error_code missing;
  return opened.inputs &&
         !(listed && fs::equivalent(opened.folder.folder / *listed, *opened.inputs, missing));
}

std::string release_file_for(const Context& context, const OpenModel& opened,
                             const project::ModelFolder& folder,
                             const std::vector<project::ReleaseOperator>& entries) {
  std::optional<fs::path> inputs;
  if (has_new_inputs(opened))
    inputs = project::path_to_record(context.workspace, folder.folder, opened.inputs.value());
  return project::recorded_release(
      folder, opened.dims, entries, inputs,
      {opened.fixed, steps_of(opened.rewrites), references_to_record(context, folder)});
}

void record_in_release_file(const Context& context, const OpenModel& opened,
                            const std::vector<project::ReleaseOperator>& entries) {
  const FileLock lock = lock_workspace(context.workspace);
  const project::ModelFolder folder = fs::exists(opened.folder.release_file())
                                          ? project::resolve_model(context.workspace, opened.folder.folder)
                                          : opened.folder;
  write_file(folder.release_file(), release_file_for(context, opened, folder, entries));
}

}  // namespace opsmith::flow

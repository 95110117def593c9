#pragma once
#include <string>

#include "flow/target.h"
#include "graph/model.h"
#include "project/model_folder.h"

namespace opsmith::flow {

/// What MODEL= stands for, loaded.
struct OpenModel {
  project::ModelFolder folder;
  fs::path file;
  /// The folder's, overridden by the command line's.
  graph::Dims dims;
  /// With `dims` fixed. Others may still be free.
  graph::Model model;
  Target target;
};

/// Downloads the model if need be.
[[nodiscard]] OpenModel open_model(const Context& context, const project::ModelFolder& folder);
[[nodiscard]] OpenModel open_model(const Context& context, const std::string& argument);

/// The inputs that its release.yaml names, or else generated ones. Requires fixed dimensions.
[[nodiscard]] TensorMap model_inputs(const OpenModel& opened);

}  // namespace opsmith::flow

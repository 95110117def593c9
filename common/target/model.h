#pragma once
#include <string>
#include <vector>

#include "aie/target/hardware.h"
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
  /// `file`, and then its external data files.
  std::vector<fs::path> files;
};

/// Downloads the model if need be.
[[nodiscard]] OpenModel open_model(const Context& context, const project::ModelFolder& folder);
[[nodiscard]] OpenModel open_model(const Context& context, const std::string& argument);

/// Those in `given`, or else those that its release.yaml names, or else generated ones, which require fixed
/// dimensions.
[[nodiscard]] TensorMap model_inputs(const OpenModel& opened, const std::optional<fs::path>& given = {});

/// The files that a run on model_inputs reads: the model's, its settings, the inputs, and the config with its
/// operators.
[[nodiscard]] std::vector<fs::path> files_read(const OpenModel& opened,
                                               const std::optional<fs::path>& given = {});

}  // namespace opsmith::flow

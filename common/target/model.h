#pragma once
#include <map>
#include <string>
#include <vector>

#include "graph/model.h"
#include "project/model_folder.h"
#include "scan/scan.h"
#include "target/context.h"

namespace opsmith {

/// What concerns all targets of the settings for the vendor's compiler.
struct ModelConfig {
  /// Empty if there is no such file.
  fs::path path;
  /// The file that describes each of the model's own custom operators, by "domain.name".
  std::map<std::string, fs::path> custom_ops;
  /// As the file names it, such as "ve2" or "stx".
  std::string device;
};

/// What MODEL= stands for, loaded.
struct OpenModel {
  project::ModelFolder folder;
  fs::path file;
  /// The folder's, overridden by the command line's. The user's inputs give those that both leave free.
  graph::Dims dims;
  /// The folder's, overridden by the command line's.
  graph::FixedValues fixed;
  /// From the command line, or else from release.yaml.
  std::vector<fs::path> references;
  /// With `dims` and `fixed` bound, and with the references. Other dimensions may still be free.
  graph::Model original;
  /// What makes `model` of that: the folder's, and after flow::rewritten the new ones too.
  std::vector<graph::AppliedRewrite> rewrites;
  /// What every later stage works on.
  graph::Model model;
  ModelConfig config;
  /// `file`, and then its external data files.
  std::vector<fs::path> files;
  /// The user's: from the command line, or else from release.yaml.
  std::optional<fs::path> inputs;
  /// From flow::rewritten: why a rewrite was left out.
  Diagnostics warnings;
};

/// Downloads the model if need be.
[[nodiscard]] OpenModel open_model(const Context& context, const project::ModelFolder& folder,
                                   const std::optional<fs::path>& inputs = {});
[[nodiscard]] OpenModel open_model(const Context& context, const std::string& argument,
                                   const std::optional<fs::path>& inputs = {});

/// The command line's references, or else those of the folder's release.yaml.
[[nodiscard]] std::vector<fs::path> references_of(const Context& context, const project::ModelFolder& folder);
/// The command line's, as that file names them.
[[nodiscard]] std::vector<fs::path> references_to_record(const Context& context,
                                                         const project::ModelFolder& folder);

/// The steps of `rewrites`.
[[nodiscard]] std::vector<graph::RewriteStep> steps_of(const std::vector<graph::AppliedRewrite>& rewrites);

/// The context in which the target gets the model's own config.
[[nodiscard]] Context for_model(Context context, const OpenModel& opened);

/// For a scan of this model: the custom operators of its config count as such.
[[nodiscard]] scan::Options scan_options(const Context& context, const OpenModel& opened);

struct InputSet {
  /// For messages. A user's may be private.
  std::string name;
  TensorMap tensors;
};

/// The user's, or else generated ones, which require fixed dimensions.
[[nodiscard]] std::vector<InputSet> input_sets(const OpenModel& opened);
/// The first of those.
[[nodiscard]] TensorMap model_inputs(const OpenModel& opened);

/// The files that a run on input_sets reads: the model's, its settings, the inputs, and the config with its
/// operators.
[[nodiscard]] std::vector<fs::path> files_read(const OpenModel& opened);

}  // namespace opsmith

#pragma once
#include <optional>
#include <vector>

#include "base/files.h"
#include "graph/model.h"

// A model may be stored in several files.
namespace opsmith::graph {

struct StoredModel {
  Model model;
  /// Its own file, and then its external data files, sorted by name.
  std::vector<fs::path> files;
};

/// As load_model.
[[nodiscard]] StoredModel load_with_files(const fs::path& path);

/// The file beside `path` in which save_model would put the weights, if it would.
[[nodiscard]] std::optional<fs::path> weights_file(const Model& model, const fs::path& path);

}  // namespace opsmith::graph

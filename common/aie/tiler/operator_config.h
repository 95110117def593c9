#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "aie/plan/layout.h"
#include "base/files.h"

namespace opsmith::aie {

/// The vendor's YAML file for one operator. Its paths are resolved against the file's folder.
struct OperatorConfig {
  fs::path path;
  fs::path tiling;
  /// The tiler's choice of file and function prevails over these two.
  std::optional<fs::path> kernel;
  std::optional<std::string> function;
  /// Tensors beyond these lie in the model's order.
  std::vector<Layout> input_layouts;
  Layout output_layout;
  std::optional<std::int64_t> stack_bytes;
  std::optional<std::int64_t> heap_bytes;
  bool auto_pad = false;
  /// A PDLL file, for read_match_pattern.
  std::optional<fs::path> match_on;
};

/// Unknown keys are ignored. Throws InputError IO001, TIL005, TIL006 or TIL007.
[[nodiscard]] OperatorConfig read_operator_config(const fs::path& path);

}  // namespace opsmith::aie

#pragma once
#include <span>

#include "ascend/target/model_run.h"

// By default ATC compiles every node that has a float16 form in float16, custom ones too.
namespace opsmith::ascend {

inline constexpr const char* kKeepDtypeFile = "keep_dtype.cfg";

/// The nodes of the stitched model that compute a wide chain of the `original`, and so must stay float32.
[[nodiscard]] std::vector<graph::NodeIndex> nodes_to_keep_wide(const graph::Model& original,
                                                               std::span<const StitchStep> steps);

/// The stitched model as ATC computes it with the nodes `kept` in its --keep_dtype.
struct AtcForm {
  graph::Model model;
  /// As in HostRun.
  std::set<std::string> halved;
};
[[nodiscard]] AtcForm atc_form(const graph::Model& stitched, std::span<const StitchStep> steps,
                               const HostOperators& operators, const std::vector<graph::NodeIndex>& kept);

}  // namespace opsmith::ascend

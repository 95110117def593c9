#pragma once
#include <optional>
#include <string>
#include <vector>

#include "ascend/package/cann_project.h"
#include "report/written.h"
#include "target/context.h"

// `export-op`, a command that only this target has.
namespace opsmith::ascend {

struct ExportRequest {
  /// "all" means every operator with an Ascend side.
  std::vector<std::string> names;
  CannOptions cann;
  /// An ascend-kernel tree to add them to, in place of new projects in build/export.
  std::optional<fs::path> tree;
};

/// The context must name this target. Writes nothing unless every operator passes its validation.
[[nodiscard]] report::Written export_operators(const Context& context, const ExportRequest& request);

}  // namespace opsmith::ascend

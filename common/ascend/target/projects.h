#pragma once
#include <optional>
#include <string>
#include <vector>

#include "ascend/package/cann_project.h"
#include "target/operator.h"
#include "target/own_output.h"
#include "report/written.h"

// Ascend operators as the projects that users build.
namespace opsmith::flow {

struct Projects {
  /// Below cann/ and torch/.
  FileSet files;
  /// What each is and how to build it, a sentence each.
  std::vector<std::string> summary;
  /// Warnings about what the PyTorch project lacks.
  Diagnostics diagnostics;
};

/// `opset` is that of the model that the plugins are for.
[[nodiscard]] Projects make_projects(const Context& context, const std::vector<Operator>& operators,
                                     const ascend::CannOptions& options,
                                     int opset = ascend::kLastPluginOpset);

struct ExportRequest {
  /// "all" means every operator with an Ascend side.
  std::vector<std::string> names;
  ascend::CannOptions cann;
  /// An ascend-kernel tree to add them to, in place of new projects in build/export.
  std::optional<fs::path> tree;
};

/// Writes nothing unless every operator passes its validation.
[[nodiscard]] report::Written export_operators(const Context& context, const ExportRequest& request);

[[nodiscard]] OwnOutput cann_output(const Context& context, const Operator& op);

/// For `compile`: writes the operator's CANN project to build/ops/<name>/ascend/cann, and builds it there if
/// ASCEND_HOME_PATH is set.
void add_cann_build(const Context& context, const Operator& op, const ascend::CannOptions& options,
                    report::Written& written);

}  // namespace opsmith::flow

#pragma once
#include <optional>
#include <string>
#include <vector>

#include "ascend/package/cann_project.h"
#include "target/manifest.h"
#include "target/operator.h"

// Ascend operators as the projects that users build.
namespace opsmith::ascend {

inline constexpr const char* kCannFolder = kSourcesFolder;
inline constexpr const char* kTorchFolder = "torch";

[[nodiscard]] ShippedOperator shipped_operator(const Context& context, const Operator& op);

/// Those that a PyTorch project can have, with their test cases. The others get a diagnostic.
[[nodiscard]] std::vector<ShippedOperator> torch_operators(const Context& context,
                                                           const std::vector<Operator>& operators,
                                                           Severity if_lacking, Diagnostics& diagnostics);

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
                                     const CannOptions& options, int opset = kLastPluginOpset);

}  // namespace opsmith::ascend

#pragma once
#include <optional>
#include <string>

#include "project/workspace.h"
#include "report/written.h"

// The files that make a folder a workspace for Make and for coding assistants.
namespace opsmith::flow {

struct InitRequest {
  /// The folder of skills that gets ours, relative to the workspace.
  std::optional<fs::path> skills;
  /// Replaces a skill file that differs from ours.
  bool force = false;
};

/// Writes what is missing. A file that is there stays as it is.
[[nodiscard]] report::Written init_workspace(const project::Workspace& workspace, const InitRequest& request);

/// The installed Make rules, as the operand of an `include`.
[[nodiscard]] std::string make_rules();

/// The Makefile of a new operator of `workspace`.
[[nodiscard]] std::string operator_makefile(const project::Workspace& workspace);

}  // namespace opsmith::flow

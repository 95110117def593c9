#pragma once
#include <string>

#include "flow/verify/validate.h"
#include "target/targets.h"
#include "report/written.h"

// The seam between targets. The spec, the cases, the gate, the stages and the reports are shared.
namespace opsmith::flow {

/// What a generator makes of a spec.
struct Implementation {
  FileSet files;
  /// For op.yaml. Unset for a target whose operators can have several results.
  std::optional<bool> stacks_outputs;
};

/// All that the life cycle asks of a target. Files go by their paths in the operator's folder.
struct Backend {
  /// Where its reports and stages go, below build/ops/<name>/.
  std::string_view subfolder;
  /// The target's side of an operator counts as generated if op.yaml has a hash of this file.
  std::string (*kernel_file)(const std::string& name);
  bool (*has_side)(const Operator& op);

  /// Throws InputError GEN001.
  Implementation (*generate)(const std::string& name, const graph::Model& spec);
  /// Files for the user to fill in.
  FileSet (*skeleton)(const std::string& name, const graph::Model& spec);
  /// The files of an operator in the vendor's format. Throws InputError GEN002.
  FileSet (*adopt)(const fs::path& source, const std::string& name);

  /// All that can change a result.
  FileSet (*sources)(const Operator& op);
  std::string (*device)(const Context& context);

  report::Written (*compile)(const Context& context, const Operator& op);
  report::Validation (*validate)(const Context& context, const Operator& op, const ValidateOptions& options);
  Diagnostics (*review)(const Context& context, const Operator& op);
  /// README.md and design.md. Each target has marks of its own, so one file holds the parts of both.
  FileSet (*documents)(const Context& context, const Operator& op);
};

extern const Backend kAieBackend;
extern const Backend kAscendBackend;

[[nodiscard]] const Backend& backend_of(Vendor vendor);
/// Of target_of.
[[nodiscard]] const Backend& backend_of(const Context& context, const Operator& op);

/// Where the reports go for the target that the command means.
[[nodiscard]] fs::path report_folder(const Context& context, const Operator& op);

}  // namespace opsmith::flow

#pragma once
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/files.h"

// The three files of an ascend-kernel tree that name every operator: csrc/ops.h, csrc/register.cpp and
// csrc/CMakeLists.txt.
namespace opsmith::ascend {

struct Registration {
  std::string name;
  /// C++, without the semicolon.
  std::string prototype;
  /// PyTorch's.
  std::string schema;
  /// Below the operator's folder.
  std::vector<std::string> host_files;
  std::vector<std::string> kernel_files;
};

/// Byte for byte. Throws InputError PKG003 if one is missing.
[[nodiscard]] FileSet read_registration_points(const fs::path& tree);

/// Inserts the lines that `files` lack, however they are formatted, and leaves all else. `tree` is for
/// diagnostics. Throws InputError PKG003 if a line has no place, and PKG004 if the name has another schema.
void add_registration(FileSet& files, const Registration& op, const fs::path& tree);

/// PKG009 for each place where the tree's build may turn off the compiler's automatic synchronisation for
/// the kernels that are added to it.
[[nodiscard]] Diagnostics synchronisation_turned_off(const fs::path& tree, Severity severity);

}  // namespace opsmith::ascend

#pragma once
#include <string>

#include "base/files.h"

namespace opsmith::flow {

/// The files of an operator in the vendor's format, to become ops/<name>: its sources as they are, and its
/// YAML as <name>.yaml. `source` is that YAML, or a folder with just one such file in or below it.
/// Throws InputError GEN002.
[[nodiscard]] FileSet adopted_files(const fs::path& source, const std::string& name);

}  // namespace opsmith::flow

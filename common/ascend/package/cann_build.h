#pragma once
#include <string>
#include <vector>

#include "ascend/package/cann_project.h"

// The user's own CANN toolkit, which ASCEND_HOME_PATH names.
namespace opsmith::ascend {

struct Toolkit {
  fs::path home;
  /// The first line of `cmake --version`.
  std::string cmake;
};

/// Whether ASCEND_HOME_PATH is set.
[[nodiscard]] bool is_cann_named();

/// Throws InputError PKG005 if it is not, if that is no toolkit, or if the PATH has no cmake.
[[nodiscard]] Toolkit find_toolkit();

/// Configures the CANN project in `folder`, and builds `binary` and then `package` or `install`, all logged
/// in its build.log. Returns the installer or the libraries. Throws CheckError PKG006 if a step fails.
[[nodiscard]] std::vector<fs::path> build_with_cann(const Toolkit& toolkit, const fs::path& folder,
                                                    const CannOptions& options);

}  // namespace opsmith::ascend

#pragma once
#include <string>

#include "report/validation.h"

namespace opsmith::report {

/// JUnit XML, as CI servers show it: one test per case. A fault that no case owns, such as a kernel that does
/// not compile, is the error of a test called "build".
[[nodiscard]] std::string to_junit(const Validation& validation);

}  // namespace opsmith::report

#pragma once
#include "report/scan.h"

namespace opsmith::flow {

/// Adds the compiler's own reasons for the CPU, from a log or a folder, each with the node that it is about.
void add_compiler_verdicts(const fs::path& log, report::ScanReport& report);

}  // namespace opsmith::flow

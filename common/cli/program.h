#pragma once
#include <string>
#include <vector>

namespace opsmith::cli {

/// Runs one command line, prints its outcome and returns the exit status: 0 passed, 1 a check failed,
/// 2 bad usage or input, 70 a bug of ours.
[[nodiscard]] int run_program(const std::vector<std::string>& words);

}  // namespace opsmith::cli

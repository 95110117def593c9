#pragma once
#include <functional>
#include <string>
#include <vector>

namespace opsmith::cli {

/// Runs one command line, prints its outcome and returns the exit status: 0 passed, 1 a check failed,
/// 2 bad usage or input, 70 a bug of ours.
[[nodiscard]] int run_program(const std::vector<std::string>& words);

/// The status that `command` returns. What it throws is printed, and gives the status that its kind has.
[[nodiscard]] int status_of(const std::function<int()>& command, bool as_json);

}  // namespace opsmith::cli

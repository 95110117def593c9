#pragma once
#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/environment.h"
#include "base/files.h"

namespace opsmith {

using Seconds = std::chrono::duration<double>;

/// A program to run without a shell, with no standard input.
struct Command {
  fs::path program;
  std::vector<std::string> arguments;
  /// Which of this process's variables it gets, besides PATH and the locale.
  VariableNames inherited;
  /// Added to those, or replacing them.
  std::map<std::string, std::string> environment;
  /// Where it starts; by default where we are.
  fs::path folder = ".";
  std::optional<Seconds> time_limit;
  /// Passes each line on to our standard error, escaped, in place of ProcessResult::output.
  bool show_output = false;
  /// For ssh: a full disk that it reports is the other side's, and a shared connection that it opens may
  /// stay.
  bool is_remote = false;
};

struct ProcessResult {
  /// Meaningful when `signal` is 0.
  int exit_code = 0;
  int signal = 0;
  bool timed_out = false;
  /// Standard output and standard error, interleaved.
  std::string output;
  /// Whether it wrote any, with Command::show_output.
  bool showed_output = false;

  [[nodiscard]] bool succeeded() const { return exit_code == 0 && signal == 0 && !timed_out; }
};

/// Runs `command` to its end or its time limit. No process that it starts outlives it, or this process.
/// Throws InputError IO003 if the program cannot be started.
[[nodiscard]] ProcessResult run_process(const Command& command);

/// "exited with status 3", "was killed by signal 11 (Segmentation fault)" or "ran out of time".
[[nodiscard]] std::string describe_end(const ProcessResult& result);

}  // namespace opsmith

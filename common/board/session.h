#pragma once
#include <map>
#include <string>

#include "board/ssh.h"

// Jobs on a board. Its side of them is scripts/board_job.sh.
namespace opsmith::board {

struct Job {
  /// Our files, by their names in the job's folder.
  std::map<std::string, fs::path> files;
  /// For bash, in that folder. What it leaves in out/ comes back.
  std::string command;
};

struct JobResult {
  /// What the command printed.
  std::string log;
  bool timed_out = false;
  /// The files that the board did not have yet.
  std::size_t copied = 0;
};

/// Every call throws as Ssh::run does, and InputError BRD006 if the board cannot take a job.
class Session {
 public:
  Session(const Settings& settings, const std::string& search_path, const fs::path& scratch);

  /// Logs in, and returns the board's system, name and machine.
  [[nodiscard]] std::string greet() const;

  /// Copies what the board lacks, runs the job under the board's lock, and fills `results` from its out/.
  /// However it ends, only the store of copied files stays on the board.
  /// Throws CheckError BRD007 if someone else keeps the lock for too long.
  [[nodiscard]] JobResult run(const Job& job, const fs::path& results) const;

  /// What `run` would do, a sentence each.
  [[nodiscard]] std::vector<std::string> describe(const std::string& command) const;

 private:
  [[nodiscard]] std::string ask(const std::string& action, const std::vector<std::string>& more,
                                const fs::path& input) const;
  void tar(const std::vector<std::string>& arguments) const;

  Settings settings_;
  std::string search_path_;
  fs::path scratch_;
  Ssh ssh_;
};

}  // namespace opsmith::board
